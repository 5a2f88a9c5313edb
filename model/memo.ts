import { detached } from './detached.js';
import { type Hash, hashText } from './hash.js';
import { HashIndex } from './hash-index.js';

/**
 * Caches the results of a pure function of a text, and empties the cache once it holds `max`. Results are shared, so
 * callers must not change them.
 */
export function memo<Result>(max: number, compute: (text: string) => Result): (text: string) => Result {
  const known = new Map<string, Result>();
  return (text) => {
    let result = known.get(text);
    if (result === undefined) {
      if (known.size >= max) known.clear();
      const key = detached(text);
      result = compute(key);
      known.set(key, result);
    }
    return result;
  };
}

/** Remembers the result of a pure function for its last argument, which mostly comes again. */
export function lastResult<Argument extends object | string, Result>(
  compute: (argument: Argument) => Result,
): (argument: Argument) => Result {
  let last: Argument | undefined;
  let result: Result;
  return (argument) => {
    if (argument !== last) {
      result = compute(argument);
      last = argument;
    }
    return result;
  };
}

/** Random, so that nobody who writes a log can make two keys of a `HashCache` collide. */
export const SALT: Hash = Math.floor(Math.random() * 2 ** 53);

/**
 * Results by the hash of their texts, begun with `SALT`. Comparing the texts too would double the cost. It is emptied
 * once it holds `max`.
 */
export class HashCache<Result> {
  private index = new HashIndex();
  /** By row. The first stands for none. */
  private readonly results: (Result | undefined)[] = [undefined];

  constructor(private readonly max: number) {}

  get(hash: Hash): Result | undefined {
    return this.results[this.index.find(hash)];
  }

  /** For a hash that `get` did not find. */
  keep(hash: Hash, result: Result): Result {
    if (this.results.length > this.max) {
      this.index = new HashIndex();
      this.results.length = 1;
    }
    this.index.add(hash, this.results.push(result) - 1);
    return result;
  }
}

/** `memo` for two texts. */
export function pairMemo<Result>(
  max: number,
  compute: (first: string, second: string) => Result,
): (first: string, second: string) => Result {
  const cache = new HashCache<Result>(max);
  return (first, second) => {
    const hash = hashText(second, hashText(first, SALT));
    return cache.get(hash) ?? cache.keep(hash, compute(detached(first), detached(second)));
  };
}
