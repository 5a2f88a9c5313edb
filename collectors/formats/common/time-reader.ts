import { ellipsize } from '../../../model/escape.js';
import { Unreadable } from '../../../model/format.js';
import { type LocalTime, offsetMsOf, type Zone, zoneNamed } from './time-zone.js';

export type DateOrder = 'day-first' | 'month-first';

const MAX_TIME_CHARS = 64;
/** A time outside this range was misread, and one far ahead would drag its store's clock with it. */
const EARLIEST_MS = Date.UTC(1990, 0);
const LATEST_MS = Date.UTC(2200, 0);

const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const WEEKDAY = '(?:[a-z]{3,9},? )?';
const CLOCK = '(?<hour>\\d\\d?)[:.](?<minute>\\d\\d)(?:[:.](?<second>\\d\\d)(?:[.,](?<fraction>\\d+))?)?';
const ZONE = '(?: ?(?<zone>[a-z]{0,4}(?:[+-][\\d:]{1,5})?)(?: \\(?[a-z ]+\\)?)?)';
const TIME = `(?:[T:_ ]|, | at | {2})${CLOCK}(?:\\s?(?<half>[ap])\\.?m\\.?)?${ZONE}`;
const SPELLINGS = [
  `(?<year>\\d{4})[-/.](?<month>\\d\\d?)[-/.](?<day>\\d\\d?)${TIME}`,
  `${WEEKDAY}(?<day>\\d\\d?)[-/ ](?<month>[a-z]{3,9})[-/ ](?<year>\\d{4})${TIME}`,
  `(?<year>\\d{4})(?<month>\\d\\d)(?<day>\\d\\d)T?(?<hour>\\d\\d)(?<minute>\\d\\d)(?<second>\\d\\d)(?:\\.(?<fraction>\\d+))?${ZONE}`,
  `${WEEKDAY}(?<month>[a-z]{3,9})\\.? (?<day>\\d\\d?),? (?<year>\\d{4})${TIME}`,
  `${WEEKDAY}(?<month>[a-z]{3}) {1,2}(?<day>\\d\\d?) ${CLOCK}${ZONE} (?<year>\\d{4})`,
  `(?<day>\\d\\d?)\\.(?<month>\\d\\d?)\\.(?<year>\\d{4})${TIME}`,
  `(?<first>\\d\\d?)[-/](?<next>\\d\\d?)[-/](?<year>\\d{4})${TIME}`,
].map((spelling) => new RegExp(`^${spelling}$`, 'i'));
const EPOCH = /^(?:\d{9,10}|\d{12,13}|\d{15,19})(?:\.\d+)?$/;
// A fast path for the two most common spellings. Both name their zone, so a time is its day's midnight plus its clock.
const ISO_UTC = /^\d{4}-\d\d-\d\dT(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{3,9})?Z$/;
const NCSA = /^\d\d\/\w{3}\/\d{4}:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d [+-]\d{4}$/;
const ZERO = '0'.charCodeAt(0);

type TimeParts = Partial<Record<string, string>>;

/** Seconds, milliseconds, microseconds or nanoseconds: between 1990 and 2200 their ranges do not meet. */
function fromEpoch(count: number): number {
  if (count < 1e11) return Math.round(count * 1000);
  if (count < 1e14) return Math.floor(count);
  return Math.floor(count / (count < 1e17 ? 1e3 : 1e6));
}

function monthOf(text: string): number {
  return Number(text) || MONTHS.indexOf(text.slice(0, 3).toLowerCase()) + 1;
}

function twoDigits(text: string, at: number): number {
  return (text.charCodeAt(at) - ZERO) * 10 + text.charCodeAt(at + 1) - ZERO;
}

/** Parses the times of one stream. It caches the last day and time, because neighbouring lines usually share them. */
export class TimeReader {
  private readonly zone: Zone;
  /** The last time that was logged without a zone. */
  lastLocal: LocalTime | undefined;
  private day: { date: string; zone: string; midnightMs: number } | undefined;
  private last = { time: Number.NaN, text: '' };

  constructor(
    timeZone = 'UTC',
    private readonly dateOrder?: DateOrder,
    saved: { lastLocal?: number; isLastUnsure?: boolean } = {},
  ) {
    this.zone = zoneNamed(timeZone);
    if (saved.lastLocal !== undefined) this.lastLocal = { time: saved.lastLocal, isUnsure: saved.isLastUnsure };
  }

  /** Whether this time, which was just read, may have been in either pass of autumn's repeated hour. */
  isUnsure(time: number): boolean {
    return this.lastLocal?.isUnsure === true && this.lastLocal.time === time;
  }

  timeOf(value: unknown): number {
    if (typeof value === 'number') return this.checked(fromEpoch(value), String(value));
    if (typeof value !== 'string' || value === '') throw new Unreadable('the record has no time');
    if (value !== this.last.text) this.last = { time: this.fromString(value), text: value };
    return this.last.time;
  }

  private fromString(value: string): number {
    if (NCSA.test(value)) return this.toTheSecond(value, 12, 20);
    if (!ISO_UTC.test(value)) return this.checked(this.fromText(value.trim()), value);
    const milliseconds = value[19] === '.' ? twoDigits(value, 20) * 10 + value.charCodeAt(22) - ZERO : 0;
    return this.toTheSecond(value, 11, value.length - 1) + milliseconds;
  }

  private toTheSecond(text: string, clockAt: number, zoneAt: number): number {
    const [date, zone] = [text.slice(0, clockAt), text.slice(zoneAt)];
    if (this.day?.date !== date || this.day.zone !== zone) {
      this.day = { date, zone, midnightMs: this.checked(this.fromText(`${date}00:00${zone}`), text) };
    }
    const minutes = twoDigits(text, clockAt) * 60 + twoDigits(text, clockAt + 3);
    return this.day.midnightMs + (minutes * 60 + twoDigits(text, clockAt + 6)) * 1000;
  }

  private fromText(text: string): number {
    if (text.length > MAX_TIME_CHARS) return Number.NaN;
    if (EPOCH.test(text)) return fromEpoch(Number(text));
    for (const spelling of SPELLINGS) {
      const parts = spelling.exec(text)?.groups;
      if (parts) return this.fromParts(parts, text);
    }
    return Number.NaN;
  }

  private fromParts(parts: TimeParts, text: string): number {
    const { year, hour, minute, second = '0', fraction = '', half, zone } = parts;
    const [day, month] = this.dayAndMonth(parts, text);
    const hours = half ? (Number(hour) % 12) + (half.toLowerCase() === 'p' ? 12 : 0) : Number(hour);
    const date = new Date(Date.UTC(Number(year), month - 1, day, hours, Number(minute)));
    // Date would roll 30 February over into March.
    if (date.getUTCMonth() !== month - 1 || hours > 23 || Number(minute) > 59 || Number(second) > 60) return Number.NaN;
    const wallMs = date.getTime() + Number(second) * 1000 + Number(fraction.padEnd(3, '0').slice(0, 3));
    if (!zone) {
      this.lastLocal = this.zone(wallMs, this.lastLocal);
      return this.lastLocal.time;
    }
    if (Number.isNaN(offsetMsOf(zone))) {
      throw new Unreadable(`the zone in the time "${text}" names no single offset: log an offset such as +01:00`);
    }
    return wallMs - offsetMsOf(zone);
  }

  private dayAndMonth({ day, month, first, next }: TimeParts, text: string): [day: number, month: number] {
    if (month !== undefined) return [Number(day), monthOf(month)];
    const [one, other] = [Number(first), Number(next)];
    if (this.dateOrder === undefined && one <= 12 && other <= 12 && one !== other) {
      throw new Unreadable(`the date in "${text}" can be read two ways: set dateOrder to day-first or month-first`);
    }
    return (this.dateOrder ? this.dateOrder === 'day-first' : one > 12) ? [one, other] : [other, one];
  }

  private checked(time: number, text: string): number {
    if (time >= EARLIEST_MS && time < LATEST_MS) return time;
    throw new Unreadable(
      `"${ellipsize(text, MAX_TIME_CHARS)}" is not a date with a time, such as 2026-03-04T10:20:30Z`,
    );
  }
}
