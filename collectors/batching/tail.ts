import type { Stream } from '../../model/source.js';
import { Cursor, type CursorPosition } from '../merging/cursor.js';
import type { ParseTarget } from '../parsing/line-parser.js';
import type { SourceProgress } from './event-gap.js';
import { RetrySchedule } from './retry-schedule.js';

/** How old unread data is. A store's older data is always taken first. */
export const AGE = {
  /** It was there the first time that the source was ever polled. */
  history: 0,
  /** It was there when this process started. */
  backlog: 1,
  live: 2,
} as const;
export type Age = (typeof AGE)[keyof typeof AGE];

export interface TailPosition extends Partial<CursorPosition> {
  /** The content before this offset is history. */
  historyEnd?: number;
  uncountedRepeats?: number;
  progress?: FileProgress;
}

/** What one file of a source has brought, and the wall time at which it last did. */
export type FileProgress = SourceProgress & { at: number };

/** An offset past all of the stream's present content. An immutable stream's size may be its compressed size. */
export function endOffsetOf(stream: Stream): number {
  return stream.isImmutable ? Number.MAX_SAFE_INTEGER : stream.size;
}

/** The daemon's cursor. It also knows the age of its next step, and when it may try again after a failure. */
export class Tail extends Cursor {
  readonly backoff = new RetrySchedule();
  /** Records that pairing dropped. They are recounted as ignored when their chunk's tally is taken. */
  uncountedRepeats: number;
  /** Some of the stream had been read before this tail was made. */
  readonly isResumed: boolean;
  /** Kept for files only. */
  progress: FileProgress | undefined;
  /** The stream has gone. If it comes back, a new tail reads it, so a fill still in flight here must give nothing. */
  private isAbandoned = false;
  private readonly historyEnd: number;
  private readonly backlogEnd: number;
  private isFailureNoted = false;

  constructor(
    stream: Stream,
    target: ParseTarget,
    saved: TailPosition,
    options: { isBacklog: boolean; streamCount: number; now(): number },
  ) {
    super(stream, target, { position: saved, streamCount: options.streamCount, now: options.now });
    this.historyEnd = saved.historyEnd ?? 0;
    this.uncountedRepeats = saved.uncountedRepeats ?? 0;
    this.isResumed = saved.mark !== undefined;
    this.progress = saved.progress;
    this.backlogEnd = options.isBacklog ? endOffsetOf(stream) : 0;
  }

  /** A new failure sorts first, so that the runner decides who waits for it before any later step is taken. */
  override nextTime(): number {
    if (this.isAbandoned) return Number.POSITIVE_INFINITY;
    return this.hasNewFailure ? Number.NEGATIVE_INFINITY : super.nextTime();
  }

  get age(): Age {
    const offset = Math.max(0, this.nextOffset);
    if (offset < this.historyEnd) return AGE.history;
    return offset < this.backlogEnd ? AGE.backlog : AGE.live;
  }

  protected override isBacklog(offset: number): boolean {
    return offset < Math.max(this.historyEnd, this.backlogEnd);
  }

  get unreadBytes(): number {
    const { mark, readSize, isEnded } = this.position;
    const { size, isImmutable } = this.stream;
    return Math.max(0, size - (isImmutable || isEnded ? readSize : (mark?.place.offset ?? readSize)));
  }

  get hasNewFailure(): boolean {
    return this.failure !== undefined && !this.isFailureNoted;
  }

  noteFailure(now: number): void {
    this.isFailureNoted = true;
    this.backoff.failed(now);
  }

  retry(): void {
    this.isFailureNoted = false;
    this.failure = undefined;
  }

  abandon(): void {
    this.isAbandoned = true;
    void this.close();
  }

  get saved(): TailPosition {
    const { position, historyEnd, uncountedRepeats, progress } = this;
    return { ...position, historyEnd, uncountedRepeats: uncountedRepeats || undefined, progress };
  }
}
