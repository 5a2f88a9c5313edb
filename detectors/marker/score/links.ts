import { shortHash } from '../../../model/hash.js';
import { SENTENCE_LENGTH } from '../../../model/name.js';
import { linkAddressees } from './addressing.js';
import { BIT } from './features.js';
import { fewestLinks, IS_PATTERN, type LinkedWrite } from './link-patterns.js';
import { NameIndex } from './name-index.js';
import type { CandidateNote } from './note.js';
import { linkQuestions } from './replies.js';
import { addLink, type NameLink, type ScoredWrite, type ScoreWindow, setFeatures } from './window.js';
import { sizeOf, writesIn } from './write-set.js';

/** In order: letters before a word in capitals (`qvASK`), punctuation (`__`), repeats (`xx`), no vowels (`qv_`). */
const ODD_PREFIXES = [
  /^(\p{Ll}{2,4})\p{Lu}{2}/u,
  /^([^\p{L}\p{N}.~@#>*[("'`]{1,4})[\p{L}\p{N}]/u,
  /^(([a-z0-9])\2{1,3})(?!\d)/i,
  /^([b-df-hj-np-tv-xz]{2,4})[^\p{L}\p{N}]/iu,
];

export interface LinkRules {
  /** How many names must address another writer before any of them counts. */
  minAddressed: number;
  /** Prefixes that config/marks.json already covers or excuses are not learned. */
  isKnownMark(lead: string): boolean;
}

const isEmptySentence = ({ isEmpty, hasLooked, medium, terms }: CandidateNote): boolean =>
  isEmpty && hasLooked && medium === 'entries' && terms.length >= SENTENCE_LENGTH;

function linkPrefix(write: ScoredWrite, rules: LinkRules): void {
  const { lead, key, medium, hasLooked } = write.note;
  if (!hasLooked || medium === 'documents') return;
  const prefix = ODD_PREFIXES.find((each) => each.test(lead))
    ?.exec(lead)?.[1]
    ?.toLowerCase();
  if (prefix === undefined || rules.isKnownMark(lead)) return;
  addLink(write, shortHash(`prefix ${prefix}`), { feature: 'adopted', to: key, terms: [prefix] });
}

/** Gives a feature to the writes that are linked in the same way as the last, wherever those links form a pattern. */
function markPatterns(window: ScoreWindow, { last, size }: NameIndex, { minAddressed }: LinkRules): void {
  window.index.ways.extendLast(last.ways);
  window.index.ways.writesHaving(last.ways).forEach((set, at) => {
    const [way, { feature }] = [last.ways[at] as number, last.links[at] as NameLink];
    if (sizeOf(set) < fewestLinks(feature, minAddressed)) return;
    const linked = writesIn(window.writes, set).map(
      (write): LinkedWrite => ({ write, link: write.links[write.ways.indexOf(way)] as NameLink }),
    );
    if (!IS_PATTERN[feature](linked, { names: size, minAddressed })) return;
    for (const { write } of linked) {
      if (!write.habits.includes(way)) write.habits = [...write.habits, way];
      setFeatures(window, write, write.features | BIT[feature]);
    }
  });
}

/**
 * Finds how the last write's name relates to earlier names in the window: it addresses their writer, answers them, or
 * adopts their prefix. Once links of one kind form a pattern, every write that has such a link gets the feature.
 */
export function linkToEarlier(window: ScoreWindow, write: ScoredWrite, rules: LinkRules): void {
  const { note } = write;
  if (note.terms.length === 0) return;
  const { named } = window.index;
  if (sizeOf(window.index.writesOf(note) & named) > 1) return;
  const names = new NameIndex(window, named);
  if (names.ownWords === 0) return;

  linkAddressees(names);
  if (names.isInformative) {
    linkQuestions(names);
    linkPrefix(write, rules);
    if (isEmptySentence(note)) setFeatures(window, write, write.features | BIT.empty);
  }
  if (write.ways.length > 0) markPatterns(window, names, rules);
}
