import type { ControlRecord } from '../../model/control.js';
import type { ControlEntry } from '../../model/journal.js';
import { DAY_MS } from '../../model/time.js';
import { IN_STEP_MS, isFuture } from '../../model/watermark.js';
import type { ParsedItem } from '../parsing/line-parser.js';

/** No wrong time zone puts a record further ahead than this. */
const BEYOND_ZONES_MS = DAY_MS;

/** These take something away. Dated too early they would raise false alerts, as the others would if dated too late. */
const ENDINGS = new Set<ControlRecord['type']>(['stop', 'run.end', 'release']);

/** An `until` that is later still came from the same clock, so it moves too. */
function redate(entry: ControlEntry, time: number): void {
  const { record } = entry;
  const aheadMs = record.time - time;
  const until = 'until' in record ? record.until : undefined;
  entry.record = { ...record, time, ...(until !== undefined && until > record.time && { until: until - aheadMs }) };
  entry.ahead = { byMs: aheadMs, isRedated: true };
}

/**
 * A control record says what has happened, so one from the future is dated when it came. But if the stores' logs are
 * ahead as well, the hosts may share one wrong zone, or this host's clock is the wrong one. The record is then judged
 * by the logs' time. `logTimes` are the stores' clocks, as far as this process knows them.
 */
export function dateOnArrival(entry: ControlEntry, now: number, logTimes: () => number[] = () => []): void {
  const { time } = entry.record;
  if (!isFuture(time, now)) return;
  const leads = logTimes().map((logTime) => logTime - now);
  const areLogsAhead = leads.some((lead) => lead > IN_STEP_MS) && !leads.some((lead) => Math.abs(lead) <= IN_STEP_MS);
  const cameAt = areLogsAhead ? now + Math.max(...leads) : now;
  const isWallClockRight = leads.length > 0 && !areLogsAhead;
  if (isWallClockRight || time - cameAt > BEYOND_ZONES_MS) redate(entry, cameAt);
  else entry.ahead = isFuture(time, cameAt) ? { byMs: time - cameAt, isRedated: false } : undefined;
}

/** Dates the records from the future in a feed that was written some time ago, by the records around them. */
export class BacklogDates {
  private previous: number | undefined;

  /** Call it with a stream's items in order. It changes those that it dates. */
  correct(items: readonly ParsedItem[], now: number): void {
    const records = items.flatMap((item) =>
      item.kind === 'entry' && item.entry.kind === 'control' ? { item, entry: item.entry } : [],
    );
    let nextAt = 0;
    for (const [at, { item, entry }] of records.entries()) {
      nextAt = Math.max(nextAt, at);
      while (nextAt < records.length && isFuture(records[nextAt]?.item.time ?? now, now)) nextAt++;
      const time = nextAt === at ? undefined : this.timeFor(entry.record, records[nextAt]?.item.time, now);
      if (time !== undefined) {
        redate(entry, time);
        item.time = time;
        continue;
      }
      this.previous = item.time;
      if (isFuture(item.time, now)) entry.ahead = { byMs: item.time - now, isRedated: false };
    }
  }

  private timeFor({ type, time }: ControlRecord, next: number | undefined, now: number): number | undefined {
    const previous = this.previous !== undefined && !isFuture(this.previous, now) ? this.previous : undefined;
    if (next === undefined && (previous === undefined || time - now <= BEYOND_ZONES_MS)) return undefined;
    return ENDINGS.has(type) ? (next ?? now) : (previous ?? next);
  }
}
