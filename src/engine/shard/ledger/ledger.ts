import type { Handoff, Trace } from '../../../../model/act.js';
import type { Actor } from '../../../../model/actor.js';
import type { Place } from '../../../../model/finding.js';
import { type Hash, hashText } from '../../../../model/hash.js';
import { asFolder, parentOf } from '../../../../model/path.js';
import type { Table } from '../../../../model/state.js';
import type { StateTables } from '../../state/tables.js';
import { canonical, UNNAMED_MS } from '../places.js';
import { type FolderContents, MAX_MOVED_TRACES } from './folder-contents.js';
import { FolderIndex, folderHolding } from './folder-index.js';
import { folderKey, type LedgerPath, nameHash, type TracePart, traceKey, xor } from './ledger-path.js';
import { LegacyLedger } from './legacy-ledger.js';
import { Serials } from './serials.js';
import { TraceReaders } from './trace-readers.js';
import { TraceTable } from './trace-table.js';
import { UnnamedFolders } from './unnamed-folders.js';

const MAX_LISTINGS = 200_000;
const MAX_IMPORTS = 50_000;
const MAX_FOLDERS_WITH_UNNAMED = 50_000;
const MAX_UNNAMED = 8;
/** One listing exposes this many of a folder's newest traces. Each costs a handoff, for every run that lists it. */
export const MAX_EXPOSED = 100;
/** A late listing passes over at most this many traces that were left after it. */
const MAX_HIDDEN = 1000;

/** Records who left each trace and who has picked it up. The caller sets `isInherited` on the handoffs. */
export class Ledger {
  readonly readers: TraceReaders;
  readonly unnamedFolders: UnnamedFolders;
  private readonly traces: TraceTable;
  /** A folder's `count` when an actor last listed it, so that polling an unchanged folder costs nothing. */
  private readonly listings: Table<number, Hash>;
  /** By folder, the move or copy that brought it here with contents that are not known. */
  private readonly imports: Table<Trace, Hash>;
  /** By folder, the keys of its latest traces that were moved or copied to a name that the log does not give. */
  private readonly unnamed: Table<Hash[], Hash>;
  private readonly serials: Serials;
  private readonly folders: FolderIndex;
  private readonly legacy: LegacyLedger;

  /** Unclaimed traces, and those on a board, are kept however old they are. */
  constructor(tables: StateTables, boardsAt: (time: number) => Place[]) {
    this.traces = new TraceTable(tables);
    this.listings = tables.openByHash('listings', MAX_LISTINGS);
    this.imports = tables.openByHash('imported-folders', MAX_IMPORTS);
    this.unnamed = tables.openByHash('unnamed-entries', MAX_FOLDERS_WITH_UNNAMED);
    this.serials = new Serials(tables);
    this.folders = new FolderIndex(tables, this.traces, this.serials, this.imports);
    this.readers = new TraceReaders(tables, this.traces, this.serials);
    this.legacy = new LegacyLedger(tables, this.traces, this.listings);
    this.unnamedFolders = new UnnamedFolders(tables, (key) => this.folders.get(key) !== undefined);
    const stays = ({ unclaimed }: Trace): boolean => unclaimed !== undefined;
    this.traces.rows.setAgeRule({ stays, spared: (horizon) => this.tracesIn(boardsAt(horizon)) });
    this.imports.setAgeRule({ stays });
    this.listings.setAgeRule({ isRenewedByReads: true });
    this.unnamed.setAgeRule({});
  }

  /** The key of an entry's current trace. */
  keyAt(location: LedgerPath, part: TracePart): Hash | undefined {
    const key = traceKey(location, part);
    return this.traces.has(key) ? key : this.legacy.keyAt(location, part);
  }

  traceAt(location: LedgerPath, part: TracePart = 'entry'): Trace | undefined {
    const key = this.keyAt(location, part);
    return key === undefined ? undefined : this.traces.get(key);
  }

  /** Records a trace, to be found by listing its parent or `listedUnder`. Returns the one that it replaces. */
  leave(location: LedgerPath, part: TracePart, trace: Trace, listedUnder: string): Trace | undefined {
    const old = this.take(this.legacy.keyAt(location, part));
    return this.put(location, location.parent, nameHash(location, part), trace, listedUnder) ?? old;
  }

  /** The same for a name that is known only by its hash, in a folder of the same space as `location`. */
  put(location: LedgerPath, folder: string, name: Hash, trace: Trace, listedUnder: string): Trace | undefined {
    const parent = folder === location.parent ? location.parentKey : folderKey(location, folder);
    const key = xor(parent, name);
    const replaced = this.traces.put(key, trace);
    this.folders.add(location, folder, key, parent);
    if (listedUnder !== folder) this.folders.add(location, listedUnder, -key);
    return replaced;
  }

  /** Records a trace whose name the log does not give. It is most likely next to its source. */
  leaveUnnamed(source: LedgerPath, trace: Trace, listedUnder: string): void {
    const { parent, parentKey } = source;
    const name = hashText(String(this.serials.next()));
    this.unnamed.set(parentKey, [...(this.unnamed.get(parentKey) ?? []).slice(1 - MAX_UNNAMED), xor(parentKey, name)]);
    this.put(source, parent, name, trace, listedUnder);
  }

  /** Removes and returns the latest unnamed trace beside this entry, if that is recent and the entry is no folder. */
  takeUnnamed(location: LedgerPath, time: number): Trace | undefined {
    const unnamed = this.unnamed.get(location.parentKey);
    if (!unnamed) return this.legacy.takeUnnamed(location, time - UNNAMED_MS);
    if (this.isFolder(location)) return undefined;
    const key = unnamed.pop() as Hash;
    if (unnamed.length > 0) this.unnamed.set(location.parentKey, unnamed);
    else this.unnamed.delete(location.parentKey);
    this.folders.changed(location.parentKey);
    return (this.traces.get(key)?.time ?? 0) >= time - UNNAMED_MS ? this.take(key) : undefined;
  }

  /** Records that a folder was moved or copied here. Entries in it with no known writer are credited to `trace`. */
  import(location: LedgerPath, folder: string, trace: Trace): void {
    this.folders.open(location, folder);
    this.imports.set(folderKey(location, folder), trace);
  }

  /** The move or copy that brought the nearest imported folder above an entry. */
  importAbove(location: LedgerPath): Trace | undefined {
    if (this.imports.size === 0) return undefined;
    for (let above = folderHolding(location.path); above.length >= location.space.length; above = parentOf(above)) {
      const trace = this.imports.get(folderKey(location, above));
      if (trace || above === '/') return trace;
    }
    return undefined;
  }

  contentsOf(location: LedgerPath): FolderContents {
    const top = asFolder(location.path);
    const contents: FolderContents = { traces: [], imports: [], isWhole: !this.legacy.holds(location) };
    const { traces, imports } = contents;
    for (const [folder, { path }, members] of this.folders.subtree(folderKey(location, top))) {
      const below = path.slice(top.length);
      const imported = this.imports.get(folder);
      if (imported) imports.push({ below, trace: imported });
      for (const key of members) {
        const trace = key > 0 && this.traces.get(key);
        if (trace) traces.push({ below, name: xor(key, folder), key, trace });
      }
      if (traces.length + imports.length <= MAX_MOVED_TRACES) continue;
      contents.isWhole = false;
      traces.splice(MAX_MOVED_TRACES);
      break;
    }
    traces.reverse();
    return contents;
  }

  /** Whether anything was ever left below this path. */
  isFolder(location: LedgerPath): boolean {
    return this.folders.get(folderKey(location, asFolder(location.path))) !== undefined;
  }

  /** Removes an entry with its properties and all that it holds. Returns the traces removed. */
  remove(location: LedgerPath, isFolder: boolean): Trace[] {
    const own = [this.keyAt(location, 'entry'), this.keyAt(location, 'properties')].flatMap(
      (key) => this.take(key) ?? [],
    );
    if (own.length > 0) this.folders.changed(location.parentKey);
    return own.concat(this.clear(location, isFolder));
  }

  /** Removes all that a folder holds, at any depth. Returns the traces removed. */
  clear(location: LedgerPath, isFolder = true): Trace[] {
    const keys = this.legacy.clear(location, isFolder);
    for (const [folder, row, members] of this.folders.subtree(folderKey(location, asFolder(location.path)))) {
      for (const member of members) keys.push(Math.abs(member));
      this.folders.delete(folder, row);
      this.imports.delete(folder);
      this.unnamed.delete(folder);
    }
    return keys.flatMap((key) => this.take(key) ?? []);
  }

  /** Adds the handoffs of a listing, the oldest first. A trace that `isHidden` is kept for the reader's next listing. */
  list(location: LedgerPath, reader: Actor, handoffs: Handoff[], isHidden?: (trace: Trace) => boolean): void {
    for (const key of this.legacy.list(location, reader)) this.readers.pickUp(key, reader, 'exposed', handoffs);
    const folder = folderKey(location, asFolder(location.path));
    const row = this.folders.get(folder);
    if (!row) return;
    const listing = hashText(`${row.serial} ${reader.id}`, folder);
    const before = this.listings.get(listing) ?? 0;
    let unseen = row.count - before;
    if (unseen === 0) return;
    let hidden = 0;
    const keys: Hash[] = [];
    this.folders.visit(row, (member) => {
      const key = Math.abs(member);
      if (!keys.includes(key) && this.traces.has(key)) {
        if (isHidden?.(this.traces.get(key) as Trace)) hidden++;
        else keys.push(key);
      }
      return --unseen !== 0 && keys.length < MAX_EXPOSED && hidden < MAX_HIDDEN;
    });
    this.listings.set(listing, hidden > 0 ? before : row.count);
    for (const key of keys.reverse()) this.readers.pickUp(key, reader, 'exposed', handoffs);
  }

  /** The newest traces that a listing of this folder shows. */
  newestIn(location: LedgerPath): Trace[] {
    const row = this.folders.get(folderKey(location, asFolder(location.path)));
    if (!row) return [];
    const traces = new Set<Trace>();
    this.folders.visit(row, (member) => {
      const trace = this.traces.get(Math.abs(member));
      return !trace || traces.add(trace).size < MAX_EXPOSED;
    });
    return [...traces];
  }

  private tracesIn(places: readonly Place[]): Set<Hash> {
    const keys = new Set<Hash>();
    for (const { store, space, prefix } of places) {
      const path = asFolder(canonical(space, prefix));
      for (const [, , members] of this.folders.subtree(folderKey({ store, space }, path))) {
        for (const member of members) keys.add(Math.abs(member));
      }
      for (const key of this.legacy.newestIn(store, path)) keys.add(key);
    }
    return keys;
  }

  private take(key: Hash | undefined): Trace | undefined {
    return key === undefined ? undefined : this.traces.take(key);
  }
}
