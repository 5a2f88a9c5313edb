import { RE2JS } from 're2js';
import { z } from 'zod';
import builtIn from '../../config/protocols.json' with { type: 'json' };
import { hashText } from '../../model/hash.js';
import { HashCache, memo, SALT } from '../../model/memo.js';
import { type Protocol, protocolSchema } from '../../model/protocol.js';
import { anyOf } from '../common/any-of.js';
import { weakMemo } from '../common/weak-memo.js';

const MAX_TEXT_CHARS = 2048;
const MAX_REMEMBERED_AGENTS = 1000;
const MAX_REMEMBERED_MATCHES = 4000;

/** It does not compile the patterns to check them. A test does that. */
const builtInSchema = protocolSchema.extend({ pattern: z.string(), companions: z.string().optional() });

/** A tool's protocol from config/protocols.json or the user's config, with its patterns compiled. */
export class Tool {
  readonly name: string;
  readonly title: string;
  private readonly contains: RegExp;
  /** Compiled on first use, since most stores hold few tools' entries and each pattern takes milliseconds. */
  private pattern: RE2JS | undefined;
  /** Where the pattern first matches each path, or -1. RE2JS takes microseconds, and each reader asks again. */
  private readonly starts = new HashCache<number>(MAX_REMEMBERED_MATCHES);
  private companions: RE2JS | undefined;
  private readonly fitsAgent: ((agent: string) => boolean) | undefined;

  constructor(readonly protocol: Protocol) {
    const { name, tool, agent } = protocol;
    this.name = name;
    this.title = tool ?? name;
    this.contains = anyOf(protocol.contains);
    const agents = agent === undefined ? undefined : RE2JS.compile(agent);
    this.fitsAgent = agents && memo(MAX_REMEMBERED_AGENTS, (text) => agents.matcher(text).find());
  }

  /** If the path matches the tool's pattern, the folder in which the match begins. */
  folderOf(path: string, agent: string): string | undefined {
    if (path.length > MAX_TEXT_CHARS || this.fitsAgent?.(agent) === false || !this.contains.test(path))
      return undefined;
    const hash = hashText(path, SALT);
    const start = this.starts.get(hash) ?? this.starts.keep(hash, this.startIn(path));
    return start < 0 ? undefined : path.slice(0, path.lastIndexOf('/', start) + 1);
  }

  /** Whether a path is one of the tool's other entries. `below` starts at the tool's folder, with a leading slash. */
  hasCompanion(below: string): boolean {
    const { companions } = this.protocol;
    if (companions === undefined || below.length > MAX_TEXT_CHARS) return false;
    this.companions ??= RE2JS.compile(companions);
    return this.companions.test(below);
  }

  private startIn(path: string): number {
    this.pattern ??= RE2JS.compile(this.protocol.pattern);
    const match = this.pattern.matcher(path);
    return match.find() ? match.start() : -1;
  }
}

/** The tools in force, in the order in which they are tried. */
export class Toolbox {
  private readonly anyContains: RegExp;
  private readonly unfiltered: readonly Tool[];

  constructor(readonly all: readonly Tool[]) {
    this.anyContains = anyOf(all.flatMap(({ protocol }) => protocol.contains ?? []));
    this.unfiltered = all.filter(({ protocol }) => !protocol.contains);
  }

  /** Those that may match a path. Most paths hold no tool's `contains`, which one search shows. */
  candidatesFor(path: string): readonly Tool[] {
    return this.anyContains.test(path) ? this.all : this.unfiltered;
  }
}

/** Compiles the user's protocols, followed by the built-in ones that they do not replace. */
export const toolsOf = weakMemo((own: readonly Protocol[]): Toolbox => {
  const defaults = z.array(builtInSchema).parse(builtIn);
  const all = [...own, ...defaults.filter(({ name }) => own.every((each) => each.name !== name))];
  return new Toolbox(all.filter(({ carries }) => carries !== 'off').map((protocol) => new Tool(protocol)));
});
