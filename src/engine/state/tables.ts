import type { Hash } from '../../../model/hash.js';
import type { Packing, StateChange, StateRow, Table, Tables, TextTable } from '../../../model/state.js';
import { DAY_MS } from '../../../model/time.js';
import { BoundedRows, type Columns } from './bounded-rows.js';
import { BoundedTable } from './bounded-table.js';
import { DayMarks } from './day-marks.js';
import { HASH_KEYS, type KeyCodec, TEXT_KEYS } from './key-codecs.js';
import { joinChanges, type LazyChanges } from './lazy-changes.js';

const DROPPED = 'dropped';

/** What one table has had to drop. */
export interface Evictions {
  table: string;
  rows: number;
  /** How often it dropped more than rows of the lowest priority. Left out if never. */
  strains?: number;
}

type OpenTable = Pick<
  BoundedRows<unknown, unknown>,
  'size' | 'rows' | 'takeChanges' | 'serialToMark' | 'setMarkedSerial' | 'age'
>;

/** All the state of one stage. Budgets count rows and never bytes of heap, so a replay evicts the same rows. */
export class StateTables implements Tables {
  private readonly opened = new Map<string, OpenTable>();
  /** Saved rows by table, until it is opened. Those of a table that never is, such as a removed plugin's, are kept. */
  private readonly unopened = new Map<string, StateRow[]>();
  private readonly tracksChanges: boolean;
  private readonly evictions: Table<Evictions>;
  /** Undefined only while its own table is being opened. */
  private readonly marks: DayMarks | undefined;

  /** Without `saved`, changes are not tracked. Table names begin with `stage`, so stages can share one store. */
  constructor(
    private readonly stage: string,
    saved?: readonly StateRow[],
  ) {
    this.tracksChanges = saved !== undefined;
    for (const row of saved ?? []) {
      const rows = this.unopened.get(row.table);
      if (rows) rows.push(row);
      else if (row.table.startsWith(`${stage}.`)) this.unopened.set(row.table, [row]);
    }
    this.marks = new DayMarks(this.open('day-marks', Number.POSITIVE_INFINITY));
    this.evictions = this.open(DROPPED, Number.POSITIVE_INFINITY);
  }

  open<Value>(
    name: string,
    maxRows: number,
    priority?: (value: Value, key: string) => number,
    onEvicted?: (rows: [string, Value][]) => void,
  ): TextTable<Value> {
    return new BoundedTable((columns) => this.openWith(TEXT_KEYS, name, maxRows, columns, priority, onEvicted));
  }

  openByHash<Value>(
    name: string,
    maxRows: number,
    priority?: (value: Value) => number,
    packing?: Packing<Value>,
    onEvicted?: (rows: [Hash, Value][]) => void,
  ): Table<Value, Hash> {
    return new BoundedTable(
      (columns) => this.openWith(HASH_KEYS, name, maxRows, columns, priority, onEvicted),
      packing,
    );
  }

  /** `openByHash` for a caller that keeps the values itself, as in typed arrays. */
  openRows<Value>(
    name: string,
    maxRows: number,
    columns: Columns<Value>,
    priority?: (value: Value) => number,
  ): BoundedRows<Value, Hash> {
    return this.openWith(HASH_KEYS, name, maxRows, columns, priority);
  }

  /** Drops the old rows of each table with an age rule: those that have not changed while `days` days went by. */
  beginDay(day: number, days: number): void {
    const tables = [...this.opened];
    const serials = tables.flatMap(([name, { serialToMark }]) => (serialToMark ? [[name, serialToMark] as const] : []));
    const expired = this.marks?.begin({ day, serials: Object.fromEntries(serials) }, days);
    for (const [name, table] of tables) {
      const serial = expired?.serials[name];
      if (expired && serial) table.age(serial, expired.day * DAY_MS);
      table.setMarkedSerial(this.marks?.lastSerialOf(name) ?? 0);
    }
  }

  /** The names of the open tables, with the stage's prefix. */
  names(): string[] {
    return [...this.opened.keys()];
  }

  /** How many rows each table has had to drop. */
  dropped(): Evictions[] {
    return [...this.evictions.values()];
  }

  *all(): Iterable<StateRow> {
    for (const table of this.opened.values()) yield* table.rows();
    for (const rows of this.unopened.values()) yield* rows;
  }

  get size(): number {
    const open = [...this.opened.values()].reduce((sum, { size }) => sum + size, 0);
    return [...this.unopened.values()].reduce((sum, { length }) => sum + length, open);
  }

  takeChanges(): StateChange[] {
    return [...this.takeLazyChanges()];
  }

  takeLazyChanges(): LazyChanges {
    return joinChanges(Array.from(this.opened.values(), (table) => table.takeChanges()));
  }

  private openWith<Value, Key>(
    keys: KeyCodec<Key>,
    table: string,
    maxRows: number,
    columns: Columns<Value>,
    priority?: (value: Value, key: Key) => number,
    onEvicted?: (rows: [Key, Value][]) => void,
  ): BoundedRows<Value, Key> {
    const name = `${this.stage}.${table}`;
    if (this.opened.has(name)) throw new Error(`the table ${table} is opened twice`);
    const countEvicted = (count: number, isStrained: boolean): void => {
      const before = this.evictions.get(table);
      const strains = (before?.strains ?? 0) + Number(isStrained);
      this.evictions.set(table, { table, rows: count + (before?.rows ?? 0), ...(strains > 0 && { strains }) });
    };
    const options = {
      name,
      keys,
      maxRows,
      priority,
      columns,
      tracksChanges: this.tracksChanges,
      markedSerial: this.marks?.lastSerialOf(name) ?? 0,
      countEvicted,
      onEvicted,
    };
    const opened = new BoundedRows(options, this.unopened.get(name) ?? []);
    this.unopened.delete(name);
    this.opened.set(name, opened);
    return opened;
  }
}
