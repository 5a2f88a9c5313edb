import { HOUR_MS, SECOND_MS } from '../../../model/time.js';
import { largestGroup } from '../../common/counting.js';
import type { ClientVariety } from './clients.js';
import { BIT, FEATURE_NAMES, type Feature, MAIL_BITS } from './features.js';
import type { CandidateNote } from './note.js';

const MAX_WRITES = 24;
/** One commit or upload can hold hundreds of files, so only a writer's first three writes in ten seconds count. */
const BATCH = { ms: 10 * SECOND_MS, maxWrites: 3 };
/** More names than this from one template are a flood, and are evicted first. */
const MAX_ALIKE = MAX_WRITES / 3;
/** Every board begins with new writers, so a new one counts against it only once the window has this many. */
const MAX_REGULARS = 5;
const TALLY = new Uint8Array(32);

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
  /** Links of this kind form a pattern, so this one counts. */
  isHabit?: true;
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
  /** The sign and prefix of the last finding that cited it. */
  citedBy?: string;
}

/** The recent writes of one folder or file, oldest first, with running totals. It is stored, with its writes. */
export interface ScoreWindow {
  writes: ScoredWrite[];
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

export function newWindow(differ: ScoreWindow['differ']): ScoreWindow {
  return { writes: [], counts: FEATURE_NAMES.map(() => 0), total: 0, documents: 0, differ, isFlood: undefined };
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

/** Links of several kinds may be one object, so this replaces it. */
export function markHabit({ links, ways }: ScoredWrite, way: number): void {
  const at = ways.indexOf(way);
  const link = links[at] as NameLink;
  if (!link.isHabit) links[at] = { ...link, isHabit: true };
}

function uncount(window: ScoreWindow, write: ScoredWrite): void {
  setFeatures(window, write, 0);
  window.total -= 1 + write.documents;
}

export function dropWhere(window: ScoreWindow, test: (write: ScoredWrite) => boolean): void {
  if (!window.writes.some(test)) return;
  const dropped = window.writes.filter(test);
  for (const write of dropped) uncount(window, write);
  window.writes = window.writes.filter((write) => !dropped.includes(write));
}

/** Counts a document, program or archive, which dilutes the features' shares. Returns whether the window changed. */
export function countDocument(window: ScoreWindow): boolean {
  if (window.documents >= BATCH.maxWrites) return false;
  window.documents++;
  return true;
}

/** A quick test. Templates whose hashes end alike are counted together, so it may see a flood where there is none. */
function mayBeFlooded(writes: readonly ScoredWrite[]): boolean {
  TALLY.fill(0);
  for (const { note } of writes)
    if (note.template !== undefined && ++(TALLY[note.template % TALLY.length] as number) > MAX_ALIKE) return true;
  return false;
}

/** Evicts the oldest write or, if one template floods the window, the oldest write of that template. */
function evictOne(window: ScoreWindow): void {
  const { writes } = window;
  const alike = mayBeFlooded(writes) ? largestGroup(writes, ({ note }) => note.template) : [];
  const at = alike.length > MAX_ALIKE ? writes.indexOf(alike[0] as ScoredWrite) : 0;
  uncount(window, (at === 0 ? writes.shift() : writes.splice(at, 1)[0]) as ScoredWrite);
}

function hasWriters(writes: readonly ScoredWrite[], count: number): boolean {
  const writers: (number | undefined)[] = [];
  return writes.some(({ writer }) => !writers.includes(writer) && writers.push(writer) >= count);
}

/** How many writes a writer has made since a time. */
function countBy(writes: readonly ScoredWrite[], writer: number | undefined, since: number): number {
  let count = 0;
  for (const write of writes) if (write.writer === writer && write.note.event.time >= since) count++;
  return count;
}

/** Adds a note, with the features that come from its timing and writer. Returns undefined if its batch is full. */
export function addWrite(
  window: ScoreWindow,
  note: CandidateNote,
  writer: number | undefined,
): ScoredWrite | undefined {
  const { time } = note.event;
  const inBatch = countBy(window.writes, writer, time - BATCH.ms);
  if (inBatch >= BATCH.maxWrites) return undefined;
  if (window.writes.length >= MAX_WRITES) evictOne(window);

  const { writes } = window;
  const last = writes.at(-1);
  const own = countBy(writes, writer, Number.NEGATIVE_INFINITY);
  const isTurn = own > 0 && last?.writer !== writer;
  // A word of correspondence in a title counts only once the window has a second writer.
  const given = own === writes.length ? note.features & ~BIT.correspondence : note.features;
  // Any cache or source tree is busy, so a short gap counts only for correspondence.
  const isMail = (given & MAIL_BITS) !== 0 && (given & BIT.ordinary) === 0;
  const isQuick = last !== undefined && inBatch === 0 && time - last.note.event.time <= HOUR_MS;
  // In a Git history, one account may be many agents. One address is far less likely to be, so only that counts.
  const isAlone = own === writes.length && note.actor.address !== undefined;
  const features =
    (isQuick && isMail ? BIT.quick : 0) |
    (isTurn ? BIT.turn : 0) |
    (isAlone && isMail ? BIT.alone : 0) |
    (own === 0 && hasWriters(writes, MAX_REGULARS) ? BIT.newcomer : 0);
  const write: ScoredWrite = {
    note,
    writer,
    features: 0,
    documents: last ? window.documents : 0,
    links: [],
    ways: [],
    citedBy: undefined,
  };
  writes.push(write);
  window.total += 1 + write.documents;
  window.documents = 0;
  setFeatures(window, write, given | features);
  return write;
}
