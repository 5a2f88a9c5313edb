import { distinctCount, shareWhere } from '../../common/counting.js';
import { wordsOf } from './name-index.js';
import type { NameLink, ScoredWrite } from './window.js';

/** A kind of link stops being chance once it has this many different subjects or writers. */
const MIN_EXAMPLES = 3;
const MAX_TERSE_SHARE = 0.75;
/** People also use prefixes such as `_` or `aa` to sort a file first, so these need many more names. */
const SORTS_FIRST = /^(?:\P{L}|aa)/u;
const MIN_SORTED_NAMES = 12;

/** A write, with its link of the kind that is being tested. */
export interface LinkedWrite {
  write: ScoredWrite;
  link: NameLink;
}

interface PatternContext {
  /** How many writes in the window have terms. */
  names: number;
  /** The `addressed` setting. */
  minAddressed: number;
}

type PatternTest = (linked: readonly LinkedWrite[], context: PatternContext) => boolean;

const countTermsAt = (linked: readonly LinkedWrite[], at: number): number =>
  distinctCount(linked, ({ link }) => link.terms[at]);

/** A program's names repeat the same words. Most notes have words of their own. */
const differInWords = (linked: readonly LinkedWrite[]): boolean =>
  2 * distinctCount(linked, ({ write }) => wordsOf(write.note).join()) > linked.length;

/** A program that pairs two names, as in `child_of_parent`, gives all its names the same number of terms. */
const differInLength = (linked: readonly LinkedWrite[]): boolean =>
  distinctCount(linked, ({ write }) => write.note.terms.length) > 1;

const hasSubjects = (linked: readonly LinkedWrite[]): boolean =>
  countTermsAt(linked, 0) >= MIN_EXAMPLES &&
  distinctCount(linked, ({ link }) => link.to) >= MIN_EXAMPLES &&
  differInWords(linked);

const addressesByIds: PatternTest = (linked, { minAddressed }) => {
  const medium = linked[0]?.write.note.medium;
  // A document's name only labels its content, so documents need twice as many.
  if (linked.length < minAddressed * (medium === 'documents' ? 2 : 1) || countTermsAt(linked, 0) < 2) return false;
  if (shareWhere(linked, ({ link }) => link.isTerse) >= MAX_TERSE_SHARE) return false;
  // Short notes may repeat their words, but comments and documents that do so come from a program.
  return (medium !== 'texts' && medium !== 'documents') || differInWords(linked);
};

const addressesBySlots: PatternTest = (linked, { names }) => {
  // One established addressee, such as a coordinator, is enough. Words that signed only once can meet by chance, so
  // then half of all names must be links, to several addressees.
  const isFirm = linked.some(({ link }) => link.isFirm) || (2 * linked.length >= names && countTermsAt(linked, 1) > 1);
  return isFirm && countTermsAt(linked, 0) > 1 && differInWords(linked) && differInLength(linked);
};

const adoptsPrefix: PatternTest = (linked) => {
  const isMerelySorted = SORTS_FIRST.test(linked[0]?.link.terms[0] ?? '') && linked.length < MIN_SORTED_NAMES;
  return !isMerelySorted && distinctCount(linked, ({ write }) => write.writer) >= MIN_EXAMPLES && differInWords(linked);
};

/** Fewer links of one kind than this are never a pattern. */
export function fewestLinks(feature: NameLink['feature'], minAddressed: number): number {
  if (feature === 'addressed') return minAddressed;
  return IS_PATTERN[feature] === addressesBySlots ? minAddressed + 1 : MIN_EXAMPLES;
}

/** For each feature that links can give: whether enough links of one kind form a pattern, and are not chance or a template. */
export const IS_PATTERN: Record<NameLink['feature'], PatternTest> = {
  addressed: addressesByIds,
  addressedByWord: addressesBySlots,
  addressedAlone: addressesBySlots,
  answered: hasSubjects,
  typed: (linked) => hasSubjects(linked) && differInLength(linked),
  adopted: adoptsPrefix,
};
