import { messageOf } from '../../../model/errors.js';
import type { JournalEntry } from '../../../model/journal.js';
import type { StateChange } from '../../../model/state.js';
import { MINUTE_MS } from '../../../model/time.js';
import type { BlobStore } from '../../adapters/blob-stores/blob-store.js';
import { BucketError } from '../../adapters/blob-stores/s3.js';
import type { LazyChanges } from '../../engine/state/lazy-changes.js';
import type { Log } from '../../util/log.js';
import { Mutex } from '../../util/mutex.js';
import { FailureTracker, retryDelayMs } from '../../util/retry.js';
import { pause } from '../../util/timeout.js';
import { type Block, buildBlocks, type Packed } from '../formats/block.js';
import type { ArchivedEntry } from '../formats/entries.js';
import type { JournalFiles, Segment } from '../formats/file-names.js';
import { compact, putSegment } from './compact.js';
import { type EncodedSnapshot, type JournaledStage, SnapshotSeries } from './snapshot-series.js';

/** Each commit writes a file. This many are merged into one without waiting for the next snapshot. */
const MAX_UNMERGED_FILES = 256;

/** A snapshot is taken when one of these is reached. A replay runs up to one such interval before its window. */
export interface IntervalLimits {
  entries: number;
  bytes: number;
  ms: number;
}

export const INTERVAL_LIMITS: IntervalLimits = { entries: 50_000, bytes: 16 * 2 ** 20, ms: 15 * MINUTE_MS };
/** A longer interval makes a backlog quicker to read, and a replay slower. The daemon also ends one by its CPU time. */
export const EMBEDDED_INTERVAL_LIMITS: IntervalLimits = { ...INTERVAL_LIMITS, entries: 100_000 };

/** Gets what a writer writes, in order. Unlike the archive, it must not fail to keep a snapshot. */
export interface JournalCopy {
  /** If not, the writer begins with one. */
  readonly hasSnapshot: boolean;
  keepBlocks(first: number, blocks: readonly Block[]): void;
  keepSnapshot(snapshot: EncodedSnapshot): Promise<void>;
}

interface JournalWriterOptions {
  blobs: BlobStore;
  journal: string;
  stage: JournaledStage;
  log: Log;
  limits: IntervalLimits;
  now(): number;
  copy?: JournalCopy;
  /** Is called once the files up to this entry are committed and final. If it is set, `close` also seals. */
  onSealed?(entry: number): void;
}

/** Writes one stage's journal: a file of blocks for each commit, and a snapshot after each interval. */
export class JournalWriter {
  private readonly series: SnapshotSeries;
  private readonly closing = new AbortController();
  private readonly compaction = new Mutex();
  private readonly failureTracker: FailureTracker;
  private pending: (ArchivedEntry | Packed)[] = [];
  private pendingEntries = 0;
  private cursor: string | undefined;
  private committedEnd: number;
  private interval: { progress: number; startedAt: number; bytes: number };
  /** The current interval's files: those that single commits wrote, and those merged from them. */
  private unmerged: Segment[];
  private merged: Segment[] = [];

  /** `found` lists the files of earlier writers. */
  constructor(
    private readonly options: JournalWriterOptions,
    private flushed: number,
    found: JournalFiles,
  ) {
    const { entry = 0, writtenAt = Number.NEGATIVE_INFINITY } = found.snapshots.at(-1) ?? {};
    this.failureTracker = new FailureTracker(`writing ${options.journal} to the archive`, options.log);
    this.committedEnd = flushed;
    this.series = new SnapshotSeries(options.stage);
    this.unmerged = found.segments.filter(({ first, end }) => first >= entry && end <= flushed);
    const bytes = this.unmerged.reduce((sum, each) => sum + each.bytes, 0);
    this.interval = { progress: this.progress() - Math.max(0, flushed - entry), startedAt: writtenAt, bytes };
  }

  /** The number that the next entry gets. */
  get entries(): number {
    return this.flushed + this.pendingEntries;
  }

  /** Whether the interval has reached a limit. */
  get isSnapshotDue(): boolean {
    const { limits, now } = this.options;
    const { progress, startedAt, bytes } = this.interval;
    const entries = this.progress() - progress;
    return entries >= limits.entries || bytes >= limits.bytes || (entries > 0 && now() - startedAt >= limits.ms);
  }

  /** Add only an entry that the stage accepted. It must not change afterwards. */
  add(entry: JournalEntry): void {
    const { stage } = this.options;
    this.pending.push(stage.marks ? { ...entry, marks: stage.marks() } : entry);
    this.pendingEntries++;
  }

  /** Like `add` for each of the entries, which are then neither held nor packed again. */
  addPacked(packed: Packed): void {
    this.pending.push(packed);
    this.pendingEntries += packed.count;
  }

  /**
   * Makes all entries added so far durable, and returns their count. Call it before each commit, one call at a time. It
   * retries through an outage of the bucket, and rejects if the writer is closed meanwhile.
   */
  async flush(cursor?: string): Promise<number> {
    const { blobs, journal } = this.options;
    const [entries, first, end] = [this.pending, this.flushed, this.entries];
    [this.pending, this.pendingEntries, this.flushed, this.cursor] = [[], 0, end, cursor];
    if (entries.length === 0) return end;
    const blocks = await buildBlocks(entries, first, cursor);
    const segment = await this.withRetry(() => putSegment(blobs, journal, blocks));
    this.options.copy?.keepBlocks(first, blocks);
    this.unmerged.push(segment);
    this.interval.bytes += segment.bytes;
    return end;
  }

  /** Call it after each commit, with the stage's changes. The stage must take nothing from `flush` until it resolves. */
  async committed(changes: readonly StateChange[], takesSnapshot = this.isSnapshotDue): Promise<void> {
    this.committedEnd = this.flushed;
    this.series.recordChanges(changes);
    if (takesSnapshot && this.pending.length === 0) await this.snapshot();
    else if (this.unmerged.length >= MAX_UNMERGED_FILES) this.merge(this.unmerged.splice(0), this.merged);
  }

  /**
   * Ends the interval. The stage must be as at the last commit. A failure of the archive is only logged, and slows
   * replays. `unrecorded` has the changes of tables that `committed` is never given.
   */
  async snapshot(unrecorded: LazyChanges = []): Promise<void> {
    const { blobs, journal, log, now, copy } = this.options;
    const { flushed, cursor, unmerged, merged } = this;
    this.interval = { progress: this.progress(), startedAt: now(), bytes: 0 };
    [this.unmerged, this.merged] = [[], []];
    const snapshot = await this.series.next({ entry: flushed, cursor, writtenAt: this.interval.startedAt }, unrecorded);
    await copy?.keepSnapshot(snapshot);
    try {
      await blobs.put(journal, snapshot.name, snapshot.bytes);
    } catch (error) {
      this.series.reset();
      log.warn({ journal, reason: messageOf(error) }, 'could not keep a snapshot; replays start from an earlier one');
    }
    this.seal(merged, unmerged, flushed);
  }

  /** Resolves once the merges in progress are done. Files that no commit covers are left as they are. */
  async close(): Promise<void> {
    const { committedEnd, merged, options } = this;
    this.closing.abort();
    if (options.onSealed) {
      const unmerged = this.unmerged.splice(0).filter(({ end }) => end <= committedEnd);
      this.seal(merged, unmerged, committedEnd);
    }
    await this.compaction.runExclusive(async () => {});
  }

  /** Counts the entries taken. The correlate stage has few of its own, so the shards' entries count too. */
  private progress(): number {
    return Object.values(this.options.stage.marks?.() ?? {}).reduce((sum, mark) => sum + mark, this.flushed);
  }

  /** Merges an interval's files into one. `merged` is read only when the job runs, as earlier jobs still add to it. */
  private seal(merged: Segment[], unmerged: Segment[], end: number): void {
    const { blobs, journal, onSealed } = this.options;
    this.inBackground(async () => {
      await compact(blobs, journal, [...merged.splice(0), ...unmerged]);
      onSealed?.(end);
    });
  }

  private merge(segments: Segment[], into: Segment[]): void {
    this.inBackground(async () => {
      const { blobs, journal } = this.options;
      into.push(...(await this.withRetry(() => compact(blobs, journal, segments))));
    });
  }

  private inBackground(job: () => Promise<void>): void {
    const { journal, log } = this.options;
    this.compaction
      .runExclusive(job)
      .catch((error: unknown) => log.warn({ journal, reason: messageOf(error) }, 'could not merge journal files'));
  }

  private async withRetry<Result>(request: () => Promise<Result>): Promise<Result> {
    const { failureTracker, closing } = this;
    for (;;) {
      try {
        const result = await request();
        failureTracker.succeeded();
        return result;
      } catch (error) {
        if (!(error instanceof BucketError)) throw error;
        failureTracker.failed(error);
        await pause(retryDelayMs(failureTracker.failures), [closing.signal]);
        if (closing.signal.aborted) throw error;
      }
    }
  }
}
