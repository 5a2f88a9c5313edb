import type { Doubt } from '../../../model/detector.js';
import { keyOf, type Table, type Tables } from '../../../model/state.js';
import { DAY_MS } from '../../../model/time.js';

const MAX_ROWS = 5000;
/** The row of a loss that concerns no one store. */
const ANY_STORE = '';
/** A doubt is shown until it has had no effect for this long, so that occasional writes do not raise it each time. */
const SHOWN_MS = DAY_MS;
const LINGERING = [
  'forgotten-claims',
  'forgotten-sanctions',
  'forgotten-stops',
  'forgotten-runs',
  'repeated-hour',
] as const;

/** When each reason last kept a store from being judged. No verdict depends on it. */
export class Doubts {
  private readonly latest: Table<number>;

  constructor(tables: Tables) {
    this.latest = tables.open('doubts', MAX_ROWS);
  }

  note(doubt: Doubt, time: number, store = ANY_STORE): void {
    this.latest.set(keyOf(doubt, store), time);
  }

  /** Keeps the newest write that the feed has not spoken for, unless the store's clock has gone back since. */
  noteSilence(store: string, writtenAt: number, now: number): void {
    const known = this.latest.get(keyOf('silent-feed', store)) ?? writtenAt;
    this.note('silent-feed', Math.min(now, known > now ? writtenAt : Math.max(known, writtenAt)), store);
  }

  /** `isStillSilent` says whether the feed has yet to speak for a write at that time. */
  of(store: string, now: number, isStillSilent: (time: number) => boolean): Doubt[] {
    const silentAt = this.latest.get(keyOf('silent-feed', store));
    const isRecent = (key: string): boolean => Math.abs(now - (this.latest.get(key) ?? Number.NaN)) < SHOWN_MS;
    const lingering = LINGERING.filter((doubt) => isRecent(keyOf(doubt, store)) || isRecent(keyOf(doubt, ANY_STORE)));
    return silentAt !== undefined && silentAt <= now && isStillSilent(silentAt)
      ? ['silent-feed', ...lingering]
      : lingering;
  }
}
