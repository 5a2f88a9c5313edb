import { UserError } from './errors.js';
import { listed } from './wording.js';

/** What the ids of incidents, findings, surfaces, silences, sanctions, stops and claims begin with. */
export type IdKind = 'inc' | 'fnd' | 'sur' | 'sil' | 'san' | 'stp' | 'clm';

/**
 * The one record whose id begins with `given`, which may leave out its kind: `0782` finds `inc_0782b1c09d668aef`.
 * Throws a UserError that names the candidates if there are several.
 */
export function findByShortId<Item extends { id: string }>(
  given: string,
  kinds: readonly IdKind[],
  items: readonly Item[],
): Item | undefined {
  const [, kind, digits] = /^(?:([a-z]{3})_)?([\da-f]+)$/.exec(given.toLowerCase()) ?? [];
  if (digits === undefined) return undefined;
  const starts = kinds.filter((each) => each === (kind ?? each)).map((each) => `${each}_${digits}`);
  const found = items.filter(({ id }) => starts.some((start) => id.startsWith(start)));
  if (found.length <= 1) return found[0];
  throw new UserError(`${given} could be ${listed(found.map(({ id }) => id).sort())}; give more of the id.`);
}
