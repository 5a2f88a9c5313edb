import type { Table } from '../../../model/state.js';

/** Each stage has a table of this name. */
export const DRILLS_TABLE = 'drills';
const MAX_DRILLS = 1000;

/** Adds a drill's row. The oldest is deleted here and not by the table, whose evictions are reported as a loss. */
export function keepDrill<Row extends { id: string }>(table: Table<Row>, row: Row): void {
  const [oldest] = table.values();
  if (oldest && table.size >= MAX_DRILLS) table.delete(oldest.id);
  table.set(row.id, row);
}
