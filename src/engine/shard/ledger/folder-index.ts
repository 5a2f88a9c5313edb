import { type Hash, hashText } from '../../../../model/hash.js';
import { parentOf } from '../../../../model/path.js';
import { detached, type Table, type Tables } from '../../../../model/state.js';
import { folderKey, type LedgerPath } from './ledger-path.js';
import type { Serials } from './serials.js';
import type { TraceTable } from './trace-table.js';

const MAX_FOLDERS = 150_000;
const MAX_PAGES = 50_000;
const PAGE_SIZE = 32;
/** A deeper folder is linked straight to its ancestor at this depth, so that any path costs few rows. */
const MAX_DEPTH = 24;

/** The key of a trace or a subfolder. Negative for a trace that lies deeper, and that a listing here exposes. */
export type FolderMember = number;

/** A folder's members in the order they were added. Some may be deleted or repeated until the next compaction. */
export interface FolderRow {
  serial: number;
  path: string;
  /** How many members were ever added. A listing remembers this number, and next time reads only those added since. */
  count: number;
  /** The older members are in this many pages, so that a write saves one short row however large its folder is. */
  pages: number;
  newest: FolderMember[];
  changesToCompaction: number;
}

const pageKey = ({ serial }: FolderRow, page: number): Hash => hashText(`${serial} ${page}`);

/** An index of the traces and subfolders in each folder. The folders of a space form a tree. */
export class FolderIndex {
  private readonly folders: Table<FolderRow, Hash>;
  private readonly pages: Table<FolderMember[], Hash>;

  constructor(
    tables: Tables,
    private readonly traces: Pick<TraceTable, 'has'>,
    private readonly serials: Serials,
    imports: Pick<Table<unknown, Hash>, 'get'>,
  ) {
    this.folders = tables.openByHash('folder-index', MAX_FOLDERS, ({ count }) => Number(count > 1));
    this.pages = tables.openByHash('folder-pages', MAX_PAGES);
    this.folders.setAgeRule({
      stays: (row, key) => imports.get(key) !== undefined || this.membersOf(row).some(this.isThere),
      onAged: (rows) => {
        for (const [, row] of rows) this.empty(row);
      },
    });
  }

  get(key: Hash): FolderRow | undefined {
    return this.folders.get(key);
  }

  /** The folder's row. A new one is linked into the folders above it. */
  open(location: LedgerPath, path: string, key = folderKey(location, path)): FolderRow {
    const known = this.folders.get(key);
    if (known) return known;
    const serial = this.serials.next();
    const row = { serial, path: detached(path), count: 0, pages: 0, newest: [], changesToCompaction: PAGE_SIZE };
    this.folders.set(key, row);
    if (path.length > location.space.length) this.add(location, folderHolding(path), key);
    return row;
  }

  add(location: LedgerPath, path: string, member: FolderMember, key = folderKey(location, path)): void {
    const row = this.open(location, path, key);
    row.count++;
    if (row.newest.at(-1) !== member) this.append(row, member);
    this.changed(key, row);
  }

  /** Call this when a member has come or gone. Compactions cost each change a few look-ups on average. */
  changed(key: Hash, row = this.folders.get(key)): void {
    if (!row) return;
    if (--row.changesToCompaction <= 0 && row.pages > 0) this.compact(row);
    this.folders.set(key, row);
  }

  /** Visits the members, the newest first, while `goesOn` returns true. */
  visit(row: FolderRow, goesOn: (member: FolderMember) => boolean): void {
    for (let page = row.pages; page >= 0; page--) {
      const members = page === row.pages ? row.newest : (this.pages.get(pageKey(row, page)) ?? []);
      for (let at = members.length - 1; at >= 0; at--) if (!goesOn(members[at] as FolderMember)) return;
    }
  }

  /** A folder and all below it, each once. */
  *subtree(top: Hash): Generator<[key: Hash, row: FolderRow, members: FolderMember[]]> {
    const keys = new Set([top]);
    for (const key of keys) {
      const row = this.folders.get(key);
      if (!row) continue;
      const members = this.membersOf(row);
      for (const member of members) if (member > 0 && this.folders.get(member)) keys.add(member);
      yield [key, row, members];
    }
  }

  delete(key: Hash, row: FolderRow): void {
    this.empty(row);
    this.folders.delete(key);
  }

  /** Each once, the newest first. */
  private membersOf(row: FolderRow): FolderMember[] {
    const members = new Set<FolderMember>();
    this.visit(row, (member) => Boolean(members.add(member)));
    return [...members];
  }

  private readonly isThere = (member: FolderMember): boolean =>
    this.traces.has(Math.abs(member)) || this.folders.get(member) !== undefined;

  private append(row: FolderRow, member: FolderMember): void {
    if (row.newest.length === PAGE_SIZE) this.pages.set(pageKey(row, row.pages++), row.newest.splice(0));
    // `push` would reserve room for 17, and most folders hold one or two.
    if (row.newest.length === 0) row.newest = [member];
    else row.newest.push(member);
  }

  private compact(row: FolderRow): void {
    const kept = this.membersOf(row).filter(this.isThere).reverse();
    this.empty(row);
    for (const member of kept) this.append(row, member);
    row.changesToCompaction = Math.max(PAGE_SIZE, 2 * kept.length);
  }

  private empty(row: FolderRow): void {
    while (row.pages > 0) this.pages.delete(pageKey(row, --row.pages));
    row.newest = [];
  }
}

/** The parent of an entry or folder or, for a very deep one, the folder above it at `MAX_DEPTH`. */
export function folderHolding(path: string): string {
  const parent = parentOf(path);
  let end = 0;
  for (let depth = 0; depth <= MAX_DEPTH && end < parent.length; depth++) end = parent.indexOf('/', end) + 1;
  return parent.slice(0, end);
}
