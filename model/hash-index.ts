import type { Hash } from './hash.js';

/** Rows are numbered from 1. */
export const NO_ROW = 0;

const FIRST_CAPACITY = 16;
const MAX_LOAD = 0.6;

const randomOdd = (): number => (Math.random() * 2 ** 32) | 1;

/** The column itself if it has that many numbers, else a longer copy. */
export function withRoom<Column extends Float64Array | Int32Array>(column: Column, length: number): Column {
  if (length <= column.length) return column;
  const longer = new (column.constructor as new (length: number) => Column)(Math.max(length, 2 * column.length));
  longer.set(column);
  return longer;
}

/**
 * Finds the number of a row by its hash, with open addressing. It holds no objects, so the garbage collector has nothing
 * to trace, and a look-up misses the processor's cache less often than in a `Map`.
 */
export class HashIndex {
  /** Two numbers for each slot: a hash mixed into 32 bits, and its row. */
  private slots: Int32Array;
  private hashes: Float64Array;
  private size = 0;
  /** Random, so that whoever writes the log cannot choose keys that all land in the same slots. */
  private readonly lowFactor = randomOdd();
  private readonly highFactor = randomOdd();

  constructor(expected = 0) {
    this.slots = new Int32Array(2 * Math.max(FIRST_CAPACITY, 2 ** Math.ceil(Math.log2(expected / MAX_LOAD))));
    this.hashes = new Float64Array(expected + 1);
  }

  find(hash: Hash): number {
    const { slots } = this;
    const mixed = this.mixed(hash);
    for (let at = this.idealSlotOf(mixed); ; at = (at + 2) & (slots.length - 1)) {
      const row = slots[at + 1] as number;
      if (row === NO_ROW || (slots[at] === mixed && this.hashes[row] === hash)) return row;
    }
  }

  keyAt(row: number): Hash {
    return this.hashes[row] as Hash;
  }

  /** The hash must be new, and the row free. */
  add(hash: Hash, row: number): void {
    if (2 * ++this.size > this.slots.length * MAX_LOAD) this.grow();
    this.hashes = withRoom(this.hashes, row + 1);
    this.hashes[row] = hash;
    this.place(this.mixed(hash), row);
  }

  /** Entries that had probed past the removed one move back, so that the gap ends no search too soon. */
  remove(row: number): void {
    const { slots } = this;
    const mask = slots.length - 1;
    let gap = this.idealSlotOf(this.mixed(this.keyAt(row)));
    while (slots[gap + 1] !== row) gap = (gap + 2) & mask;
    for (let at = (gap + 2) & mask; slots[at + 1] !== NO_ROW; at = (at + 2) & mask) {
      const stepped = (at - this.idealSlotOf(slots[at] as number)) & mask;
      if (stepped < ((at - gap) & mask)) continue;
      slots[gap] = slots[at] as number;
      slots[gap + 1] = slots[at + 1] as number;
      gap = at;
    }
    slots[gap + 1] = NO_ROW;
    this.size--;
  }

  private mixed(hash: Hash): number {
    return (Math.imul(hash, this.lowFactor) + Math.imul(hash / 2 ** 32, this.highFactor)) | 0;
  }

  private idealSlotOf(mixed: number): number {
    return (mixed >>> Math.clz32(this.slots.length - 1)) & ~1;
  }

  private place(mixed: number, row: number): void {
    const { slots } = this;
    let at = this.idealSlotOf(mixed);
    while (slots[at + 1] !== NO_ROW) at = (at + 2) & (slots.length - 1);
    slots[at] = mixed;
    slots[at + 1] = row;
  }

  private grow(): void {
    const { slots } = this;
    this.slots = new Int32Array(2 * slots.length);
    for (let at = 0; at < slots.length; at += 2) {
      if (slots[at + 1] !== NO_ROW) this.place(slots[at] as number, slots[at + 1] as number);
    }
  }
}
