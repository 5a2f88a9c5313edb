import { namesOf } from '../../../../model/actor.js';
import { detached } from '../../../../model/state.js';

const MAX_STEMS = 10_000;
const MAX_NAMES_PER_STEM = 64;
/** With this many names of one stem gone by the next period, the names are taken to last one run each. */
const MIN_GONE = 3;

/** `eval-*` for `eval-17`, and `eval-` for `eval-admin`, so that a named account is not lost among numbered ones. */
function stemOf(name: string): string {
  const [start = ''] = /^(?:[\da-f]{8}|\p{L}*[^\p{L}\d]?)/u.exec(name) ?? [];
  return /\d/.test(start) ? '*' : `${start}${/\d/.test(name) ? '*' : ''}`;
}

const patternOf = (stem: string): string => (stem.endsWith('*') ? stem : `${stem}…`);

/** The accounts that wrote in one store and period, by how their names begin. */
export class AccountNames {
  private readonly byStem = new Map<string, Set<string>>();
  private readonly patterns = new Set<string>();

  /** Returns the name to keep: the account's or role's, or a pattern once there are too many like it. */
  add(principal: string): string {
    const name = namesOf(principal).at(-1) as string;
    const stem = this.byStem.size < MAX_STEMS || this.byStem.has(stemOf(name)) ? stemOf(name) : '*';
    const names = this.byStem.get(stem) ?? new Set();
    this.byStem.set(stem, names);
    if (names.size < MAX_NAMES_PER_STEM && !names.has(name)) names.add(detached(name));
    if (names.has(name)) return name;
    this.patterns.add(patternOf(stem));
    return patternOf(stem);
  }

  /** Gives each name of either period the name under which it is compared: one pattern for all that come and go. */
  comparedWith(later: AccountNames): (name: string) => string {
    const passing = new Set([...this.patterns, ...later.patterns]);
    for (const [stem, names] of this.byStem) {
      const gone = [...names].filter((name) => !later.byStem.get(stem)?.has(name));
      if (gone.length >= MIN_GONE) passing.add(patternOf(stem));
    }
    return (name) => (!passing.has(name) && passing.has(patternOf(stemOf(name))) ? patternOf(stemOf(name)) : name);
  }
}
