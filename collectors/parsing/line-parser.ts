import { type ControlItem, isAudited } from '../../model/control.js';
import { detached } from '../../model/detached.js';
import { ellipsize } from '../../model/escape.js';
import type { Event } from '../../model/event.js';
import type { ParseContext } from '../../model/format.js';
import { type Action, type Format, type FormatInfo, Unreadable } from '../../model/format.js';
import type { IgnoreReason } from '../../model/ignored.js';
import type { ControlEntry, EventsEntry } from '../../model/journal.js';
import { TimeReader } from '../formats/common/time-reader.js';
import { CONTROL_FORMATS } from '../formats/index.js';
import type { FramedRecord } from '../framing/framed-record.js';
import { type FramerState, RecordFramer } from '../framing/record-framer.js';
import { EventBuilder } from './event-builder.js';
import { FormatDetector, type FormatDetectorState } from './format-detector.js';
import { framingOptionsOf } from './framing-options.js';
import { loggedTextOf } from './logged-text.js';
import { type FormatOptions, formatChoiceOf, formatsFor } from './options.js';
import { RecordCounter } from './record-counter.js';
import { type Reject, rejectOf, whyNotALog, whyNotControl } from './reject.js';
import { RewriteRule } from './rules.js';

/** As many keys as one S3 request may delete. */
const MAX_EVENTS_PER_RECORD = 1000;
const MAX_DELIVERY_CHARS = 256;
/** An event's strings are slices that keep their whole line in memory, so those of a longer line are copied. */
const MAX_PINNED_CHARS = 1024;

/** Whether a stream is a store's log or the control feed, and how to read it. */
export type ParseTarget = { options?: FormatOptions } & (
  | { control: true }
  | {
      store: string;
      /** The store's name was only derived from the file's name, so an event line's own `store` wins. */
      storeIsDefault?: boolean;
      /** Leaves out each entry's `logged`, which saves masking the line and keeping it. */
      dropsLogged?: boolean;
      onProtocol?: ParseContext['onProtocol'];
    }
);

export interface ParsedEntry {
  kind: 'entry';
  offset: number;
  /** What it is merged by. */
  time: number;
  entry: EventsEntry | ControlEntry;
  /** How many records gave its events. */
  records: number;
  /** The format of its events. A line of several records also has the format of each event. */
  format?: FormatInfo;
  formats?: (FormatInfo | undefined)[];
}

/** What leaves the parsing stage. `offset` is its place in its stream. */
export type ParsedItem = ParsedEntry | { kind: 'reject'; offset: number; reject: Reject };

/** Stored as JSON in checkpoints, so its fields keep their names. */
export interface LineParserState extends FramerState {
  version: 1;
  recogniser: FormatDetectorState;
  /** The last time that was logged without a zone, by which autumn's repeated hour is read. */
  lastLocal?: number;
  /** That time may have been in either pass of the hour. */
  isLastUnsure?: boolean;
}

type LogReader = { detector: FormatDetector<Action, Format>; builder: EventBuilder; dropsLogged?: boolean };
type FeedReader = { detector: FormatDetector<ControlItem> };

function isComment({ text }: FramedRecord): boolean {
  return text.startsWith('#');
}

/**
 * Turns the lines of one stream, in order, into journal entries and rejects. A store's log never gives control
 * records, whatever it holds. A webhook is given as one line: `{"received_at": ISO, "headers": {...}, "body": {...}}`.
 */
export class LineParser {
  /** The file's path or the object's key, which events and rejects cite. It changes when the file is renamed. */
  source: string;
  /** Every record is counted here, whether or not it gives an item. */
  readonly counter = new RecordCounter();
  private readonly options: FormatOptions;
  private readonly times: TimeReader;
  private readonly framer: RecordFramer;
  private readonly reader: LogReader | FeedReader;

  /** `saved` is what `save` gave after the previous line. Throws a UserError for options that contradict each other. */
  constructor(stream: ParseTarget & { source: string; saved?: LineParserState }) {
    const { options = {}, saved } = stream;
    const times = new TimeReader(options.timeZone, options.dateOrder, saved);
    this.times = times;
    const rules = options.rules?.map((rule) => new RewriteRule(rule));
    const context: ParseContext = {
      timeOf: (value) => times.timeOf(value),
      serves: options.serves,
      bucketDomains: options.bucketDomains,
      hasRuleFor: rules && ((action) => rules.some((rule) => rule.matches(action))),
      onProtocol: 'control' in stream ? undefined : stream.onProtocol,
    };
    this.source = stream.source;
    this.options = options;
    this.framer = new RecordFramer(
      framingOptionsOf(options, 'control' in stream ? CONTROL_FORMATS : formatsFor(options)),
      saved,
    );
    this.reader =
      'control' in stream
        ? { detector: new FormatDetector<ControlItem>(CONTROL_FORMATS, times, saved?.recogniser) }
        : {
            detector: new FormatDetector<Action, Format>(
              formatsFor(options),
              context,
              saved?.recogniser,
              formatChoiceOf(options),
            ),
            builder: new EventBuilder(stream, options, rules),
            dropsLogged: stream.dropsLogged,
          };
  }

  /** The format of a store's log, once it is known. */
  get format(): FormatInfo | undefined {
    return 'builder' in this.reader ? this.reader.detector.format : undefined;
  }

  /**
   * Takes a line without its ending, and never throws. It gives at most one reject a line, and then the entries. It
   * gives nothing for a record that is ignored, or for a part of a record that ends on a later line.
   */
  parse(text: string, line: number, offset = 0): ParsedItem[] {
    return this.itemsOf(this.frame(text, line), offset);
  }

  /** The first half of `parse`, for a caller that reorders records before it gives them to `itemsOf`. */
  frame(text: string, line: number): FramedRecord[] {
    return this.framer.frame(text, line);
  }

  /** Call this at the end of a finished stream. It parses or rejects a last record that was never completed. */
  finish(): ParsedItem[] {
    return this.itemsOf(this.framer.finish(), 0);
  }

  save(): LineParserState {
    const { time: lastLocal, isUnsure: isLastUnsure } = this.times.lastLocal ?? {};
    return { version: 1, recogniser: this.reader.detector.save(), ...this.framer.save(), lastLocal, isLastUnsure };
  }

  itemsOf(records: FramedRecord[], offset: number): ParsedItem[] {
    const { reader } = this;
    return 'builder' in reader ? this.eventItems(reader, records, offset) : this.controlItems(reader, records, offset);
  }

  /** All events of a line go into one entry. */
  private eventItems(reader: LogReader, records: FramedRecord[], offset: number): ParsedItem[] {
    const { detector, builder, dropsLogged } = reader;
    const events: Event[] = [];
    const recordsWithEvents: FramedRecord[] = [];
    const formats: ParsedEntry['formats'] = records.length > 1 ? [] : undefined;
    let delivery: string | undefined;
    let used = 0;
    const rejects = this.tryEach(records, offset, (record) => {
      const actions = detector.parse(record);
      if (!actions && !isComment(record)) throw new Unreadable(whyNotALog(record, detector.format?.name, this.options));
      if (typeof actions !== 'object') return actions ?? 'header';
      const before = events.length;
      for (const action of actions.slice(0, MAX_EVENTS_PER_RECORD)) {
        const event = builder.eventOf(action, this.source, record.line, detector.lastFormat, record.json);
        if (!event) continue;
        if (this.times.isUnsure(event.time)) event.timeUnsure = true;
        if (event.store !== (events[0] ?? event).store) throw new Unreadable('one line holds events of several stores');
        events.push(!record.json && record.text.length > MAX_PINNED_CHARS ? detached(event) : event);
        formats?.push(detector.lastFormat);
        // A batch of records may be sent again with other records in it, so only a lone record's id identifies a line.
        if (records.length === 1 && action.delivery) delivery = ellipsize(action.delivery, MAX_DELIVERY_CHARS);
      }
      if (events.length === before) return actions[0] ? builder.whyLeftOut(actions[0]) : 'unspecified';
      used++;
      if (!dropsLogged && recordsWithEvents.at(-1) !== record) recordsWithEvents.push(record);
      return 'used';
    });
    const first = events[0];
    if (!first) return rejects;
    const entry: EventsEntry = {
      kind: 'events',
      // An array that was pushed to has room for 17, which each collection of garbage would copy.
      events: events.length === 1 ? [first] : events,
      // The stream's format decides, because a store keeps the longest lateness that it was ever given.
      latenessMs: detector.format?.latenessMs ?? 0,
      origin: delivery === undefined ? undefined : { delivery },
      logged: dropsLogged ? undefined : loggedTextOf(recordsWithEvents),
    };
    const format = detector.lastFormat;
    const item: ParsedItem = { kind: 'entry', offset, time: first.time, entry, records: used, format, formats };
    return rejects.length > 0 ? [...rejects, item] : [item];
  }

  private controlItems({ detector }: FeedReader, records: FramedRecord[], offset: number): ParsedItem[] {
    const entries: ParsedItem[] = [];
    const rejects = this.tryEach(records, offset, (framed) => {
      const parsed = detector.parse(framed);
      if (!parsed && !isComment(framed)) throw new Unreadable(whyNotControl(framed));
      if (typeof parsed !== 'object') return parsed ?? 'header';
      for (const [index, { delivery, ...record }] of parsed.entries()) {
        const entry: ControlEntry = { kind: 'control', record, ...(delivery && { origin: { delivery } }) };
        if (isAudited(record)) entry.author = `feed:${this.source}`;
        entries.push({ kind: 'entry', offset, time: record.time, entry, records: Number(index === parsed.length - 1) });
      }
      return parsed.length > 0 ? 'used' : 'unspecified';
    });
    return [...rejects, ...entries];
  }

  /** Parses and counts every record, also after one has thrown. Gives a reject for each line's first that failed. */
  private tryEach(
    records: FramedRecord[],
    offset: number,
    parse: (record: FramedRecord) => 'used' | IgnoreReason,
  ): ParsedItem[] {
    const rejects: (ParsedItem & { reject: Reject })[] = [];
    for (const record of records) {
      try {
        if (record.fault !== undefined) throw new Unreadable(record.fault);
        this.counter.count(record.ignored ?? parse(record));
      } catch (error) {
        this.counter.count('rejected');
        if (rejects.at(-1)?.reject.line === record.line) continue;
        rejects.push({ kind: 'reject', offset, reject: rejectOf(this.source, record, error) });
      }
    }
    return rejects;
  }
}
