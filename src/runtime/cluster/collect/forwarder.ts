import { randomUUID } from 'node:crypto';
import type { JournalEntry } from '../../../../model/journal.js';
import { SECOND_MS } from '../../../../model/time.js';
import type { Producer, ProducerRecord } from '../../../adapters/kafka/client.js';
import { LocalTransport } from '../../shared/transport/local-transport.js';
import type { EntryBatch, Sender } from '../../shared/transport/transport.js';
import { encodeEvents, isPacked } from '../messages/events-message.js';
import type { Services } from '../services.js';
import { PartitionRouter } from './partition-router.js';

/** Each message costs a fetch and a report, even one with only a tick. So a backlog is sent in rounds of this size. */
const MAX_HELD = { entries: 10_000, ms: SECOND_MS };

interface ForwarderOptions {
  /** Ends any wait for Kafka. What Kafka has not acknowledged is read again at the next start. */
  signal: AbortSignal;
  /** Whether the workers read packed messages. By default none is sent. */
  mayPack?(): boolean;
  /** Awaited before the batches are sent. */
  before?(batches: EntryBatch[]): Promise<void>;
  /** Awaited once Kafka has the batches. Only a `send` with `canDeferCommit` resolves before that. */
  after?(batches: EntryBatch[]): Promise<void>;
}

/** Produces batches to the events topic, in order. Those that arrive during one request go together in the next. */
export class Forwarder implements Sender {
  /** Settles once it is closed and empty, or has failed. */
  readonly ended: Promise<void>;
  private readonly queue = new LocalTransport();
  private readonly producer: Producer;
  private readonly router: PartitionRouter;
  private readonly stream = `sender:${randomUUID()}`;
  private offset = 0;
  private held: { batches: EntryBatch[]; entries: number; since: number } | undefined;

  constructor(
    private readonly services: Pick<Services, 'broker' | 'topics' | 'log'>,
    private readonly options: ForwarderOptions,
  ) {
    this.producer = services.broker.producer();
    this.router = new PartitionRouter(services.topics.partitions.length);
    this.ended = this.queue.receive((batches) => this.take(batches));
  }

  get isBehind(): boolean {
    return this.queue.isBehind || !this.producer.isUp || !this.services.broker.isUp;
  }

  send(batch: EntryBatch): Promise<void> {
    return this.queue.send(batch);
  }

  async close(): Promise<void> {
    this.queue.close();
    await this.ended.catch(() => {});
    await this.producer.close();
  }

  private async take(batches: EntryBatch[]): Promise<void> {
    const held = this.held ?? { batches: [], entries: 0, since: Date.now() };
    for (const batch of batches) {
      held.batches.push(batch);
      held.entries += batch.entries.length || 1;
    }
    const hasRoom = held.entries < MAX_HELD.entries && Date.now() - held.since < MAX_HELD.ms;
    this.held = hasRoom && batches.every(canWait) ? held : undefined;
    if (!this.held) await this.forward(held.batches);
  }

  private async forward(batches: EntryBatch[]): Promise<void> {
    const { before, after, signal } = this.options;
    await before?.(batches);
    const messages: ProducerRecord[] = [];
    for (const run of runsOf(batches)) messages.push(...(await this.messagesOf(run)));
    if (messages.length > 0) await this.producer.send(messages, signal);
    await after?.(batches);
  }

  private async messagesOf(batches: EntryBatch[]): Promise<ProducerRecord[]> {
    const { topics, log } = this.services;
    const routed = batches.map(({ entries }) => {
      for (const entry of entries) this.ensureOrigin(entry);
      return this.router.route(entries);
    });
    const messages: ProducerRecord[] = [];
    for (const { index: partition } of topics.partitions) {
      const entries = ([] as JournalEntry[]).concat(...routed.map((shares) => shares[partition] ?? []));
      if (entries.length === 0) continue;
      const values = await encodeEvents(entries, {
        historical: batches[0]?.isHistorical || undefined,
        mayPack: this.options.mayPack?.() ?? false,
        onTooLarge: (entry) => log.error(locationOf(entry), 'a record is too large for Kafka, and was left out'),
      });
      for (const value of values)
        messages.push({ topic: topics.events, partition, value, isCompressed: isPacked(value) });
    }
    return messages;
  }

  /** A request whose answer is lost is repeated, so each record needs an origin by which shards can drop duplicates. */
  private ensureOrigin(entry: JournalEntry): void {
    if (entry.kind === 'events' || entry.kind === 'control')
      entry.origin ??= { stream: this.stream, offset: this.offset++ };
  }
}

/** A control record never waits: once its `send` resolves, other collectors are told that Kafka has it. */
function canWait({ canDeferCommit = false, entries }: EntryBatch): boolean {
  return canDeferCommit && entries.every(({ kind }) => kind !== 'control');
}

/** Groups neighbouring batches that can share a message: all historical, or none. */
function runsOf(batches: EntryBatch[]): EntryBatch[][] {
  const runs: EntryBatch[][] = [];
  for (const batch of batches) {
    const run = runs.at(-1);
    if (run && !run[0]?.isHistorical === !batch.isHistorical) run.push(batch);
    else runs.push([batch]);
  }
  return runs;
}

function locationOf(entry: JournalEntry): object {
  const { store, source, line } = (entry.kind === 'events' && entry.events[0]) || {};
  return { store, source, line };
}
