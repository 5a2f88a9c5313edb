import type { SourceHealth } from '../../../../collectors/collector.js';
import type { RedisClient, SharedTable } from '../../../adapters/redis/client.js';
import type { ResendResult } from '../../../outputs/failed.js';
import type { OutputStatus } from '../../../outputs/outbox.js';
import type { StoredSession, StoredToken } from '../../../server/api/backend.js';
import type { Total } from '../../shared/commit/totals.js';
import type { ConfigDigest } from '../../shared/config-audit.js';
import type { HealthProblem } from '../../shared/health/problem-tracker.js';

interface CollectorStatusReport {
  at: number;
  sources: SourceHealth[];
  /** By store. Rejected and ignored records never reach Kafka, so only their collector can count them. */
  totals: [store: string, total: Total][];
}

interface CorrelateStatusReport {
  outputs: Record<string, OutputStatus>;
  problems: HealthProblem[];
  size: number;
  dropped: { table: string; rows: number }[];
}

/** The Redis tables through which the cluster's processes share status, tokens and sessions. They are outside any commit. */
export interface SharedTables {
  /** By collector id. */
  collectors: SharedTable<CollectorStatusReport>;
  /** One row, with an empty key. */
  correlate: SharedTable<CorrelateStatusReport>;
  /** The result of each outbox command, by its id. */
  answers: SharedTable<ResendResult | string[]>;
  tokens: SharedTable<StoredToken>;
  sessions: SharedTable<StoredSession>;
  /** The config that each kind of process last had, by its roles and sources. */
  configs: SharedTable<ConfigDigest>;
  /** Why a process refused its last reload. The row expires unless the process renews it. */
  reloadFailures: SharedTable<string>;
}

export function openSharedTables(redis: RedisClient): SharedTables {
  return {
    collectors: redis.shared('collectors'),
    correlate: redis.shared('correlate'),
    answers: redis.shared('answers'),
    tokens: redis.shared('tokens'),
    sessions: redis.shared('sessions'),
    configs: redis.shared('configs'),
    reloadFailures: redis.shared('reload-failures'),
  };
}
