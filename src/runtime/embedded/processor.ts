import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { Alert } from '../../../model/records.js';
import type { StateChange } from '../../../model/state.js';
import type { Outbox } from '../../outputs/outbox.js';
import { alertMessage } from '../shared/commit/alert-message.js';
import { isBacklogCommitDue, type JournalProgress } from '../shared/commit/commit.js';
import type { Totals } from '../shared/commit/totals.js';
import type { EntryBatch } from '../shared/transport/transport.js';
import type { DurableEngine } from './durable-engine.js';

interface ProcessorOptions {
  durable: DurableEngine;
  totals: Totals;
  outbox: Outbox;
}

/** Feeds batches to the embedded engine, and decides when to commit. */
export class Processor {
  private readonly checkpoints: StateChange[] = [];
  private committed: JournalProgress;

  constructor(
    private readonly options: ProcessorOptions,
    private readonly now: () => number = () => performance.now(),
  ) {
    this.committed = { entries: options.durable.entries, at: now() };
  }

  /** One call at a time. If it rejects, the engine is ahead of the disk and the process must end. */
  async process(batches: EntryBatch[]): Promise<void> {
    const { durable, totals } = this.options;
    for (const { entries, counts = [], checkpoints = [], isHistorical = false } of batches) {
      durable.take(entries, (entry, isNew) => {
        if (isNew) {
          totals.count(entry, isHistorical);
          totals.countRepeats(durable.engine.lastRepeats);
        } else totals.countRedelivery(entry);
      });
      for (const each of counts) totals.addCounts(each);
      for (const checkpoint of checkpoints) this.checkpoints.push(checkpoint);
      await yieldToEventLoop();
    }

    await durable.flush();
    const { entries, isSnapshotDue } = durable;
    const alerts = durable.engine.takeAlerts();
    const canDefer = alerts.length === 0 && !isSnapshotDue && batches.every((batch) => batch.canDeferCommit);
    if (!canDefer || isBacklogCommitDue(this.committed, { entries, at: this.now() }))
      await this.commit(alerts, isSnapshotDue);
  }

  /** Call it after the last batch, unless that failed. It leaves the next start nothing to replay. */
  async finish(): Promise<void> {
    if (this.options.durable.hasTail) await this.commit([], true);
  }

  private async commit(alerts: Alert[], takesSnapshot: boolean): Promise<void> {
    const { durable, totals, outbox } = this.options;
    const staged = [
      { changes: this.checkpoints.splice(0) },
      { changes: totals.changes(), release: () => totals.committed() },
      outbox.stage(alerts.map((alert) => alertMessage(alert, (store) => totals.historyUntil(store)))),
    ];
    await durable.commit(staged, { hasAlerts: alerts.length > 0, takesSnapshot });
    this.committed = { entries: durable.entries, at: this.now() };
  }
}
