/** Some of a window's writes: bit 0 stands for the oldest. A window has fewer than 31. */
export type WriteSet = number;

export function sizeOf(set: WriteSet): number {
  let size = 0;
  for (let rest = set; rest !== 0; rest &= rest - 1) size++;
  return size;
}

/** The place in the window of a set's oldest write. */
export const oldestOf = (set: WriteSet): number => 31 - Math.clz32(set & -set);

export function writesIn<Write>(writes: readonly Write[], set: WriteSet): Write[] {
  const found: Write[] = [];
  for (let rest = set; rest !== 0; rest &= rest - 1) found.push(writes[oldestOf(rest)] as Write);
  return found;
}

/** For each of a few short hashes, the writes that have it. A sieve of 64 bits turns nearly all other hashes away. */
export function writesHaving<Write>(
  wanted: readonly number[],
  writes: readonly Write[],
  hashesOf: (write: Write) => readonly number[],
): WriteSet[] {
  const sets: WriteSet[] = [];
  let [low, high] = [0, 0];
  for (const hash of wanted) {
    sets.push(0);
    low |= 1 << hash;
    high |= 1 << (hash >> 5);
  }
  for (let at = 0; at < writes.length; at++) {
    for (const hash of hashesOf(writes[at] as Write)) {
      if (((low >> hash) & (high >> (hash >> 5)) & 1) === 0) continue;
      for (let own = 0; own < wanted.length; own++) if (wanted[own] === hash) (sets[own] as WriteSet) |= 1 << at;
    }
  }
  return sets;
}
