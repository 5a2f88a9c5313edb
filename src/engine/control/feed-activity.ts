import type { ControlRecord } from '../../../model/control.js';
import type { Table, Tables } from '../../../model/state.js';
import { HOUR_MS } from '../../../model/time.js';
import { isJump, Watermark, type WatermarkState } from '../../../model/watermark.js';
import { warnOfClock } from './warnings/clock-warnings.js';
import type { FeedWarnings } from './warnings/feed-warnings.js';

const MAX_SILENCES = 256;
const MAX_HOURS = 24 * 90;
const MAX_WORKERS = 250_000;
const MAX_REPORTS_PER_RUN = 64;

type Silence = [from: number, to: number];

interface FeedRow {
  /** The latest time of any record, right or wrong. */
  heardAt: number;
  /** Missing in rows of the first release. */
  clock?: WatermarkState;
  /** The time of the earliest record of each of these types. */
  firstAt: Partial<Record<ControlRecord['type'], number>>;
  /** One that ends beyond the clock may still be filled: a wrong time may have opened it. */
  silences: Silence[];
}

/** Tracks when the control feed was alive or silent, and counts the runs started and the work done. */
export class FeedActivity {
  private readonly table: Table<FeedRow>;
  private readonly hourlyStarts: Table<number>;
  private readonly reports: Table<[time: number, count: number][]>;

  constructor(
    tables: Tables,
    private readonly warnings: FeedWarnings,
  ) {
    this.table = tables.open('feed', 1);
    this.hourlyStarts = tables.open('starts', MAX_HOURS);
    this.reports = tables.open('work', MAX_WORKERS);
    this.hourlyStarts.setAgeRule({ stays: (_, hour, horizon) => Number(hour) * HOUR_MS >= horizon });
    this.reports.setAgeRule({ stays: (reports, _, horizon) => reports.some(([time]) => time >= horizon) });
  }

  private get row(): FeedRow | undefined {
    return this.table.get('');
  }

  get exists(): boolean {
    return this.row !== undefined;
  }

  get now(): number | undefined {
    return this.row?.clock?.now ?? undefined;
  }

  /** A record with no type shows only that the feed is alive. */
  take(record: ControlRecord | { type?: undefined; time: number }, silenceMs: number): void {
    const { time, type } = record;
    const row = this.row ?? { heardAt: time, clock: { now: null }, firstAt: {}, silences: [] };
    this.advanceClock(row, time);
    row.silences = silencesAfter(row, record, silenceMs);
    row.heardAt = Math.max(row.heardAt, time);
    if (type) row.firstAt[type] = Math.min(row.firstAt[type] ?? time, time);
    this.table.set('', row);

    if (record.type === 'run.start') {
      const hour = String(Math.floor(time / HOUR_MS));
      this.hourlyStarts.set(hour, (this.hourlyStarts.get(hour) ?? 0) + 1);
    } else if (record.type === 'work.done') {
      const reports = this.reports.get(record.run) ?? [];
      const [oldest, next] = reports;
      // The two oldest reports merge at the later time. No work is lost, which errs towards not alerting.
      if (reports.length === MAX_REPORTS_PER_RUN && oldest && next)
        reports.splice(0, 2, [next[0], oldest[1] + next[1]]);
      this.reports.set(record.run, [...reports, [time, record.count ?? 1]]);
    }
  }

  /** The time of the latest record that no later one has outvoted. */
  get heardAt(): number | undefined {
    const { clock, heardAt } = this.row ?? {};
    return typeof clock?.now === 'number' ? new Watermark(clock).latest() : heardAt;
  }

  /** The feed counts as one without heartbeats, until it sends another. */
  forgetHeartbeats(): void {
    const { row } = this;
    if (row) this.table.set('', { ...row, firstAt: { ...row.firstAt, heartbeat: undefined } });
  }

  hasSent(type: ControlRecord['type'], time: number): boolean {
    return (this.row?.firstAt[type] ?? Number.NaN) <= time;
  }

  /** For a feed with heartbeats that has not been heard up to `time`, when it last was. It may have died since. */
  quietSince(time: number): number | undefined {
    const row = this.row;
    if (row?.firstAt.heartbeat === undefined) return undefined;
    if (row.heardAt < time) return row.heardAt;
    const now = row.clock?.now ?? Number.NEGATIVE_INFINITY;
    return time <= now ? undefined : row.silences.findLast(([start, end]) => start < time && time < end)?.[0];
  }

  /** Whether a long silence, past or still going on at `now`, overlaps these times. */
  wasSilent(from: number, to: number, now: number, silenceMs: number): boolean {
    const row = this.row;
    if (row?.firstAt.heartbeat === undefined) return false;
    if (row.heardAt < to && now - row.heardAt > silenceMs) return true;
    const feedNow = row.clock?.now ?? Number.NEGATIVE_INFINITY;
    return row.silences.some(([start, end]) => start < to && end > from && (end <= feedNow || now - start > silenceMs));
  }

  starts(from: number, to: number): number {
    if (this.hourlyStarts.size === 0) return 0;
    let count = 0;
    const last = Math.floor(to / HOUR_MS);
    for (let hour = Math.max(Math.floor(from / HOUR_MS), last - MAX_HOURS); hour < last; hour++) {
      count += this.hourlyStarts.get(String(hour)) ?? 0;
    }
    return count;
  }

  work(run: string, from: number, to: number): number {
    const reports = this.reports.get(run) ?? [];
    return reports.reduce((sum, [time, count]) => (time >= from && time <= to ? sum + count : sum), 0);
  }

  private advanceClock(row: FeedRow, time: number): void {
    // The first release kept only the latest time, which the next records must bear out.
    row.clock ??= { now: null, leap: row.heardAt };
    const clock = new Watermark(row.clock);
    const latest = Math.max(clock.now ?? time, ...clock.doubted);
    const verdict = clock.observe(time);
    if (verdict === 'behind' || !isJump(latest, time)) return;
    const kind = verdict === 'set-back' ? verdict : 'passed-over';
    warnOfClock(this.warnings, undefined, { kind, at: time, byMs: latest - time });
  }
}

/** A record after all others may end a silence. One inside a silence splits it, so a wrong time does no lasting harm. */
function silencesAfter(row: FeedRow, { time, type }: { time: number; type?: string }, silenceMs: number): Silence[] {
  const { heardAt, firstAt, silences } = row;
  const firstBeat = firstAt.heartbeat;
  const long = (...gaps: Silence[]): Silence[] => gaps.filter(([start, end]) => end - start > silenceMs);
  if (time < (firstBeat ?? Number.POSITIVE_INFINITY)) {
    // No silence is on record before the first heartbeat.
    if (type !== 'heartbeat') return silences;
    const kept = silences.filter(([, end]) => firstBeat !== undefined || end <= time);
    return [...kept, ...long([time, firstBeat ?? heardAt])].slice(-MAX_SILENCES);
  }
  if (time >= heardAt) {
    return time - heardAt > silenceMs ? [...silences.slice(1 - MAX_SILENCES), [heardAt, time]] : silences;
  }
  const at = silences.findLastIndex(([start, end]) => start < time && time < end);
  const [start, end] = silences[at] ?? [];
  if (start === undefined || end === undefined) return silences;
  return silences.toSpliced(at, 1, ...long([start, time], [time, end])).slice(-MAX_SILENCES);
}
