import { messageOf } from '../../model/errors.js';
import { escapeControls } from '../../model/escape.js';
import { noRecords } from '../../model/record-counts.js';
import { type Checkpoints, type Listing, type Source, type Stream, StreamMoved } from '../../model/source.js';
import type { ParseTarget } from '../parsing/line-parser.js';
import { formatChoiceOf } from '../parsing/options.js';
import type { Tally } from '../parsing/record-counter.js';
import { describeReject, type Reject } from '../parsing/reject.js';
import type { SourceFactory } from '../sources/index.js';
import type { CheckpointStore } from './checkpoint-store.js';
import { progressAfter } from './event-gap.js';
import { fileGapsOf, fileProgressAfter } from './file-gaps.js';
import { RetrySchedule } from './retry-schedule.js';
import { MissedBytes, type SourceHealth } from './source-health.js';
import type { SourceRow } from './source-ids.js';
import { AGE, type Age, endOffsetOf, Tail, type TailPosition } from './tail.js';

/** A stream's first failures pause its whole source. That keeps events in order and spares a server that throttles. */
const FAILURES_THAT_PAUSE_SOURCE = 3;
/** Old data of other sources waits this long for a source's first listing, and is then merged without it. */
const FIRST_POLL_TIMEOUT_MS = 30_000;
/** Listing one stream takes about a tenth of this. So a source with thousands of files is polled less often. */
const POLL_INTERVAL_PER_STREAM_MS = 1;
const MAX_THROTTLED_INTERVAL_MS = 5000;
const QUIET_AFTER_MS = 30_000;
const MAX_ERRORS_SHOWN = 10;

type TailSummary = Pick<SourceHealth, 'unreadBytes' | 'files' | 'fileGaps'>;

export interface SourceRunnerOptions {
  id: string;
  factory: SourceFactory;
  target: ParseTarget;
  state: CheckpointStore;
  baseDir: string;
  now(): number;
}

/** Supervises one source: polls it, retries it, and keeps a tail and a position for each of its streams. */
export class SourceRunner {
  readonly id: string;
  readonly store: string | undefined;
  /** The last poll found no change, and every tail is at its end. */
  isIdle = false;
  private readonly source: Source;
  private readonly rows: Checkpoints<SourceRow>;
  private readonly positions: Checkpoints<TailPosition>;
  private readonly tails = new Map<string, Tail>();
  private readonly missedBytes = new MissedBytes();
  private readonly pollBackoff = new RetrySchedule();
  private readonly readBackoff = new RetrySchedule();
  private readonly readErrors = new Map<Tail, string>();
  private listed = new Set<string>();
  private pollErrors: string[] = [];
  private polling: Promise<void> | undefined;
  private polledAt: number | undefined;
  private throttledIntervalMs = 0;
  private hasListed = false;
  private idleSummary: TailSummary | undefined;
  private lastListing: Listing | undefined;
  private lastDataAt: number | undefined;
  private lastReject: Reject | undefined;
  private readonly formatChoice: string;

  constructor(private readonly options: SourceRunnerOptions) {
    const { id, factory, target, state, baseDir, now } = options;
    const checkpoints = <Value>(name: string): Checkpoints<Value> => state.table(`${id}.${name}`);
    this.id = id;
    this.store = 'store' in target ? target.store : undefined;
    this.rows = state.table('sources');
    this.positions = checkpoints('positions');
    this.source = factory.open({ id, baseDir, now, checkpoints });
    this.formatChoice = formatChoiceOf(target.options);
  }

  get isPolling(): boolean {
    return this.polling !== undefined;
  }

  /** The age of the data that the first listing may bring. Undefined once that has come, failed or timed out. */
  get awaitedAge(): Age | undefined {
    const waitedMs = this.options.now() - (this.polledAt ?? 0);
    if (this.hasListed || this.pollBackoff.failures > 0 || waitedMs > FIRST_POLL_TIMEOUT_MS) return undefined;
    return this.row.isPolled ? AGE.backlog : AGE.history;
  }

  /** A read has just failed and will be retried soon, so the store must not count as idle. */
  get isPaused(): boolean {
    return this.readBackoff.isWaiting(this.options.now()) && this.readBackoff.failures <= FAILURES_THAT_PAUSE_SOURCE;
  }

  private get row(): SourceRow {
    return this.rows.get(this.options.id) as SourceRow;
  }

  /** The format last recognised, unless that was under other options. */
  private get format(): string | undefined {
    const { format, chosenBy } = this.row;
    return chosenBy === this.formatChoice ? format : undefined;
  }

  /** Starts a poll if one is due, and returns its promise, which never rejects. A quiet store waits `quietPollMs`. */
  poll(now: number, quietPollMs: number): Promise<void> | undefined {
    const isQuiet = this.isIdle && this.store !== undefined && now - (this.lastDataAt ?? 0) > QUIET_AFTER_MS;
    const usualMs = Math.max(this.options.factory.pollEveryMs, this.throttledIntervalMs, isQuiet ? quietPollMs : 0);
    const intervalMs = this.pollBackoff.failures > 0 ? 0 : usualMs;
    const isTooSoon = Math.abs(now - (this.polledAt ?? Number.NEGATIVE_INFINITY)) < intervalMs;
    if (this.polling || isTooSoon || this.pollBackoff.isWaiting(now)) return undefined;
    this.polledAt = now;
    this.polling = this.source
      .poll()
      .then((listing) => {
        const isSame = listing === this.lastListing && this.tails.size === this.listed.size;
        this.isIdle =
          isSame &&
          (this.isIdle || [...this.tails.values()].every((tail) => !tail.hasMore && tail.failure === undefined));
        this.lastListing = listing;
        if (!this.isIdle) this.applyListing(listing);
      })
      .catch((error) => {
        this.lastListing = undefined;
        this.pollErrors = [messageOf(error)];
        this.pollBackoff.failed(this.options.now());
      })
      .finally(() => {
        this.polling = undefined;
      });
    return this.polling;
  }

  /** The tails that have steps queued or bytes to read. */
  readyTails(): Tail[] {
    if (this.isIdle) return [];
    const now = this.options.now();
    const ready: Tail[] = [];
    for (const tail of this.tails.values()) {
      if (tail.failure !== undefined) this.handleFailure(tail, now);
      if (tail.hasSteps || (tail.needsFill && this.listed.has(tail.stream.id))) ready.push(tail);
    }
    return this.readBackoff.isWaiting(now) ? [] : ready;
  }

  /** Saves how far steps have been taken from one of its tails. */
  savePosition(tail: Tail, gaveData: boolean): void {
    const { stream, format } = tail;
    this.positions.set(stream.id, tail.saved);
    if (gaveData) this.lastDataAt = this.options.now();
    if (format && format.name !== this.format) this.updateRow({ format: format.name, chosenBy: this.formatChoice });
    if (tail.failure === undefined) {
      this.readErrors.delete(tail);
      this.readBackoff.succeeded();
      tail.backoff.succeeded();
    }
    if (tail.hasMore) return;
    this.source.caughtUp(stream);
    if (!this.source.remembers(stream.id)) this.drop(tail);
  }

  noteReject(reject: Reject): void {
    this.lastReject = reject;
  }

  noteTally(tail: Tail, tally: Tally, problem = this.lastReject && describeReject(this.lastReject)): void {
    const { row } = this;
    // The first release saved a format only for a source that it had understood.
    const hasEvents = row.hasEvents ?? row.format !== undefined;
    const progress = progressAfter({ hasEvents, gap: row.gap }, tally, problem, this.options.now());
    if (progress.hasEvents !== row.hasEvents || progress.gap !== row.gap) this.updateRow(progress);
    if (row.kind === 'file') tail.progress = fileProgressAfter(tail, tally, problem, this.options.now());
  }

  /** Content that is not text has no records to count. For the source's health, it is one reject. */
  noteDamage(tail: Tail, warning: string): void {
    const counts = { ...noRecords(), read: 1, rejected: 1 };
    this.noteTally(tail, { counts, trailing: counts }, warning);
  }

  health(): SourceHealth {
    const { format } = this;
    const { kind, name, gap } = this.row;
    const { unreadBytes, files, fileGaps } = this.summariseTails();
    return {
      store: this.store,
      kind,
      name,
      format,
      lastDataAt: this.lastDataAt,
      gap,
      fileGaps,
      unreadBytes,
      missedBytes: this.missedBytes.total,
      errors: [...this.pollErrors, ...this.readErrors.values()].slice(0, MAX_ERRORS_SHOWN).map(escapeControls),
      files: kind === 'file' ? files : [],
    };
  }

  async close(): Promise<void> {
    await this.source.close();
    await this.polling;
    await Promise.all(Array.from(this.tails.values(), (tail) => tail.close()));
    // The poll that was in flight may have opened files since the first close.
    await this.source.close();
  }

  /** Kept while the source is idle, since it is asked for every second and there may be thousands of tails. */
  private summariseTails(): TailSummary {
    if (this.idleSummary) return this.idleSummary;
    const tails = [...this.tails.values()];
    const summary = {
      unreadBytes: tails.reduce((sum, tail) => sum + tail.unreadBytes, 0),
      files: tails.map(({ stream }) => stream.name),
      fileGaps: fileGapsOf(tails, this.options.now()),
    };
    if (this.isIdle) this.idleSummary = summary;
    return summary;
  }

  private applyListing({ streams, problems }: Listing): void {
    this.idleSummary = undefined;
    const isVeryFirst = !this.row.isPolled;
    const isUnread = ({ id, size }: Stream): boolean =>
      !this.tails.has(id) && size > (this.positions.get(id)?.readSize ?? 0);
    const streamCount = Math.max(1, streams.filter(isUnread).length);
    for (const stream of streams) {
      let tail = this.tails.get(stream.id);
      if (!tail) {
        const isHistory = !this.positions.get(stream.id) && (isVeryFirst || stream.wasLeftOver);
        if (isHistory) this.positions.set(stream.id, { historyEnd: endOffsetOf(stream) });
        const options = { isBacklog: !this.hasListed, streamCount, now: this.options.now };
        tail = new Tail(stream, this.options.target, this.positions.get(stream.id) ?? {}, options);
        this.tails.set(stream.id, tail);
        this.missedBytes.remove(stream.id);
      }
      tail.stream = stream;
      if (!tail.hasMore) this.source.caughtUp(stream);
    }
    this.listed = new Set(streams.map(({ id }) => id));
    this.dropUnlisted();
    if (isVeryFirst) this.updateRow({ isPolled: true, hasEvents: false });
    this.hasListed = true;
    this.throttledIntervalMs = Math.min(MAX_THROTTLED_INTERVAL_MS, POLL_INTERVAL_PER_STREAM_MS * streams.length);
    this.pollErrors = problems;
    this.pollBackoff.succeeded();
  }

  private dropUnlisted(): void {
    for (const [id, tail] of this.tails) {
      // A stream that has gone keeps its tail until the steps that were already read have been taken.
      if (this.listed.has(id) || tail.hasSteps) continue;
      this.missedBytes.add(id, tail.unreadBytes);
      this.drop(tail);
    }
    for (const [id] of this.positions.entries()) {
      if (!this.tails.has(id) && !this.source.remembers(id)) this.positions.delete(id);
    }
  }

  private drop(tail: Tail): void {
    const { id } = tail.stream;
    tail.abandon();
    this.tails.delete(id);
    this.readErrors.delete(tail);
    if (!this.source.remembers(id)) this.positions.delete(id);
  }

  /** Records a tail's new failure, or lets the tail try again once its back-off is over. */
  private handleFailure(tail: Tail, now: number): void {
    if (tail.hasNewFailure) {
      tail.noteFailure(now);
      const isEarly = tail.backoff.failures <= FAILURES_THAT_PAUSE_SOURCE;
      if (isEarly) this.readBackoff.failed(now);
      if (isEarly && tail.failure instanceof StreamMoved) return;
      this.readErrors.set(tail, `${tail.stream.name}: ${messageOf(tail.failure)}`);
    } else if (!tail.backoff.isWaiting(now)) tail.retry();
  }

  private updateRow(changes: Partial<SourceRow>): void {
    this.rows.set(this.options.id, { ...this.row, ...changes });
  }
}
