import { MAX_DOUBTED, Watermark, type WatermarkState } from '../../../../model/watermark.js';
import type { ClockFault } from '../../control/warnings/clock-warnings.js';
import { OrderedQueue } from './ordered-queue.js';

/** With more items than this, the earliest is released without waiting. */
const MAX_BUFFERED = 200_000;
const nothingReleased = (): QueuePosition => ({ due: Number.MIN_SAFE_INTEGER, serial: 0 });

export interface Dated {
  time: number;
}

interface QueuePosition {
  due: number;
  serial: number;
}

export interface BufferedItem<Item> extends QueuePosition {
  item: Item;
}

export interface BufferState<Item> extends WatermarkState {
  store: string;
  latenessMs: number;
  serial: number;
  /** The position of the last item released. Everything up to it has been released. */
  released: QueuePosition;
  /** Saved items up to this serial are void: they were queued again when the clock was set back. */
  voidUntil?: number;
  /** The events that are far ahead, each with the clock's time when it came. */
  farAhead?: { item: Item; cameAt: number }[];
}

export interface BufferHost<Item> {
  /** The control feed's time. */
  witness(): number | undefined;
  /** When an item that is no event is due. */
  dueOf(item: Item): number | undefined;
  onFault(store: string, fault: ClockFault): void;
}

export const isBefore = (a: QueuePosition, b: QueuePosition): boolean =>
  a.due < b.due || (a.due === b.due && a.serial < b.serial);

export function newBufferState<Item>(store: string): BufferState<Item> {
  return { store, now: null, latenessMs: 0, serial: 0, released: nothingReleased() };
}

/**
 * Keeps one store's clock, and holds its events for the store's lateness so as to release them in order of time. An
 * event that is far ahead is kept aside until the clock gets near it, or the events after it show its date to be wrong.
 */
export class ReorderBuffer<Item extends Dated> {
  private readonly queue = new OrderedQueue<BufferedItem<Item>>(isBefore);
  private readonly clock: Watermark;

  constructor(
    readonly state: BufferState<Item>,
    private readonly host: BufferHost<Item>,
  ) {
    this.clock = new Watermark(state, host.witness);
  }

  get held(): readonly BufferedItem<Item>[] {
    return this.queue.all();
  }

  get nextDue(): number | undefined {
    return this.queue.top?.due;
  }

  /** Whether a saved item has neither been released nor queued again. */
  stillHolds(position: QueuePosition): boolean {
    return position.serial > (this.state.voidUntil ?? 0) && isBefore(this.state.released, position);
  }

  restore(held: readonly BufferedItem<Item>[]): void {
    for (const each of held) if (this.stillHolds(each)) this.queue.push(each);
  }

  /** Returns false if the item is late: later ones were released already, so it goes next. */
  add(item: Item, time: number): boolean {
    const { released } = this.state;
    this.queue.push({ due: Math.max(time, released.due), serial: ++this.state.serial, item });
    return time >= released.due;
  }

  /** Like `add`, and the event's time counts towards the clock. */
  addEvent(event: Item, latenessMs: number): boolean {
    const { state, clock } = this;
    const { now: before, doubted, leap } = state;
    const verdict = clock.observe(event.time, latenessMs);
    if (verdict === 'set-back') this.afterSetBack(before ?? event.time, latenessMs);
    else if (leap !== undefined && clock.isFarAhead(leap, latenessMs)) this.queueAgain(latenessMs);
    if (state.farAhead) this.placeFarAhead(latenessMs, verdict === 'refuting');
    else if (doubted && verdict === 'in-step') this.reportHeld(doubted, latenessMs);
    return verdict === 'ahead' ? this.addOrKeepAside(event, latenessMs) : this.add(event, event.time);
  }

  tick(time: number, latenessMs: number, isReset = false): void {
    const { state, clock } = this;
    const { now: before, leap } = state;
    if (!isReset) clock.tick(time);
    else if (clock.reset(time, latenessMs)) this.afterSetBack(before ?? time, latenessMs);
    if (leap !== undefined && clock.isFarAhead(leap, latenessMs)) this.queueAgain(latenessMs);
    if (state.farAhead) this.placeFarAhead(latenessMs, isReset);
  }

  /** Releases, in order, the items older than the lateness, up to the first one that still has to wait. */
  release(latenessMs: number, mustWait: (item: Item, now: number) => boolean, take: (item: Item, now: number) => void) {
    const now = this.state.now ?? Number.MIN_SAFE_INTEGER;
    for (let next = this.queue.top; next; next = this.queue.top) {
      const isReady = next.due <= now - latenessMs && !mustWait(next.item, now);
      if (!isReady && this.queue.size <= MAX_BUFFERED) return;
      this.queue.pop();
      this.state.released.due = next.due;
      this.state.released.serial = next.serial;
      take(next.item, Math.max(now, next.due));
    }
  }

  releaseAll(take: (item: Item, now: number) => void): void {
    // No more events will come to bear a jump out, or to refute it.
    const last = this.clock.doubted.at(-1);
    if (last !== undefined && !this.clock.isFarAhead(last)) this.clock.tick(last);
    this.placeFarAhead(Number.POSITIVE_INFINITY, false);
    this.release(Number.NEGATIVE_INFINITY, () => false, take);
  }

  private addOrKeepAside(item: Item, latenessMs: number): boolean {
    const { state } = this;
    const { farAhead = [], now } = state;
    if (now === null || farAhead.length >= MAX_DOUBTED || !this.clock.isFarAhead(item.time, latenessMs))
      return this.add(item, item.time);
    state.farAhead = [...farAhead, { item, cameAt: now }];
    return true;
  }

  /** Queues the events that are no longer far ahead. If the others are refuted, they are dated when they came. */
  private placeFarAhead(latenessMs: number, areRefuted: boolean): void {
    const { state } = this;
    const rest: typeof state.farAhead = [];
    for (const each of state.farAhead ?? []) {
      const { item, cameAt } = each;
      if (!this.clock.isFarAhead(item.time, latenessMs)) this.add(item, item.time);
      else if (areRefuted) {
        this.add({ ...item, time: cameAt }, cameAt);
        this.host.onFault(state.store, { kind: 'redated', at: cameAt, byMs: item.time - cameAt });
      } else rest.push(each);
    }
    state.farAhead = rest.length > 0 ? rest : undefined;
  }

  /** The log went on at the clock's time after these times, so their events wait in the queue. */
  private reportHeld(doubted: readonly number[], latenessMs: number): void {
    const { store, now } = this.state;
    const byMs = Math.max(...doubted) - (now ?? Number.NaN);
    if (now !== null && byMs > latenessMs) this.host.onFault(store, { kind: 'held', at: now, byMs });
  }

  private afterSetBack(from: number, latenessMs: number): void {
    const { state } = this;
    const at = state.now ?? from;
    state.released = nothingReleased();
    this.queueAgain(latenessMs);
    this.host.onFault(state.store, { kind: 'set-back', at, byMs: from - at });
  }

  private queueAgain(latenessMs: number): void {
    const items: Item[] = [];
    for (let next = this.queue.top; next; next = this.queue.top) {
      items.push(next.item);
      this.queue.pop();
    }
    this.state.voidUntil = this.state.serial;
    for (const item of items) {
      const due = this.host.dueOf(item);
      if (due === undefined) this.addOrKeepAside(item, latenessMs);
      else this.add(item, due);
    }
  }
}
