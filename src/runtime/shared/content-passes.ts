import type { Backend, RecordTable } from '../../server/api/backend.js';

/** The last automatic fetch for an open incident that has alerted. Its times are by the wall clock. */
export interface PassRow {
  id: string;
  /** Of the incident, when its entries were last gathered. */
  version: string;
  changedAt: number;
  notBefore: number;
  /** The stores from which it could not keep all that stands. */
  missed?: { store: string; why: string }[];
}

export const passTable = (backend: Pick<Backend, 'records'>): RecordTable<PassRow> => backend.records('content');
