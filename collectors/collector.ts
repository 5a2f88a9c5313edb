import { setImmediate } from 'node:timers/promises';
import type { EventsEntry } from '../model/journal.js';
import type { StateRow } from '../model/state.js';
import type { Batch } from './batching/batch.js';
import { BatchBuilder } from './batching/batch-builder.js';
import { CheckpointStore } from './batching/checkpoint-store.js';
import { IdleTicker } from './batching/idle-ticker.js';
import { type MergeGroup, mergeGroupsOf } from './batching/merge-groups.js';
import { sharePositions } from './batching/shared-positions.js';
import type { SourceHealth } from './batching/source-health.js';
import { assignSourceIds } from './batching/source-ids.js';
import { SourceRunner } from './batching/source-runner.js';
import { dateOnArrival } from './merging/future-records.js';
import { LogPairing } from './merging/log-pairing.js';
import type { FormatOptions } from './parsing/options.js';
import { type SourceConfig, sourceFactoryOf } from './sources/index.js';

export type { Batch, StoreRecordCounts as StoreCounts } from './batching/batch.js';
export type { SourceHealth } from './batching/source-health.js';
export type { Reject } from './parsing/reject.js';

/** In a larger batch, events would outlive V8's young generation, which costs more than the larger batch saves. */
const MAX_BATCH_ENTRIES = 1500;
const BATCH_TIMEOUT_MS = 100;
/** Each batch begins by ordering all its streams. With thousands, a fixed time-out would leave no time to read any. */
const BATCH_TIMEOUT_PER_STREAM_MS = 0.1;
/** Each source adds this much to the time between the polls of a quiet one, so that many cost no more than a few. */
const QUIET_POLL_PER_SOURCE_MS = 5;
const MAX_QUIET_POLL_MS = 1000;

const isBusy = (runner: SourceRunner): boolean => runner.isPolling || runner.readyTails().length > 0;

export interface CollectedSource {
  config: SourceConfig;
  /** The store's format options, overridden by the source's own. */
  options?: FormatOptions;
}

interface CollectedStore {
  /** May be empty: a store whose events are all pushed still gets ticks. */
  sources: CollectedSource[];
  /** The config's `lateness`, where it overrides the format's. */
  latenessMs?: number;
}

export interface CollectorOptions {
  stores: Record<string, CollectedStore>;
  control: CollectedSource[];
  /** Where relative paths start. */
  baseDir: string;
  /** The committed `changes` of earlier batches. Rows of other tables are ignored. */
  saved: Iterable<StateRow>;
  /** The wall clock, in epoch milliseconds. */
  now(): number;
  /** A batch holds at most this many records and rejects, besides its ticks. */
  maxEntries?: number;
  /** How long, in real time, a batch waits for a slow source before it is returned without that source's data. */
  batchTimeoutMs?: number;
}

/**
 * Reads the daemon's sources and gives batches of journal entries. It reads only when asked for a batch, so if the
 * consumer falls behind, the data waits in the sources. A Collector made from the committed `changes` goes on exactly
 * after the last committed batch. If a batch could not be committed, replace the Collector with one made that way.
 */
export class Collector {
  /** Pushed logs use it too, since a store's two logs may come by different ways. */
  readonly pairing: LogPairing;
  private readonly state: CheckpointStore;
  private readonly runners: SourceRunner[];
  private readonly tickers = new Map<string, IdleTicker>();
  private isHistorysTurn = true;

  /** Does no I/O. */
  constructor(private readonly options: CollectorOptions) {
    const { stores, control, baseDir, now } = options;
    const state = new CheckpointStore(options.saved);
    const sources = [
      ...control.map((source) => ({ ...source, store: undefined })),
      ...Object.entries(stores).flatMap(([store, { sources }]) => sources.map((source) => ({ ...source, store }))),
    ].map(({ config, options, store }) => ({
      store,
      factory: sourceFactoryOf(config),
      target: store === undefined ? { control: true as const, options } : { store, options },
    }));
    const rows = sources.map(({ store, factory: { kind, name } }) => ({ store, kind, name }));
    const ids = assignSourceIds(rows, state.table('sources'));
    sharePositions(ids, state);
    this.state = state;
    this.pairing = new LogPairing(state.table('primaries'));
    this.pairing.forgetAllBut(ids);
    this.runners = sources.map((source, at) => new SourceRunner({ ...source, id: `${ids[at]}`, state, baseDir, now }));
    for (const [store, { latenessMs }] of Object.entries(stores)) {
      this.tickers.set(store, new IdleTicker(store, state.table('clocks'), now(), latenessMs));
    }
  }

  /** A store's source that has brought nothing for a while is polled no more often than this. */
  get quietPollMs(): number {
    return Math.min(MAX_QUIET_POLL_MS, QUIET_POLL_PER_SOURCE_MS * this.runners.length);
  }

  /** Whether data is unread or a poll is running. If so, `next` may give more at once. */
  get isBusy(): boolean {
    return this.runners.some(isBusy);
  }

  /** Like `isBusy`, for the control feed alone. */
  get isBusyWithFeed(): boolean {
    return this.runners.some((runner) => runner.store === undefined && isBusy(runner));
  }

  /**
   * The next batch, or undefined if there is nothing now: ask again in about 100 ms. A source's failure shows in
   * `health` and never makes this reject. Do not call it while an earlier call is running.
   */
  async next(): Promise<Batch | undefined> {
    const askedAt = this.options.now();
    const { quietPollMs } = this;
    const polls = this.runners.map((runner) => runner.poll(askedAt, quietPollMs)).filter((poll) => poll !== undefined);
    // setImmediate yields to the event loop, so a caller that asks again at once cannot starve the I/O.
    await this.untilTimeout(Promise.all([setImmediate(), ...polls]));
    const now = this.options.now();
    const { history, control, current, busy } = mergeGroupsOf(this.runners);
    const hasOthers = control.length + current.length > 0 || [...this.tickers.keys()].some((store) => !busy.has(store));
    // A batch is either all history or has none, so history and newer data take turns.
    const isHistorical = history.length > 0 && (this.isHistorysTurn || !hasOthers);
    this.isHistorysTurn = !isHistorical;

    const onEvents = (store: string, entry: EventsEntry): void => {
      const ticker = this.tickers.get(store);
      ticker?.observe(entry, now);
      const reset = ticker?.takeReset();
      if (reset) builder.batch.entries.push(reset);
    };
    const builder = new BatchBuilder(this.pairing, onEvents, (entry) => dateOnArrival(entry, now, this.logTimes));
    const [first, groups] = isHistorical ? [[], history] : [control, current];
    const streams = [...first, ...groups].reduce((sum, { tails }) => sum + tails.size, 0);
    await this.untilTimeout(this.fillBatch(builder, first, groups), streams * BATCH_TIMEOUT_PER_STREAM_MS);
    builder.close();

    const { batch } = builder;
    batch.isHistorical = isHistorical;
    for (const [store, ticker] of this.tickers) {
      if (busy.has(store)) ticker.markBusy(this.options.now());
      // A historical batch gets no tick: a live store's tick may raise an alert, which must not be marked historical.
      const tick = busy.has(store) || isHistorical ? undefined : ticker.tick(now);
      for (const each of [ticker.takeReset(), tick]) if (each) batch.entries.push(each);
      ticker.save();
    }
    batch.changes = this.state.takeChanges();
    if (batch.changes.length > 0) return batch;
    return history.length > 0 && !isHistorical ? this.next() : undefined;
  }

  /** Takes note of events that came another way, such as by HTTP, so that they too move their store's time. */
  observe(entry: EventsEntry): void {
    this.tickers.get(entry.events[0]?.store ?? '')?.observe(entry, this.options.now());
  }

  /** The clocks of the stores that have had an event. */
  readonly logTimes = (): number[] => [...this.tickers.values()].flatMap(({ newest }) => newest ?? []);

  /** One for each source: the control feed's, then the stores', in the order given. */
  health(): SourceHealth[] {
    return this.runners.map((runner) => runner.health());
  }

  /** Whatever was read but is not in a batch yet is read again by the next Collector. */
  async close(): Promise<void> {
    await Promise.all(this.runners.map((runner) => runner.close()));
  }

  /** Drains `first` and then `groups`, until all have run dry or one has given its share of the batch. */
  private async fillBatch(builder: BatchBuilder, first: MergeGroup[], groups: MergeGroup[]): Promise<void> {
    const share = Math.max(
      1,
      Math.floor((this.options.maxEntries ?? MAX_BATCH_ENTRIES) / (first.length + groups.length)),
    );
    for (const group of first) if (!(await builder.drain(group, share))) return;
    const drains = groups.map((group) => builder.drain(group, share));
    const oneIsFull = new Promise((resolve) => {
      for (const drain of drains) drain.then((isDrained) => isDrained || resolve(undefined), resolve);
    });
    await Promise.race([Promise.all(drains), oneIsFull]);
  }

  private async untilTimeout(work: Promise<unknown>, extraMs = 0): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    const timeout = new Promise((resolve) => {
      timer = setTimeout(resolve, (this.options.batchTimeoutMs ?? BATCH_TIMEOUT_MS) + extraMs);
    });
    await Promise.race([work, timeout]).finally(() => clearTimeout(timer));
  }
}
