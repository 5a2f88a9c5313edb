import type { SourceHealth } from '../../../../collectors/collector.js';
import { DETECTORS } from '../../../../detectors/detectors.js';
import type { Coverage } from '../../../../model/detector.js';
import type { FeedWarning } from '../../../../model/feed-warning.js';
import { keyOf } from '../../../../model/state.js';
import { SECOND_MS } from '../../../../model/time.js';
import type { OffsetRange } from '../../../adapters/kafka/client.js';
import type { StateSection } from '../../../adapters/state-store.js';
import { CORRELATE_JOURNAL } from '../../../archive/formats/journal-names.js';
import { settingsOf } from '../../../config/config.js';
import { currentWarnings, joinWarnings } from '../../../engine/control/warnings/current-warnings.js';
import { joinCoverage, type StoreCoverage, withBlindSpots } from '../../../engine/coverage.js';
import { shardName } from '../../../engine/partition.js';
import type { Evictions } from '../../../engine/state/tables.js';
import { sumTotals, TOTALS_TABLE, type Total, type Totals } from '../../shared/commit/totals.js';
import type { Services } from '../services.js';
import { type PartitionPosition, POSITION } from './partition-position.js';

/** A collector whose status report is older than this counts as gone. */
const STALE_REPORT_MS = 15 * SECOND_MS;

export const SUMMARY = { table: 'summary', key: '' };

/** The row that a shard saves with each commit, so that other processes can report on it. */
export interface ShardSummary {
  coverage: Coverage[];
  clocks: [store: string, time: number][];
  dropped: Evictions[];
  size: number;
  /** Left out by a worker of the first release. */
  warnings?: FeedWarning[];
}

interface StageLag {
  stage: string;
  next: number;
  /** The number of messages that the stage has yet to process. */
  lag: number;
}

/** The whole cluster, as its shards last committed and its collectors last reported. */
export interface ClusterSnapshot {
  totals: Pick<Totals, 'ofStore'>;
  sources: SourceHealth[];
  coverage: StoreCoverage[];
  shards: ShardSummary[];
  /** The stores that a collector reads or a shard has seen, which this process's config need not name. */
  stores: string[];
  warnings: FeedWarning[];
  /** Undefined while Kafka does not answer. */
  stages: StageLag[] | undefined;
}

export async function readClusterSnapshot(services: Services): Promise<ClusterSnapshot> {
  const readers = services.topics.partitions.map((partition) => services.redis.reader(shardName(partition)));
  const [summaries, counted, collectors, stages] = await Promise.all([
    Promise.all(readers.map((reader) => reader.table<ShardSummary>('daemon', SUMMARY.table))),
    Promise.all(readers.map((reader) => reader.table<Total>('engine', TOTALS_TABLE))),
    services.shared.collectors.all().then((all) => [...all.values()]),
    readStageLag(services),
  ]);
  const shards = summaries.flatMap(({ rows }) => rows.get(SUMMARY.key) ?? []);
  const totals = [...counted.map(({ rows }) => rows), ...collectors.map((each) => new Map(each.totals))];
  const ofStore = (store = ''): Total => sumTotals(totals.flatMap((each) => each.get(store) ?? []));
  const sources = collectors.flatMap(({ at, sources }) => (Date.now() - at < STALE_REPORT_MS ? sources : []));
  const coverage = mergeByKey(
    shards.flatMap((shard) => shard.coverage),
    ({ store }) => store,
    joinCoverage,
  );
  const stores = [...sources, ...coverage].flatMap(({ store }) => store ?? []);
  const raised = joinWarnings(shards.flatMap(({ warnings }) => (warnings ? [warnings] : [])));
  return {
    totals: { ofStore },
    sources: mergeByKey(sources, ({ store = '', kind, name }) => keyOf(store, kind, name), mergeSourceHealth),
    coverage: withBlindSpots(coverage, settingsOf(services.config()), DETECTORS),
    shards,
    stores,
    warnings: currentWarnings(raised, services.config(), coverage, stores),
    stages,
  };
}

async function readStageLag({ broker, redis, topics }: Services): Promise<StageLag[] | undefined> {
  if (!broker.isUp) return undefined;
  const offsets = await Promise.all([broker.offsets(topics.events), broker.offsets(topics.signals)]).catch(() => {});
  if (!offsets) return undefined;
  const progressOf = async (stage: string, { earliest, latest }: OffsetRange): Promise<StageLag> => {
    const positionIn = async (section: StateSection): Promise<number | undefined> =>
      (await redis.reader(stage).table<Pick<PartitionPosition, 'next'>>(section, POSITION.table)).rows.get(POSITION.key)
        ?.next;
    // The correlate stage may be ahead of its commit, while it holds signals for a backlog.
    const ahead = stage === CORRELATE_JOURNAL ? await positionIn('daemon') : undefined;
    const next = Math.max(earliest, ahead ?? (await positionIn('engine')) ?? 0);
    return { stage, next, lag: Math.max(0, latest - next) };
  };
  const [events, signals] = offsets;
  return Promise.all([
    ...events.map((extent) => progressOf(shardName({ index: extent.partition, count: events.length }), extent)),
    ...signals.map((extent) => progressOf(CORRELATE_JOURNAL, extent)),
  ]);
}

export function mergeByKey<Item>(items: Item[], key: (item: Item) => string, join: (a: Item, b: Item) => Item): Item[] {
  const byKey = new Map<string, Item>();
  for (const item of items) {
    const known = byKey.get(key(item));
    byKey.set(key(item), known ? join(known, item) : item);
  }
  return [...byKey.values()];
}

/** Merges the health of one configured source that several hosts read. */
function mergeSourceHealth(a: SourceHealth, b: SourceHealth): SourceHealth {
  const [older, newer] = (a.lastDataAt ?? 0) > (b.lastDataAt ?? 0) ? [b, a] : [a, b];
  return {
    ...newer,
    // One host that is blind must show, however well the others read.
    gap: (older.gap?.counts.read ?? 0) > (newer.gap?.counts.read ?? 0) ? older.gap : newer.gap,
    fileGaps: [...(older.fileGaps ?? []), ...(newer.fileGaps ?? [])],
    unreadBytes: older.unreadBytes + newer.unreadBytes,
    missedBytes: older.missedBytes + newer.missedBytes,
    errors: [...new Set([...older.errors, ...newer.errors])],
  };
}
