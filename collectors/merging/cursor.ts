import { UserError } from '../../model/errors.js';
import type { FormatInfo } from '../../model/format.js';
import type { Stream } from '../../model/source.js';
import { MAX_SORTED_RECORDS } from '../parsing/export-sorter.js';
import type { ParseTarget } from '../parsing/line-parser.js';
import type { Tally } from '../parsing/record-counter.js';
import { StreamParser } from '../parsing/stream-parser.js';
import { BacklogDates } from './future-records.js';
import { type CursorStep, LOOKAHEAD_STEPS, type ReadProgress, StepQueue } from './step-queue.js';
import { StreamRead } from './stream-read.js';

/**
 * In a merge of more streams than this, a cursor only peeks at its stream's first time, and reads it again when the
 * merge gets there. That bounds memory and open files.
 */
export const MAX_EAGER_STREAMS = 32;

/** What was taken from a stream: everything up to `mark`, and later items up to `takenOffset`. Stored as JSON. */
export interface CursorPosition extends ReadProgress {
  takenOffset: number;
}

export interface CursorOptions {
  position?: Partial<CursorPosition>;
  /** How many streams are merged at once, this one included. */
  streamCount: number;
  /** The stream cannot be read from its start again, as with a pipe. */
  readsOnce?: boolean;
  /** How many records of an export may be held to sort them. Only a stream that never changes is sorted. */
  maxSorted?: number;
  /** The wall clock, by which a control record is from the future. */
  now?(): number;
}

const START: CursorPosition = { readSize: 0, isEnded: false, takenOffset: -1 };

/** Reads and parses one stream a chunk ahead of the merge, and knows the position of what has been taken. */
export class Cursor {
  readonly isControl: boolean;
  /** The time of the first entry that this cursor read. */
  firstTime = Number.NEGATIVE_INFINITY;
  format: FormatInfo | undefined;
  /** The number of the last line read that was not blank. */
  lastLine = 0;
  /** Why the last fill failed. Nothing more is read until this is cleared. */
  failure: unknown;

  private readonly queue = new StepQueue();
  private readonly maxSorted: number;
  private readonly now: () => number;
  private backlogDates = new BacklogDates();
  private peeksFirst: boolean;
  private queued: ReadProgress;
  private taken: ReadProgress;
  private takenOffset: number;
  private parser: StreamParser | undefined;
  private openRead: StreamRead | undefined;
  private filling: Promise<void> | undefined;

  constructor(
    public stream: Stream,
    readonly target: ParseTarget,
    { position, streamCount, readsOnce, maxSorted = MAX_SORTED_RECORDS, now = Date.now }: CursorOptions,
  ) {
    this.isControl = 'control' in target;
    this.now = now;
    this.maxSorted = stream.isImmutable ? maxSorted : 0;
    this.peeksFirst = streamCount > MAX_EAGER_STREAMS && !readsOnce;
    const start = { ...START, ...position };
    this.queued = this.taken = start;
    this.takenOffset = start.takenOffset;
  }

  get position(): CursorPosition {
    const { mark, readSize, isEnded } = this.taken;
    return { mark, readSize, isEnded, takenOffset: this.takenOffset };
  }

  get hasSteps(): boolean {
    return this.queue.length > 0;
  }

  /** Whether there is more to take, now or after a fill. */
  get hasMore(): boolean {
    return this.hasSteps || this.hasUnread;
  }

  /** Whether it must be filled before the time of its next step is known. */
  get needsFill(): boolean {
    return this.queue.length < LOOKAHEAD_STEPS && this.hasUnread && this.failure === undefined;
  }

  /** The offset of the next step, or a lower bound if no step is queued. */
  get nextOffset(): number {
    return this.queue.head?.offset ?? Math.max(this.queued.mark?.place.offset ?? 0, this.takenOffset);
  }

  private get hasUnread(): boolean {
    const { size, isComplete } = this.stream;
    return this.openRead !== undefined || size > this.queued.readSize || (isComplete && !this.queued.isEnded);
  }

  /** The time by which the next step is merged, or a lower bound if it needs a fill. Infinite if there is no step. */
  nextTime(): number {
    const queue = this.queue;
    if (this.needsFill) return queue.lastTime;
    if (queue.head === undefined) return Number.POSITIVE_INFINITY;
    return queue.head.kind === 'entry' ? (queue.nextTime() as number) : Number.NEGATIVE_INFINITY;
  }

  take(): CursorStep | undefined {
    const step = this.queue.take();
    if (step?.kind === 'progress') this.taken = step.progress;
    else if (step && step.kind !== 'warning') this.takenOffset = step.offset;
    return step;
  }

  /** Reads until enough steps are queued. It never rejects: see `failure`. */
  fill(): Promise<void> {
    this.filling ??= this.readUntilFilled().finally(() => {
      this.filling = undefined;
    });
    return this.filling;
  }

  /** Ends the read in progress. A later fill goes on from the last whole line. */
  async close(): Promise<void> {
    await this.filling;
    await this.closeRead();
  }

  /** Whether the item at this offset was written before this process began to read. */
  protected isBacklog(_offset: number): boolean {
    return true;
  }

  private async readUntilFilled(): Promise<void> {
    try {
      do await this.readChunk();
      while (this.needsFill);
      const time = this.queue.nextTime();
      if (time === undefined || this.firstTime > Number.NEGATIVE_INFINITY) return;
      this.firstTime = time;
      if (this.peeksFirst) await this.discardPeek(time);
    } catch (error) {
      this.failure = error;
      await this.closeRead();
    }
  }

  private async readChunk(): Promise<void> {
    const { stream } = this;
    this.parser ??= new StreamParser(this.target, stream.name, this.queued.mark, this.maxSorted);
    this.openRead ??= new StreamRead(stream, this.parser.pushedBytes, this.peeksFirst);
    const { parser, openRead: read } = this;
    const { value: chunk } = await read.chunks.next();
    const atEnd = { readSize: read.size, isEnded: read.isComplete };
    parser.rename(stream.name);
    try {
      // After damage, the last line may be cut short, so it does not count as complete.
      const items = chunk ? parser.push(chunk) : parser.flush(read.isComplete && read.damage === undefined);
      if (this.isControl) {
        const backlog = items.filter(({ offset }) => this.isBacklog(offset));
        this.backlogDates.correct(backlog, this.now());
      }
      // Offsets only rise, so what was taken before a restart comes first.
      const untaken = items.findIndex(({ offset }) => offset > this.takenOffset);
      const steps: CursorStep[] = untaken === -1 ? [] : items.slice(untaken);
      const progress = {
        mark: parser.checkpoint(),
        ...(chunk ? { readSize: this.queued.readSize, isEnded: false } : atEnd),
      };
      this.format = parser.format;
      this.lastLine = parser.lastLine || this.lastLine;
      this.enqueue(steps, progress, (chunk ? undefined : read.damage) ?? parser.takeWarning(), parser.takeTally());
      if (!chunk) await this.closeRead({ keepsParser: !read.isComplete });
    } catch (error) {
      // A UserError means that the content is not text. A retry cannot help, so it is skipped with a warning.
      if (!(error instanceof UserError)) throw error;
      this.enqueue([], atEnd, error.message);
      await this.closeRead();
    }
  }

  private enqueue(steps: CursorStep[], progress: ReadProgress, problem: string | undefined, tally?: Tally): void {
    const offset = (progress.mark?.place.offset ?? 0) - 1;
    if (problem !== undefined) steps.push({ kind: 'warning', offset, problem });
    steps.push({ kind: 'progress', offset, progress, tally });
    this.queue.add(steps);
    this.queued = progress;
  }

  /** Drops all that was read, and keeps only the time at which the stream is due in the merge. */
  private async discardPeek(time: number): Promise<void> {
    this.peeksFirst = false;
    this.backlogDates = new BacklogDates();
    this.queue.clear();
    this.queue.lastTime = time;
    this.queued = this.taken;
    await this.closeRead();
  }

  private async closeRead({ keepsParser = false } = {}): Promise<void> {
    const read = this.openRead;
    this.openRead = undefined;
    if (!keepsParser) this.parser = undefined;
    await read?.close();
  }
}
