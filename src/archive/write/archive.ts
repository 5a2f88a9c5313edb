import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { DETECTORS_VERSION } from '../../../model/detectors-version.js';
import { SECOND_MS } from '../../../model/time.js';
import type { BlobStore } from '../../adapters/blob-stores/blob-store.js';
import { DiskBlobStore } from '../../adapters/blob-stores/disk.js';
import { BucketError, S3BlobStore } from '../../adapters/blob-stores/s3.js';
import { SpooledBlobStore } from '../../adapters/blob-stores/spooled.js';
import type { Log } from '../../util/log.js';
import { withTimeout } from '../../util/timeout.js';
import type { ArchiveConfig } from '../config.js';
import { decodeBlocks } from '../formats/block.js';
import { type JournalFiles, journalEnd, parseListing, type Segment } from '../formats/file-names.js';
import { ENGINE_JOURNAL, listJournals } from '../formats/journal-names.js';
import type { TimeWindow } from '../formats/time-window.js';
import { KeptContent } from '../kept-content.js';
import { JournalReader } from '../read/journal-reader.js';
import { type RecoveredStage, recoverStage } from '../read/recover-stage.js';
import {
  EMBEDDED_INTERVAL_LIMITS,
  INTERVAL_LIMITS,
  type IntervalLimits,
  type JournalCopy,
  JournalWriter,
} from './journal-writer.js';
import { filesToKeep, type Retention } from './retention.js';
import type { JournaledStage } from './snapshot-series.js';
import { Uploader } from './uploader.js';

/** Files that are not uploaded within this time after closing are uploaded at the next start. */
const FINAL_UPLOAD_TIMEOUT_MS = 2 * SECOND_MS;
/** Retention deletes whole snapshot intervals, so a small archive needs small intervals. */
const MIN_INTERVALS = 16;
const CHECK_FOLDER = 'check';

interface PruneResult {
  freedBytes: number;
  keptBytes: number;
}

interface ArchiveOptions {
  limits?: Partial<IntervalLimits>;
  now?(): number;
}

/** Where a new writer continues an existing journal. */
interface ResumePoint {
  first: number;
  found: JournalFiles;
  /** False if entries before `first` are known to be missing. */
  isComplete: boolean;
  /** The file that holds the journal's last entries. */
  last?: Segment;
}

function ignoreBucketError(error: unknown): undefined {
  if (!(error instanceof BucketError)) throw error;
}

/** The write side of a daemon's or cluster's archive: it opens journal writers and applies retention. */
export class Archive {
  readonly content: KeptContent;
  /** Commits write to `primary`. If that is a spool on disk, its files are later uploaded to `destination`. */
  private readonly primary: BlobStore;
  private readonly destination: BlobStore;
  private readonly now: () => number;
  private uploader: Uploader | undefined;

  constructor(
    private readonly blobs: BlobStore,
    private readonly log: Log,
    private readonly options: ArchiveOptions = {},
  ) {
    [this.primary, this.destination] = blobs instanceof SpooledBlobStore ? [blobs.spool, blobs.bucket] : [blobs, blobs];
    this.now = options.now ?? Date.now;
    this.content = new KeptContent(blobs);
  }

  get location(): string {
    return this.blobs.location;
  }

  /** Why the bucket failed its latest request, if it did. */
  get failing(): string | undefined {
    return this.destination instanceof S3BlobStore ? this.destination.failing : undefined;
  }

  /** Continues a journal after the `entries` that the last commit covered. The stage must be in that commit's state. */
  async writer(journal: string, stage: JournaledStage, entries: number, copy?: JournalCopy): Promise<JournalWriter> {
    const { log, now, options } = this;
    const shared = { journal, stage, log, now, copy, limits: { ...INTERVAL_LIMITS, ...options.limits } };
    const { first, found, isComplete, last } = await (journal === ENGINE_JOURNAL
      ? this.resumeEmbedded(entries)
      : this.resumeCluster(journal, entries));
    if (!isComplete && first === entries) {
      log.warn({ journal, entries }, 'the journal is damaged; detection goes on, and its end cannot be read again');
    }
    const onSealed = journal === ENGINE_JOURNAL ? (end: number): void => this.uploader?.uploadUpTo(end) : undefined;
    const writer = new JournalWriter({ ...shared, blobs: this.primary, onSealed }, first, found);
    // A snapshot is also needed after an upgrade: from an earlier one, new detectors would not reach the stored
    // verdicts.
    const lacksSnapshot = !isComplete || first === 0 || copy?.hasSnapshot === false;
    if (lacksSnapshot || (await this.endsWithOtherDetectors(journal, last))) await writer.snapshot();
    return writer;
  }

  async restore(journal: string): Promise<RecoveredStage> {
    const warn = (damage: string): void => this.log.warn({ journal, damage }, 'the journal is damaged');
    return recoverStage(await JournalReader.open(this.blobs, journal, warn));
  }

  /** Deletes the files that retention does not keep. Pass the windows that incidents cite, the most important first. */
  async prune(retention: Retention, cited: readonly TimeWindow[] = []): Promise<PruneResult> {
    try {
      return await this.pruneIn(this.blobs, retention, cited);
    } catch (error) {
      // While the bucket is unreachable, the spool must not fill the disk.
      if (error instanceof BucketError && this.primary !== this.destination)
        await this.pruneIn(this.primary, retention, cited);
      throw error;
    }
  }

  /** Throws a UserError unless a test file can be written to the bucket, if there is one, read and deleted again. */
  async check(): Promise<void> {
    const { destination } = this;
    if (!(destination instanceof S3BlobStore)) return;
    const name = randomUUID();
    await destination.folders();
    await destination.put(CHECK_FOLDER, name, Buffer.from('spoor check\n'));
    await destination.read(CHECK_FOLDER, name).finally(() => destination.remove(CHECK_FOLDER, [name]));
  }

  /** Close the writers first. */
  async close(): Promise<void> {
    const uploaded = this.uploader?.close();
    if (uploaded) await withTimeout(FINAL_UPLOAD_TIMEOUT_MS, uploaded).catch(() => {});
    await this.blobs.close();
    await uploaded;
  }

  /** Deletes the files that no commit covers, because after a crash other entries may get the same numbers. */
  private async resumeEmbedded(entries: number): Promise<ResumePoint> {
    const { blobs, primary, destination, log } = this;
    const local = await primary.list(ENGINE_JOURNAL);
    const uploaded = await (primary === destination ? Promise.resolve([]) : destination.list(ENGINE_JOURNAL)).catch(
      (error: unknown) => {
        // A first start must know whether the bucket holds an earlier journal.
        if (entries === 0) throw error;
      },
    );
    const { segments } = parseListing(local);
    const all = parseListing([...local, ...(uploaded ?? [])]);
    const uncommitted = segments.filter(({ first }) => first >= entries).map(({ name }) => name);
    const committed = all.segments.filter(({ name }) => !uncommitted.includes(name));
    const committedEnd = journalEnd({ ...all, segments: committed });
    if (blobs instanceof SpooledBlobStore) {
      this.uploader = new Uploader(blobs, log);
      this.uploader.uploadUpTo(all.snapshots.at(-1)?.entry ?? -1);
    }
    const found = { segments, snapshots: all.snapshots };
    if (committedEnd > entries) {
      log.warn({ entries, archived: journalEnd(all) }, 'the archive is ahead of the state; it is kept, and continued');
      // One number is skipped. The gap tells a replay not to carry its state across.
      return { first: journalEnd(all) + 1, found: { ...found, segments: [] }, isComplete: false };
    }
    await primary.remove(ENGINE_JOURNAL, uncommitted);
    return { first: entries, found, isComplete: !uploaded || committedEnd === entries, last: committed.at(-1) };
  }

  /** In a cluster, an entry's number determines its content, so the files of a shard's earlier owner can stay. */
  private async resumeCluster(journal: string, entries: number): Promise<ResumePoint> {
    const files = await this.blobs.list(journal).catch(ignoreBucketError);
    const found = parseListing(files ?? []);
    return { first: entries, found, isComplete: !files || journalEnd(found) >= entries, last: found.segments.at(-1) };
  }

  private async endsWithOtherDetectors(journal: string, last: Segment | undefined): Promise<boolean> {
    if (!last) return false;
    const bytes = await this.blobs.read(journal, last.name).catch(ignoreBucketError);
    const block = [...decodeBlocks(bytes ?? Buffer.alloc(0))].at(-1);
    return block !== undefined && 'header' in block && block.header.detectorsVersion !== DETECTORS_VERSION;
  }

  private async pruneIn(blobs: BlobStore, retention: Retention, cited: readonly TimeWindow[]): Promise<PruneResult> {
    const journals = new Map<string, JournalFiles>();
    for (const journal of await listJournals(blobs)) journals.set(journal, parseListing(await blobs.list(journal)));
    const { kept, unkeptWindows } = filesToKeep(journals, retention, cited, this.now());
    if (unkeptWindows > 0) this.log.warn({ unkeptWindows }, 'retention.citedSize is too small to keep every incident');
    const pruned = { freedBytes: 0, keptBytes: 0 };
    for (const [journal, { segments, snapshots }] of journals) {
      const files = [...segments, ...snapshots.toReversed()];
      for (const file of files) pruned[kept.has(file) ? 'keptBytes' : 'freedBytes'] += file.bytes;
      const dropped = files.filter((file) => !kept.has(file)).map(({ name }) => name);
      await blobs.remove(journal, dropped);
    }
    return pruned;
  }
}

export function openBlobStore({
  dataDir,
  archive,
  kafka,
}: Pick<ArchiveConfig, 'dataDir' | 'archive' | 'kafka'>): BlobStore {
  if (kafka) return archive ? new S3BlobStore(archive) : new DiskBlobStore(join(dataDir, 'cluster-journal'));
  const disk = new DiskBlobStore(join(dataDir, 'journal'));
  return archive ? new SpooledBlobStore(disk, new S3BlobStore(archive)) : disk;
}

/** Touches nothing until it is used. */
export function openArchive(config: ArchiveConfig, log: Log): Archive {
  const limits = config.kafka ? INTERVAL_LIMITS : EMBEDDED_INTERVAL_LIMITS;
  const bytes = Math.min(limits.bytes, config.retention.size / MIN_INTERVALS);
  return new Archive(openBlobStore(config), log, { limits: { ...limits, bytes } });
}
