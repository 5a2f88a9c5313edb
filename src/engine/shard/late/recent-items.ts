import { type Hash, hashText } from '../../../../model/hash.js';
import type { Table, Tables } from '../../../../model/state.js';
import { DAY_MS } from '../../../../model/time.js';

/** How long after its time a record can still take its place among the others. */
const MEMORY_MS = DAY_MS;
const SWEEP_MS = MEMORY_MS / 4;
const MAX_STORES = 1000;
const MAX_ITEMS_PER_KEY = 64;
/** So that one client that polls cannot push out all the others. */
const MAX_ITEMS_PER_GROUP = 16;

/** A store, and the time on its clock. */
export interface StoreTime {
  store: string;
  now: number;
}

export interface RecentItem<Value> extends StoreTime {
  key: Hash;
  value: Value;
}

type Slot = [time: number, group: number, item: Hash];

/** Lists of what has lately happened in a store. Each item is a row, so that adding to a long list saves little. */
export class RecentItems<Value> {
  private readonly items: Table<RecentItem<Value>, Hash>;
  /** Each list is in order of time. */
  private readonly lists: Table<RecentItem<Slot[]>, Hash>;
  private readonly stores: Table<{ serial: number; sweptAt: number }>;

  constructor(tables: Tables, name: string, maxItems: number, priority: (value: Value) => number) {
    this.items = tables.openByHash(name, maxItems, ({ value }) => priority(value));
    this.lists = tables.openByHash(`${name}-lists`, 2 * maxItems, ({ value }) =>
      Number(value.some(([, , item]) => this.items.get(item))),
    );
    this.stores = tables.open(`${name}-stores`, MAX_STORES);
    // A store that adds nothing more is never swept.
    for (const table of [this.items, this.lists]) table.setAgeRule({});
  }

  /** Adds an item to each of the lists. A group with too many items in a list is thinned out. */
  add({ store, now }: StoreTime, lists: readonly Hash[], time: number, group: number, value: Value): void {
    const state = this.stores.get(store) ?? { serial: 0, sweptAt: now };
    if (Math.abs(now - state.sweptAt) >= SWEEP_MS) {
      this.sweep({ store, now });
      state.sweptAt = now;
    }
    const item = hashText(String(++state.serial), hashText(store));
    this.stores.set(store, state);
    this.items.set(item, { store, now, key: item, value });
    for (const key of lists) {
      const slots = this.lists.get(key)?.value ?? [];
      slots.splice(slots.findLastIndex(([other]) => other <= time) + 1, 0, [time, group, item]);
      const spare = spareSlot(slots, group);
      if (spare) slots.splice(slots.indexOf(spare), 1);
      if (spare && lists.length === 1) this.items.delete(spare[2]);
      this.lists.set(key, { store, now, key, value: slots });
    }
  }

  /** The items of a list that are later than `time`, the earliest first. */
  after(list: Hash, time: number): RecentItem<Value>[] {
    const slots = this.lists.get(list)?.value ?? [];
    const later = slots.slice(slots.findLastIndex(([other]) => other <= time) + 1);
    return later.flatMap(([, , item]) => this.items.get(item) ?? []);
  }

  /** The times of a group's items in a list, the earliest first. */
  timesOf(list: Hash, group: number): number[] {
    return this.lists.get(list)?.value.flatMap(([time, other]) => (other === group ? time : [])) ?? [];
  }

  /** Call this after changing an item's value. */
  save(item: RecentItem<Value>): void {
    this.items.set(item.key, item);
  }

  delete({ key }: RecentItem<Value>): void {
    this.items.delete(key);
  }

  private sweep({ store, now }: StoreTime): void {
    for (const table of [this.items, this.lists]) {
      const old = [...table.values()].filter((row) => row.store === store && Math.abs(now - row.now) > MEMORY_MS);
      for (const { key } of old) table.delete(key);
    }
  }
}

/** The slot that a full list can best do without: the group's that follows another most closely, or the oldest. */
function spareSlot(slots: readonly Slot[], group: number): Slot | undefined {
  if (slots.length <= MAX_ITEMS_PER_GROUP) return undefined;
  const own = slots.filter(([, other]) => other === group);
  if (own.length <= MAX_ITEMS_PER_GROUP) return slots.length > MAX_ITEMS_PER_KEY ? slots[0] : undefined;
  const gaps = own.slice(1, -1).map(([time], at) => time - (own[at] as Slot)[0]);
  return own[gaps.indexOf(Math.min(...gaps)) + 1];
}
