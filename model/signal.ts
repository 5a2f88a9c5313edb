import type { DetectorName } from './detector-settings.js';
import type { Event } from './event.js';
import type { Place, Sign, Verdict } from './finding.js';

/** A verdict on a finding. It carries only the evidence that has not been sent before. */
export interface VerdictSignal extends Place {
  type: 'verdict';
  finding: string;
  sign: Sign;
  isShadow: boolean;
  at: number;
  verdict: Verdict;
  returnOf?: string;
}

/** A surface with open findings was wiped or stopped. */
export interface Teardown {
  store: string;
  prefix: string;
  at: number;
  findings: string[];
  /** The delete that completed a wipe. A stop has none. */
  event?: Event;
}

/**
 * What the shard stage tells the correlate stage, as plain JSON. Signals of one space must arrive in order; between
 * spaces and stores any order gives the same findings.
 */
export type Signal =
  | DrillSignal
  | VerdictSignal
  | ({ type: 'teardown' } & Teardown)
  | { type: 'hint'; detector: DetectorName; hint: unknown };

/** A drill's board was judged apart from all other events. It is sent alone. */
export interface DrillSignal {
  type: 'drill';
  id: string;
  store: string;
  page: boolean;
  /** The signals of each of its events that gave any. */
  batches: Signal[][];
  sanctioned: boolean;
  /** How a detector failed on it. */
  fault?: string;
}

/** When an event is due to leave its store's reorder buffer: its own time plus the store's lateness. */
export interface ReleaseTime {
  store: string;
  at: number;
}

/** The signals of one event, with its release time. */
export interface SignalBatch extends ReleaseTime {
  signals: Signal[];
}
