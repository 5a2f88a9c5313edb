import { shortHash } from '../../../model/hash.js';
import { isId } from '../../../model/name.js';
import { isShared, type NameIndex, type UsedTerm, wordsOf } from './name-index.js';
import { addLink } from './window.js';
import { sizeOf } from './write-set.js';

/** A subject that appears in more names than this is part of a template. */
const MAX_USES = 4;
const MIN_NEW_WORDS = 2;
/** The positions at which a name may have a word for its kind, such as "ask" or "answer". */
const KIND_SLOTS = [0, 1, 2, -1];
const BY_SUBJECT = shortHash('subject');

/**
 * The ids and word pairs that the last name shares with a few others. Comments often quote, so only their ids count.
 */
function subjectsOf(names: NameIndex): UsedTerm[] {
  const { note } = names.last;
  const isComment = note.medium === 'texts' && note.event.op !== 'setprop';
  const isRare = (word: string): boolean => sizeOf(names.usersOf(word)) <= Math.max(MAX_USES, names.size / 3);
  const ids = names.terms.filter((term) => isShared(term) && isId(term.text));
  return (isComment ? ids : ids.concat(names.pairs)).filter(
    ({ text, users }) => sizeOf(users) <= MAX_USES && text.split(' ').every(isRare),
  );
}

/**
 * Links the last write to those that it answers, as `answer_t7x2_try_the_shed` answers `ask_t7x2_who_has_seeds`.
 * Its writer has looked, repeats an id or two words that another writer introduced, and adds new words. A document's
 * next version or review only repeats the title, so it is not an answer.
 */
export function linkQuestions(names: NameIndex): void {
  const { note, writer } = names.last;
  if (!note.hasLooked || note.medium === 'documents') return;
  // Branches and comments routinely name tickets, so there a repeated id is not enough.
  const namesTickets = note.medium === 'refs' || note.medium === 'texts';
  for (const { text: subject, users } of subjectsOf(names)) {
    const question = names.oldestIn(users);
    const [asked, answered] = [wordsOf(question.note), wordsOf(note)];
    const added = answered.filter((word) => !asked.includes(word));
    const saysMore = added.length >= MIN_NEW_WORDS && asked.some((word) => !answered.includes(word));
    if (question.writer === writer || !saysMore) continue;
    const link = { to: question.note.key, terms: [subject] };
    // Titles share words by chance, so a word pair counts only on an empty entry, whose name cannot be a title.
    if (!namesTickets && (note.isEmpty || !subject.includes(' ')))
      addLink(names.last, BY_SUBJECT, { feature: 'answered', ...link });
    for (const at of KIND_SLOTS.filter((each) => asked.at(each) !== answered.at(each))) {
      const way = `${asked.at(at)} then ${answered.at(at)} at ${at}`;
      addLink(names.last, shortHash(way), { feature: 'typed', ...link });
    }
  }
}
