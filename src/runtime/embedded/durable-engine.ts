import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { DETECTORS } from '../../../detectors/detectors.js';
import type { AnyDetector } from '../../../model/detector.js';
import { DETECTORS_VERSION } from '../../../model/detectors-version.js';
import type { JournalEntry } from '../../../model/journal.js';
import type { Settings } from '../../../model/settings.js';
import type { StateChange, StateRow } from '../../../model/state.js';
import { SECOND_MS } from '../../../model/time.js';
import { type StateStore, tableOf } from '../../adapters/state-store.js';
import { blockEnd, unpackEntries } from '../../archive/formats/block.js';
import { ENGINE_JOURNAL } from '../../archive/formats/journal-names.js';
import type { Archive } from '../../archive/write/archive.js';
import type { JournalWriter } from '../../archive/write/journal-writer.js';
import { RecoveryLog } from '../../archive/write/recovery-log.js';
import { Engine } from '../../engine/engine.js';
import { journalEndRow, type StagedChanges } from '../shared/commit/commit.js';

const VERDICTS_MARK = { table: 'recovery', key: 'verdicts' };
/** Bounds what a start after a kill does again. Each write to the tail costs time too, however little it holds. */
const MAX_TAIL = { cpuMs: 3 * SECOND_MS, writes: 10_000 };

export interface DurableEngineOptions {
  dataDir: string;
  state: StateStore;
  archive: Archive;
  /** For an engine that has saved none. */
  settings: Settings;
  /** How many of the journal's entries the last commit covers. */
  entries: number;
  detectors?: readonly AnyDetector[];
  /** The process's CPU time. */
  cpuMs?(): number;
}

/** Says how far the correlate stage's saved rows go. */
interface VerdictsMark {
  /** How many of the journal's entries it had taken. */
  end: number;
  /** From `fingerprintOf`. */
  judgedBy: string;
}

interface RecoveredEngine {
  engine: Engine;
  /** The time that the tail took to replay. */
  tailMs: number;
  /** Deletes the shard stage's rows, which a data folder of format 1 has in its state store. */
  migration: StateChange[];
}

const isShardRow = ({ table }: StateRow): boolean => table.startsWith('shard.');

/** Changes with the built-in detectors' version, and when a plugin's detector is added or removed. */
function fingerprintOf(detectors: readonly AnyDetector[]): string {
  return [DETECTORS_VERSION, ...detectors.map(({ name }) => name)].join(' ');
}

function ownCpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** Loads each stage as it was last saved, and gives it the entries that came after. */
async function recover(
  saved: StateRow[],
  log: RecoveryLog,
  options: Required<DurableEngineOptions>,
): Promise<RecoveredEngine> {
  const { settings, entries, detectors, cpuMs } = options;
  const { rows = [], entry: from = entries } = (await log.loadSnapshot()) ?? {};
  const engine = new Engine(settings, saved.concat(rows.splice(0).filter(isShardRow)), { detectors });
  const verdicts = tableOf<VerdictsMark>(saved, VERDICTS_MARK.table).get(VERDICTS_MARK.key);
  const { judgedBy = '' } = verdicts ?? {};
  const unheard = judgedBy === fingerprintOf(detectors) ? undefined : engine.unheardSignals(judgedBy.split(' '));
  const began = cpuMs();
  for (const block of log.tail(saved, from, entries)) {
    const isCorrelated = blockEnd(block) <= (verdicts?.end ?? 0);
    for (const entry of unpackEntries(block)) {
      if (isCorrelated) engine.retake(entry, unheard);
      else engine.take(entry);
    }
    await yieldToEventLoop();
  }
  const migration = saved.filter(isShardRow).map(({ table, key }) => ({ table, key }));
  return { engine, tailMs: cpuMs() - began, migration };
}

/**
 * The embedded engine, with the journal as its write-ahead log. A commit saves the new entries, and the state is saved
 * seldom: the shard stage's in snapshots, and the correlate stage's as rows, with each alert, decision and snapshot.
 * So a start undoes no alert or decision, even if the detectors have changed, and any alert that it raises is new.
 *
 * Make one call at a time. If one rejects, the engine is ahead of the disk and the process must end.
 */
export class DurableEngine {
  readonly engine: Engine;
  private readonly migration: StateChange[];
  private tailMs: number;
  private hasDecision = false;
  private hasCommitted = false;

  /** Nothing is committed before the first `commit`, which must have the alerts that the engine holds by then. */
  static async open(given: DurableEngineOptions): Promise<DurableEngine> {
    const options = { detectors: DETECTORS, cpuMs: ownCpuMs, ...given };
    const { dataDir, state, archive, entries } = options;
    const saved = await state.load('engine');
    const log = new RecoveryLog(dataDir, saved);
    const recovered = await recover(saved, log, options);
    const journal = await archive.writer(ENGINE_JOURNAL, recovered.engine, entries, log);
    return new DurableEngine(options, journal, log, recovered);
  }

  private constructor(
    private readonly options: Required<DurableEngineOptions>,
    private readonly journal: JournalWriter,
    private readonly log: RecoveryLog,
    { engine, tailMs, migration }: RecoveredEngine,
  ) {
    [this.engine, this.tailMs, this.migration] = [engine, tailMs, migration];
  }

  /** The number that the journal's next entry gets. */
  get entries(): number {
    return this.journal.entries;
  }

  /** Never before the first commit, which a start waits for. */
  get isSnapshotDue(): boolean {
    const isTailLong = this.tailMs >= MAX_TAIL.cpuMs || this.log.tailLength >= MAX_TAIL.writes;
    return this.hasCommitted && (isTailLong || this.journal.isSnapshotDue);
  }

  /** Whether a start would have entries to replay that this process has committed. */
  get hasTail(): boolean {
    return this.hasCommitted && this.log.tailLength > 0;
  }

  /** Calls `onTaken` right after the engine has taken each entry. */
  take(entries: readonly JournalEntry[], onTaken: (entry: JournalEntry, isNew: boolean) => void): void {
    const began = this.options.cpuMs();
    for (const entry of entries) {
      const isNew = this.engine.take(entry);
      if (isNew) this.journal.add(entry);
      if (entry.kind === 'triage') this.hasDecision = true;
      onTaken(entry, isNew);
    }
    this.tailMs += this.options.cpuMs() - began;
  }

  /** Writes the entries to the archive, which frees their memory. A start drops those that no commit covers. */
  async flush(): Promise<void> {
    await this.journal.flush();
  }

  /** Saves the flushed entries and the staged changes in one transaction, and only then releases those. */
  async commit(staged: StagedChanges[], { hasAlerts = false, takesSnapshot = false } = {}): Promise<void> {
    const { engine, journal, log, options } = this;
    const savesVerdicts = hasAlerts || takesSnapshot || this.hasDecision || log.hasNewSnapshot;
    const verdicts = savesVerdicts ? engine.takeVerdictChanges() : [];
    const value: VerdictsMark = { end: journal.entries, judgedBy: fingerprintOf(options.detectors) };
    const mark = savesVerdicts ? [{ ...VERDICTS_MARK, value }] : [];
    await options.state.commit({
      engine: [...log.takeChanges(), ...verdicts, ...mark, ...this.migration.splice(0)],
      daemon: [journalEndRow(journal.entries), ...staged.flatMap(({ changes }) => changes)],
    });
    for (const each of staged) each.release?.();
    if (log.hasNewSnapshot) this.tailMs = 0;
    [this.hasDecision, this.hasCommitted] = [false, true];
    await log.committed();
    await journal.committed(verdicts, false);
    if (!takesSnapshot) return;
    await journal.snapshot(engine.takeLazyChanges());
    await this.commit([]);
  }

  close(): Promise<void> {
    return this.journal.close();
  }
}
