import type { AgeRule, Packing, Table } from '../../../model/state.js';
import type { BoundedRows, Columns } from './bounded-rows.js';

/** One value for each row. With a packing, a string is a value that has not been unpacked yet. */
class ValueColumn<Value> implements Columns<Value> {
  /** The first stands for `NO_ROW`. */
  readonly values: (Value | string | undefined)[] = [undefined];

  constructor(readonly packing: Packing<Value> | undefined) {}

  read(row: number): Value {
    const value = this.values[row];
    return this.packing && typeof value === 'string' ? this.packing.unpack(value) : (value as Value);
  }

  priorityAt(row: number): number | undefined {
    const value = this.values[row];
    return typeof value === 'string' ? this.packing?.priorityOf?.(value) : undefined;
  }

  save(row: number): unknown {
    const value = this.values[row];
    return typeof value === 'string' ? value : (this.packing?.pack(value as Value) ?? value);
  }

  restore(row: number, saved: unknown): void {
    this.values[row] = saved as Value | string;
  }

  clear(row: number): void {
    this.values[row] = undefined;
  }
}

/** A table of plain values. */
export class BoundedTable<Value, Key> implements Table<Value, Key> {
  private readonly column: ValueColumn<Value>;
  private readonly rows: BoundedRows<Value, Key>;

  constructor(open: (columns: Columns<Value>) => BoundedRows<Value, Key>, packing?: Packing<Value>) {
    this.column = new ValueColumn(packing);
    this.rows = open(this.column);
  }

  get size(): number {
    return this.rows.size;
  }

  get(key: Key): Value | undefined {
    return this.valueAt(this.rows.find(key));
  }

  set(key: Key, value: Value): void {
    this.column.values[this.rows.change(key)] = value;
  }

  delete(key: Key): void {
    this.rows.delete(key);
  }

  *values(): Iterable<Value> {
    for (const [, value] of this.entries()) yield value;
  }

  /** A row that is deleted meanwhile is left out. */
  *entries(): Iterable<[Key, Value]> {
    for (const row of this.rows.all()) {
      const value = this.valueAt(row);
      if (value !== undefined) yield [this.rows.keyAt(row), value];
    }
  }

  setAgeRule(rule: AgeRule<Value, Key> | undefined): void {
    this.rows.setAgeRule(rule);
  }

  private valueAt(row: number): Value | undefined {
    const { values, packing } = this.column;
    if (packing && typeof values[row] === 'string') values[row] = this.column.read(row);
    return values[row] as Value | undefined;
  }
}
