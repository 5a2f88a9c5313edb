import { type Hash, hashText } from '../../../model/hash.js';
import type { Table, Tables } from '../../../model/state.js';
import { folderPriority } from '../../common/folder-floods.js';
import { MAX_WRITES, newWindow, pushWrite, type ScoredWrite, type ScoreWindow } from './window.js';
import { oldestOf } from './write-set.js';

const MAX_WINDOWS = 12_000;

/** The part of a write that is large, and does not change once it has been added. */
type WriteRow = Pick<ScoredWrite, 'note' | 'links' | 'ways'>;

type SavedWrite = [
  slot: number,
  features: number,
  documents: number,
  writer: number | null,
  habits: readonly number[],
  citedBy?: string,
];

interface SavedWindow extends Pick<ScoreWindow, 'key' | 'documents' | 'differ' | 'isFlood'> {
  writes: SavedWrite[];
}

const rowKeyOf = (window: Hash, slot: number): Hash => hashText(String(slot), window);

function windowPriority({ writes, isFlood }: ScoreWindow): number {
  const notes = writes.map(({ note }) => note);
  return folderPriority(notes, isFlood);
}

function savedWriteOf({ slot, features, documents, writer, habits, citedBy }: ScoredWrite): SavedWrite {
  const saved: SavedWrite = [slot, features, documents, writer ?? null, habits];
  if (citedBy !== undefined) saved[5] = citedBy;
  return saved;
}

function pack({ key, documents, differ, isFlood, writes }: ScoreWindow): string {
  return JSON.stringify({ key, documents, differ, isFlood, writes: writes.map(savedWriteOf) } satisfies SavedWindow);
}

/**
 * Saves each window as one small row, and a row for each of its writes. So a new write does not cause the others to be
 * saved again. The rows of writes never age and are never evicted: they go with their window.
 */
export class WindowTable {
  private readonly windows: Table<ScoreWindow, Hash>;
  private readonly writes: Table<WriteRow, Hash>;

  constructor(tables: Tables) {
    const forget = (rows: [Hash, ScoreWindow][]): void => {
      for (const [key, { writes }] of rows) for (const { slot } of writes) this.writes.delete(rowKeyOf(key, slot));
    };
    const packing = { pack, unpack: (text: string) => this.unpack(text) };
    this.windows = tables.openByHash('score-windows', MAX_WINDOWS, windowPriority, packing, forget);
    this.windows.setAgeRule({ onAged: forget });
    this.writes = tables.openByHash('score-writes', (MAX_WINDOWS + 1) * MAX_WRITES);
    this.writes.setAgeRule(undefined);
  }

  get(key: Hash): ScoreWindow | undefined {
    return this.windows.get(key);
  }

  /** Call this after changing a window. */
  save(window: ScoreWindow): void {
    this.windows.set(window.key, window);
    for (; window.unsavedSlots !== 0; window.unsavedSlots &= window.unsavedSlots - 1) {
      const slot = oldestOf(window.unsavedSlots);
      const write = window.writes.findLast((each) => each.slot === slot);
      if (!write) this.writes.delete(rowKeyOf(window.key, slot));
      else this.writes.set(rowKeyOf(window.key, slot), { note: write.note, links: write.links, ways: write.ways });
    }
  }

  private unpack(text: string): ScoreWindow {
    const { key, documents, differ, isFlood, writes }: SavedWindow = JSON.parse(text);
    const window = newWindow(key, differ);
    for (const [slot, features, before, writer, habits, citedBy] of writes) {
      const { note, links, ways } = this.writes.get(rowKeyOf(key, slot)) as WriteRow;
      pushWrite(window, {
        note,
        writer: writer ?? undefined,
        features,
        documents: before,
        links,
        ways,
        habits,
        citedBy,
        slot,
      });
    }
    return Object.assign(window, { documents, isFlood, unsavedSlots: 0 });
  }
}
