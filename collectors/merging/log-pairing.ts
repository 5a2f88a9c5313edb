import type { Event } from '../../model/event.js';
import type { FormatInfo } from '../../model/format.js';
import type { EventsEntry } from '../../model/journal.js';
import type { Checkpoints } from '../../model/source.js';
import { MINUTE_MS } from '../../model/time.js';
import { Watermark, type WatermarkState } from '../../model/watermark.js';
import { FORMATS } from '../formats/index.js';
import type { ParsedEntry, ParseTarget } from '../parsing/line-parser.js';
import { additionTo, isPrimary } from '../parsing/secondary.js';
import type { OpenLogs } from './open-logs.js';

/** Two logs may give one request times this far apart. */
const SAME_REQUEST_MS = MINUTE_MS;
/** A live primary log has stopped if it shows nothing for this long after a request that it should show. */
const STOPPED_MS = 5 * MINUTE_MS;

const PRIMARIES = new Map(
  FORMATS.filter(({ name }) => FORMATS.some(({ repeats }) => repeats?.includes(name))).map((one) => [one.name, one]),
);

/** What has been taken from a store's logs in one primary format. Stored as JSON in checkpoints. */
export interface PrimarySpan {
  first: number;
  /** The time of its last event. */
  last: number;
  /** Missing in rows of the first release. */
  clock?: WatermarkState;
  /** The polled source that gave the last event. */
  source?: string;
  /** The time of the first request since its last event that was dropped from a secondary log. */
  missingSince?: number;
}

/** Where an entry comes from. */
export interface PairingContext {
  target: ParseTarget;
  /** The id of a polled source. */
  source?: string;
  /** The streams that it is merged with. */
  others?: OpenLogs;
  /** It has just been written, so its primary log may still bring the same request. */
  isLive?: boolean;
}

const clockOf = ({ clock, last }: PrimarySpan): WatermarkState => clock ?? { now: null, leap: last };
const keyOf = (store: string, format: string): string => `${format} ${store}`;
const isPaired = (format: FormatInfo | undefined): format is FormatInfo =>
  format !== undefined && (format.repeats !== undefined || PRIMARIES.has(format.name));

/**
 * Counts a request once where a store has several logs of the same requests. A secondary log counts in full before its
 * primary begins and after it ends, since two logs are seldom kept for the same length of time.
 */
export class LogPairing {
  constructor(private readonly spans: Checkpoints<PrimarySpan> = new Map()) {}

  /** Whether `filter` has anything to do for this item. Most logs have no pair. */
  static concerns({ format, formats }: ParsedEntry): boolean {
    return formats ? formats.some(isPaired) : isPaired(format);
  }

  /** A source that has left the config is no longer waited for. */
  forgetAllBut(sources: string[]): void {
    for (const [key, { source }] of this.spans.entries()) {
      if (source !== undefined && !sources.includes(source)) this.spans.delete(key);
    }
  }

  /** The item's entry without the events that a primary log has, and how many records are left with no event. */
  filter(item: ParsedEntry, context: PairingContext): { entry?: ParsedEntry['entry']; repeats: number } {
    const { entry, records } = item;
    const { target } = context;
    if (entry.kind !== 'events' || !('store' in target)) return { entry, repeats: 0 };
    // Where `secondaryTo` applies, parsing has already dropped the repeats.
    const formats = entry.events.map((_, at) => {
      const format = item.formats?.[at] ?? item.format;
      return isPrimary(format?.name, target.options) ? format : undefined;
    });
    for (const [at, { time }] of entry.events.entries()) this.extendSpan(target.store, formats[at], time, context);
    const events = entry.events.flatMap(
      (event, at) => this.addedBy(event, formats[at], entry, target.store, context) ?? [],
    );
    if (events.length === 0) return { repeats: records };
    return { entry: { ...entry, events }, repeats: records === entry.events.length ? records - events.length : 0 };
  }

  private extendSpan(store: string, format: FormatInfo | undefined, time: number, { source }: PairingContext): void {
    if (!format || !PRIMARIES.has(format.name)) return;
    const key = keyOf(store, format.name);
    const span = this.spans.get(key);
    const clock = span ? { ...clockOf(span) } : { now: null };
    new Watermark(clock).observe(time, format.latenessMs);
    this.spans.set(key, { first: Math.min(span?.first ?? time, time), last: time, clock, source });
  }

  /** What the event adds to the best primary log that reaches its time. */
  private addedBy(
    event: Event,
    format: FormatInfo | undefined,
    { latenessMs }: EventsEntry,
    store: string,
    { others, isLive }: PairingContext,
  ): Event | undefined {
    const { time } = event;
    for (const name of format?.repeats ?? []) {
      const primary = PRIMARIES.get(name);
      const key = keyOf(store, name);
      const span = this.spans.get(key);
      if (!primary || (span && time < span.first - latenessMs)) continue;
      const last = span ? new Watermark(clockOf(span)).latest(time) : Number.NEGATIVE_INFINITY;
      if (time <= last + latenessMs || others?.hasBegun(store, name, time + latenessMs)) {
        return additionTo(primary, event);
      }
      if (!span || !isLive || time - (span.missingSince ?? time) > STOPPED_MS + latenessMs) continue;
      const addition = additionTo(primary, event);
      const isMissing = !addition && event.op !== 'other' && time - last > SAME_REQUEST_MS;
      if (isMissing && span.missingSince === undefined) this.spans.set(key, { ...span, missingSince: time });
      return addition;
    }
    return event;
  }
}
