import type { Act } from '../../model/act.js';
import type { ShardContext } from '../../model/detector.js';
import { targetOf } from '../../model/event.js';
import { type Hash, hashText } from '../../model/hash.js';
import { covers, parentOf, segmentsOf } from '../../model/path.js';
import { spaceKeyOf } from '../../model/site.js';
import { detached, type Table } from '../../model/state.js';
import { type Tool, type Toolbox, toolsOf } from './protocols.js';

const MAX_PLACES = 50_000;
const MAX_DEPTH = 16;
const NO_PROTOCOLS = [] as const;

/** A tool, and the folder in which it keeps its entries. */
export interface ToolPlace {
  tool: Tool;
  prefix: string;
}

/**
 * The leading folders of a path that make up its space. They can differ from `space`, as `/npm-cache/` from `/npm/`.
 */
export function spaceRootOf(path: string, space: string): string {
  return covers(space, path) ? space : ['', ...segmentsOf(path).slice(0, segmentsOf(space).length), ''].join('/');
}

/** Remembers the folders in which known tools work, so that their entries with common names are not taken for notes. */
export class ToolPlaces {
  private readonly seen: Table<string[], Hash>;

  constructor(private readonly context: Pick<ShardContext<'relay'>, 'tables' | 'settings'>) {
    this.seen = context.tables.openByHash('relay-tool-places', MAX_PLACES);
    this.seen.setAgeRule({ isRenewedByReads: true });
  }

  /** Remembers the folder of a write that matches a tool with companion entries. */
  learn(act: Act): void {
    const place = this.byPattern(act, targetOf(act.event), act.event.agent);
    if (!place?.tool.protocol.companions) return;
    const key = hashText(place.prefix, spaceKeyOf(act));
    const names = this.seen.get(key) ?? [];
    if (!names.includes(place.tool.name)) this.seen.set(key, [...names, detached(place.tool.name)]);
  }

  /**
   * The tool that an entry in the act's space belongs to, if any. `agent` is its writer's. Companions come first: a
   * table's files are its own, whoever wrote them.
   */
  of(act: Act, path: string, agent: string | undefined): ToolPlace | undefined {
    return this.byCompanion(act, path) ?? this.byPattern(act, path, agent);
  }

  private get tools(): Toolbox {
    return toolsOf(this.context.settings().protocols ?? NO_PROTOCOLS);
  }

  private byPattern({ space }: Act, path: string, agent = ''): ToolPlace | undefined {
    for (const tool of this.tools.candidatesFor(path)) {
      const folder = tool.folderOf(path, agent);
      if (folder === undefined) continue;
      const root = spaceRootOf(path, space);
      return { tool, prefix: tool.protocol.place === 'folder' && covers(root, folder) ? folder : root };
    }
    return undefined;
  }

  private byCompanion(act: Act, path: string): ToolPlace | undefined {
    if (this.seen.size === 0) return undefined;
    const space = spaceKeyOf(act);
    for (let prefix = path, depth = 0; prefix !== '/' && depth < MAX_DEPTH; depth++) {
      prefix = parentOf(prefix);
      const names = this.seen.get(hashText(prefix, space));
      if (!names) continue;
      const below = path.slice(prefix.length - 1);
      const tool = this.tools.all.find((each) => names.includes(each.name) && each.hasCompanion(below));
      if (tool) return { tool, prefix };
    }
    return undefined;
  }
}
