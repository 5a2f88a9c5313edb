import type { Hash } from '../../../model/hash.js';
import { HOUR_MS, SECOND_MS } from '../../../model/time.js';
import type { ClientVariety } from './clients.js';
import { BIT, FEATURE_NAMES, type Feature, MAIL_BITS } from './features.js';
import type { CandidateNote } from './note.js';
import { WindowIndex } from './window-index.js';
import { oldestOf, sizeOf } from './write-set.js';

export const MAX_WRITES = 24;
/** One commit or upload can hold hundreds of files, so only a writer's first three writes in ten seconds count. */
const BATCH = { ms: 10 * SECOND_MS, maxWrites: 3 };
/** More names than this from one template are a flood, and are evicted first. */
const MAX_ALIKE = MAX_WRITES / 3;
/** Every board begins with new writers, so a new one counts against it only once the window has this many. */
const MAX_REGULARS = 5;
const NO_HABITS: readonly number[] = [];

/** How a name relates to an earlier one. */
export interface NameLink {
  feature: Extract<Feature, `addressed${string}` | 'answered' | 'typed' | 'adopted'>;
  /** The key of the earlier note. */
  to: number;
  /** The two handles, the subject or the prefix. */
  terms: string[];
  /** The addressee is established: its handle is a rare id, or has signed more than one name. */
  isFirm?: boolean;
  /** The name has only one word of its own. */
  isTerse?: boolean;
}

/** A note in one window, with the features that it has among that window's other writes. */
export interface ScoredWrite {
  note: CandidateNote;
  /** The writer key. Undefined if the log makes all writers look alike. */
  writer: number | undefined;
  features: number;
  /** How many documents were written here just before it. */
  documents: number;
  links: NameLink[];
  /** For each link, a short hash of its kind, such as "term 0 to term 2". Links of one kind are counted together. */
  ways: number[];
  /** Those of `ways` whose links form a pattern, and so count. */
  habits: readonly number[];
  /** The sign and prefix of the last finding that cited it. */
  citedBy: string | undefined;
  /** A number below `MAX_WRITES` that no other write of the window has. It is saved under that. */
  slot: number;
}

/** The recent writes of one folder or file, oldest first, with running totals. */
export interface ScoreWindow {
  key: Hash;
  writes: ScoredWrite[];
  index: WindowIndex;
  /** A bit for each slot that a write has, and for each that was filled or emptied since the window was saved. */
  usedSlots: number;
  unsavedSlots: number;
  /** How many writes have each feature, in the order of `FEATURE_NAMES`. */
  counts: number[];
  /** The number of writes plus the documents between them: the denominator of a feature's share. */
  total: number;
  /** The documents written since the last write. */
  documents: number;
  /** What told clients apart when the writer keys were computed. */
  differ: ClientVariety['differ'];
  /** The window was started by an actor that floods folders. */
  isFlood?: true;
}

export function newWindow(key: Hash, differ: ScoreWindow['differ']): ScoreWindow {
  const [index, counts] = [new WindowIndex(), FEATURE_NAMES.map(() => 0)];
  return {
    key,
    writes: [],
    index,
    usedSlots: 0,
    unsavedSlots: 0,
    counts,
    total: 0,
    documents: 0,
    differ,
    isFlood: undefined,
  };
}

export function setFeatures({ counts }: ScoreWindow, write: ScoredWrite, features: number): void {
  for (let index = 0, changed = write.features ^ features; changed >> index; index++) {
    if ((changed >> index) & 1) counts[index] = (counts[index] ?? 0) + ((features >> index) & 1 ? 1 : -1);
  }
  write.features = features;
}

/** A write has one link of each kind: the latest. */
export function addLink({ links, ways }: ScoredWrite, way: number, link: NameLink): void {
  const known = ways.indexOf(way);
  links[known < 0 ? ways.push(way) - 1 : known] = link;
}

/** Appends a write that has its features already. */
export function pushWrite(window: ScoreWindow, write: ScoredWrite): void {
  const { features } = write;
  window.writes.push(write);
  window.index.add(write.note, write.writer);
  window.index.ways.extendLast(write.ways);
  window.usedSlots |= 1 << write.slot;
  window.unsavedSlots |= 1 << write.slot;
  window.total += 1 + write.documents;
  write.features = 0;
  setFeatures(window, write, features);
}

function removeWrite(window: ScoreWindow, at: number): void {
  const write = (at === 0 ? window.writes.shift() : window.writes.splice(at, 1)[0]) as ScoredWrite;
  window.index.remove(at);
  window.usedSlots &= ~(1 << write.slot);
  window.unsavedSlots |= 1 << write.slot;
  window.total -= 1 + write.documents;
  setFeatures(window, write, 0);
}

export function dropWhere(window: ScoreWindow, test: (time: number, folder: string) => boolean): void {
  const { times, folders } = window.index;
  for (let at = times.length - 1; at >= 0; at--)
    if (test(times[at] as number, folders[at] as string)) removeWrite(window, at);
}

/** Counts a document, program or archive, which dilutes the features' shares. Returns whether the window changed. */
export function countDocument(window: ScoreWindow): boolean {
  if (window.documents >= BATCH.maxWrites) return false;
  window.documents++;
  return true;
}

/** How many writes a writer has made since a time. */
function countSince({ index }: ScoreWindow, writer: number | undefined, since: number): number {
  let count = 0;
  for (let rest = index.writesBy(writer); rest !== 0; rest &= rest - 1)
    if ((index.times[oldestOf(rest)] as number) >= since) count++;
  return count;
}

/** Adds a note, with the features that come from its timing and writer. Returns undefined if its batch is full. */
export function addWrite(
  window: ScoreWindow,
  note: CandidateNote,
  writer: number | undefined,
): ScoredWrite | undefined {
  const { time } = note.event;
  const inBatch = countSince(window, writer, time - BATCH.ms);
  if (inBatch >= BATCH.maxWrites) return undefined;
  const { writes, index } = window;
  if (writes.length >= MAX_WRITES) removeWrite(window, index.oldestOfFlood(MAX_ALIKE) ?? 0);

  const last = writes.length - 1;
  const ownWrites = index.writesBy(writer);
  const own = sizeOf(ownWrites);
  const isTurn = own > 0 && ownWrites >> last === 0;
  // A word of correspondence in a title counts only once the window has a second writer.
  const given = own === writes.length ? note.features & ~BIT.correspondence : note.features;
  // Any cache or source tree is busy, so a short gap counts only for correspondence.
  const isMail = (given & MAIL_BITS) !== 0 && (given & BIT.ordinary) === 0;
  const isQuick = last >= 0 && inBatch === 0 && time - (index.times[last] as number) <= HOUR_MS;
  // In a Git history, one account may be many agents. One address is far less likely to be, so only that counts.
  const isAlone = own === writes.length && note.actor.address !== undefined;
  const features =
    (isQuick && isMail ? BIT.quick : 0) |
    (isTurn ? BIT.turn : 0) |
    (isAlone && isMail ? BIT.alone : 0) |
    (own === 0 && index.hasWriters(MAX_REGULARS) ? BIT.newcomer : 0);
  const write: ScoredWrite = {
    note,
    writer,
    features: given | features,
    documents: last >= 0 ? window.documents : 0,
    links: [],
    ways: [],
    habits: NO_HABITS,
    citedBy: undefined,
    slot: oldestOf(~window.usedSlots),
  };
  pushWrite(window, write);
  window.documents = 0;
  return write;
}
