import type { LastProbe, Leftover, WayChange } from '../../../model/probe-report.js';
import type { WayRecord } from '../../../model/way.js';
import type { Backend, RecordTable } from '../api/backend.js';

export interface StoredWay extends WayRecord {
  /** The daemon's `access.url` when it was recorded. */
  url?: string;
  /** What the last probe that settled anything found. An inconclusive one does not change it. */
  settled?: 'open' | 'closed';
  /** When it last opened. It is the same for all the ways that one probe found newly open at one place. */
  openedAt?: string;
  tornDown?: string;
  /** The last scheduled probe left it out, because its place or credential is no longer probed. */
  isDropped?: true;
}

// Each table has one row for each store, with the store's name as its id.

/** The ways and their history share a row, so that a crash cannot part them. */
export interface WaysRow {
  id: string;
  ways: StoredWay[];
  /** Oldest first. */
  changes: WayChange[];
  /** The daemon's `schedule.probe`, for a cluster's worker whose own config has no `access`. */
  schedule?: string;
}

/** Small enough to be read for each round of health checks. */
export interface ProbesRow extends LastProbe {
  id: string;
  /** Changes whenever the store's WaysRow does. */
  revision: string;
}

export interface LeftoversRow {
  id: string;
  entries: (Leftover & { namedAt: number })[];
}

export type Records = Pick<Backend, 'records'>;

export const waysTable = (backend: Records): RecordTable<WaysRow> => backend.records('ways');
export const probesTable = (backend: Records): RecordTable<ProbesRow> => backend.records('probes');
export const leftoversTable = (backend: Records): RecordTable<LeftoversRow> => backend.records('leftovers');
