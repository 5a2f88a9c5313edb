import type { AgeRule, Packing, StateChange, StateRow, Table } from '../../../model/state.js';
import type { KeyCodec, KeyIndex } from './key-codecs.js';

/** A full table drops this share of its rows at once, so that finding them is cheap for each insert. */
const EVICTED_SHARE = 1 / 8;

export interface TableOptions<Value, Key> {
  name: string;
  keys: KeyCodec<Key>;
  maxRows: number;
  priority(value: Value, key: Key): number;
  packing?: Packing<Value>;
  tracksChanges: boolean;
  /** The highest serial that a day's mark covers. Its row may be gone, and it must not be given out again. */
  markedSerial: number;
  /** `isStrained` if rows of the lowest priority were not enough. */
  countEvicted(count: number, isStrained: boolean): void;
  onEvicted?(rows: [Key, Value][]): void;
}

interface TableSlot<Value, Key> {
  key: Key;
  /** Counts up with each change. It is saved, so that a restored table evicts the same rows. */
  serial: number;
  /** In a table with a packing, a string is a value that has not been unpacked yet. */
  value: Value | string;
}

type SavedSlot = [serial: number, value: unknown];

export class BoundedTable<Value, Key> implements Table<Value, Key> {
  private readonly slots: KeyIndex<Key, TableSlot<Value, Key>>;
  private serial = 0;
  /** Slots with a later serial have changed since the changes were last taken, and are in `changed`. */
  private takenSerial: number;
  private readonly changed: TableSlot<Value, Key>[] = [];
  private readonly deleted = new Set<Key>();
  private ageRule: AgeRule<Value, Key> | undefined;
  private markedSerial: number;
  /** A read renews a slot with this serial or less, so each is saved again once a day at most. */
  private renewedSerial = 0;

  constructor(
    private readonly options: TableOptions<Value, Key>,
    saved: readonly StateRow[],
  ) {
    this.slots = options.keys.newIndex(saved.length);
    this.serial = this.markedSerial = options.markedSerial;
    for (const row of saved) {
      const [serial, value] = row.value as SavedSlot;
      const key = options.keys.decode(row.key);
      this.slots.set(key, { key, serial, value: value as Value });
      this.serial = Math.max(this.serial, serial);
    }
    this.takenSerial = this.serial;
  }

  get size(): number {
    return this.slots.size;
  }

  /** The serial for a day's mark. Undefined if there is nothing to age. */
  get serialToMark(): number | undefined {
    return this.ageRule && this.size > 0 ? this.serial : undefined;
  }

  get(key: Key): Value | undefined {
    const slot = this.slots.size === 0 ? undefined : this.slots.get(key);
    if (!slot) return undefined;
    const value = this.unpacked(slot);
    if (slot.serial <= this.renewedSerial) this.set(slot.key, value);
    return value;
  }

  set(key: Key, value: Value): void {
    let slot = this.slots.get(key);
    if (!slot) {
      if (this.slots.size >= this.options.maxRows) this.evict();
      slot = { key, serial: 0, value };
      this.slots.set(key, slot);
    }
    if (this.options.tracksChanges && slot.serial <= this.takenSerial) this.changed.push(slot);
    slot.serial = ++this.serial;
    slot.value = value;
  }

  delete(key: Key): void {
    const slot = this.slots.get(key);
    if (!slot) return;
    this.slots.delete(key);
    slot.serial = 0;
    if (this.options.tracksChanges) this.deleted.add(key);
  }

  *values(): Iterable<Value> {
    for (const slot of this.slots.values()) yield this.unpacked(slot);
  }

  *entries(): Iterable<[Key, Value]> {
    for (const slot of this.slots.values()) yield [slot.key, this.unpacked(slot)];
  }

  *rows(): Iterable<StateRow> {
    for (const slot of this.slots.values()) yield this.rowOf(slot);
  }

  /** Adds the rows that changed since the last call, each once. */
  takeChanges(changes: StateChange[]): void {
    const { name, keys } = this.options;
    for (const key of this.deleted) {
      if (!this.slots.get(key)) changes.push({ table: name, key: keys.encode(key), value: undefined });
    }
    for (const slot of this.changed.splice(0)) if (slot.serial > 0) changes.push(this.rowOf(slot));
    this.deleted.clear();
    this.takenSerial = this.serial;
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
    const old: TableSlot<Value, Key>[] = [];
    for (const slot of this.slots.values()) {
      if (slot.serial <= serial && !stays?.(this.valueIn(slot), slot.key, horizon)) old.push(slot);
    }
    const kept = old.length > 0 ? spared?.(horizon) : undefined;
    const aged = old.filter(({ key }) => !kept?.has(key)).sort((a, b) => a.serial - b.serial);
    for (const { key } of aged) this.delete(key);
    if (aged.length > 0)
      onAged?.(
        aged.map((slot) => [slot.key, this.valueIn(slot)]),
        horizon,
      );
  }

  private unpacked(slot: TableSlot<Value, Key>): Value {
    if (this.options.packing) slot.value = this.valueIn(slot);
    return slot.value as Value;
  }

  private valueIn({ value }: TableSlot<Value, Key>): Value {
    const { packing } = this.options;
    return packing && typeof value === 'string' ? packing.unpack(value) : (value as Value);
  }

  private rowOf({ key, serial, value }: TableSlot<Value, Key>): StateRow {
    const { name, keys, packing } = this.options;
    const packed = typeof value === 'string' ? value : packing?.pack(value);
    return { table: name, key: keys.encode(key), value: [serial, packed ?? value] satisfies SavedSlot };
  }

  private evict(): void {
    const { priority, countEvicted, onEvicted } = this.options;
    const slots = [...this.slots.values()];
    const ranks = slots.map((slot) => priority(this.valueIn(slot), slot.key) * (this.serial + 1) + slot.serial);
    const count = Math.ceil(slots.length * EVICTED_SHARE);
    const highest = new Float64Array(ranks).sort()[count - 1] ?? 0;
    const evicted = slots.filter((_, index) => (ranks[index] as number) <= highest);
    // A restored table lists its rows in another order, which must not show.
    if (onEvicted) evicted.sort((a, b) => a.serial - b.serial);
    for (const { key } of evicted) this.delete(key);
    countEvicted(count, highest > this.serial);
    onEvicted?.(evicted.map((slot) => [slot.key, this.valueIn(slot)]));
  }
}
