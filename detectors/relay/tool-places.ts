import type { Act } from '../../model/act.js';
import type { ShardContext } from '../../model/detector.js';
import { type Event, targetOf } from '../../model/event.js';
import { type Hash, hashText, placeHash } from '../../model/hash.js';
import { covers, parentOf, segmentsOf } from '../../model/path.js';
import { detached, type Table } from '../../model/state.js';
import { type Tool, toolsOf } from './protocols.js';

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

const keyOf = (store: string, space: string, prefix: string): Hash => hashText(prefix, placeHash(store, space));

/** Remembers the folders in which known tools work, so that their entries with common names are not taken for notes. */
export class ToolPlaces {
  private readonly seen: Table<string[], Hash>;

  constructor(private readonly context: Pick<ShardContext<'relay'>, 'tables' | 'settings'>) {
    this.seen = context.tables.openByHash('relay-tool-places', MAX_PLACES);
    this.seen.setAgeRule({ isRenewedByReads: true });
  }

  /** Remembers the folder of a write that matches a tool with companion entries. */
  learn({ event, space }: Act): void {
    const place = this.byPattern(event, space);
    if (!place?.tool.protocol.companions) return;
    const key = keyOf(event.store, space, place.prefix);
    const names = this.seen.get(key) ?? [];
    if (!names.includes(place.tool.name)) this.seen.set(key, [...names, detached(place.tool.name)]);
  }

  /**
   * The tool that a write belongs to, if any. Companions come first: a table's files are its own, whoever wrote them.
   */
  of(write: Event, space: string): ToolPlace | undefined {
    return this.byCompanion(write, space) ?? this.byPattern(write, space);
  }

  private byPattern(write: Event, space: string): ToolPlace | undefined {
    const path = targetOf(write);
    for (const tool of toolsOf(this.context.settings().protocols ?? NO_PROTOCOLS)) {
      const folder = tool.folderOf(path, write);
      if (folder === undefined) continue;
      const root = spaceRootOf(path, space);
      return { tool, prefix: tool.protocol.place === 'folder' && covers(root, folder) ? folder : root };
    }
    return undefined;
  }

  private byCompanion(write: Event, space: string): ToolPlace | undefined {
    const path = targetOf(write);
    const tools = toolsOf(this.context.settings().protocols ?? NO_PROTOCOLS);
    for (let prefix = path, depth = 0; prefix !== '/' && depth < MAX_DEPTH; depth++) {
      prefix = parentOf(prefix);
      const names = this.seen.get(keyOf(write.store, space, prefix));
      const below = path.slice(prefix.length - 1);
      const tool = names && tools.find((each) => names.includes(each.name) && each.hasCompanion(below));
      if (tool) return { tool, prefix };
    }
    return undefined;
  }
}
