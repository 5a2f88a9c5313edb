import type { Hash } from '../../../model/hash.js';
import { HashIndex, NO_ROW } from '../../../model/hash-index.js';

/** Finds the number of a row by its key. */
export interface KeyIndex<Key> {
  /** `NO_ROW` if there is none. */
  find(key: Key): number;
  keyAt(row: number): Key;
  add(key: Key, row: number): void;
  remove(row: number): void;
  /** The rows in the order in which they were added, if it knows that. */
  rows?(): Iterable<number>;
}

class TextIndex implements KeyIndex<string> {
  private readonly byKey = new Map<string, number>();
  private readonly keys = [''];

  find(key: string): number {
    return this.byKey.get(key) ?? NO_ROW;
  }

  keyAt(row: number): string {
    return this.keys[row] as string;
  }

  add(key: string, row: number): void {
    this.byKey.set(key, row);
    this.keys[row] = key;
  }

  remove(row: number): void {
    this.byKey.delete(this.keyAt(row));
    this.keys[row] = '';
  }

  rows(): Iterable<number> {
    return this.byKey.values();
  }
}

/** A type of key: which index finds rows by it, and how it is saved as text. */
export interface KeyCodec<Key> {
  newIndex(expected: number): KeyIndex<Key>;
  encode(key: Key): string;
  decode(text: string): Key;
}

export const TEXT_KEYS: KeyCodec<string> = {
  newIndex: () => new TextIndex(),
  encode: (key) => key,
  decode: (text) => text,
};

const BASE = 26;
const LETTERS = 12;
const SMALL_A = 0x61;
const codes: number[] = new Array(LETTERS).fill(0);

/**
 * A hash is saved as twelve letters. That is many times faster than `toString`, and too long for `JSON.parse` to intern
 * the string.
 */
export const HASH_KEYS: KeyCodec<Hash> = {
  newIndex: (expected) => new HashIndex(expected),

  encode(hash) {
    for (let at = LETTERS - 1, rest = hash; at >= 0; at--) {
      const above = Math.floor(rest / BASE);
      codes[at] = (SMALL_A + (rest - above * BASE)) | 0;
      rest = above;
    }
    return String.fromCharCode(...codes);
  },

  decode(text) {
    let hash = 0;
    for (let at = 0; at < text.length; at++) hash = hash * BASE + (text.charCodeAt(at) - SMALL_A);
    return hash;
  },
};
