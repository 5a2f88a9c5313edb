import type { JournalEntry } from '../../../../model/journal.js';
import type { StateChange, StateRow } from '../../../../model/state.js';
import type { TriageEntry } from '../../../../model/triage.js';
import type { Assignment, ConsumerRecord, OffsetRange } from '../../../adapters/kafka/client.js';
import { settingsOf, watchedStores } from '../../../config/config.js';
import { CorrelateStage } from '../../../engine/correlate-stage.js';
import { StateTables } from '../../../engine/state/tables.js';
import type { Message } from '../../../outputs/message.js';
import { alertMessage } from '../../shared/commit/alert-message.js';
import type { StagedChanges } from '../../shared/commit/commit.js';
import { decodeMessage } from '../messages/envelope.js';
import { type ReportMessage, type SignalsMessage, signalsMessageSchema } from '../messages/message-schemas.js';
import type { Services } from '../services.js';
import { CollectorProgressTracker } from '../state/collector-progress.js';
import { POSITION } from '../state/partition-position.js';
import { AlertDispatcher, rebuiltMessage } from './alert-dispatcher.js';
import type { FencedState } from './fenced-state.js';
import { ShardWatermarks } from './shard-watermarks.js';
import { SignalGate } from './signal-gate.js';
import { COMMIT_EVERY_MS, REBUILT, StageWorker } from './stage-worker.js';

/** Runs the correlate stage on the signals topic's one partition, so it owns findings, incidents, triage and alerts. */
export class CorrelateWorker extends StageWorker {
  private readonly stage: CorrelateStage;
  private readonly tables: StateTables;
  private readonly shards: ShardWatermarks;
  private readonly progress: CollectorProgressTracker;
  private readonly gate: SignalGate;
  private readonly dispatcher: AlertDispatcher;
  private readonly openedAt = Date.now();
  /** The alerts that the next commit puts in the outbox. */
  private alerts: Message[] = [];
  /** A person is waiting for a triage decision or a reload to take effect. */
  private isCommitUrgent = false;
  /** Since the last commit, the stage has only queued signals. */
  private hasOnlyQueued = true;
  private positionShownAt = 0;

  constructor(services: Services, assignment: Assignment, saved: FencedState) {
    super(services, assignment, saved);
    const { rows, daemon, store } = saved;
    this.progress = new CollectorProgressTracker(services.redis);
    this.stage = new CorrelateStage(settingsOf(services.config()), rows);
    this.tables = new StateTables('reports', rows);
    this.shards = new ShardWatermarks(this.tables, services.topics.partitions);
    this.dispatcher = new AlertDispatcher(services, assignment, store, daemon, this.stage);
    this.gate = new SignalGate({
      stage: this.stage,
      watermarks: this.shards,
      endsOfBacklog: (moment) => this.endsOfBacklog(moment),
      now: Date.now,
    });
  }

  get size(): number {
    return this.stage.size;
  }

  protected override get revision(): string {
    return `${this.position.cursor} ${this.stage.queue.size}`;
  }

  marks(): Record<string, number> {
    return this.stage.marks();
  }

  *rows(): Iterable<StateRow> {
    yield* this.stage.rows();
    yield* [...this.tables.all(), this.position.row];
  }

  takeChanges(): StateChange[] {
    return [...this.stage.takeChanges(), ...this.tables.takeChanges(), this.position.row];
  }

  async take(messages: ConsumerRecord[]): Promise<void> {
    for (const message of messages) {
      const body = await this.read(message, this.services.topics.signals, (value) =>
        decodeMessage(value, signalsMessageSchema),
      );
      if (body) await this.takeMessage(body);
      this.position.next = message.offset + 1;
    }
    await this.idle();
  }

  override async idle(): Promise<void> {
    const queued = this.stage.queue.size;
    await this.gate.release();
    this.hasOnlyQueued &&= this.stage.queue.size === queued && this.journal.entries === this.lastCommit.entries;
    for (const alert of this.stage.takeAlerts()) {
      this.alerts.push(alertMessage(alert, (store) => this.shards.historyUntil(store)));
    }
    if (this.alerts.length > 0 || this.isCommitUrgent) return this.commit();
    return this.gate.awaitsBacklog && this.hasOnlyQueued ? this.showPosition() : super.idle();
  }

  override async close(): Promise<void> {
    await this.dispatcher.close();
    await super.close();
  }

  /** A rebuild skips the journal after the snapshot: Kafka has those entries too, in their order among the signals. */
  async begin(saved: FencedState): Promise<void> {
    const { name, position, services } = this;
    if (saved.store.wasEmpty && saved.rows.length > 0) {
      services.log.error({ stage: name, offset: position.next ?? 0 }, REBUILT);
      this.alerts.push(rebuiltMessage(Date.now()));
    }
    position.useTopic(services.topics.signals);
    await this.openJournal(saved);
    await this.dispatcher.start();
    await this.commit();
    services.log.info('this process now owns the correlate stage, and sends the alerts');
  }

  protected prepareCommit(): StagedChanges[] {
    this.isCommitUrgent = false;
    this.hasOnlyQueued = true;
    return [this.dispatcher.outbox.stage(this.alerts.splice(0)), { changes: [{ ...POSITION, value: undefined }] }];
  }

  /**
   * Stands in for a commit while signals wait for a backlog. Kafka keeps them for the next owner, and the gate bounds
   * their number. The row is only for those who watch the stage's lag, and the next commit removes it.
   */
  private async showPosition(): Promise<void> {
    if (Date.now() - this.positionShownAt < COMMIT_EVERY_MS) return;
    await this.store.commit({ daemon: [this.position.row] });
    this.positionShownAt = Date.now();
  }

  private async takeMessage(message: SignalsMessage): Promise<void> {
    if (message.kind === 'report') this.takeReport(message);
    else if (message.kind === 'settings') this.takeEntry(message);
    else if (message.kind === 'triage') this.takeEntry(message.entry);
    else if (message.kind === 'audit') this.takeAudit(message.entries);
    else if (message.kind === 'notice') await this.dispatcher.send(message);
    else await this.dispatcher.execute(message);
  }

  private takeReport(report: ReportMessage): void {
    if (!this.shards.admit(report)) return;
    const { shard, signalled, progress } = report;
    for (const { entry, ...each } of signalled) this.stage.takeReport({ shard, entry, signalled: [each] });
    if (progress) this.stage.takeReport({ shard, entry: progress.entry, signalled: [] });
  }

  private takeAudit(entries: readonly TriageEntry[]): void {
    for (const entry of entries) {
      this.stage.take(entry);
      this.journal.add(entry);
      this.isCommitUrgent ||= entry.action !== 'run.claim';
    }
  }

  private takeEntry(entry: JournalEntry): void {
    // A triage decision that is read again, as in a rebuild, must find the incident as its author saw it.
    if (entry.kind === 'triage' && entry.time < this.openedAt) this.gate.releaseToWatermarks();
    this.stage.take(entry);
    this.journal.add(entry);
    this.isCommitUrgent = true;
  }

  private async endsOfBacklog(moment: number): Promise<OffsetRange[] | undefined> {
    const { broker, topics, config } = this.services;
    await this.progress.exchange();
    if (!this.progress.hasRead(watchedStores(config()), moment)) return undefined;
    return broker.offsets(topics.events).catch(() => undefined);
  }
}
