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
