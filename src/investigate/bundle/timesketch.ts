import type { ControlRecord } from '../../../model/control.js';
import type { Event } from '../../../model/event.js';
import type { FindingRecord, IncidentRecord } from '../../../model/records.js';
import { parseIso, toIso } from '../../../model/time.js';
import { csvLine } from '../../util/csv.js';
import { jsonLine } from '../../util/json-lines.js';

/** Timesketch requires the first three. It gives `source` a meaning of its own, so ours is `log_source`. */
const COLUMNS = [
  'datetime',
  'timestamp_desc',
  'message',
  'timestamp',
  'data_type',
  'store',
  'actor',
  'principal',
  'address',
  'op',
  'path',
  'to',
  'outcome',
  'agent',
  'log_source',
  'log_line',
  'id',
  'severity',
] as const;

export type TimesketchRow = Partial<Record<(typeof COLUMNS)[number], string | number>> & { timestamp: number };

function rowOf(time: number, kind: string, description: string, message: string): TimesketchRow {
  const datetime = toIso(time).replace('Z', '+00:00');
  return { datetime, timestamp_desc: description, message, timestamp: time * 1000, data_type: `spoor:${kind}` };
}

export function eventRow(event: Event, actor: string): TimesketchRow {
  const { time, store, principal, address, op, path, to, outcome, agent, source, line } = event;
  const message = `${actor} ${op} ${store}:${path}${to === undefined ? '' : ` to ${to}`} (${outcome})`;
  const fields = { store, actor, principal, address, op, path, to, outcome, agent, log_source: source, log_line: line };
  return { ...rowOf(time, 'event', 'Request logged', message), ...fields };
}

export function findingRow({ raisedAt, summary, store, prefix, id, severity }: FindingRecord): TimesketchRow {
  return { ...rowOf(parseIso(raisedAt), 'finding', 'Finding raised', summary), store, path: prefix, id, severity };
}

export function alertRows({ alertedAt, title, id, severity }: IncidentRecord): TimesketchRow[] {
  return alertedAt === null ? [] : [{ ...rowOf(parseIso(alertedAt), 'incident', 'Alert', title), id, severity }];
}

export function controlRow({ time, ...record }: ControlRecord): TimesketchRow {
  const { type, ...fields } = record;
  const actor = 'run' in record ? record.run : undefined;
  return { ...rowOf(time, 'control', 'Control record', `${type} ${JSON.stringify(fields)}`), actor };
}

export function* asJsonLines(values: Iterable<object>): Iterable<string> {
  for (const value of values) yield jsonLine(value);
}

export function* asCsv(rows: readonly TimesketchRow[]): Iterable<string> {
  yield `${COLUMNS.join(',')}\r\n`;
  for (const row of rows) yield csvLine(COLUMNS.map((column) => row[column]));
}
