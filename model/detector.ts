import type { Act } from './act.js';
import type { Actor } from './actor.js';
import type { DetectorName, Tuning } from './detector-settings.js';
import type { Event, Op, Outcome } from './event.js';
import type { Citation, Finding, Place, Sign, Verdict } from './finding.js';
import type { Settings } from './settings.js';
import type { Teardown } from './signal.js';
import type { Tables } from './state.js';

/** What a detector may ask about runs: the config's `fleet`, and what the control feed had said by a given time. */
export interface FleetView {
  /** Whether the actor is an agent run: one that the feed or the log names, or one that matches the config's `fleet`. */
  includes(actor: Actor, event: Event): boolean;
  /** When the actor was stopped, if it was and has not been started again. */
  stoppedAt(actor: Actor, event: Event): number | undefined;
  /** When the place that the event names was stopped, and the prefix that the stop gave. */
  stoppedPlace(event: Event): { prefix: string; at: number } | undefined;
  startedAt(actor: Actor, time: number): number | undefined;
  /** Whether the run was given this principal; undefined if the feed does not say. */
  wasGiven(actor: Actor, event: Event): boolean | undefined;
  holdsClaim(actor: Actor, event: Event): boolean;
  /** Runs started in the whole hours between two times. */
  starts(from: number, to: number): number;
  /** Tasks that these runs completed; undefined if the feed reports no work or was silent. */
  work(runs: Iterable<string>, from: number, to: number): number | undefined;
}

/** The findings that are open in the shard stage. */
export interface OpenFindings {
  /** The prefixes in the act's space at which a sign has an open finding. */
  prefixesOf(sign: Sign, act: Act): readonly string[];
  /** The prefixes in the act's space at which a strong finding about traces is open. */
  boardsIn(act: Act): readonly string[];
  /** When each folder of the act's space was last wiped or stopped. Older evidence belongs to an earlier board. */
  teardownsIn(act: Act): (folder: string) => number;
  /** Whether the act names an entry of a board that was torn down. Only its latest entries are remembered. */
  wasWiped(act: Act): boolean;
  /** Raises a finding at the prefix or adds to the open one. Cite each event only once. */
  report(sign: Sign, act: Act, prefix: string, verdict: Verdict): void;
  /**
   * Adds evidence to the open finding at the prefix, which spares the detector the wording of a verdict. Returns false,
   * and does nothing, if the finding needs a whole verdict from `report`.
   */
  cite(sign: Sign, act: Act, prefix: string, citation: Citation): boolean;
}

interface BaseContext<Name extends DetectorName> {
  tables: Tables;
  settings(): Settings;
  tuning(store: string): Tuning<Name>;
}

export interface ShardContext<Name extends DetectorName, Hint = never> extends BaseContext<Name> {
  fleet: FleetView;
  findings: OpenFindings;
  /** Whether the store's log keeps the order of events that have the same time. One that comes in batches does not. */
  keepsOrder(store: string): boolean;
  /** Whether the store's records may come long after later ones. Only then are acts revised. */
  mayBeLate(store: string): boolean;
  /**
   * Wraps a watcher that is only right in order of time. While a store's records come late, it gets the acts that
   * `isNeeded` picks once those before them have come, which may take hours. Call it at most once.
   */
  inOrder(watch: (act: Act) => void, isNeeded: (act: Act) => boolean): (act: Act) => void;
  /** Sends plain JSON to this detector's part in the correlate stage. */
  hint(hint: Hint): void;
}

export interface CorrelateContext<Name extends DetectorName> extends BaseContext<Name> {
  finding(id: string): Finding | undefined;
  findings(): Iterable<Finding>;
  /** Raises a finding that rests on several spaces. */
  raise(sign: Sign, place: Place, at: number, verdict: Verdict, returnOf?: string): void;
}

/** A detector's part in the correlate stage. What it raises must not depend on the order of these calls. */
export interface Correlator<Hint = never> {
  onHint?(hint: Hint): void;
  /** A finding was raised, became more severe or gained a trait. */
  onFinding?(finding: Finding): void;
  onTeardown?(teardown: Teardown): void;
}

/** A passing reason why a detector cannot judge. */
export type Doubt =
  | 'silent-feed'
  | 'forgotten-claims'
  | 'forgotten-sanctions'
  | 'forgotten-stops'
  | 'forgotten-runs'
  | 'repeated-hour'
  | 'late-log';

/** What a store's log and the control feed have shown so far. */
export interface Coverage {
  store: string;
  events: number;
  /** Events that came later than the store's lateness. They were still used. */
  late: number;
  /** The time of the newest event. Left out by the first release, and so until the next event after an upgrade. */
  lastEventAt?: number;
  /** Events on which a detector failed, with the first failure. The other detectors still saw them. */
  faults?: { count: number; first: string };
  writes: number;
  reads: number;
  listings: number;
  failures: number;
  actors: number;
  /** Events by how their actor was identified. */
  identified: Record<Actor['certainty'], number>;
  isGoverned: boolean;
  /** A sanction for everyone covers the whole store. */
  isSanctioned?: true;
  hasFeed: boolean;
  hasWork: boolean;
  /** Whether the config declares a fleet, or the control feed names runs. */
  hasFleet: boolean;
  /** Events by actors of the fleet, and how many such actors could be told apart. */
  fleetEvents: number;
  fleetActors: number;
  /** Left out if there is none. */
  doubts?: Doubt[];
}

export interface DetectorBlindSpot {
  /** `blind` if the detector can find nothing at all. */
  extent: 'blind' | 'partly';
  why: string;
  fix: string;
}

/** What a watcher may choose its acts by. */
export interface ActKind {
  op: Op;
  outcome: Outcome;
  /** The act has a `left`. */
  hasLeft: boolean;
  hasHandoffs: boolean;
  /** The control feed or the log names the actor's run. */
  isByRun: boolean;
  isSanctioned: boolean;
  isRevised: boolean;
}

/** One part of a detector in the shard stage. */
export interface Watcher {
  /** Whether to be shown acts of this kind; by default all are. The answer is kept, so it must depend on nothing else. */
  wants?(kind: ActKind): boolean;
  watch(act: Act): void;
}

/** A function stands for one watcher that wants every act. */
export type Watchers = readonly Watcher[] | Watcher['watch'];

export const listWatchers = (watchers: Watchers): readonly Watcher[] =>
  typeof watchers === 'function' ? [{ watch: watchers }] : watchers;

/** A detector uses event time, does no I/O and keeps all its state in tables, so that a replay agrees with it. */
export interface Detector<Name extends DetectorName = DetectorName, Hint = never> {
  name: Name;
  /** Its part in the shard stage: each watcher gets the acts of a space that it wants, in order. */
  watch(context: ShardContext<Name, Hint>): Watchers;
  /** It also gets the first write in a space with an unusual name, as an act that creates that name in the parent. */
  readsSpaceNames?: boolean;
  /** It also gets an earlier act again, with `isRevised`, when a late record changes it. */
  readsRevisions?: boolean;
  correlate?(context: CorrelateContext<Name>): Correlator<Hint>;
  blindSpots(coverage: Coverage): DetectorBlindSpot[];
}

// biome-ignore lint/suspicious/noExplicitAny: a list of detectors cannot name each one's settings and hints
export type AnyDetector = Detector<any, any> & { name: DetectorName };
