import { sum } from 'simple-statistics';
import { SECOND_MS } from '../../../../model/time.js';

/** Each bucket is this much wider than the last, so a year takes under 1,750 of them. */
const BUCKET_GROWTH = 1.01;

/** A bounded, mergeable histogram of how long traces stood, by bucket. */
export type Lifetimes = Record<number, [count: number, totalMs: number]>;

function addToBucket(into: Lifetimes, bucket: number, count: number, totalMs: number): void {
  const [countBefore, totalMsBefore] = into[bucket] ?? [0, 0];
  into[bucket] = [countBefore + count, totalMsBefore + totalMs];
}

export function addLifetimes(into: Lifetimes, lifetimesMs: readonly number[]): Lifetimes {
  for (const ms of lifetimesMs) {
    addToBucket(into, Math.floor(Math.log1p(ms / SECOND_MS) / Math.log(BUCKET_GROWTH)), 1, ms);
  }
  return into;
}

export function mergeLifetimes(into: Lifetimes, from: Lifetimes): void {
  for (const [bucket, [count, totalMs]] of Object.entries(from)) addToBucket(into, Number(bucket), count, totalMs);
}

export function countLifetimes(lifetimes: Lifetimes): number {
  return sum(Object.values(lifetimes).map(([count]) => count));
}

/** Within 1% of the true median: each lifetime is taken as the mean of its bucket. Undefined if there is none. */
export function medianLifetimeMs(lifetimes: Lifetimes): number | undefined {
  const middle = (countLifetimes(lifetimes) - 1) / 2;
  let passed = 0;
  let lowerMs: number | undefined;
  // An object lists its integer keys in ascending order.
  for (const [count, totalMs] of Object.values(lifetimes)) {
    passed += count;
    if (passed > Math.floor(middle)) lowerMs ??= totalMs / count;
    if (lowerMs !== undefined && passed > Math.ceil(middle)) return (lowerMs + totalMs / count) / 2;
  }
  return undefined;
}
