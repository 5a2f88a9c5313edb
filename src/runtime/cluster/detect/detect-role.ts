import { hostname } from 'node:os';
import type { Assignment, Consumer } from '../../../adapters/kafka/client.js';
import { CORRELATE_JOURNAL } from '../../../archive/formats/journal-names.js';
import { daemonSettingsOf } from '../../../config/config.js';
import { shardName } from '../../../engine/partition.js';
import { MAINTENANCE_EVERY_MS, pruneArchive, startMaintenance } from '../../shared/maintenance.js';
import { encodeMessage } from '../messages/envelope.js';
import type { Services } from '../services.js';
import { CorrelationReader } from '../state/correlation-reader.js';
import { CorrelateWorker } from './correlate-worker.js';
import { ShardWorker } from './shard-worker.js';
import { openWorker, type StageWorker } from './stage-worker.js';

/** Joins both consumer groups, through which Kafka assigns this process some shards and perhaps the correlate stage. */
export class DetectRole {
  private readonly consumers: Consumer[] = [];
  private stopMaintenance: (() => Promise<void>) | undefined;

  constructor(
    private readonly services: Services,
    private readonly signal: AbortSignal,
  ) {}

  get isUp(): boolean {
    return this.consumers.length > 0 && this.consumers.every(({ isUp }) => isUp) && !this.services.archive.failing;
  }

  async start(): Promise<void> {
    const { services } = this;
    const { broker, topics, log } = services;
    await this.reload();
    const openShard = (assignment: Assignment): Promise<StageWorker> => {
      const name = shardName({ index: assignment.partition, count: topics.partitions.length });
      return openWorker(ShardWorker, name, services, assignment);
    };
    const openCorrelate = (assignment: Assignment): Promise<StageWorker> =>
      openWorker(CorrelateWorker, CORRELATE_JOURNAL, services, assignment);
    this.consumers.push(
      broker.consume({ group: topics.events, topic: topics.events, open: openShard }),
      broker.consume({ group: topics.signals, topic: topics.signals, open: openCorrelate }),
    );
    this.stopMaintenance = startMaintenance(() => this.prune(), log);
  }

  /** Settings travel through Kafka, so whichever process owns a stage applies them at the same offset. */
  async reload(): Promise<void> {
    const { producer, topics, config } = this.services;
    const entry = { kind: 'settings', settings: daemonSettingsOf(config()), time: Date.now() };
    const value = encodeMessage({ entries: [entry] });
    const toShards = topics.partitions.map(({ index }) => ({ topic: topics.events, partition: index, value }));
    await producer.send(
      [...toShards, { topic: topics.signals, partition: 0, value: encodeMessage(entry) }],
      this.signal,
    );
  }

  async close(): Promise<void> {
    await Promise.all([...this.consumers.map((consumer) => consumer.close()), this.stopMaintenance?.()]);
  }

  /** One process prunes each archive. A bucket is shared by the cluster, while each host has its own folder. */
  private async prune(): Promise<void> {
    const { redis, archive, config } = this.services;
    const lease = `upkeep ${config().archive ? '' : hostname()} ${archive.location}`;
    if (!(await redis.tryLease(lease, 0.9 * MAINTENANCE_EVERY_MS))) return;
    const correlation = await new CorrelationReader(this.services).read();
    await pruneArchive(archive, correlation.incidents(), this.services);
  }
}
