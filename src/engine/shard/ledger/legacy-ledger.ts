import type { Actor } from '../../../../model/actor.js';
import { type Hash, hashText, placeHash } from '../../../../model/hash.js';
import { asFolder, parentOf } from '../../../../model/path.js';
import type { Table, Tables } from '../../../../model/state.js';
import type { LedgerPath, TracePart } from './ledger-path.js';
import type { TraceRow } from './trace-row.js';
import type { TraceTable } from './trace-table.js';

const MAX_FOLDERS = 100_000;

const keyOfFolder = ({ store }: LedgerPath, folder: string): Hash => placeHash(store, asFolder(folder));

/**
 * Finds the traces that the first release saved. It keyed each by the hash of its whole path, which cannot be turned
 * into today's key, and indexed only the newest 32 of a folder. They stay where they are until they are replaced,
 * removed, evicted or old, and none is added.
 */
export class LegacyLedger {
  private readonly folders: Table<{ count: number; newest: Hash[] }, Hash>;
  private readonly unnamed: Table<TraceRow[], Hash>;
  /** When a folder was deleted. Traces from deeper in it are still in the table, and must give no handoff. */
  private readonly removals: Table<number, Hash>;

  constructor(
    tables: Tables,
    private readonly traces: TraceTable,
    private readonly listings: Table<number, Hash>,
  ) {
    this.folders = tables.openByHash('folders', MAX_FOLDERS);
    this.unnamed = tables.openByHash('unnamed-traces', MAX_FOLDERS);
    this.removals = tables.openByHash('removals', MAX_FOLDERS);
    // A folder with more traces than it names may still hold one, and without any folder none would be looked for.
    this.folders.setAgeRule({
      stays: ({ count, newest }) => count > newest.length || newest.some((key) => traces.has(key)),
    });
    this.unnamed.setAgeRule({});
    this.removals.setAgeRule({ stays: () => this.folders.size > 0 });
  }

  /** The keys of those of a folder's traces that it can name. */
  newestIn(store: string, folder: string): Hash[] {
    return this.folders.get(placeHash(store, folder))?.newest ?? [];
  }

  /** The key of an entry's current trace. */
  keyAt(location: LedgerPath, part: TracePart): Hash | undefined {
    if (this.folders.size === 0) return undefined;
    const entry = placeHash(location.store, location.path);
    const key = part === 'entry' ? entry : hashText('properties', entry);
    return this.exists(location, key, location.parent) ? key : undefined;
  }

  /** The keys of the traces that were left in a folder since the reader last listed it. */
  list(location: LedgerPath, reader: Actor): Hash[] {
    if (this.folders.size === 0) return [];
    const folder = keyOfFolder(location, location.path);
    const row = this.folders.get(folder);
    const listing = hashText(reader.id, folder);
    const listed = this.listings.get(listing) ?? 0;
    if (!row || listed === row.count) return [];
    this.listings.set(listing, row.count);
    // A count that has gone down belongs to a folder that was removed and made again.
    const unseen = listed < row.count ? row.newest.slice(listed - row.count) : row.newest;
    return unseen.filter((key) => this.exists(location, key, asFolder(location.path)));
  }

  holds(location: LedgerPath): boolean {
    return this.folders.size > 0 && this.folders.get(keyOfFolder(location, location.path)) !== undefined;
  }

  /** Forgets what a folder holds. Returns the keys of those of its traces that it can name. */
  clear(location: LedgerPath, isFolder: boolean): Hash[] {
    if (this.folders.size === 0 || location.space === '/' || !(isFolder || this.holds(location))) return [];
    const folder = keyOfFolder(location, location.path);
    const keys =
      this.folders.get(folder)?.newest.filter((key) => this.exists(location, key, asFolder(location.path))) ?? [];
    this.folders.delete(folder);
    this.unnamed.delete(folder);
    this.removals.set(folder, Number.MAX_SAFE_INTEGER);
    return keys;
  }

  /** Removes and returns the latest trace in this folder whose name is not known, unless it is older than `since`. */
  takeUnnamed(location: LedgerPath, since: number): TraceRow | undefined {
    if (this.unnamed.size === 0) return undefined;
    const key = keyOfFolder(location, location.parent);
    const unnamed = this.unnamed.get(key) ?? [];
    const trace = unnamed.at(-1);
    if (!trace || trace.time < since) return undefined;
    if (unnamed.length === 1) this.unnamed.delete(key);
    else this.unnamed.set(key, unnamed.slice(0, -1));
    return trace;
  }

  private exists(location: LedgerPath, key: Hash, folder: string): boolean {
    const trace = this.traces.get(key);
    if (!trace) return false;
    for (let above = folder; above !== '/' && this.removals.size > 0; above = parentOf(above)) {
      if ((this.removals.get(keyOfFolder(location, above)) ?? trace.time) > trace.time) return false;
    }
    return true;
  }
}
