import { keyOf, type Table, type Tables } from '../../../model/state.js';
import { HOUR_MS } from '../../../model/time.js';
import { CLOCK_SLACK_MS, MAX_RUNS } from './run-life.js';

const HOURS_KEPT = 48;
const MAX_HOLDINGS_AN_HOUR = 512;

/** `until` is set only if the run gave it up before its end. */
export type Holding = [run: string, since: number, until?: number];

interface HourRow {
  hour: number;
  holdings: Holding[];
  /** The hour had more holdings than are kept. */
  isCut?: true;
}

/** The time that the holdings of one address or principal cover here, and the part of it that is no longer kept. */
interface HistoryExtent {
  from: number;
  until: number;
  forgottenUntil?: number;
}

const hourOf = (time: number): number => Math.floor(time / HOUR_MS);
const rowKey = (key: string, hour: number): string => keyOf(hour % HOURS_KEPT, key);

/**
 * The ended holdings that a much reused address or principal has no more room for, by the hour. Only an event that
 * comes late looks here, so the others do not pay for a long history.
 */
export class PastHoldings {
  private readonly hours: Table<HourRow>;
  private readonly extents: Table<HistoryExtent>;

  constructor(tables: Tables) {
    this.hours = tables.open('past-holders', MAX_RUNS / 5);
    this.extents = tables.open('past-holder-extents', MAX_RUNS);
    this.hours.setAgeRule({ stays: ({ hour }, _, horizon) => hour >= hourOf(horizon) });
    this.extents.setAgeRule({ stays: ({ until }, _, horizon) => until >= horizon });
  }

  add(key: string, holding: Holding, end: number): void {
    const [from, until] = [holding[1] - CLOCK_SLACK_MS, end + CLOCK_SLACK_MS];
    const extent = this.extents.get(key) ?? { from, until };
    const forget = (hour: number): void => {
      extent.forgottenUntil = Math.max(extent.forgottenUntil ?? from, (hour + 1) * HOUR_MS);
    };
    const first = Math.max(hourOf(from), hourOf(until) - HOURS_KEPT + 1);
    if (first > hourOf(from)) forget(first - 1);
    for (let hour = first; hour <= hourOf(until); hour++) {
      const known = this.hours.get(rowKey(key, hour));
      if (known && known.hour !== hour) forget(Math.min(known.hour, hour));
      if (known && known.hour > hour) continue;
      const row = known?.hour === hour ? known : { hour, holdings: [] };
      if (row.holdings.length < MAX_HOLDINGS_AN_HOUR) row.holdings.push(holding);
      else row.isCut = true;
      this.hours.set(rowKey(key, hour), row);
    }
    this.extents.set(key, { ...extent, from: Math.min(extent.from, from), until: Math.max(extent.until, until) });
  }

  /** The holdings around a time. Undefined if some of them may have been forgotten. */
  around(key: string, time: number): Holding[] | undefined {
    const extent = this.extents.get(key);
    if (!extent || time < extent.from || time > extent.until) return [];
    if (time < (extent.forgottenUntil ?? time)) return undefined;
    const row = this.hours.get(rowKey(key, hourOf(time)));
    // An hour with no row may have lost it to the table's budget.
    return row?.hour === hourOf(time) && !row.isCut ? row.holdings : undefined;
  }
}
