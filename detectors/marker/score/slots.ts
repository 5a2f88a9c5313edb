import { joinShortHashes, shortHash } from '../../../model/hash.js';
import { MAX_TOKENS } from '../../../model/name.js';
import { weakMemo } from '../../common/weak-memo.js';
import type { CandidateNote } from './note.js';

/** A position in a name: an index from the start, a negative index from the end, or the word before, such as "from". */
export interface NameSlot {
  sequence: Sequence;
  at: number | string;
  /** A short hash of both. */
  hash: number;
}

/** A handle is one term, two adjacent terms, or a term of the folder's name. */
class Sequence {
  private readonly hash: number;
  private readonly numbered: NameSlot[];

  constructor(name: string) {
    this.hash = shortHash(name);
    this.numbered = Array.from({ length: 2 * MAX_TOKENS }, (_, index) => {
      const at = index - MAX_TOKENS;
      return this.slot(at, shortHash(String(at)));
    });
  }

  slot(at: number | string, atHash: number): NameSlot {
    return { sequence: this, at, hash: joinShortHashes(this.hash, atHash) };
  }

  slotAt(index: number): NameSlot {
    return this.numbered[index + MAX_TOKENS] as NameSlot;
  }
}

const [TERMS, PAIRS, FOLDER] = [new Sequence('term'), new Sequence('pair'), new Sequence('folder')];

const pairsOf = weakMemo(({ terms }: CandidateNote) => terms.slice(1).map((term, at) => `${terms[at]} ${term}`));

function textsIn(note: CandidateNote, sequence: Sequence): readonly string[] {
  if (sequence === TERMS) return note.terms;
  return sequence === FOLDER ? note.above : pairsOf(note);
}

export function termIn(note: CandidateNote, { sequence, at }: NameSlot): string | undefined {
  const texts = textsIn(note, sequence);
  const index = typeof at === 'string' ? note.terms.indexOf(at) + 1 || -1 : at < 0 ? texts.length + at : at;
  return index >= 0 && index < texts.length ? texts[index] : undefined;
}

/** Every slot that describes where a term stands in a note. */
export function slotsOf(term: string, note: CandidateNote): NameSlot[] {
  const asTerm = note.terms.indexOf(term);
  const sequence = asTerm >= 0 ? TERMS : term.includes(' ') ? PAIRS : FOLDER;
  const texts = textsIn(note, sequence);
  const index = asTerm >= 0 ? asTerm : texts.indexOf(term);
  if (index < 0) return [];
  const [fromStart, fromEnd] = [sequence.slotAt(index), sequence.slotAt(index - texts.length)];
  if (index === 0 || sequence === FOLDER) return [fromStart, fromEnd];
  return [fromStart, fromEnd, sequence.slot(note.terms[index - 1] as string, note.hashes[index - 1] as number)];
}
