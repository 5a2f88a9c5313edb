import type { SurfaceRecord } from './records.js';
import { SECOND_MS } from './time.js';
import { counted, formatSpan } from './wording.js';

/** Who wrote at a surface, with `anonymous` for writers that had no account. */
export function accountsOf({ principals, anonymousWrites, morePrincipals }: SurfaceRecord): string[] {
  const others = morePrincipals ? ['others, whose names were not kept'] : [];
  return [...(anonymousWrites > 0 ? ['nobody (anonymous)'] : []), ...principals, ...others];
}

/** The texts in which a search of the surfaces looks. */
export function surfaceSearchTexts(surface: SurfaceRecord): string[] {
  const { id, store, prefix, verbs, probe } = surface;
  const probed = probe ? ['probed', probe.state, ...probe.openWays] : [];
  return [id, `${store}:${prefix}`, ...accountsOf({ ...surface, morePrincipals: undefined }), ...verbs, ...probed];
}

export function lifetimeInWords({ lifetimeSeconds, removals }: SurfaceRecord): string {
  if (lifetimeSeconds === null) return 'none seen to be removed';
  const life = `removed after about ${formatSpan(lifetimeSeconds * SECOND_MS)}`;
  return removals !== undefined && removals > 1 ? `${life} (the median of ${counted(removals, 'removal')})` : life;
}

/** What covered the writes, such as "3 claimed, 1 unclaimed". */
export function claimsInWords({ traces, claimed, unclaimed, sanctioned }: SurfaceRecord): string {
  const counts = { claimed, unclaimed, sanctioned, 'not governed': traces - claimed - unclaimed - sanctioned };
  const parts = Object.entries(counts).filter(([, count]) => count > 0);
  return parts.map(([word, count]) => (count === traces ? word : counted(count, word, word))).join(', ');
}
