import { DAY_MS, MINUTE_MS } from '../../../model/time.js';
import { IN_STEP_MS } from '../../../model/watermark.js';

const OFFSET = /^(?:UTC|GMT)? ?([+-])(\d\d?)(?::?(\d\d))?$/i;
/** No zone changes its offset except at a quarter of an hour. */
const STEP_MS = 15 * MINUTE_MS;

/** A line in the repeated hour may be this far from the one before it, and still be in the same pass of that hour. */
const MAX_DISORDER_MS = 10 * MINUTE_MS;

export interface LocalTime {
  time: number;
  /** It is in the hour that repeats in autumn, and nothing says in which pass. `time` is in the first. */
  isUnsure?: boolean;
}

/** Turns a local time, read as if it were UTC, into epoch milliseconds. `previous` is that of the line before. */
export type Zone = (wallMs: number, previous?: LocalTime) => LocalTime;

/** Chooses between the two times that a line in the repeated hour can mean: by the line before, else by the wall clock. */
function whichPass(first: number, second: number, previous: LocalTime | undefined, now: number): LocalTime {
  const backMs = (previous?.time ?? Number.NaN) - first;
  // A line that is hours ahead has a wrong time or is from another day, and says nothing of this one.
  if (backMs > MAX_DISORDER_MS && backMs < 3 * (second - first)) return { time: second };
  if (!previous?.isUnsure && backMs <= IN_STEP_MS && backMs >= -MAX_DISORDER_MS) return { time: first };
  if (Math.abs(now - second) <= IN_STEP_MS) return { time: second };
  return first <= now + IN_STEP_MS && now < second ? { time: first } : { time: first, isUnsure: true };
}

/** The milliseconds by which `Z`, `UTC` or `+02:00` is ahead of UTC; NaN for anything else. */
export function offsetMsOf(text: string): number {
  if (/^(?:Z|UTC|GMT)$/i.test(text)) return 0;
  const [, sign, hours, minutes = '0'] = OFFSET.exec(text) ?? [];
  if (sign === undefined || Number(hours) > 18 || Number(minutes) > 59) return Number.NaN;
  return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * MINUTE_MS;
}

/** A zone by its IANA name or offset. Throws a RangeError for an unknown one. */
export function zoneNamed(name: string): Zone {
  const fixedMs = offsetMsOf(name);
  if (!Number.isNaN(fixedMs)) return (wallMs) => ({ time: wallMs - fixedMs });

  const names = new Intl.DateTimeFormat('en-US', { timeZone: name, timeZoneName: 'longOffset' });
  const offsetAt = (time: number): number => offsetMsOf(names.format(time).split(' ').at(-1) ?? '');
  let step = Number.NaN;
  let offsetMs = 0;
  /** How much later the same local time comes again, or zero. */
  let repeatMs = 0;
  return (wallMs, previous) => {
    if (Math.floor(wallMs / STEP_MS) !== step) {
      step = Math.floor(wallMs / STEP_MS);
      const [earlierMs, laterMs] = [offsetAt(wallMs - DAY_MS), offsetAt(wallMs + DAY_MS)];
      offsetMs = offsetAt(wallMs - earlierMs) === earlierMs ? earlierMs : laterMs;
      repeatMs = offsetAt(wallMs - laterMs) === laterMs ? offsetMs - laterMs : 0;
    }
    const first = wallMs - offsetMs;
    return repeatMs > 0 ? whichPass(first, first + repeatMs, previous, Date.now()) : { time: first };
  };
}
