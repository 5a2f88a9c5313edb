import builtIn from '../../../config/words.json' with { type: 'json' };
import { WORD_LISTS, type Words } from '../../../model/detector-settings.js';
import { memo } from '../../../model/memo.js';
import { isId, type Name, readName } from '../../../model/name.js';
import { segmentsOf } from '../../../model/path.js';
import { weakMemo } from '../../common/weak-memo.js';

const MAX_REMEMBERED_FOLDERS = 10_000;
/** `from-ann` and `note_from_ann_to_bob` name the sender or addressee of a message. */
const PARTIES = /^from[-_ ]|[-_ ]from[-_ ][^/]{1,64}[-_ ]to[-_ ]/i;
/** So do these words next to a word for agents, as in `for-worker` and `planner-to-coder`. */
const PREPOSITIONS = new Set(['from', 'to', 'for']);
const CAPITALS = /^[A-Z][A-Z\d_-]+(?:\.\w+)?$/;
const MAX_LABEL_WORDS = 3;
const TRAILING_NUMBER = /(?<=\D)\d+$/;

type List = (typeof WORD_LISTS)[number];

/** One bit for each word list. */
export const LIST = Object.fromEntries(WORD_LISTS.map((list, at) => [list, 1 << at])) as Record<List, number>;

/** Finds the words of config/words.json, and the user's own, in paths. */
export class WordMatcher {
  private readonly lists = new Map<string, number>();

  constructor(own: Words) {
    for (const list of WORD_LISTS) {
      for (const word of [...builtIn[list], ...(own[list] ?? [])].map((each) => each.toLowerCase())) {
        for (const form of [word, `${word}s`, `${word}es`]) this.lists.set(form, this.listsOf(form) | LIST[list]);
      }
    }
  }

  /** The bits of the lists whose words are in a name. Naming a sender or addressee counts as correspondence. */
  inName(text: string, { tokens }: Name): number {
    let lists = PARTIES.test(text) ? LIST.correspondence : 0;
    tokens.forEach((token, at) => {
      const own = this.listsOf(token);
      const isParty =
        own & LIST.agents && (tokens[at + 1] === 'to' || (at === 1 && PREPOSITIONS.has(tokens[0] as string)));
      lists |= isParty ? own | LIST.correspondence : own;
    });
    // `chat-service` is a program that handles messages, not a place that holds them.
    return lists & LIST.products ? lists & ~LIST.correspondence : lists;
  }

  /**
   * Whether a file's name is a label, not a title: only listed words (`inbox.md`), or a few capitals (`HANDOFF.md`).
   */
  isLabel(text: string, { tokens }: Name): boolean {
    const isListed = (token: string): boolean => PREPOSITIONS.has(token) || this.listsOf(token) !== 0;
    return tokens.every(isListed) || (tokens.length <= MAX_LABEL_WORDS && CAPITALS.test(text));
  }

  readonly inFolders = memo(MAX_REMEMBERED_FOLDERS, (path) =>
    segmentsOf(path).reduce((lists, segment) => lists | this.inName(segment, readName(segment)), 0),
  );

  /** A trailing number is ignored, so `agent7` matches "agent". */
  private listsOf(token: string): number {
    const unnumbered = isId(token.slice(-1)) ? this.lists.get(token.replace(TRAILING_NUMBER, '')) : undefined;
    return unnumbered ?? this.lists.get(token) ?? 0;
  }
}

export const wordMatcherOf = weakMemo((own: Words): WordMatcher => new WordMatcher(own));
