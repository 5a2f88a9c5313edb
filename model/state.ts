import type { Hash } from './hash.js';

export { detached } from './detached.js';

/**
 * One row of the engine's state. Values are plain JSON data and are opaque to whoever stores them; they are the
 * engine's live objects, so serialise them before the engine takes more input.
 */
export interface StateRow {
  table: string;
  /** Untrusted text of any length. */
  key: string;
  value: unknown;
}

/** A row that changed; one that is gone has no value. */
export type StateChange = Omit<StateRow, 'value'> & { value?: unknown };

/**
 * How a table forgets. A row is old once it has not changed since the horizon, and an old row goes unless the rule keeps
 * it. The horizon is an event time.
 */
export interface AgeRule<Value, Key> {
  /** Asked once a day of each old row. It must change nothing. */
  stays?(value: Value, key: Key, horizon: number): boolean;
  /** The keys of more rows that stay. Asked at most once a day. */
  spared?(horizon: number): ReadonlySet<Key>;
  /** Gets the rows that went, oldest first. */
  onAged?(rows: [Key, Value][], horizon: number): void;
  /** For facts that are set once and then only read. Nothing but the judging of an act may read such a table. */
  isRenewedByReads?: boolean;
  /** No verdict depends on it. State that is never saved, as in `scan`, keeps it for a report on all of the input. */
  isForReports?: boolean;
}

/** A bounded map that is saved with the engine's state. */
export interface Table<Value, Key = string> {
  readonly size: number;
  get(key: Key): Value | undefined;
  /** Call this after changing a value in place, too: only then is the change saved. */
  set(key: Key, value: Value): void;
  delete(key: Key): void;
  /** In no particular order. */
  values(): Iterable<Value>;
  /** Call this as the table is opened. With no rule, only the budget drops rows. */
  setAgeRule(rule: AgeRule<Value, Key> | undefined): void;
}

/** A compact encoding for a table's saved values. A restored value is unpacked only when it is first read. */
export interface Packing<Value> {
  /** Undefined for a value that is saved as it is. */
  pack(value: Value): string | undefined;
  unpack(text: string): Value;
  /** The table's priority of a value, where that is much quicker to find than by unpacking it. */
  priorityOf?(text: string): number;
}

/** A table with text keys, which can be listed. */
export interface TextTable<Value> extends Table<Value> {
  /** In no particular order. */
  entries(): Iterable<[key: string, value: Value]>;
}

export interface Tables {
  /**
   * A full table evicts the rows of lowest priority first, and among those the ones longest unchanged. `onEvicted` then
   * gets them, oldest first.
   */
  open<Value>(
    name: string,
    maxRows: number,
    priority?: (value: Value, key: string) => number,
    onEvicted?: (rows: [key: string, value: Value][]) => void,
  ): TextTable<Value>;
  /** The same with hashes as keys, which are faster to look up and take less memory. */
  openByHash<Value>(
    name: string,
    maxRows: number,
    priority?: (value: Value) => number,
    packing?: Packing<Value>,
    onEvicted?: (rows: [key: Hash, value: Value][]) => void,
  ): Table<Value, Hash>;
}

/** Joins parts into one key. A NUL in an untrusted part could forge a boundary, so such a part goes last. */
export function keyOf(...parts: (string | number)[]): string {
  return parts.join('\0');
}
