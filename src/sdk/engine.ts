import { z } from 'zod';
import { LineParser } from '../../collectors/parsing/line-parser.js';
import { DETECTORS } from '../../detectors/detectors.js';
import { UserError } from '../../model/errors.js';
import { filedRecordSchema } from '../../model/filed-record.js';
import type { JournalEntry } from '../../model/journal.js';
import type { Alert, FindingRecord, IncidentRecord, SurfaceRecord } from '../../model/records.js';
import { settingsSchema } from '../../model/settings.js';
import type { StateRow } from '../../model/state.js';
import { timeSchema } from '../../model/time.js';
import { Engine as OwnEngine } from '../engine/engine.js';
import { type Detector, wrapDetector } from './detector.js';
import { type ControlRecord, type EventInput, parseOrThrow, type Settings } from './inputs.js';

const STATE_FORMAT = 1;
/** A restored engine tracks changed rows, which the library never commits. They are discarded at this interval. */
const FORGET_EVERY_ENTRIES = 10_000;

const stateSchema = z.object({
  format: z.int().max(STATE_FORMAT, 'it was saved by a newer spoor'),
  rows: z.array(z.tuple([z.string(), z.string(), z.unknown()])),
});

/** What `save` gives. It is plain JSON, and every later release can go on from it. */
export type EngineState = z.output<typeof stateSchema>;

export interface EngineOptions {
  /** By default those that `state` was saved with, else spoor's own. */
  settings?: Settings;
  /** Your own, which run beside the built-in ones. */
  detectors?: readonly Detector[];
  state?: EngineState;
}

function rowsOf(state: EngineState): StateRow[] {
  const { rows } = parseOrThrow(stateSchema, structuredClone(state), 'not a saved state');
  return rows.map(([table, key, value]) => ({ table, key, value }));
}

/**
 * The engine behind `spoor scan` and the daemon, for a program that has the events already. It uses event time and
 * does no I/O. Wrong input throws and changes nothing.
 */
export class Engine {
  private readonly engine: OwnEngine;
  private readonly reader = new LineParser({
    store: 'default',
    storeIsDefault: true,
    source: 'program',
    options: { format: 'events', unwrap: false },
  });
  private events = 0;
  private entries = 0;

  constructor({ settings, detectors = [], state }: EngineOptions = {}) {
    const chosen = parseOrThrow(settingsSchema.strict(), settings ?? {}, 'wrong settings');
    const all = [...DETECTORS, ...detectors.map(wrapDetector)];
    if (new Set(all.map(({ name }) => name)).size < all.length) throw new UserError('two detectors have one name');
    this.engine = new OwnEngine(chosen, state && rowsOf(state), { detectors: all });
    if (state && settings) this.take({ kind: 'settings', settings: chosen });
  }

  /** Evidence cites the event's `source` and `line`: by default `program`, and its number among this object's events. */
  takeEvent(event: EventInput & { source?: string; line?: number }): void {
    const last = this.reader.parse(JSON.stringify(event ?? null), event?.line ?? this.events + 1).at(-1);
    if (last?.kind !== 'entry' || last.entry.kind !== 'events') {
      throw new UserError(`not an event: ${last?.kind === 'reject' ? last.reject.reason : 'expected an object'}`);
    }
    this.events++;
    const events = last.entry.events.map((each) => ({ ...each, source: event.source ?? each.source }));
    this.take({ kind: 'events', events, latenessMs: last.entry.latenessMs });
  }

  takeControl(record: ControlRecord): void {
    this.take({ kind: 'control', record: parseOrThrow(filedRecordSchema, record, 'not a control record') });
  }

  /** Says that a quiet store's time has moved on, so that its last events are judged. */
  tick(store: string, time: string): void {
    this.take({ kind: 'tick', store, time: parseOrThrow(timeSchema, time, 'not a time') });
  }

  /** Ends the input: every buffered event is judged, without waiting for late events or for a claim. */
  settle(): void {
    this.engine.settle();
  }

  /** The alerts since the last call. */
  takeAlerts(): Alert[] {
    return this.engine.takeAlerts();
  }

  /** In the order in which they began. */
  incidents(): IncidentRecord[] {
    return this.engine.incidents();
  }

  /** In the order in which they were raised. */
  findings(): FindingRecord[] {
    return this.engine.findings();
  }

  /** The riskiest first. */
  surfaces(): SurfaceRecord[] {
    return this.engine.surfaces();
  }

  /** By store, the events on which a detector threw, and the first such failure. The other detectors still saw them. */
  faults(): { store: string; count: number; first: string }[] {
    return this.engine.coverage().flatMap(({ store, faults }) => (faults ? { store, ...faults } : []));
  }

  /** What is wrong with the control records so far, such as a stop for a run that nobody knows. */
  warnings(): { kind: string; subject: string; summary: string }[] {
    return this.engine.feedWarnings().map(({ kind, subject, summary }) => ({ kind, subject, summary }));
  }

  /** A copy of its whole state. Alerts are no part of it, so take them first. */
  save(): EngineState {
    const copy = ({ table, key, value }: StateRow): EngineState['rows'][number] =>
      JSON.parse(JSON.stringify([table, key, value]));
    return { format: STATE_FORMAT, rows: Array.from(this.engine.rows(), copy) };
  }

  private take(entry: JournalEntry): void {
    this.engine.take(entry);
    if (++this.entries % FORGET_EVERY_ENTRIES === 0) this.engine.takeLazyChanges();
  }
}
