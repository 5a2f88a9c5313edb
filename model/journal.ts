import type { ControlRecord } from './control.js';
import type { Event } from './event.js';
import type { Settings } from './settings.js';
import type { Registration } from './synthetic.js';
import type { TriageEntry } from './triage.js';

/** Identifies a record, so that a second delivery is recognised. Two identical lines have different origins. */
export type Origin =
  /** One generation of a stream, and an offset in it that only grows. */
  | { stream: string; offset: number }
  /** The sender's own id for the delivery. */
  | { delivery: string };

/** The events of one logged record, all of one store. */
export interface EventsEntry {
  kind: 'events';
  events: Event[];
  /** How far out of order this record's source may be. */
  latenessMs: number;
  origin?: Origin;
  /** The record as it was logged, with secrets masked. It is kept for people, and no verdict depends on it. */
  logged?: string;
}

export interface ControlEntry {
  kind: 'control';
  record: ControlRecord;
  /** Who filed a claim, sanction or stop: a token's name, or `feed:SOURCE`. It is outside the record, which is untrusted. */
  author?: string;
  origin?: Origin;
  /** It was dated in the future when it was read. If it is redated, `record` has the corrected times. */
  ahead?: { byMs: number; isRedated: boolean };
}

/** Advances the time of a store that has no events: to its newest event plus the time that its sources were idle. */
export interface TickEntry {
  kind: 'tick';
  store: string;
  time: number;
  /** It is known to be no later: a clock that is well ahead is set back, and events that are far ahead are wrong. */
  isReset?: boolean;
}

interface SettingsEntry {
  kind: 'settings';
  settings: Settings;
  /** When the daemon applied them, by its wall clock. Incidents that leave shadow alert as of then. */
  time?: number;
}

interface RegistrationEntry {
  kind: 'registration';
  registration: Registration;
}

/** The engine's whole input. The same entries in the same order always give the same state and verdicts. */
export type JournalEntry = EventsEntry | ControlEntry | TickEntry | SettingsEntry | RegistrationEntry | TriageEntry;
