import { toIso } from '../model/time.js';
import type { TraceEntry } from '../src/server/console/schemas.js';

// Times are in UTC everywhere, as in alerts and reports, so that people in different zones quote the same time.

const MONTH = new Intl.DateTimeFormat('en-US', { month: 'short', timeZone: 'UTC' });

type When = string | number;

const isoOf = (time: When): string => (typeof time === 'number' ? toIso(time) : time);

export const formatDay = (time: When): string => `${new Date(time).getUTCDate()} ${MONTH.format(new Date(time))}`;

export const formatClock = (time: When, withSeconds = true): string => isoOf(time).slice(11, withSeconds ? 19 : 16);

export const formatDateTime = (time: When): string => `${isoOf(time).slice(0, 10)} ${formatClock(time)}`;

export const formatCount = (count: number): string => count.toLocaleString('en-US');

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export const placeName = ({ store, prefix }: { store: string; prefix: string }): string => `${store}:${prefix}`;

/** Where a moved or copied trace came from. Undefined for any other. */
export function originInWords({ op, origin, unnamed }: TraceEntry): string | undefined {
  if (origin === undefined) return undefined;
  const verb = op === 'copy' ? 'Copied' : 'Moved';
  return unnamed ? `${verb} to a name that the log does not show` : `${verb} here from ${origin}`;
}
