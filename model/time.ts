import { z } from 'zod';

export const SECOND_MS = 1000;
export const MINUTE_MS = 60 * SECOND_MS;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

const UNIT_MS: Record<string, number> = { ms: 1, s: SECOND_MS, m: MINUTE_MS, h: HOUR_MS, d: DAY_MS };
const DURATION = /^(\d+(?:\.\d+)?) ?(ms|s|m|h|d)$/;
const ISO_TIME = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?) ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?$/i;

export function toIso(time: number): string {
  return new Date(time).toISOString();
}

/** Epoch milliseconds of an ISO 8601 time, or NaN. A time with no zone is UTC, whatever the host's zone is. */
export function parseIso(text: string): number {
  const [, date, clock, zone = 'Z'] = ISO_TIME.exec(text) ?? [];
  if (!date || !clock) return Number.NaN;
  // Date.parse would roll 30 February over into March.
  const day = Number(date.slice(8));
  if (day > 28 && new Date(date).getUTCDate() !== day) return Number.NaN;
  const offset = /^[+-]/.test(zone) ? `${zone.slice(0, 3)}:${zone.length > 3 ? zone.slice(-2) : '00'}` : 'Z';
  return Date.parse(`${date}T${clock.replace(',', '.')}${offset}`);
}

/** An ISO 8601 time, read as epoch milliseconds. */
export const timeSchema = /* @__PURE__ */ z
  .string()
  .transform(parseIso)
  .refine((time) => !Number.isNaN(time), 'expected an ISO 8601 time such as 2026-03-04T10:20:30Z');

/** A length of time such as `90s` or `7d`, read as milliseconds. */
export const durationSchema = /* @__PURE__ */ z
  .string({ error: 'expected a duration with its unit, such as 30s, 15m, 2h or 7d' })
  .regex(DURATION, 'expected a duration with its unit, such as 30s, 15m, 2h or 7d')
  .transform((text) => {
    const [, amount, unit = ''] = DURATION.exec(text) ?? [];
    return Math.round(Number(amount) * (UNIT_MS[unit] ?? 0));
  });

/** The number of a time's day in UTC. */
export const dayOf = (time: number): number => Math.floor(time / DAY_MS);
