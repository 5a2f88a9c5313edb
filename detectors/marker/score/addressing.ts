import { namesOf } from '../../../model/actor.js';
import { joinShortHashes, shortHash } from '../../../model/hash.js';
import { isId } from '../../../model/name.js';
import { isShared, type NameIndex, type UsedTerm } from './name-index.js';
import type { CandidateNote } from './note.js';
import { type NameSlot, slotsOf, termIn } from './slots.js';
import { addLink, type NameLink, type ScoredWrite } from './window.js';
import { oldestOf, sizeOf, type WriteSet } from './write-set.js';

/** `maple_and_falcon_compared` is about both names. It does not address either. */
const CONJUNCTIONS = new Set(['and', 'or', 'with', 'of', 'vs', 'versus']);
const RANDOM = /\d\p{L}|\d{4}/u;
const SHORT_NUMBER = /^\d{1,3}$/;
const NUMBERED = /^(\p{L}+)\d+$/u;
const WAYS = { addressed: shortHash('ids'), addressedByWord: shortHash('words'), addressedAlone: shortHash('alone') };

/** A slot in which another writer may have signed with a term, and an example of such a write. */
interface Signature {
  slot: NameSlot;
  other: ScoredWrite;
}

const isLongId = (handle: string): boolean => isId(handle) && !SHORT_NUMBER.test(handle) && !handle.includes(' ');

/** Whether two handles are ids that no title has by chance: random like `k7x2`, or a pair like `agent7`, `agent9`. */
function areRare(a: string, b: string): boolean {
  if (!isLongId(a) || !isLongId(b)) return false;
  const stem = NUMBERED.exec(a)?.[1];
  return RANDOM.test(a) || RANDOM.test(b) || (stem !== undefined && stem === NUMBERED.exec(b)?.[1]);
}

function firstWordOf(term: string): string {
  const space = term.indexOf(' ');
  return space < 0 ? term : term.slice(0, space);
}

function followsConjunction(word: string, { terms }: CandidateNote): boolean {
  const at = terms.indexOf(word);
  return (at > 0 && CONJUNCTIONS.has(terms[at - 1] as string)) || (at > 1 && CONJUNCTIONS.has(terms[at - 2] as string));
}

/** People put their account names on their files and branches, so an account name is not a handle. */
function isAccountName(term: string, { event }: CandidateNote): boolean {
  const account = namesOf(event.principal).at(-1)?.toLowerCase() ?? '';
  return account.includes(firstWordOf(term));
}

/** Those of some writes that have the term in this slot. */
function having(term: string, slot: NameSlot, among: WriteSet, names: NameIndex): WriteSet {
  let set = 0;
  for (let rest = among; rest !== 0; rest &= rest - 1)
    if (termIn(names.oldestIn(rest).note, slot) === term) set |= rest & -rest;
  return set;
}

/**
 * Whether the term in this slot is the writer's handle: no other writer puts it there, and this writer keeps to it.
 * Words also meet by chance, so a word must have first appeared as this signature, or sign several names.
 */
function isHandle({ text, users }: UsedTerm, slot: NameSlot, { note, writer }: ScoredWrite, names: NameIndex): boolean {
  const signed = having(text, slot, users, names);
  const signsSeveral = sizeOf(signed) > 1;
  if (names.where(signed, (each) => each.writer === writer) !== signed) return false;
  const isWord = !isId(text);
  if (isWord && !signsSeveral && oldestOf(users) !== oldestOf(signed)) return false;
  const without = writer === undefined ? 0 : names.namesBy(writer) & ~users;
  if (isWord) return without === 0 && !isAccountName(text, note);
  // A writer that puts a new id in this slot of every name is numbering its files, not signing them.
  return signsSeveral || names.where(without, (each) => isId(termIn(each.note, slot) ?? '')) === 0;
}

/** The slots in which other writers may have signed with a term that the last name has in its `own` slots. */
function signaturesOf({ text, users }: UsedTerm, own: readonly NameSlot[], names: NameIndex): Signature[] {
  const { last } = names;
  const found: Signature[] = [];
  // A term that only the folder's name has stands in the same place for all that folder's entries.
  const others = last.note.terms.includes(text) || text.includes(' ') ? users : users & ~names.siblings;
  for (let rest = others; rest !== 0; rest &= rest - 1) {
    const other = names.oldestIn(rest);
    if (other === last || (last.writer !== undefined && other.writer === last.writer)) continue;
    // A term in the same position in both names plays the same role in them, so it is not sender and addressee.
    let alike = 0;
    for (const slot of own) if (termIn(other.note, slot) === text) alike++;
    if (alike >= own.length - 1) continue;
    for (const slot of slotsOf(text, other.note)) {
      const known = found.findIndex((each) => each.slot.hash === slot.hash);
      found[known < 0 ? found.length : known] = { slot, other };
    }
  }
  return found;
}

const mayUseWords = ({ last, isInformative: saysSomething }: NameIndex): boolean =>
  saysSomething && last.note.medium !== 'documents';

/**
 * A rare id is an address anywhere in a name. Other handles need a name with words of its own, and two slots that between
 * them hold every use of both handles, such as "term 0 to term 2".
 */
function link(from: UsedTerm, to: UsedTerm, signature: Signature, own: readonly NameSlot[], names: NameIndex): void {
  const { last } = names;
  const isRare = areRare(from.text, to.text);
  const signed = having(to.text, signature.slot, to.users, names);
  const feature = last.writer === undefined ? 'addressedAlone' : isRare ? 'addressed' : 'addressedByWord';
  const made: NameLink = {
    feature,
    to: signature.other.note.key,
    terms: [from.text, to.text],
    isFirm: isRare || sizeOf(signed) > 1,
    isTerse: !names.isInformative,
  };
  if (feature === 'addressed') addLink(last, WAYS.addressed, made);
  if (feature === 'addressed' || !mayUseWords(names)) return;
  const addressingFrom = from.users & ~having(from.text, signature.slot, from.users, names);
  const addressingTo = to.users & ~signed;
  const way = joinShortHashes(WAYS[feature], signature.slot.hash);
  for (const slot of own) {
    if (having(from.text, slot, addressingFrom, names) !== addressingFrom) continue;
    if (having(to.text, slot, addressingTo, names) === addressingTo)
      addLink(last, joinShortHashes(way, slot.hash), made);
  }
}

function linkAddressee(to: UsedTerm, names: NameIndex): void {
  const { last } = names;
  const own = slotsOf(to.text, last.note);
  for (const signature of signaturesOf(to, own, names)) {
    const { slot, other } = signature;
    const text = termIn(last.note, slot);
    if (text === undefined || text === to.text) continue;
    const from = { text, users: names.usersOf(text) };
    if (!isHandle(from, slot, last, names) || !isHandle(to, slot, other, names)) continue;
    const word = firstWordOf(to.text);
    if (names.where(to.users, ({ note }) => followsConjunction(word, note)) !== 0) return;
    link(from, to, signature, own, names);
  }
}

/**
 * Links the last write to the earlier ones that it addresses. After `m4q9_who_has_the_seed`, the name
 * `k7x2_to_m4q9_try_the_shed` has its own handle where m4q9 signed, and m4q9's handle elsewhere. The test uses
 * positions and no word list, so it works in any language.
 */
export function linkAddressees(names: NameIndex): void {
  const { note, writer } = names.last;
  // If all writers look alike, only a read or listing before the write tells a conversation from one program's output.
  if (writer === undefined && !note.hasLooked) return;
  const tried: string[] = [];
  for (const terms of [names.terms, names.pairs, names.above]) {
    for (const to of terms) {
      if (!isShared(to) || !(mayUseWords(names) || isId(to.text)) || tried.includes(to.text)) continue;
      tried.push(to.text);
      linkAddressee(to, names);
    }
  }
}
