import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { StateRow } from '../../../../model/state.js';
import { DAY_MS, SECOND_MS } from '../../../../model/time.js';
import { Watermark } from '../../../../model/watermark.js';
import { type DataFolder, FolderInUse, openDataFolder } from '../../../adapters/lmdb/data-folder.js';
import { RedisDown } from '../../../adapters/redis/client.js';
import { tableOf } from '../../../adapters/state-store.js';
import { type Config, watchedStores } from '../../../config/config.js';
import { isPush } from '../../../config/sources.js';
import { pause } from '../../../util/timeout.js';
import { Totals } from '../../shared/commit/totals.js';
import { Ingestion } from '../../shared/ingest/ingestion.js';
import { repeat } from '../../shared/repeat.js';
import type { EntryBatch } from '../../shared/transport/transport.js';
import { type SourceSelection, selectSources } from '../roles.js';
import type { Services } from '../services.js';
import { CollectorProgressTracker } from '../state/collector-progress.js';
import { clusterRecordChecker } from '../state/record-checker.js';
import { awaitFeed } from './feed-gate.js';
import { Forwarder } from './forwarder.js';
import { CHECK_WORKERS_EVERY_MS, WorkerVersions } from './worker-versions.js';

const IDENTITY = { table: 'collector', key: '' };
const STANDBY_POLL_MS = 2 * SECOND_MS;
/** Other processes wait for a collector's progress, so this adds to an alert's delay. */
const PROGRESS_EVERY_MS = 150;
const STATUS_EVERY_MS = SECOND_MS;
/** After a collector has gone, the status still counts its records for this long. */
const STATUS_TTL_MS = 30 * DAY_MS;

interface CollectorIdentity {
  id: string;
  feedTime: number;
}

interface CollectRoleOptions {
  services: Services;
  selection: SourceSelection;
  /** Ends any wait for Kafka. */
  signal: AbortSignal;
  onFailure(error: unknown): void;
}

const hasPolledFeed = ({ control }: Config): boolean => control.some((source) => !isPush(source));

/** Reads this process's sources into Kafka. It commits a source position only after Kafka has acknowledged the data. */
export class CollectRole {
  readonly ingestion: Ingestion;
  private readonly forwarder: Forwarder;
  private readonly progress: CollectorProgressTracker;
  private readonly workers: WorkerVersions;
  private readonly totals: Totals;
  private readonly identity: CollectorIdentity;
  private readonly feedClock: Watermark;
  private readonly stops: (() => Promise<void>)[] = [];

  /** If another collector has locked the data folder, this one stands by until it can take over. */
  static async open(options: CollectRoleOptions, stopping: AbortSignal, onStandby: () => void): Promise<CollectRole> {
    const { config, log } = options.services;
    const path = join(config().dataDir, 'collector');
    for (let tries = 0; ; tries++) {
      stopping.throwIfAborted();
      try {
        const folder = await openDataFolder(path);
        return new CollectRole(options, folder, await folder.state.load('daemon'));
      } catch (error) {
        if (!(error instanceof FolderInUse)) throw error;
        if (tries === 0) log.warn({ folder: path }, 'another collector has this dataDir; standing by to take over');
        onStandby();
        // Jitter, because two collectors that try the lock at the same moment may both be refused.
        await pause(STANDBY_POLL_MS * (0.5 + Math.random()), [stopping]);
      }
    }
  }

  private constructor(
    private readonly options: CollectRoleOptions,
    private readonly folder: DataFolder,
    saved: StateRow[],
  ) {
    const { services, signal, onFailure } = options;
    const { log, config } = services;
    const identity = tableOf<CollectorIdentity>(saved, IDENTITY.table).get(IDENTITY.key);
    this.identity = identity ?? { id: randomUUID(), feedTime: 0 };
    this.feedClock = new Watermark({ now: this.identity.feedTime }, Date.now);
    this.totals = new Totals(saved);
    this.progress = new CollectorProgressTracker(services.redis);
    this.workers = new WorkerVersions(services);
    this.forwarder = new Forwarder(services, {
      signal,
      mayPack: () => this.workers.canUnpack,
      before: (batches) => {
        const isExpected = hasPolledFeed(config()) && !hasPolledFeed(this.config);
        return awaitFeed(batches, this.progress, { isExpected, log, signal });
      },
      after: (batches) => this.commit(batches),
    });
    this.forwarder.ended.catch(onFailure);
    const host = { log, onFailure, config: () => this.config };
    this.ingestion = new Ingestion(host, this.forwarder, folder.state, saved, clusterRecordChecker(services));
  }

  async start(): Promise<void> {
    const { onFailure } = this.options;
    await this.commit([]);
    await Promise.all([this.exchangeProgress(), this.workers.check()]);
    await this.ingestion.start();
    const failUnlessDown = (error: unknown): unknown => error instanceof RedisDown || onFailure(error);
    this.stops.push(repeat(PROGRESS_EVERY_MS, () => this.exchangeProgress(), onFailure));
    this.stops.push(repeat(CHECK_WORKERS_EVERY_MS, () => this.workers.check(), onFailure));
    this.stops.push(repeat(STATUS_EVERY_MS, () => this.publishStatus(), failUnlessDown));
  }

  async reload(): Promise<void> {
    await this.ingestion.stop();
    await this.ingestion.start();
  }

  async close(): Promise<void> {
    await this.ingestion.stop();
    await this.forwarder.close();
    await Promise.all(this.stops.map((stop) => stop()));
    await this.folder.close();
  }

  private get config(): Config {
    return selectSources(this.options.services.config(), this.options.selection);
  }

  private async commit(batches: EntryBatch[]): Promise<void> {
    const { totals, identity, feedClock } = this;
    for (const { entries, counts = [] } of batches) {
      for (const each of counts) totals.addCounts(each);
      for (const entry of entries) if (entry.kind === 'control') feedClock.observe(entry.record.time);
    }
    // Other collectors wait for this time, so it cannot wait for more records to bear a jump out.
    feedClock.acceptJump();
    identity.feedTime = feedClock.now ?? 0;
    const checkpoints = batches.flatMap(({ checkpoints = [] }) => checkpoints);
    await this.folder.state.commit({ daemon: [...checkpoints, ...totals.changes(), { ...IDENTITY, value: identity }] });
    totals.committed();
  }

  private exchangeProgress(): Promise<void> {
    const { config, identity, ingestion } = this;
    const readUntil = ingestion.pollLoop?.readUntil ?? { all: 0, feed: 0 };
    const { id, feedTime } = identity;
    const own = { at: Date.now(), stores: watchedStores(config), hasFeed: hasPolledFeed(config), readUntil, feedTime };
    return this.progress.exchange([id, own]);
  }

  private publishStatus(): Promise<void> {
    const report = { at: Date.now(), sources: this.ingestion.sources(), totals: this.totals.entries() };
    return this.options.services.shared.collectors.set(this.identity.id, report, STATUS_TTL_MS);
  }
}
