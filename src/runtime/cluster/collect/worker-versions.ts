import { SECOND_MS } from '../../../../model/time.js';
import { RedisDown } from '../../../adapters/redis/client.js';
import { shardName } from '../../../engine/partition.js';
import type { Services } from '../services.js';

export const CHECK_WORKERS_EVERY_MS = 10 * SECOND_MS;
/** A worker that claims a shard in this layout of Redis reads packed messages, and no older one can claim it again. */
const FIRST_LAYOUT_TO_UNPACK = 2;

/** Keeps a collector that is upgraded before the workers from sending them what they cannot read. */
export class WorkerVersions {
  /** False until Redis has answered. */
  canUnpack = false;

  constructor(private readonly services: Pick<Services, 'redis' | 'topics'>) {}

  /** While Redis is down, the last answer stands. */
  async check(): Promise<void> {
    const { redis, topics } = this.services;
    try {
      const layouts = await Promise.all(topics.partitions.map((each) => redis.reader(shardName(each)).layout()));
      this.canUnpack = layouts.every((layout) => layout === undefined || layout >= FIRST_LAYOUT_TO_UNPACK);
    } catch (error) {
      if (!(error instanceof RedisDown)) throw error;
    }
  }
}
