import type { EventsEntry, JournalEntry } from '../../../../model/journal.js';
import { dayOf } from '../../../../model/time.js';
import { Watermark } from '../../../../model/watermark.js';
import { partitionsOfEvent } from '../../../engine/partition.js';

/**
 * Splits entries among partitions: events by their space, and everything else to all partitions. Each partition's list
 * ends with a tick for each store whose clock has moved, so that a partition with no events does not hold time back.
 */
export class PartitionRouter {
  /** Each store's time as a single shard would have it. */
  private readonly clocks = new Map<string, Watermark>();
  private readonly feed = new Watermark();

  constructor(private readonly count: number) {}

  route(entries: readonly JournalEntry[]): JournalEntry[][] {
    const partitions = Array.from({ length: this.count }, (): JournalEntry[] => []);
    const moved = new Map<string, number>();
    const broadcast = (entry: JournalEntry): void => {
      for (const partition of partitions) partition.push(entry);
    };
    const tick = (): void => {
      for (const [store, time] of moved) broadcast({ kind: 'tick', store, time });
      moved.clear();
    };
    for (const entry of entries) {
      if (entry.kind === 'events') {
        const parts = this.partsOf(entry);
        let isNewDay = false;
        for (const { store, time } of entry.events) {
          const clock = this.clockOf(store);
          const before = clock.now;
          const verdict = clock.observe(time, entry.latenessMs);
          const { now } = clock;
          if (now === undefined) continue;
          // State ages as a day begins, so every partition must get there with the same events behind it.
          if (dayOf(now) > dayOf(before ?? now)) {
            tick();
            isNewDay = true;
          }
          // A partition sees too few of the events to judge a doubtful time, so it is told at once.
          if (verdict === 'ahead') for (const [index] of parts) catchUp(partitions[index] ?? [], store, now);
          if (verdict === 'set-back' || verdict === 'refuting') {
            tick();
            broadcast({ kind: 'tick', store, time: now, isReset: true });
          } else if (now !== before) moved.set(store, now);
        }
        for (const [index, part] of parts) partitions[index]?.push(part);
        if (isNewDay) tick();
      } else {
        // Ticks go first, so that each partition has processed the same events as a single shard would have by now.
        tick();
        broadcast(entry);
        this.follow(entry);
      }
    }
    tick();
    return partitions;
  }

  private partsOf(entry: EventsEntry): [partition: number, part: EventsEntry][] {
    const [only, second] = entry.events;
    if (only && !second) return partitionsOfEvent(only, this.count).map((index) => [index, entry]);
    const parts = new Map<number, EventsEntry>();
    for (const event of entry.events) {
      for (const index of partitionsOfEvent(event, this.count)) {
        const part = parts.get(index) ?? { ...entry, events: [] };
        part.events.push(event);
        parts.set(index, part);
      }
    }
    return [...parts];
  }

  private follow(entry: JournalEntry): void {
    if (entry.kind === 'control') this.feed.observe(entry.record.time);
    else if (entry.kind === 'tick' && entry.isReset) this.clocks.get(entry.store)?.reset(entry.time);
    else if (entry.kind === 'tick') this.clocks.get(entry.store)?.tick(entry.time);
  }

  private clockOf(store: string): Watermark {
    let clock = this.clocks.get(store);
    if (!clock) {
      clock = new Watermark(undefined, () => this.feed.now);
      this.clocks.set(store, clock);
    }
    return clock;
  }
}

/** Adds a tick, unless the partition's last event has that time already. */
function catchUp(partition: JournalEntry[], store: string, time: number): void {
  const last = partition.at(-1);
  const event = last?.kind === 'events' ? last.events.at(-1) : undefined;
  if (event?.store !== store || event.time !== time) partition.push({ kind: 'tick', store, time });
}
