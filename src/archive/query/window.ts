import { UserError } from '../../../model/errors.js';
import type { IncidentRecord } from '../../../model/records.js';
import { durationSchema, MINUTE_MS, parseIso, toIso } from '../../../model/time.js';
import type { TimeWindow } from './history.js';

/** The margin shows what led up to an incident, and lets a stop that ended it take effect. */
const MARGIN_MS = 15 * MINUTE_MS;
const DATE = /^\d{4}-\d\d-\d\d$/;

export const ALL_TIME: TimeWindow = { from: Number.NEGATIVE_INFINITY, to: Number.POSITIVE_INFINITY };

export function windowOf({ from = ALL_TIME.from, to = ALL_TIME.to }: Partial<TimeWindow>): TimeWindow {
  return { from, to };
}

/** An end that is not given stays undefined. */
export function isoWindow(window: Partial<TimeWindow>): { from?: string; to?: string } {
  const [from, to] = [window.from, window.to].map((time) => (time === undefined ? undefined : toIso(time)));
  return { from, to };
}

export function isWithin({ from, to }: TimeWindow, time: number): boolean {
  return time >= from && time <= to;
}

/** The window that an incident cites: what is replayed, exported and kept for it. */
export function citedWindow({ since, lastAt, places }: IncidentRecord): TimeWindow {
  const ends = [lastAt, ...places.flatMap(({ tornDownAt }) => tornDownAt ?? [])].map(parseIso);
  return { from: parseIso(since) - MARGIN_MS, to: Math.max(...ends) + MARGIN_MS };
}

/** An incident that waited in shadow alerted after its last event, so a replay of its own window goes on until then. */
export function throughAlert(window: Partial<TimeWindow>, incident: IncidentRecord | undefined): Partial<TimeWindow> {
  if (!incident?.alertedAt || window.to !== citedWindow(incident).to) return window;
  return { ...window, to: Math.max(window.to, parseIso(incident.alertedAt) + MARGIN_MS) };
}

function timeOf(flag: string, text: string, now: number): number {
  if (text === 'now') return now;
  const ago = durationSchema.safeParse(text);
  const time = ago.success ? now - ago.data : parseIso(DATE.test(text) ? `${text}T00:00` : text);
  if (!Number.isNaN(new Date(time).getTime())) return time;
  throw new UserError(`${flag} ${text}: expected a time such as 2026-03-04T10:20:30Z, a date, or an age such as 2h`);
}

/** Reads `--from` and `--to`. An end that is not given is left out, so the result can be spread over a default. */
export function parseWindow(flags: { from?: string; to?: string }, now = Date.now(), flag = '--'): Partial<TimeWindow> {
  const window: Partial<TimeWindow> = {};
  if (flags.from !== undefined) window.from = timeOf(`${flag}from`, flags.from, now);
  if (flags.to !== undefined) window.to = timeOf(`${flag}to`, flags.to, now);
  const { from, to } = windowOf(window);
  if (from > to) throw new UserError(`${flag}from (${toIso(from)}) is after ${flag}to (${toIso(to)})`);
  return window;
}
