import { isId } from '../../../model/name.js';
import type { CandidateNote } from './note.js';
import type { ScoredWrite, ScoreWindow } from './window.js';
import { oldestOf, sizeOf, type WriteSet } from './write-set.js';

/** Two words that stand together in this many names are a fixed phrase, such as a two-word handle. */
const MIN_PHRASE_USES = 3;
const MIN_OWN_WORDS = 2;

/** A word or id of the last name or of its folder, or two adjacent ones, since a handle or a subject may be two words. */
export interface UsedTerm {
  text: string;
  /** The writes that have it, including the last. */
  users: WriteSet;
}

export const wordsOf = ({ terms }: CandidateNote): string[] => terms.filter((term) => !isId(term));
export const isShared = ({ users }: UsedTerm): boolean => (users & (users - 1)) !== 0;

function hasPair({ terms, hashes }: CandidateNote, first: number | undefined, second: number | undefined): boolean {
  for (let at = 1; at < terms.length; at++) if (hashes[at - 1] === first && hashes[at] === second) return true;
  return false;
}

/** Which writes of a window use the terms of its last write. Nothing is worked out about the others' own terms. */
export class NameIndex {
  readonly last: ScoredWrite;
  /** How many of the writes have terms. */
  readonly size: number;
  /** The terms of the last name, and those of its folder. */
  readonly terms: UsedTerm[];
  readonly above: UsedTerm[];
  /** The writes whose folders have just the same terms. */
  readonly siblings: WriteSet;
  /** The pairs of the last name that another has too. They are looked for only if it has a rare word. */
  readonly pairs: UsedTerm[] = [];
  /** How many words of the last name are not part of a template or a fixed phrase. */
  readonly ownWords: number;

  constructor(
    private readonly window: ScoreWindow,
    private readonly named: WriteSet,
  ) {
    this.last = window.writes.at(-1) as ScoredWrite;
    this.size = sizeOf(named);
    const { terms, above, hashes } = this.last.note;
    const users = window.index.terms.writesHaving(hashes);
    this.siblings = users[terms.length + above.length] ?? 0;
    this.terms = terms.map((text, at) => ({ text, users: users[at] as WriteSet }));
    this.above = above.map((text, at) => ({ text, users: users[terms.length + at] as WriteSet }));
    const rare = this.terms.filter((term) => 2 * sizeOf(term.users) <= this.size + 1 && !isId(term.text));
    const fixed = rare.length > 0 ? this.findPairs() : [];
    this.ownWords = fixed.length > 0 ? rare.filter(({ text }) => !fixed.includes(text)).length : rare.length;
  }

  get isInformative(): boolean {
    return this.ownWords >= MIN_OWN_WORDS;
  }

  /** The writes that have a term or a pair of the last note. */
  usersOf(text: string): WriteSet {
    for (const term of this.terms) if (term.text === text) return term.users;
    const other = this.above.find((term) => term.text === text) ?? this.pairs.find((pair) => pair.text === text);
    return other?.users ?? 1 << (this.window.writes.length - 1);
  }

  oldestIn(set: WriteSet): ScoredWrite {
    return this.window.writes[oldestOf(set)] as ScoredWrite;
  }

  /** Those of some writes that pass a test. */
  where(set: WriteSet, test: (write: ScoredWrite) => boolean): WriteSet {
    let passed = 0;
    for (let rest = set; rest !== 0; rest &= rest - 1) if (test(this.oldestIn(rest))) passed |= rest & -rest;
    return passed;
  }

  /** A writer's writes that have terms. */
  namesBy(writer: number): WriteSet {
    return this.window.index.writesBy(writer) & this.named;
  }

  /** Fills `pairs`, and returns the terms of those that are fixed phrases. */
  private findPairs(): string[] {
    const { hashes } = this.last.note;
    const fixed: string[] = [];
    for (let at = 1; at < this.terms.length; at++) {
      const [first, second] = [this.terms[at - 1] as UsedTerm, this.terms[at] as UsedTerm];
      const both = first.users & second.users;
      const users = sizeOf(both) > 1 ? this.where(both, ({ note }) => hasPair(note, hashes[at - 1], hashes[at])) : both;
      if (sizeOf(users) > 1) this.pairs.push({ text: `${first.text} ${second.text}`, users });
      if (sizeOf(users) >= MIN_PHRASE_USES) fixed.push(first.text, second.text);
    }
    return fixed;
  }
}
