/** A whole number below 2^53, from `hashText`. */
export type Hash = number;

const HALF = 2 ** 32;

/**
 * A fast hash for table keys. It protects no secret. To hash several texts, pass the previous hash as `before`.
 * Partitions and stored state depend on it, so it must never change.
 */
export function hashText(text: string, before: Hash = 0): Hash {
  let low = 0x811c9dc5 ^ before;
  let high = 0x2545f491 ^ (before / HALF);
  for (let index = 0; index < text.length; index++) {
    const unit = text.charCodeAt(index);
    low = Math.imul(low ^ unit, 0x9e3779b1);
    high = Math.imul(high ^ unit, 0x85ebca77);
    low ^= low >>> 15;
    high ^= high >>> 13;
  }
  high = Math.imul(high ^ low, 0xc2b2ae3d);
  return (high >>> 11) * HALF + (low >>> 0);
}

export const SHORT_HASHES = 2 ** 30;

/** A hash from 1 to `SHORT_HASHES`, for lists of a few thousand at most. JSON writes these many times faster. */
export function shortHash(text: string): number {
  return (hashText(text) & (SHORT_HASHES - 1)) + 1;
}

/** A short hash of two others, in this order. */
export function joinShortHashes(first: number, second: number): number {
  const mixed = Math.imul(first ^ (first >>> 15), 0x9e3779b1);
  return (Math.imul((mixed ^ (mixed >>> 13)) + second, 0x85ebca77) >>> 2) + 1;
}

/** The hash of a space, a folder or an entry. */
export function placeHash(store: string, path: string): Hash {
  return hashText(path, hashText(store));
}
