import { IdleTicker } from '../../collectors/batching/idle-ticker.js';
import type { EventsEntry, JournalEntry } from '../../model/journal.js';
import { HOUR_MS, MINUTE_MS } from '../../model/time.js';
import { Random } from '../../src/simulator/random.js';

const MAX_DELAY_MS = 3 * HOUR_MS;
const LOG_SERVERS = 8;
const BATCH_MS = 5 * MINUTE_MS;
const NODES = 3;
const STALLS_EVERY_MS = 12 * HOUR_MS;
const POLL_MS = 15_000;
const IDLE_AT_END_MS = 30 * MINUTE_MS;

/** Gives the wall time at which each record of a log arrives. */
export type Delivery = (random: Random) => (time: number) => number;

export const DELIVERIES = {
  'on time': () => (time) => time,

  /** As S3 does. Each of several servers has some of the records, and each of its files comes up to 3 hours late. */
  shuffled(random) {
    const delays = new Map<number, number>();
    return (time) => {
      const batch = Math.ceil(time / BATCH_MS);
      const file = batch * LOG_SERVERS + random.int(0, LOG_SERVERS - 1);
      if (!delays.has(file)) delays.set(file, random.int(0, MAX_DELAY_MS));
      return batch * BATCH_MS + (delays.get(file) as number);
    };
  },

  /** Twice a day, the shipper of one node in three stops for 3 hours, and then sends all that it has. */
  'stalled node'(random) {
    const phase = random.int(0, STALLS_EVERY_MS);
    return (time) => {
      const stalledMs = (time + phase) % STALLS_EVERY_MS;
      return random.chance(1 / NODES) && stalledMs < MAX_DELAY_MS ? time - stalledMs + MAX_DELAY_MS : time;
    };
  },
} satisfies Record<string, Delivery>;

interface Arrival {
  at: number;
  entry: JournalEntry;
}

/** The daemon's journal, with its idle ticks, if the feed comes on time and each store's log by the delivery. */
export function deliver(journal: readonly JournalEntry[], delivery: Delivery, seed: string): JournalEntry[] {
  const logs = new Map<string, (time: number) => number>();
  const arrivalOf = ({ events: [event] }: EventsEntry): number => {
    const { store = '', time = 0 } = event ?? {};
    if (!logs.has(store)) logs.set(store, delivery(new Random(`${seed} ${store}`)));
    return logs.get(store)?.(time) ?? time;
  };
  // A record's offset in its stream would mark it as a duplicate once a later one has come.
  const arrivals = journal.flatMap((entry): Arrival[] => {
    if (entry.kind === 'events') return [{ at: arrivalOf(entry), entry: { ...entry, origin: undefined } }];
    return entry.kind === 'control' ? [{ at: entry.record.time, entry: { ...entry, origin: undefined } }] : [];
  });
  return [...withTicks(arrivals.sort((a, b) => a.at - b.at))];
}

function* withTicks(arrivals: readonly Arrival[]): Generator<JournalEntry> {
  const tickers = new Map<string, IdleTicker>();
  let polledAt = arrivals[0]?.at ?? 0;
  function* pollUntil(time: number): Generator<JournalEntry> {
    while (polledAt + POLL_MS <= time) {
      polledAt += POLL_MS;
      yield* [...tickers.values()].flatMap((ticker) => ticker.tick(polledAt) ?? []);
    }
  }
  for (const { at, entry } of arrivals) {
    yield* pollUntil(at);
    if (entry.kind === 'events') {
      const store = entry.events[0]?.store ?? '';
      const ticker = tickers.get(store) ?? new IdleTicker(store, new Map(), at);
      tickers.set(store, ticker);
      ticker.observe(entry, at);
      const reset = ticker.takeReset();
      if (reset) yield reset;
    }
    yield entry;
  }
  yield* pollUntil(polledAt + IDLE_AT_END_MS);
}
