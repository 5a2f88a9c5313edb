import TinyQueue from 'tinyqueue';
import type { Event } from '../../../../model/event.js';
import type { Hash } from '../../../../model/hash.js';
import type { Table, Tables } from '../../../../model/state.js';
import { DAY_MS } from '../../../../model/time.js';

/** With more items than this, the earliest of the store that has most is released without waiting. */
const MAX_HELD = 100_000;

interface Held {
  store: string;
  time: number;
  serial: number;
  lane: string;
  item: unknown;
}

/** One user's share of the delay line. Items are plain JSON. */
export interface Lane<Item> {
  /** Whether the store's items have to be held. */
  waits(store: string): boolean;
  hold(at: Pick<Event, 'store' | 'time'>, item: Item): void;
  /** The store's items, the earliest first. It reads all that are held. */
  heldIn(store: string): Item[];
}

const byTime = (a: Held, b: Held): number => a.time - b.time || a.serial - b.serial;

/**
 * Holds the input of the few rules that are only right in order of time, until a store's late records have come. All
 * other rules have seen the same events at once, so their alerts do not wait.
 */
export class DelayLine {
  private readonly rows: Table<Held, Hash>;
  private readonly queues = new Map<string, TinyQueue<Held>>();
  private readonly takers = new Map<string, (item: unknown) => void>();
  private serial = 0;

  constructor(
    tables: Tables,
    private readonly waits: (store: string) => boolean,
  ) {
    this.rows = tables.openByHash('delay-line', Number.POSITIVE_INFINITY);
    for (const held of this.rows.values()) this.enqueue(held);
  }

  /** `take` gets the lane's items as they are released. All lanes of a store are released in one order. */
  open<Item>(lane: string, take: (item: Item) => void): Lane<Item> {
    this.takers.set(lane, take as (item: unknown) => void);
    return {
      waits: this.waits,
      hold: ({ store, time }, item) => {
        const held = { store, time, serial: this.serial + 1, lane, item };
        this.rows.set(held.serial, held);
        this.enqueue(held);
      },
      heldIn: (store) =>
        (this.queues.get(store)?.data ?? [])
          .filter((held) => held.lane === lane)
          .sort(byTime)
          .map(({ item }) => item as Item),
    };
  }

  /** Releases the store's items up to a time, and those that are days ahead of it because its clock was set back. */
  release(store: string, until: number): void {
    const queue = this.queues.get(store);
    for (let next = queue?.peek(); queue && next; next = queue.peek()) {
      if (next.time > until && next.time - until < 2 * DAY_MS) break;
      this.releaseFirst(queue);
    }
    while (this.rows.size > MAX_HELD) this.releaseFirst(this.longestQueue());
  }

  private enqueue(held: Held): void {
    const queue = this.queues.get(held.store) ?? new TinyQueue<Held>([], byTime);
    this.queues.set(held.store, queue);
    queue.push(held);
    this.serial = Math.max(this.serial, held.serial);
  }

  private releaseFirst(queue: TinyQueue<Held>): void {
    const { serial, lane, item } = queue.pop() as Held;
    this.rows.delete(serial);
    this.takers.get(lane)?.(item);
  }

  /** Ties go by name, since a restored line has its stores in another order. */
  private longestQueue(): TinyQueue<Held> {
    const [, longest] = [...this.queues].reduce((a, b) =>
      b[1].length > a[1].length || (b[1].length === a[1].length && b[0] < a[0]) ? b : a,
    );
    return longest;
  }
}
