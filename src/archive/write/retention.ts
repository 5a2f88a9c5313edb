import { DAY_MS } from '../../../model/time.js';
import type { BlobInfo } from '../../adapters/blob-stores/blob-store.js';
import type { ArchiveConfig } from '../config.js';
import { chainUpTo, type JournalFiles, type Segment, type SnapshotFile } from '../formats/file-names.js';
import { CORRELATE_JOURNAL } from '../formats/journal-names.js';
import { overlaps, type TimeWindow } from '../formats/time-window.js';

/** An interval that was written this long before a window began does not hold it, unless no other interval does. */
const MAX_AHEAD_MS = 7 * DAY_MS;

export type Retention = ArchiveConfig['retention'];

/** The part of a journal between two snapshots, with the files that a replay of it needs. */
interface SnapshotInterval {
  journal: string;
  /** Its index in the list of all intervals, where those of one journal stand together and in order. */
  index: number;
  /** When it was written, by the wall clock. The newest interval ends at infinity. */
  written: TimeWindow;
  segments: Segment[];
  snapshots: SnapshotFile[];
}

function intervalsOf(journal: string, { segments, snapshots }: JournalFiles): Omit<SnapshotInterval, 'index'>[] {
  const series = new Map<string, SnapshotFile[]>();
  for (const each of snapshots) series.set(each.series, [...(series.get(each.series) ?? []), each]);
  let passed = 0;
  return [undefined, ...snapshots].map((start, index) => {
    const end = snapshots[index];
    const [from, to] = [start?.entry ?? 0, end?.entry ?? Number.POSITIVE_INFINITY];
    while ((segments[passed]?.end ?? Number.POSITIVE_INFINITY) <= from) passed++;
    let reached = passed;
    while ((segments[reached]?.first ?? Number.POSITIVE_INFINITY) < to) reached++;
    return {
      journal,
      written: { from: start?.writtenAt ?? 0, to: end?.writtenAt ?? Number.POSITIVE_INFINITY },
      segments: segments.slice(passed, reached).filter((segment) => segment.end > from),
      snapshots: start ? chainUpTo(start, series.get(start.series) ?? []) : [],
    };
  });
}

/**
 * The intervals that a replay of the window reads. In a cluster, it starts from a snapshot of the correlate stage, and
 * each shard starts before its last report in that snapshot.
 */
function neededFor(window: TimeWindow, all: readonly SnapshotInterval[]): SnapshotInterval[] {
  const neighbours = (some: readonly SnapshotInterval[], step: number): SnapshotInterval[] =>
    some.flatMap(({ journal, index }) => (all[index + step]?.journal === journal ? (all[index + step] ?? []) : []));
  const writtenDuring = (some: readonly SnapshotInterval[], isCorrelate: boolean): SnapshotInterval[] =>
    all.filter(
      ({ journal, written }) =>
        (journal === CORRELATE_JOURNAL) === isCorrelate && some.some((each) => overlaps(each.written, written)),
    );
  const overlapping = all.filter(({ segments }) => segments.some(({ times }) => overlaps(window, times)));
  // One record dated a year ahead stretches its file's times over every window of that year.
  const timely = overlapping.filter(({ written }) => window.from <= written.to + MAX_AHEAD_MS);
  const holding = timely.length > 0 ? timely : overlapping;
  // The window's last events are judged only when later ones arrive, so the next interval is needed too.
  const judging = [...holding, ...neighbours(holding, 1)];
  const correlating = writtenDuring(judging, true);
  const shards = correlating.length > 0 ? writtenDuring(correlating, false) : [];
  return [...judging, ...correlating, ...shards, ...neighbours(shards, -1)];
}

/**
 * Decides from the listing alone which files to keep: each journal's last interval, the newest intervals within `age`
 * and `size`, and then the cited windows, in their order, within `citedSize`.
 */
export function filesToKeep(
  journals: ReadonlyMap<string, JournalFiles>,
  { age, size, citedSize }: Retention,
  cited: readonly TimeWindow[],
  now: number,
): { kept: Set<BlobInfo>; unkeptWindows: number } {
  const all = [...journals]
    .flatMap(([journal, files]) => intervalsOf(journal, files))
    .map((interval, index) => ({ ...interval, index }));
  const kept = new Set<BlobInfo>();
  let room = size;
  const keepIfRoom = (intervals: readonly SnapshotInterval[], isRequired = false): boolean => {
    const files = intervals.flatMap(({ segments, snapshots }) => [...segments, ...snapshots]);
    const added = new Set(files.filter((file) => !kept.has(file)));
    const bytes = [...added].reduce((sum, file) => sum + file.bytes, 0);
    if (bytes > room && !isRequired) return false;
    room -= bytes;
    for (const file of added) kept.add(file);
    return true;
  };

  // The sort is stable, so of two that ended in one millisecond the later comes first.
  for (const interval of all.toReversed().sort((a, b) => b.written.to - a.written.to || 0)) {
    const { to } = interval.written;
    if (to < now - age || !keepIfRoom([interval], to === Number.POSITIVE_INFINITY)) break;
  }
  room = citedSize;
  return { kept, unkeptWindows: cited.filter((window) => !keepIfRoom(neededFor(window, all))).length };
}
