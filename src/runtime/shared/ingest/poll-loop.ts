import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { Logger } from 'pino';
import { type Batch, type CollectedSource, Collector } from '../../../../collectors/collector.js';
import type { StateRow } from '../../../../model/state.js';
import { withClient } from '../../../adapters/kafka/connect.js';
import { type Config, formatOptionsOf } from '../../../config/config.js';
import { isPush, type PolledSource } from '../../../config/sources.js';
import { Notifier } from '../../../util/notifier.js';
import type { Sender } from '../transport/transport.js';

const IDLE_MS = 100;
/** Enough to keep reading during a commit, but too few to fill the transport, so a backlog never blocks pushes. */
const MAX_BATCHES_IN_FLIGHT = 3;

/** Files are polled this often, so an empty poll only proves that there was nothing new this long ago. */
const POLL_MS = 250;

/** Wall-clock times: everything that all sources, or the control feed's, held at that time is now durable. */
export interface ReadUntil {
  all: number;
  feed: number;
}

export function createCollector(config: Config, saved: StateRow[]): Collector {
  const polled = (sources: (PolledSource | { push: object })[], store?: string): CollectedSource[] =>
    sources.flatMap((source) =>
      isPush(source) ? [] : { config: withClient(source, config), options: formatOptionsOf(config, store, source) },
    );
  const stores = Object.entries(config.stores).map(([name, { sources, lateness }]) => [
    name,
    { sources: polled(sources, name), latenessMs: lateness },
  ]);
  const { baseDir, control } = config;
  return new Collector({ stores: Object.fromEntries(stores), control: polled(control), baseDir, saved, now: Date.now });
}

/** Polls a collector and sends its batches to the transport, until stopped. */
export class PollLoop {
  /** Settles after the first poll, which decides what counts as historical. */
  readonly started: Promise<unknown>;
  /** Settles once every batch that was sent is durable and the sources are closed. */
  readonly ended: Promise<void>;
  readonly readUntil: ReadUntil = { all: 0, feed: 0 };
  private readonly wakeUp = new Notifier();
  private isStopping = false;
  private hasDeferredCommit = false;

  constructor(
    readonly collector: Collector,
    private readonly sender: Sender,
    private readonly log: Logger,
  ) {
    const first = collector.next();
    this.started = first;
    this.ended = this.run(first).finally(() => collector.close());
  }

  stop(): Promise<void> {
    this.isStopping = true;
    this.wakeUp.notify();
    return this.ended;
  }

  private async run(first: Promise<Batch | undefined>): Promise<void> {
    const inFlight: Promise<void>[] = [];
    let askedAt = Date.now();
    for (let batch = await first; !this.isStopping; batch = await this.collector.next()) {
      if (batch) inFlight.push(this.send(batch));
      else if (this.hasDeferredCommit) inFlight.push(this.requestCommit());
      this.advanceReadUntil(askedAt, inFlight.at(-1));
      if (!batch) await this.wakeUp.wait(IDLE_MS);
      else await yieldToEventLoop();
      while (inFlight.length >= MAX_BATCHES_IN_FLIGHT) await inFlight.shift();
      askedAt = Date.now();
    }
    if (this.hasDeferredCommit) inFlight.push(this.requestCommit());
    await Promise.all(inFlight);
  }

  private send({ entries, counts, isHistorical, changes, warnings }: Batch): Promise<void> {
    for (const warning of warnings) this.log.warn(warning);
    const canDeferCommit = this.collector.isBusy;
    this.hasDeferredCommit = canDeferCommit;
    return this.sender.send({ entries, counts, isHistorical, checkpoints: changes, canDeferCommit });
  }

  private requestCommit(): Promise<void> {
    this.hasDeferredCommit = false;
    return this.sender.send({ entries: [] });
  }

  private advanceReadUntil(askedAt: number, lastSent = Promise.resolve()): void {
    const { isBusy, isBusyWithFeed, quietPollMs } = this.collector;
    const [all, feed] = [askedAt - Math.max(POLL_MS, quietPollMs), askedAt - POLL_MS];
    const read = { ...(!isBusy && { all }), ...(!isBusyWithFeed && { feed }) };
    // A failed send is reported where `run` awaits it.
    lastSent.then(
      () => Object.assign(this.readUntil, read),
      () => {},
    );
  }
}
