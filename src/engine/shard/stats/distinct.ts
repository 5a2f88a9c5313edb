import { SHORT_HASHES, shortHash } from '../../../../model/hash.js';

/** Counts are exact up to here, but for a rare hash collision, and within about 2% beyond. */
const MAX_KEPT = 2048;

/** A bounded, mergeable count of distinct texts (a k-minimum-values sketch): their smallest hashes, in order. */
export type Distinct = number[];

export function addDistinct(distinct: Distinct, text: string): void {
  addShortHash(distinct, shortHash(text));
}

export function addShortHash(distinct: Distinct, hash: number): void {
  const { length } = distinct;
  const range = length === MAX_KEPT ? (distinct[length - 1] as number) : SHORT_HASHES;
  if (hash > range) return;
  // Hashes are spread evenly, so interpolation lands near the right place and the search reads little memory.
  let at = Math.floor((length * (hash - 1)) / range);
  while (at > 0 && (distinct[at - 1] as number) >= hash) at--;
  while (at < length && (distinct[at] as number) < hash) at++;
  if (at < length && distinct[at] === hash) return;
  // Most lists are short, and for those this is several times faster than `splice`.
  for (let to = length; to > at; to--) distinct[to] = distinct[to - 1] as number;
  distinct[at] = hash;
  if (distinct.length > MAX_KEPT) distinct.pop();
}

/** Changes neither, and gives `a` itself if `b` adds nothing to it. */
export function unionOf(a: Distinct, b: Distinct): Distinct {
  let union: Distinct | undefined;
  let at = 0;
  for (const hash of b) {
    for (; at < a.length && (a[at] as number) < hash; at++) union?.push(a[at] as number);
    if (at === MAX_KEPT) break;
    if (at < a.length && a[at] === hash) continue;
    union ??= a.slice(0, at);
    union.push(hash);
  }
  return union?.concat(a.slice(at)).slice(0, MAX_KEPT) ?? a;
}

export function estimateDistinct(distinct: Distinct): number {
  const largest = distinct[MAX_KEPT - 1];
  return largest === undefined ? distinct.length : Math.round(((MAX_KEPT - 1) * SHORT_HASHES) / largest);
}
