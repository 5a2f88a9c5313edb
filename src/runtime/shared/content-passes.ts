import { HOUR_MS, MINUTE_MS, SECOND_MS } from '../../../model/time.js';
import type { Backend, RecordTable } from '../../server/api/backend.js';

/**
 * Not every new entry changes an incident, and a cluster's archive trails its alerts by a commit. So an incident that
 * changed is soon looked at again, and then at doubling intervals.
 */
const RECHECK = { firstMs: 3 * SECOND_MS, longestMs: MINUTE_MS, forMs: HOUR_MS };
/** After that, one with entries that were missed is looked at hourly, since an export may have fetched them. */
const RECHECK_MISSED_MS = HOUR_MS;

/** The last automatic fetch for an open incident that has alerted. Its times are by the wall clock. */
export interface PassRow {
  id: string;
  /** Of the incident, when its entries were last gathered. Empty if that failed. */
  version: string;
  changedAt: number;
  notBefore: number;
  /** The stores from which it could not keep all that stands. */
  missed?: { store: string; why: string }[];
}

export const passTable = (backend: Pick<Backend, 'records'>): RecordTable<PassRow> => backend.records('content');

export function isPassDue(last: PassRow | undefined, version: string, now: number): boolean {
  if (!last) return true;
  const { changedAt, notBefore, missed } = last;
  if (last.version !== version) return now >= notBefore;
  if (missed?.length && now >= notBefore + RECHECK_MISSED_MS) return true;
  const waitMs = Math.min(RECHECK.longestMs, RECHECK.firstMs + notBefore - changedAt);
  return now >= notBefore + waitMs && now < changedAt + RECHECK.forMs;
}
