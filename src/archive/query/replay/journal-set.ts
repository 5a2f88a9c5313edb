import { toIso } from '../../../../model/time.js';
import type { BlobStore } from '../../../adapters/blob-stores/blob-store.js';
import { type Partition, shardName } from '../../../engine/partition.js';
import { CORRELATE_JOURNAL, ENGINE_JOURNAL, listJournals, partitionOfJournal } from '../../formats/journal-names.js';
import { coveringWindow, overlaps, type TimeWindow } from '../../formats/time-window.js';
import { JournalReader } from '../../read/journal-reader.js';
import type { LostWindow } from '../history.js';

const MAX_GAPS = 100;

export interface ShardJournal {
  reader: JournalReader;
  /** Undefined for the embedded daemon's journal, which holds every space. */
  partition: Partition | undefined;
}

/** The journals of one daemon or cluster, opened for one query. It collects the gaps that the query meets. */
export class JournalSet {
  readonly shards: ShardJournal[] = [];
  /** Only a cluster has one. */
  correlate: JournalReader | undefined;
  private readonly gapSentences = new Set<string>();

  static async open(blobs: BlobStore, signal?: AbortSignal): Promise<JournalSet> {
    const journals = new JournalSet(signal);
    const names = await listJournals(blobs);
    const readers = await Promise.all(names.map((name) => JournalReader.open(blobs, name, journals.addGap)));
    const writtenAt = ({ files }: JournalReader): number => files.snapshots.at(-1)?.writtenAt ?? 0;
    const shards = readers.filter(({ name }) => name !== CORRELATE_JOURNAL);
    // A bucket may also hold the journals of an earlier deployment. The newest snapshot tells which are current.
    const [newest] = shards.toSorted((a, b) => writtenAt(b) - writtenAt(a));
    const count = newest && partitionOfJournal(newest.name)?.count;
    if (newest?.name === ENGINE_JOURNAL) journals.shards.push({ reader: newest, partition: undefined });
    if (count === undefined) return journals;

    journals.correlate = readers.find(({ name }) => name === CORRELATE_JOURNAL);
    for (let index = 0; index < count; index++) {
      const partition = { index, count };
      const reader = shards.find(({ name }) => name === shardName(partition));
      if (reader) journals.shards.push({ reader, partition });
      else journals.addGap(`${blobs.location} has no journal ${shardName(partition)}; another host may hold it.`);
    }
    return journals;
  }

  private constructor(readonly signal: AbortSignal | undefined) {}

  get gaps(): string[] {
    return [...this.gapSentences];
  }

  readonly addGap = (sentence: string): void => {
    this.gapSentences.add(
      this.gapSentences.size < MAX_GAPS ? sentence : 'More is missing or damaged than is listed here.',
    );
  };

  span(): TimeWindow | undefined {
    const segments = this.shards.flatMap(({ reader }) => reader.files.segments);
    return coveringWindow(segments.map(({ times }) => times)) ?? undefined;
  }

  /** Records a gap for each run of deleted files that could have held a part of the window. */
  addGapsIn(window: TimeWindow): void {
    for (const lost of this.lost()) {
      const isAsked = Number.isFinite(lost.from)
        ? overlaps(window, lost)
        : window.from < lost.to && !isOpenEnded(window, lost.to);
      if (isAsked) this.addGap(lost.sentence);
    }
  }

  /** The time of each run of deleted files. */
  *lost(): Iterable<LostWindow> {
    for (const { reader, partition } of this.shards) {
      const of = partition ? ` of ${reader.name}` : '';
      const timed = reader.files.segments.filter(({ times }) => times);
      let [next, latest] = [0, Number.NEGATIVE_INFINITY];
      for (const { first, end, times } of reader.files.segments) {
        const resumes = (times ?? timed.find((each) => each.first > first)?.times)?.from;
        if (first > next && resumes !== undefined) {
          const [from, to] = [Math.min(latest, resumes), Math.max(latest, resumes)];
          const when = Number.isFinite(from) ? `between ${toIso(from)} and ${toIso(to)}` : `before ${toIso(to)}`;
          yield { from, to, sentence: `The records${of} ${when} are no longer kept.` };
        }
        [next, latest] = [Math.max(next, end), times?.to ?? latest];
      }
    }
  }
}

/** Whether the window has no start and reaches into the kept records. Older records were then not asked for. */
function isOpenEnded({ from, to }: TimeWindow, begins: number): boolean {
  return from === Number.NEGATIVE_INFINITY && to >= begins;
}
