import { randomUUID } from 'node:crypto';
import type { JournalEntry } from '../../../../model/journal.js';
import { SECOND_MS } from '../../../../model/time.js';
import { RedisDown, type SharedTable } from '../../../adapters/redis/client.js';
import { CORRELATE_JOURNAL } from '../../../archive/formats/journal-names.js';
import { silenceLimitsOf } from '../../../config/config.js';
import { inventory } from '../../../engine/inventory/inventory.js';
import { shardName } from '../../../engine/partition.js';
import {
  FOLDERS_TABLE,
  type FolderRow,
  type FolderStats,
  folderStatsOf,
  OVERFLOW_PARTS,
  overflowTableOf,
} from '../../../engine/shard/stats/folder-stats.js';
import { FAILED_TABLE, type FailedSelection, failedDeliveriesIn, type ResendResult } from '../../../outputs/failed.js';
import { describePending, PENDING_TABLE, type PendingRow } from '../../../outputs/pending.js';
import type { Backend, RecordTable } from '../../../server/api/backend.js';
import { HttpError, retryableError } from '../../../server/api/http/http-error.js';
import type { Status } from '../../../server/api/schemas/status.js';
import type { QueryRunner } from '../../../server/queries/queries.js';
import { pause } from '../../../util/timeout.js';
import { buildStatus } from '../../shared/status.js';
import { encodeMessage } from '../messages/envelope.js';
import type { OutboxCommand, SignalsMessage } from '../messages/message-schemas.js';
import type { Services } from '../services.js';
import { mergeByKey, readClusterSnapshot } from '../state/cluster-snapshot.js';
import { CorrelationReader } from '../state/correlation-reader.js';
import { readDrillTrail } from '../state/read-drill.js';
import { readGrants } from '../state/read-grants.js';

const ANSWER_TIMEOUT_MS = 20 * SECOND_MS;
const POLL_MS = 50;

/** Turns a Redis outage into a 503, which tells the client to try again. */
async function or503<Result>(work: Promise<Result>): Promise<Result> {
  try {
    return await work;
  } catch (error) {
    throw error instanceof RedisDown ? retryableError(503, 'Redis does not answer') : error;
  }
}

export function sharedTable<Row extends { id: string }>(table: SharedTable<Row>): RecordTable<Row> {
  return {
    load: async () => [...(await or503(table.all())).values()],
    get: (id) => or503(table.get(id)),
    put: (row) => or503(table.set(row.id, row)),
    delete: (id) => or503(table.delete(id)),
  };
}

function sharedRecords<Row extends { id: string }>({ redis }: Services, kind: string): RecordTable<Row> {
  return sharedTable(redis.shared<Row>(`records.${kind}`));
}

/**
 * The API's backend in a cluster. It reads what the stages have committed to Redis, and sends triage decisions to the
 * correlate stage through Kafka, so any number of processes can serve.
 */
export function clusterBackend(
  services: () => Services,
  credentials: Pick<Backend, 'tokens' | 'sessions'>,
  queries: QueryRunner,
): Backend {
  let reader: CorrelationReader | undefined;
  const correlation = async (): ReturnType<CorrelationReader['read']> => {
    reader ??= new CorrelationReader(services());
    return or503(reader.read());
  };
  const sendCommand = async (kind: OutboxCommand['kind'], choice: FailedSelection): Promise<unknown> => {
    const id = randomUUID();
    const message = { kind, id, time: Date.now(), choice: choice === 'all' ? choice : [...choice] };
    return sendAndAwait(services(), [message], () => services().shared.answers.get(id));
  };
  return {
    incidentView: correlation,
    surfaces: async () => inventory(await or503(readFolderStats(services())), (await correlation()).all()),
    coverage: async () => (await or503(readClusterSnapshot(services()))).coverage,
    grants: async (type, now) => or503(readGrants(services(), type, now)),
    status: async () => or503(clusterStatus(services())),
    submit: async (...entries) => {
      const areApplied = async (): Promise<true | undefined> => {
        const state = await correlation();
        return entries.every(({ id }) => state.hasTaken(id)) || undefined;
      };
      const messages = entries.map((entry): SignalsMessage => ({ kind: 'triage', entry }));
      await sendAndAwait(services(), messages, areApplied);
    },
    ...credentials,
    silenceLimits: () => silenceLimitsOf(services().config()),
    accessOf: (store) => services().config().stores[store]?.access,
    get content() {
      return services().archive.content;
    },
    records: (kind) => sharedRecords(services(), kind),
    register: (registration) => sendToShards(services(), { kind: 'registration', registration }),
    drillTrail: async (id) => or503(readDrillTrail(services(), id)),
    deliveries: {
      pending: async () => {
        const outbox = services().redis.reader(CORRELATE_JOURNAL).table<PendingRow>('daemon', PENDING_TABLE);
        return Array.from((await or503(outbox)).rows.values(), describePending);
      },
      failed: async () => {
        const { rows } = await or503(services().redis.reader(CORRELATE_JOURNAL).table('daemon', FAILED_TABLE));
        return failedDeliveriesIn(Array.from(rows, ([key, value]) => ({ table: FAILED_TABLE, key, value })));
      },
      send: async (notice) => {
        const message = { kind: 'notice', time: Date.now(), notice } as const;
        await sendAndAwait(services(), [message], () => services().shared.answers.get(notice.id));
      },
      resend: (choice) => sendCommand('resend', choice) as Promise<ResendResult>,
      discard: (choice) => sendCommand('discard', choice) as Promise<string[]>,
    },
    queries,
  };
}

/** Sends messages to the correlate stage, then polls `answer` until the result is in Redis. */
async function sendAndAwait<Answer>(
  { broker, producer, topics }: Services,
  messages: SignalsMessage[],
  answer: () => Promise<Answer | undefined>,
): Promise<Answer> {
  if (!broker.isUp) throw retryableError(503, 'Kafka does not answer');
  const signal = AbortSignal.timeout(ANSWER_TIMEOUT_MS);
  const records = messages.map((message) => ({ topic: topics.signals, partition: 0, value: encodeMessage(message) }));
  await producer.send(records, signal).catch(() => {});
  while (!signal.aborted) {
    const given = await or503(answer());
    if (given !== undefined) return given;
    await pause(POLL_MS, [signal]);
  }
  throw new HttpError(504, 'no worker has taken this yet. One may still do so: look before you send it again');
}

async function sendToShards({ broker, producer, topics }: Services, entry: JournalEntry): Promise<void> {
  if (!broker.isUp) throw retryableError(503, 'Kafka does not answer');
  const value = encodeMessage({ entries: [entry] });
  const records = topics.partitions.map(({ index }) => ({ topic: topics.events, partition: index, value }));
  await producer.send(records, AbortSignal.timeout(ANSWER_TIMEOUT_MS));
}

async function readFolderStats({ redis, topics }: Services): Promise<FolderStats[]> {
  const shards = topics.partitions.map(async (partition) => {
    const reader = redis.reader(shardName(partition));
    const rowsOf = async <Value>(table: string): Promise<ReadonlyMap<string, [number, Value]>> =>
      (await reader.table<[number, Value]>('engine', `shard.${table}`)).rows;
    const [folders, overflows] = await Promise.all([
      rowsOf<FolderRow>(FOLDERS_TABLE),
      Promise.all(OVERFLOW_PARTS.map(async (part) => [part, await rowsOf(overflowTableOf(part))] as const)),
    ]);
    return Array.from(folders, ([key, [, row]]) =>
      folderStatsOf(row, Object.fromEntries(overflows.map(([part, rows]) => [part, rows.get(key)?.[1]]))),
    );
  });
  return (await Promise.all(shards)).flat();
}

async function clusterStatus(services: Services): Promise<Status> {
  const [snapshot, correlate] = await Promise.all([readClusterSnapshot(services), services.shared.correlate.get('')]);
  const { totals, sources, coverage, shards, stages } = snapshot;
  const { outputs = {}, problems = [], size = 0, dropped = [] } = correlate ?? {};
  // Sorted so that each store keeps the latest of its shards' clocks.
  const clocks = new Map(shards.flatMap((shard) => shard.clocks).sort(([, a], [, b]) => a - b));
  const evicted = mergeByKey(
    [...shards.flatMap((shard) => shard.dropped), ...dropped],
    ({ table }) => table,
    (a, b) => ({ ...a, rows: a.rows + b.rows }),
  );
  const engine = {
    coverage: () => coverage,
    clockOf: (store: string) => clocks.get(store),
    dropped: () => evicted,
    feedWarnings: () => snapshot.warnings,
    size: shards.reduce((sum, shard) => sum + shard.size, size),
  };
  const outbox = { status: () => outputs };
  const status = buildStatus(services.config(), { engine, totals, outbox, sources, problems });
  return { ...status, lag: stages && Object.fromEntries(stages.map(({ stage, lag }) => [stage, lag])) };
}
