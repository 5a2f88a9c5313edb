import { DAY_MS } from '../../model/time.js';
import type { Tally } from '../parsing/record-counter.js';
import { progressAfter } from './event-gap.js';
import type { FileGap } from './source-health.js';
import type { FileProgress, Tail } from './tail.js';

const MAX_FILES_SHOWN = 5;
/** A file that has brought nothing for this long is no longer written, and stays in its glob only until it is deleted. */
const SHOWN_MS = DAY_MS;

/** A file's progress once it has also brought the records of `tally`. */
export function fileProgressAfter(tail: Tail, tally: Tally, problem: string | undefined, now: number): FileProgress {
  // With no progress saved, an earlier release has read the file this far, and the format shows that it had events.
  const before = tail.progress ?? { hasEvents: tail.isResumed && tail.format !== undefined };
  return { ...progressAfter(before, tally, problem, now), at: now };
}

/** The files of a source that have gone longest without an event. None if it has only one. */
export function fileGapsOf(tails: readonly Tail[], now: number): FileGap[] | undefined {
  if (tails.length < 2) return undefined;
  const gaps: FileGap[] = [];
  for (const { stream, progress } of tails) {
    if (!progress?.gap || now - progress.at > SHOWN_MS) continue;
    const { gap, at } = progress;
    // A new file may well begin with a server's messages, and a rotated one end with anything.
    const isUnread = !gap.followsEvents && gap.counts.rejected > 0;
    if (isUnread || !stream.isComplete) {
      gaps.push({ file: stream.name, gap: { ...gap, followsEvents: !isUnread }, lastDataAt: at });
    }
  }
  gaps.sort(({ gap: a }, { gap: b }) => b.counts.rejected - a.counts.rejected || b.counts.read - a.counts.read);
  return gaps.length > 0 ? gaps.slice(0, MAX_FILES_SHOWN) : undefined;
}
