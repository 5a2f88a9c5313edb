import { DETECTORS } from '../../detectors/detectors.js';
import type { Act } from '../../model/act.js';
import type { AnyDetector, Coverage } from '../../model/detector.js';
import type { DrillTrail } from '../../model/drill.js';
import type { Event } from '../../model/event.js';
import type { FeedWarning } from '../../model/feed-warning.js';
import type { GrantType } from '../../model/grant.js';
import type { GrantRecord } from '../../model/grant-schema.js';
import type { JournalEntry } from '../../model/journal.js';
import type { Alert, FindingRecord, IncidentRecord, SurfaceRecord } from '../../model/records.js';
import type { Settings } from '../../model/settings.js';
import type { StateChange, StateRow } from '../../model/state.js';
import { currentWarnings } from './control/warnings/current-warnings.js';
import type { CorrelationState } from './correlate/correlation-state.js';
import { CorrelateStage } from './correlate-stage.js';
import { type StoreCoverage, withBlindSpots } from './coverage.js';
import { inventory } from './inventory/inventory.js';
import { ShardStage } from './shard-stage.js';
import { joinChanges, type LazyChanges } from './state/lazy-changes.js';
import type { Evictions } from './state/tables.js';
import { type SignalFilter, unheardSignals } from './unheard-signals.js';

export interface EngineOptions {
  detectors?: readonly AnyDetector[];
  /** Called for each event as it is judged, with its actor, the trace that it left and what it picked up. */
  onAct?(act: Act): void;
}

/**
 * Both stages in one process. The engine is a function of its input: it uses event time and does no I/O, so the same
 * journal always gives the same verdicts, however often the state was saved and restored on the way.
 */
export class Engine {
  private readonly detectors: readonly AnyDetector[];
  private readonly shard: ShardStage;
  private readonly correlate: CorrelateStage;
  /** Set only during `retake`. */
  private passes: SignalFilter | undefined;

  /** Changes are tracked only if `saved` is given, even empty. Saved settings win over `settings`. */
  constructor(settings: Settings, saved?: Iterable<StateRow>, { detectors = DETECTORS, onAct }: EngineOptions = {}) {
    const rows = saved && [...saved];
    this.detectors = detectors;
    this.correlate = new CorrelateStage(settings, rows, detectors);
    this.shard = new ShardStage(settings, rows, {
      detectors,
      onAct,
      send: (signals, releasedAt) => {
        const passed = this.passes ? signals.filter(this.passes) : signals;
        if (!this.passes || passed.length > 0) this.correlate.takeSignals(passed, releasedAt);
      },
    });
  }

  /** The settings in force. */
  get settings(): Settings {
    return this.shard.settings;
  }

  /** The number of rows in its state. */
  get size(): number {
    return this.shard.size + this.correlate.size;
  }

  /** @internal */
  get verdicts(): CorrelationState {
    return this.correlate.verdicts;
  }

  /** @internal The last entry's events that were second copies, as when CloudTrail gives a call to two accounts. */
  get lastRepeats(): readonly Event[] {
    return this.shard.lastRepeats;
  }

  /** @internal */
  drillTrail(id: string): DrillTrail {
    return { sighting: this.shard.drills.sighting(id), verdict: this.correlate.drills.get(id) };
  }

  /** Returns false, and changes nothing, if the entry was taken before. */
  take(entry: JournalEntry): boolean {
    const isNew = this.shard.take(entry);
    if (isNew) this.correlate.take(entry);
    return isNew;
  }

  /** @internal For an entry that only the shard stage lacks. Its signals are dropped, except those that pass. */
  retake(entry: JournalEntry, passes: SignalFilter = () => false): void {
    this.passes = passes;
    this.shard.take(entry);
    this.passes = undefined;
  }

  /** @internal The filter for `retake`, if the detectors with these names judged the entry first. */
  unheardSignals(earlier: readonly string[]): SignalFilter {
    return unheardSignals(this.correlate, earlier);
  }

  /** Ends the input: every buffered event is judged, without waiting for late events or for a claim. */
  settle(): void {
    this.shard.settle();
  }

  takeAlerts(): Alert[] {
    return this.correlate.takeAlerts();
  }

  /** The rows that changed since the last call. */
  takeChanges(): StateChange[] {
    return [...this.takeLazyChanges()];
  }

  /** @internal The same, for a caller that reads them one by one, or only wants their record freed. */
  takeLazyChanges(): LazyChanges {
    return joinChanges([this.shard.takeLazyChanges(), this.correlate.takeLazyChanges()]);
  }

  /** @internal The correlate stage's part of `takeChanges`. */
  takeVerdictChanges(): StateChange[] {
    return this.correlate.takeChanges();
  }

  /** Its whole state. Serialise the rows before it takes more input. */
  *rows(): Iterable<StateRow> {
    yield* this.shard.rows();
    yield* this.correlate.rows();
  }

  /** A store's time; undefined before its first event. */
  clockOf(store: string): number | undefined {
    return this.shard.clockOf(store);
  }

  /** In the order in which they began. */
  incidents(): IncidentRecord[] {
    return this.verdicts.incidents();
  }

  /** In the order in which they were raised. */
  findings(): FindingRecord[] {
    return this.verdicts.findings();
  }

  /** The riskiest first. */
  surfaces(): SurfaceRecord[] {
    return inventory(this.shard.folders(), this.verdicts.all());
  }

  /** What each store's log shows, and what each detector therefore cannot see there. */
  coverage(): StoreCoverage[] {
    return withBlindSpots(this.shard.coverage(), this.settings, this.detectors);
  }

  /** The sanctions, stops or claims that are in force at `now`, or will come into force. */
  grants(type: GrantType, now: number): GrantRecord[] {
    return this.shard.grants(type, now);
  }

  /** `coverage` without the blind spots, which take most of its time. */
  storeCounts(): Coverage[] {
    return this.shard.coverage();
  }

  /** What is wrong with the control feed. */
  feedWarnings(counts = this.storeCounts()): FeedWarning[] {
    return currentWarnings(this.shard.raisedWarnings(), this.settings, counts);
  }

  /** How many rows each table has evicted to stay within its budget. The least suspicious go first. */
  dropped(): Evictions[] {
    return [...this.shard.dropped(), ...this.correlate.dropped()];
  }
}
