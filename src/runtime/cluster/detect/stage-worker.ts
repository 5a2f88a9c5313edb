import type { StateChange, StateRow } from '../../../../model/state.js';
import { SECOND_MS } from '../../../../model/time.js';
import type { Assignment, ConsumerRecord, OffsetRange, PartitionHandler } from '../../../adapters/kafka/client.js';
import { MessageRefused } from '../../../adapters/kafka/client.js';
import type { FencedStateStore } from '../../../adapters/redis/client.js';
import type { JournalWriter } from '../../../archive/write/journal-writer.js';
import { commit, type StagedChanges } from '../../shared/commit/commit.js';
import type { Decoded } from '../messages/envelope.js';
import type { Services } from '../services.js';
import { PartitionPosition } from '../state/partition-position.js';
import { type FencedState, loadFencedState } from './fenced-state.js';

/** No alert waits for a periodic commit. It only bounds the work that the stage's next owner repeats. */
export const COMMIT_EVERY_MS = 2 * SECOND_MS;
export const REBUILT = 'Redis has lost this state; rebuilt it from the archive, and going on from Kafka';

type WorkerClass = new (services: Services, assignment: Assignment, saved: FencedState) => StageWorker;

/** Takes the stage `name` over from its former owner, and restores it. */
export async function openWorker(
  Worker: WorkerClass,
  name: string,
  services: Services,
  assignment: Assignment,
): Promise<StageWorker> {
  const store = await services.redis.claim(name, assignment.signal);
  let worker: StageWorker | undefined;
  try {
    const saved = await loadFencedState(name, store, services.archive);
    worker = new Worker(services, assignment, saved);
    await worker.begin(saved);
    return worker;
  } catch (error) {
    await (worker ?? store).close();
    throw error;
  }
}

/** Runs one stage of the engine on one Kafka partition, with its state in Redis and its journal in the archive. */
export abstract class StageWorker implements PartitionHandler {
  protected readonly name: string;
  protected readonly position: PartitionPosition;
  protected lastCommit = { at: 0, entries: 0, revision: '' };
  protected readonly store: FencedStateStore;
  private writer: JournalWriter | undefined;

  constructor(
    protected readonly services: Services,
    protected readonly assignment: Assignment,
    { name, store, rows }: FencedState,
  ) {
    this.name = name;
    this.store = store;
    this.position = new PartitionPosition(rows);
  }

  abstract readonly size: number;
  /** The rows that go to Redis and to the archive's snapshots. They include the position. */
  abstract rows(): Iterable<StateRow>;
  abstract takeChanges(): StateChange[];
  abstract take(messages: ConsumerRecord[], latest: number): Promise<void>;
  /** Finishes the restore, and calls `openJournal`. */
  abstract begin(saved: FencedState): Promise<void>;
  /** What the next commit saves in Redis alone. */
  protected abstract prepareCommit(): StagedChanges[];

  get from(): number | undefined {
    return this.position.next;
  }

  async idle(): Promise<void> {
    if (Date.now() - this.lastCommit.at < COMMIT_EVERY_MS) return;
    if (this.revision !== this.lastCommit.revision) return this.commit();
    // So that a Redis that has lost its data is noticed, and filled again, even when no events come.
    await this.store.assertOwned();
    this.lastCommit.at = Date.now();
  }

  async lost(_wanted: number, range: OffsetRange): Promise<void> {
    this.position.resetToEarliest(range, this.name, this.services.log);
    await this.commit();
  }

  async close(): Promise<void> {
    await Promise.allSettled([this.writer?.close(), this.store.close()]);
  }

  /** Differs from its value at the last commit whenever there is something to commit. */
  protected get revision(): string {
    return this.position.cursor;
  }

  protected get journal(): JournalWriter {
    if (!this.writer) throw new Error('the journal is not open yet');
    return this.writer;
  }

  protected async openJournal({ rows, entries }: FencedState): Promise<void> {
    // Redis first: a snapshot beside an empty Redis would tell the next owner that Redis has lost the state.
    const isNew = this.store.wasEmpty && rows.length === 0 && entries === 0;
    if (isNew) await this.store.commit({ engine: [...this.rows()] });
    this.writer = await this.services.archive.writer(this.name, this, entries);
    // Losing the partition ends any wait for the archive's bucket.
    this.assignment.signal.addEventListener('abort', () => this.journal.close().catch(() => {}));
  }

  protected async commit(): Promise<void> {
    const { journal, store } = this;
    const { cursor, next } = this.position;
    const isFull = store.wasEmpty && this.lastCommit.at === 0;
    await commit({ journal, state: store, engine: this, prepare: () => this.prepareCommit(), cursor, isFull });
    if (next !== undefined) this.assignment.markDurable(next);
    this.lastCommit = { at: Date.now(), entries: journal.entries, revision: this.revision };
  }

  /** An unreadable message goes unchanged to the dead-letter topic, with the reason. Then this gives undefined. */
  protected async read<Body>(
    record: ConsumerRecord,
    topic: string,
    decode: (value: Buffer) => Decoded<Body>,
  ): Promise<Body | undefined> {
    const { value, offset } = record;
    const message = decode(value);
    if ('body' in message) return message.body;
    const { producer, topics, log } = this.services;
    const { partition, signal } = this.assignment;
    const headers = { reason: message.reason, topic, partition: `${partition}`, offset: `${offset}` };
    log.error(headers, `a message cannot be read; it goes to ${topics.deadLetters}`);
    try {
      await producer.send([{ topic: topics.deadLetters, value, headers }], signal);
    } catch (error) {
      if (!(error instanceof MessageRefused)) throw error;
      // Kafka refused the body, but the headers still say where to find the original.
      await producer.send([{ topic: topics.deadLetters, value: Buffer.alloc(0), headers }], signal);
    }
    return undefined;
  }
}
