import { randomUUID } from 'node:crypto';
import type { JournalEntry } from '../../../../model/journal.js';
import { SECOND_MS } from '../../../../model/time.js';
import type { Producer, ProducerRecord } from '../../../adapters/kafka/client.js';
import { LocalTransport } from '../../shared/transport/local-transport.js';
import type { EntryBatch, Sender } from '../../shared/transport/transport.js';
import { encodeEvents, isPacked } from '../messages/events-message.js';
import type { Services } from '../services.js';
import { PartitionRouter } from './partition-router.js';

/** Each request costs every shard a fetch and a report, even for a tick. So a backlog is sent in rounds of this size. */
const MAX_ROUND = { entries: 20_000, ms: SECOND_MS };

/** What is encoded and not yet sent. */
interface Round {
  messages: ProducerRecord[];
  batches: EntryBatch[];
  entries: number;
  since: number;
}

const isControl = ({ kind }: JournalEntry): boolean => kind === 'control';

interface ForwarderOptions {
  /** Ends any wait for Kafka. What Kafka has not acknowledged is read again at the next start. */
  signal: AbortSignal;
  /** Whether the workers read packed messages. By default none is sent. */
  mayPack?(): boolean;
  /** Awaited before the batches are sent. */
  before?(batches: EntryBatch[]): Promise<void>;
  /**
   * Awaited once Kafka has the batches. Of their entries, only the control records are left. A `send` resolves after
   * this, unless its batch can defer its commit.
   */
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
  private round: Round | undefined;

  constructor(
    private readonly services: Pick<Services, 'broker' | 'topics' | 'log'>,
    private readonly options: ForwarderOptions,
  ) {
    this.producer = services.broker.producer();
    this.router = new PartitionRouter(services.topics.partitions.length);
    this.ended = this.queue.receive((batches) => this.forward(batches));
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

  private async forward(batches: EntryBatch[]): Promise<void> {
    const { before, after, signal } = this.options;
    await before?.(batches);
    const round = this.round ?? { messages: [], batches: [], entries: 0, since: Date.now() };
    for (const batch of batches) {
      round.messages.push(...(await this.messagesOf(batch)));
      // Entries that outlive a garbage collection cost more than their encoding does.
      round.batches.push({ ...batch, entries: batch.entries.filter(isControl) });
      round.entries += batch.entries.length || 1;
    }
    // A control record never waits: once its `send` resolves, other collectors are told that Kafka has it.
    const canWait = round.batches.every(({ canDeferCommit, entries }) => canDeferCommit && entries.length === 0);
    const hasRoom = round.entries < MAX_ROUND.entries && Date.now() - round.since < MAX_ROUND.ms;
    this.round = canWait && hasRoom ? round : undefined;
    if (this.round) return;
    if (round.messages.length > 0) await this.producer.send(round.messages, signal);
    await after?.(round.batches);
  }

  private async messagesOf({ entries, isHistorical }: EntryBatch): Promise<ProducerRecord[]> {
    const { topics, log } = this.services;
    for (const entry of entries) this.ensureOrigin(entry);
    const messages: ProducerRecord[] = [];
    for (const [partition, routed] of this.router.route(entries).entries()) {
      if (routed.length === 0) continue;
      const values = await encodeEvents(routed, {
        historical: isHistorical || undefined,
        mayPack: this.options.mayPack?.() ?? false,
        onTooLarge: (entry) => log.error(locationOf(entry), 'a record is too large for Kafka, and was left out'),
      });
      messages.push(
        ...values.map((value) => ({ topic: topics.events, partition, value, isCompressed: isPacked(value) })),
      );
    }
    return messages;
  }

  /** A request whose answer is lost is repeated, so each record needs an origin by which shards can drop duplicates. */
  private ensureOrigin(entry: JournalEntry): void {
    if (entry.kind === 'events' || entry.kind === 'control')
      entry.origin ??= { stream: this.stream, offset: this.offset++ };
  }
}

function locationOf(entry: JournalEntry): object {
  const { store, source, line } = (entry.kind === 'events' && entry.events[0]) || {};
  return { store, source, line };
}
