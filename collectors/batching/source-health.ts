import type { EventGap } from './event-gap.js';

/** The records that one file of several has brought since its last event. */
export interface FileGap {
  file: string;
  gap: EventGap;
  /** The wall time at which the last of them was read. */
  lastDataAt: number;
}

export interface SourceHealth {
  /** Undefined for the control feed. */
  store: string | undefined;
  kind: string;
  name: string;
  /** The name of the format last recognised. */
  format: string | undefined;
  /** The wall time of the source's last record, since this process started. */
  lastDataAt: number | undefined;
  /** The records since its last event, if there are any. */
  gap?: EventGap;
  /** The same for the worst few of its files, which the events of the others would hide. */
  fileGaps?: FileGap[];
  unreadBytes: number;
  /** Bytes that were listed and then disappeared unread, since this process started. */
  missedBytes: number;
  /** What is wrong now, with control characters escaped. Empty when all is well. */
  errors: string[];
  /** The files that the source matches now. */
  files: string[];
}

const MAX_MISSED_STREAMS = 1000;

/** Counts the bytes of streams that disappeared unread. If a recent one comes back, its bytes are subtracted again. */
export class MissedBytes {
  total = 0;
  private readonly byStream = new Map<string, number>();

  add(streamId: string, bytes: number): void {
    if (bytes === 0) return;
    this.total += bytes;
    this.byStream.set(streamId, bytes);
    const [oldest = ''] = this.byStream.keys();
    if (this.byStream.size > MAX_MISSED_STREAMS) this.byStream.delete(oldest);
  }

  remove(streamId: string): void {
    this.total -= this.byStream.get(streamId) ?? 0;
    this.byStream.delete(streamId);
  }
}
