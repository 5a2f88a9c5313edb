import type { CandidateNote } from './note.js';
import { sizeOf, type WriteSet } from './write-set.js';

/** No short hash has this value. */
const NONE = 0;
const TALLY = new Uint8Array(32);

/** A list of short hashes for each write. They lie in one array, with `NONE` before each list. */
class HashLists {
  private readonly all: number[] = [];

  addList(): void {
    this.all.push(NONE);
  }

  extendLast(hashes: readonly number[]): void {
    for (const hash of hashes) this.all.push(hash);
  }

  removeList(index: number): void {
    const { all } = this;
    let start = 0;
    for (let list = 0; list < index; list++) start = all.indexOf(NONE, start + 1);
    const next = all.indexOf(NONE, start + 1);
    all.splice(start, (next < 0 ? all.length : next) - start);
  }

  /** For each of a few hashes, the writes that have it. A sieve of 64 bits turns nearly all other hashes away. */
  writesHaving(wanted: readonly number[]): WriteSet[] {
    const { all } = this;
    const sets: WriteSet[] = [];
    let [low, high] = [1, 1];
    for (const hash of wanted) {
      sets.push(0);
      low |= 1 << hash;
      high |= 1 << (hash >> 5);
    }
    for (let at = 0, write = -1; at < all.length; at++) {
      const hash = all[at] as number;
      if (((low >> hash) & (high >> (hash >> 5)) & 1) === 0) continue;
      if (hash === NONE) write++;
      else
        for (let own = 0; own < wanted.length; own++) if (wanted[own] === hash) (sets[own] as WriteSet) |= 1 << write;
    }
    return sets;
  }
}

function placesOf(column: readonly number[], wanted: number): WriteSet {
  let set = 0;
  for (let at = 0; at < column.length; at++) if (column[at] === wanted) set |= 1 << at;
  return set;
}

/**
 * What each new write asks of all the others in its window, in columns. Fetching 24 writes with their notes and events
 * from memory costs more than all the rest of the score, so only those that share something with it are fetched.
 */
export class WindowIndex {
  readonly times: number[] = [];
  readonly folders: string[] = [];
  readonly terms = new HashLists();
  readonly ways = new HashLists();
  private readonly writers: number[] = [];
  private readonly keys: number[] = [];
  private readonly templates: number[] = [];

  add(note: CandidateNote, writer: number | undefined): void {
    this.times.push(note.event.time);
    this.folders.push(note.folder);
    this.writers.push(writer ?? NONE);
    this.keys.push(note.key);
    this.templates.push(note.template ?? NONE);
    this.terms.addList();
    this.terms.extendLast(note.hashes);
    this.ways.addList();
  }

  remove(at: number): void {
    for (const column of [this.times, this.folders, this.writers, this.keys, this.templates]) {
      if (at === 0) column.shift();
      else column.splice(at, 1);
    }
    this.terms.removeList(at);
    this.ways.removeList(at);
  }

  setWriter(at: number, writer: number | undefined): void {
    this.writers[at] = writer ?? NONE;
  }

  writesBy(writer: number | undefined): WriteSet {
    return placesOf(this.writers, writer ?? NONE);
  }

  writesOf({ key }: CandidateNote): WriteSet {
    return placesOf(this.keys, key);
  }

  /** The writes that have terms. */
  get named(): WriteSet {
    return ~placesOf(this.templates, NONE) & ((1 << this.templates.length) - 1);
  }

  hasWriters(count: number): boolean {
    let found = 0;
    return this.writers.some((writer, at) => this.writers.indexOf(writer) === at && ++found >= count);
  }

  /** The oldest write of the commonest template, if more than `max` writes have that. */
  oldestOfFlood(max: number): number | undefined {
    const { templates } = this;
    // The tally counts some templates together, so it only shows which ones are worth counting.
    TALLY.fill(0);
    for (const template of templates) (TALLY[template % TALLY.length] as number)++;
    let [oldest, most]: [number | undefined, number] = [undefined, max];
    for (let at = 0; at < templates.length; at++) {
      const template = templates[at] as number;
      if (template === NONE || (TALLY[template % TALLY.length] as number) <= most) continue;
      const count = sizeOf(placesOf(templates, template));
      if (count > most) [oldest, most] = [at, count];
    }
    return oldest;
  }
}
