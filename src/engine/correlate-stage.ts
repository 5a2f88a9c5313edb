import { DETECTORS } from '../../detectors/detectors.js';
import type { AnyDetector } from '../../model/detector.js';
import type { JournalEntry } from '../../model/journal.js';
import type { Alert } from '../../model/records.js';
import type { Settings } from '../../model/settings.js';
import type { ReleaseTime, Signal, SignalBatch } from '../../model/signal.js';
import type { StateRow, Table } from '../../model/state.js';
import { auditEntriesOf } from './control/control-audit.js';
import { CorrelationState } from './correlate/correlation-state.js';
import { SignalQueue } from './correlate/signal-queue.js';
import { DrillVerdicts } from './drill/drill-verdicts.js';
import { StatefulStage } from './state/stage.js';

const MAX_SHARDS = 10_000;

/** The signals that one journal entry caused in a shard. A shard that repeats its work sends the same report. */
export interface ShardReport {
  /** From `shardName`. */
  shard: string;
  /** The entry's number in that shard's journal. */
  entry: number;
  signalled: SignalBatch[];
}

/** The second stage: takes signals, settings and triage decisions, and gives alerts. */
export class CorrelateStage extends StatefulStage {
  /** For reading its findings and incidents. */
  readonly verdicts: CorrelationState;
  /** The reports that wait for `release`. */
  readonly queue: SignalQueue;
  readonly drills: DrillVerdicts;
  private readonly lastReports: Table<{ shard: string; entry: number }>;
  private alerts: Alert[] = [];

  constructor(settings: Settings, saved?: readonly StateRow[], detectors: readonly AnyDetector[] = DETECTORS) {
    super('correlate', settings, saved);
    this.lastReports = this.tables.open('shard-marks', MAX_SHARDS);
    this.queue = new SignalQueue(this.tables);
    this.drills = new DrillVerdicts(this.tables);
    this.verdicts = new CorrelationState(this.tables, this.config, detectors);
  }

  /** Takes settings and triage, and audits control records. Other entries are the shard stage's. */
  take(entry: JournalEntry): void {
    if (entry.kind === 'settings') {
      this.dropStoresMissingFrom(entry.settings);
      this.alerts.push(...this.verdicts.configure(entry.settings, entry.time));
    } else if (entry.kind === 'control') for (const each of auditEntriesOf(entry)) this.verdicts.triage(each);
    else if (entry.kind === 'triage') this.alerts.push(...this.verdicts.triage(entry));
  }

  /** Takes the signals of one event. */
  takeSignals(signals: readonly Signal[], { store, at }: ReleaseTime): void {
    this.ageClock.observe(store, at);
    const [first] = signals;
    if (first?.type === 'drill') this.alerts.push(...this.drills.take(first, this.settings, this.verdicts.silences()));
    else this.alerts.push(...this.verdicts.take(signals));
  }

  /** Queues a report from a shard in another process. The caller must drop repeats, using `lastEntryOf`. */
  takeReport({ shard, entry, signalled }: ShardReport): void {
    this.lastReports.set(shard, { shard, entry });
    for (const each of signalled) this.queue.add(shard, each);
  }

  /** Takes the queued signals in order of release time, up to the time given for each store; by default all. */
  release(until: (store: string) => number = () => Number.POSITIVE_INFINITY): void {
    for (const batch of this.queue.release(until)) this.takeSignals(batch.signals, batch);
  }

  /** The last entry that a shard has reported on, or -1. */
  lastEntryOf(shard: string): number {
    return this.lastReports.get(shard)?.entry ?? -1;
  }

  /** For each shard that has reported, its last entry. */
  marks(): Record<string, number> {
    return Object.fromEntries(Array.from(this.lastReports.values(), ({ shard, entry }) => [shard, entry]));
  }

  takeAlerts(): Alert[] {
    const { alerts } = this;
    this.alerts = [];
    return alerts;
  }
}
