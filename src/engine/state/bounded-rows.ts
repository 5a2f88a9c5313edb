import { NO_ROW, withRoom } from '../../../model/hash-index.js';
import type { AgeRule, StateChange, StateRow } from '../../../model/state.js';
import type { KeyCodec, KeyIndex } from './key-codecs.js';
import type { LazyChanges } from './lazy-changes.js';

/** A full table drops this share of its rows at once, so that finding them is cheap for each insert. */
const EVICTED_SHARE = 1 / 8;
const NO_CHANGES: LazyChanges = [];

/** Keeps what a table's rows hold, by their numbers, in whatever form is quickest. */
export interface Columns<Value> {
  /** The row as rules and priorities see it. */
  read(row: number): Value;
  /** The row's priority, if it is known without reading the row. */
  priorityAt?(row: number): number | undefined;
  /** The row as plain JSON. */
  save(row: number): unknown;
  restore(row: number, saved: unknown): void;
  /** The row is gone, and its number may be given out again. */
  clear(row: number): void;
}

export interface RowOptions<Value, Key> {
  name: string;
  keys: KeyCodec<Key>;
  columns: Columns<Value>;
  maxRows: number;
  priority?(value: Value, key: Key): number;
  tracksChanges: boolean;
  /** The highest serial that a day's mark covers. Its row may be gone, and it must not be given out again. */
  markedSerial: number;
  /** `isStrained` if rows of the lowest priority were not enough. */
  countEvicted(count: number, isStrained: boolean): void;
  onEvicted?(rows: [Key, Value][]): void;
}

type SavedRow = [serial: number, value: unknown];

/**
 * Numbers the rows of one table, keeps them within its budget, ages them and tracks their changes. A row keeps its
 * number until it goes. A restored table numbers its rows differently, so no result may depend on a number.
 */
export class BoundedRows<Value, Key> {
  size = 0;
  private readonly index: KeyIndex<Key>;
  /**
   * By row, a serial that counts up with each change. It is saved, so that a restored table evicts the same rows. A free
   * row has the negative of its last one.
   */
  private serials: Float64Array;
  private readonly free: number[] = [];
  private serial: number;
  /** Rows with a later serial have changed since the changes were last taken, and are in `changed`. */
  private takenSerial: number;
  private changed: number[] = [];
  private deleted = new Set<Key>();
  private ageRule: AgeRule<Value, Key> | undefined;
  private markedSerial: number;
  /** A read renews a row with this serial or less, so each is saved again once a day at most. */
  private renewedSerial = 0;

  constructor(
    private readonly options: RowOptions<Value, Key>,
    saved: readonly StateRow[],
  ) {
    const { keys, columns, markedSerial } = options;
    this.index = keys.newIndex(saved.length);
    this.serials = new Float64Array(saved.length + 1);
    this.serial = this.markedSerial = markedSerial;
    for (const each of saved) {
      const [serial, value] = each.value as SavedRow;
      const key = keys.decode(each.key);
      const row = this.index.find(key) || this.add(key);
      this.serials[row] = serial;
      this.serial = Math.max(this.serial, serial);
      columns.restore(row, value);
    }
    this.takenSerial = this.serial;
  }

  /** The serial for a day's mark. Undefined if there is nothing to age. */
  get serialToMark(): number | undefined {
    return this.ageRule && this.size > 0 ? this.serial : undefined;
  }

  /** The key's row, or `NO_ROW`. */
  find(key: Key): number {
    if (this.size === 0) return NO_ROW;
    const row = this.index.find(key);
    if (this.renewedSerial > 0 && row !== NO_ROW && this.serialOf(row) <= this.renewedSerial) this.touch(row);
    return row;
  }

  /** The key's row, which is made if need be and counts as changed. */
  change(key: Key): number {
    const row = this.index.find(key) || this.makeRow(key);
    this.touch(row);
    return row;
  }

  /** Counts a row as changed. */
  touch(row: number): void {
    if (this.options.tracksChanges && Math.abs(this.serialOf(row)) <= this.takenSerial) this.changed.push(row);
    this.serials[row] = ++this.serial;
  }

  delete(key: Key): void {
    const row = this.size === 0 ? NO_ROW : this.index.find(key);
    if (row !== NO_ROW) this.remove(row);
  }

  keyAt(row: number): Key {
    return this.index.keyAt(row);
  }

  /** The rows in use, in no particular order. */
  all(): Iterable<number> {
    return this.index.rows?.() ?? this.inUse();
  }

  *rows(): Iterable<StateRow> {
    for (const row of this.all()) yield this.savedRowOf(row);
  }

  /** The rows that changed since the last call, each once. */
  takeChanges(): LazyChanges {
    const { changed, deleted } = this;
    const length = changed.length + deleted.size;
    if (length === 0) return NO_CHANGES;
    [this.changed, this.deleted, this.takenSerial] = [[], new Set(), this.serial];
    return { length, [Symbol.iterator]: () => this.changesOf(changed, deleted) };
  }

  setAgeRule(rule: AgeRule<Value, Key> | undefined): void {
    this.ageRule = rule?.isForReports && !this.options.tracksChanges ? undefined : rule;
    this.setMarkedSerial(this.markedSerial);
  }

  setMarkedSerial(serial: number): void {
    this.markedSerial = serial;
    this.renewedSerial = this.ageRule?.isRenewedByReads ? serial : 0;
  }

  /** Drops the rows up to a serial that the rule does not keep. All are judged before any goes, so order cannot show. */
  age(serial: number, horizon: number): void {
    if (!this.ageRule) return;
    const { stays, spared, onAged } = this.ageRule;
    const { columns } = this.options;
    const old = this.inUse().filter(
      (row) => this.serialOf(row) <= serial && !stays?.(columns.read(row), this.keyAt(row), horizon),
    );
    const kept = old.length > 0 ? spared?.(horizon) : undefined;
    const aged = old.filter((row) => !kept?.has(this.keyAt(row)));
    const entries = onAged && this.oldestFirst(aged);
    for (const row of aged) this.remove(row);
    if (entries?.length) onAged?.(entries, horizon);
  }

  private serialOf(row: number): number {
    return this.serials[row] as number;
  }

  private inUse(): number[] {
    const rows: number[] = [];
    for (let row = 1; row <= this.size + this.free.length; row++) if (this.serialOf(row) > 0) rows.push(row);
    return rows;
  }

  private makeRow(key: Key): number {
    if (this.size < this.options.maxRows) return this.add(key);
    this.evict();
    // Whoever was told of the evicted rows may have set this key.
    return this.index.find(key) || this.add(key);
  }

  private add(key: Key): number {
    this.size++;
    const row = this.free.pop() ?? this.size;
    this.serials = withRoom(this.serials, row + 1);
    this.index.add(key, row);
    return row;
  }

  private remove(row: number): void {
    if (this.options.tracksChanges) this.deleted.add(this.keyAt(row));
    this.index.remove(row);
    this.options.columns.clear(row);
    this.serials[row] = -this.serialOf(row);
    this.free.push(row);
    this.size--;
  }

  private *changesOf(changed: readonly number[], deleted: ReadonlySet<Key>): Generator<StateChange> {
    const { name, keys } = this.options;
    for (const key of deleted) {
      if (this.index.find(key) === NO_ROW) yield { table: name, key: keys.encode(key), value: undefined };
    }
    for (const row of changed) if (this.serialOf(row) > 0) yield this.savedRowOf(row);
  }

  private savedRowOf(row: number): StateRow {
    const { name, keys, columns } = this.options;
    const value: SavedRow = [this.serialOf(row), columns.save(row)];
    return { table: name, key: keys.encode(this.keyAt(row)), value };
  }

  private oldestFirst(rows: readonly number[]): [Key, Value][] {
    return rows
      .toSorted((a, b) => this.serialOf(a) - this.serialOf(b))
      .map((row) => [this.keyAt(row), this.options.columns.read(row)]);
  }

  private evict(): void {
    const { columns, priority, countEvicted, onEvicted } = this.options;
    const rows = this.inUse();
    const ranks = new Float64Array(rows.length);
    rows.forEach((row, at) => {
      const level = columns.priorityAt?.(row) ?? priority?.(columns.read(row), this.keyAt(row)) ?? 0;
      ranks[at] = level * (this.serial + 1) + this.serialOf(row);
    });
    const count = Math.ceil(rows.length * EVICTED_SHARE);
    const highest = ranks.toSorted()[count - 1] ?? 0;
    const evicted = rows.filter((_, at) => (ranks[at] as number) <= highest);
    const entries = onEvicted && this.oldestFirst(evicted);
    for (const row of evicted) this.remove(row);
    countEvicted(count, highest > this.serial);
    if (entries) onEvicted(entries);
  }
}
