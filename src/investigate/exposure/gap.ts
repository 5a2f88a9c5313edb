import { toIso } from '../../../model/time.js';
import type { TimeWindow } from '../../archive/query/history.js';

export const NEVER = Number.POSITIVE_INFINITY;

export type GapKind =
  | 'retention'
  | 'damage'
  | 'unwatched'
  | 'source'
  | 'rejected'
  | 'silent'
  | 'behind'
  | 'no-reads'
  | 'unexplained'
  | 'unattributed'
  | 'unseen'
  | 'unknown-run'
  | 'through'
  | 'limit';

/** A time for which the logs cannot show that a run picked nothing up. Either end may be infinite. */
export interface Gap extends TimeWindow {
  kind: GapKind;
  store?: string;
  /** A sentence for people. */
  why: string;
}

/** A gap as it is printed. An open end is left out. */
export interface GapRecord extends Omit<Gap, keyof TimeWindow> {
  from?: string;
  to?: string;
}

export const isoIfKnown = (time: number | undefined): string | undefined =>
  time !== undefined && Number.isFinite(time) ? toIso(time) : undefined;

export function gapRecord({ kind, store, from, to, why }: Gap): GapRecord {
  return { kind, store, from: isoIfKnown(from), to: isoIfKnown(to), why };
}

export function gapAtAllTimes(kind: GapKind, why: string, store?: string): Gap {
  return { kind, store, from: -NEVER, to: NEVER, why };
}
