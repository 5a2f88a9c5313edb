import type { Logger } from 'pino';
import type { DrillDelivery } from '../../model/drill.js';
import type { StateChange, StateRow } from '../../model/state.js';
import { MINUTE_MS, toIso } from '../../model/time.js';
import { type StateStore, tableOf } from '../adapters/state-store.js';
import { deliveryKey } from './delivery.js';
import { DeliveryQueue, type DeliveryQueueStatus, type DeliveryStore } from './delivery-queue.js';
import { DrillDeliveries, isOnlyChecked, isPagingDrill } from './drill-deliveries.js';
import {
  describeFailures,
  type FailedDelivery,
  type FailedRow,
  type FailedSelection,
  loadFailures,
  type ResendResult,
  selectFailures,
} from './failed.js';
import { isEnding, type Message, subjectIdOf } from './message.js';
import { OpenSubjects } from './open-subjects.js';
import type { Output } from './output.js';
import { describePending, PENDING_TABLE, type PendingDelivery, type PendingRow } from './pending.js';
import { isRouted } from './route.js';
import type { SavedMap } from './saved-map.js';

const REMOVED = 'its output was removed from the config';
/** Long enough for a phone to ring, and for Alertmanager's default group_wait of 30 seconds. */
export const PAGE_HOLD_MS = MINUTE_MS;

export interface StagedMessages {
  /** To be committed together with whatever caused the messages. */
  changes: StateChange[];
  /** Starts sending. Call it once that commit is durable, and not before. */
  release(): void;
}

export interface OutboxOptions {
  state: StateStore;
  log: Logger;
  /** Called when the state store fails, so that deliveries can no longer be recorded. */
  onFailure(error: unknown): void;
}

export interface OutputStatus extends DeliveryQueueStatus {
  /** Alerts that were given up and are kept to be sent again, across restarts. */
  failed: number;
}

/**
 * Holds the messages that are pending for each output. A message is deleted only after it was sent, so a crash in
 * between sends it again under the same id. All of the outbox's rows are in tables whose names begin with `outbox`.
 */
export class Outbox {
  private readonly queues = new Map<string, DeliveryQueue>();
  private readonly subjects: OpenSubjects;
  private readonly failures: SavedMap<FailedRow>;
  private readonly drills: DrillDeliveries;
  /** The endings of drills that page. They are saved as pending, so a restart sends them. */
  private readonly held = new Map<NodeJS.Timeout, PendingRow>();
  private restored: PendingRow[];
  private order: number;

  constructor(
    private readonly options: OutboxOptions,
    saved: StateRow[],
  ) {
    const own = saved.filter(({ table }) => table.startsWith(PENDING_TABLE));
    this.order = own.reduce((last, { value }) => Math.max(last, (value as { order: number }).order), 0);
    this.restored = [...tableOf<PendingRow & { order: number }>(own, PENDING_TABLE).values()].sort(
      (a, b) => a.order - b.order,
    );
    this.subjects = new OpenSubjects(own, () => ++this.order);
    this.drills = new DrillDeliveries(own, () => ++this.order);
    this.failures = loadFailures(own);
  }

  /** Pending messages go by output name, so they follow a corrected URL. Those of a removed output count as failed. */
  async configure(outputs: Map<string, Output>): Promise<void> {
    const pending = byOutput(this.restored.splice(0));
    for (const [name, output] of outputs) {
      const queue = this.queues.get(name);
      if (queue) queue.replace(output);
      else this.openQueue(name, output, pending.get(name) ?? []);
      pending.delete(name);
    }
    for (const [name, queue] of this.queues) {
      if (outputs.has(name)) continue;
      this.queues.delete(name);
      pending.set(name, await queue.close(0));
    }
    for (const [name, messages] of pending) await this.giveUp(name, messages, REMOVED);
  }

  stage(messages: Message[]): StagedMessages {
    const pending: PendingRow[] = [];
    const held: PendingRow[] = [];
    const changes: StateChange[] = [];
    for (const message of messages) {
      const routes = [...this.queues].map(([name, { output }]): [string, Output, boolean] => [
        name,
        output,
        isRouted(message, output.route, this.subjects.isOpenAt(name, message)),
      ]);
      for (const [name, output, isTaken] of routes) {
        // A check opens nothing at the receiver, so there is nothing to end.
        const isChecked = isOnlyChecked(output, message);
        if (!isTaken || (isChecked && isEnding(message))) continue;
        const isHeld = isEnding(message) && isPagingDrill(output, message);
        (isHeld ? held : pending).push({ output: name, message });
        changes.push(this.pendingRow(name, message), ...(isChecked ? [] : this.subjects.markQueued(name, message)));
      }
      changes.push(...this.drills.markQueued(message, routes));
      if (isEnding(message))
        changes.push(...this.subjects.endAtRemovedOutputs(message, (name) => this.queues.has(name)));
    }
    const release = (): void => {
      this.enqueue(pending);
      for (const row of held) this.hold(row);
    };
    return { changes, release };
  }

  /** How far a drill's alert has got at each output; undefined before it is staged. */
  drillDeliveries(drill: string): DrillDelivery[] | undefined {
    return this.drills.get(drill);
  }

  /** Queues a message that no change of state goes with. Resolves once that is durable. */
  async send(message: Message): Promise<void> {
    const { changes, release } = this.stage([message]);
    await this.commit(changes);
    release();
  }

  status(): Record<string, OutputStatus> {
    const failed = byOutput(this.failures.values());
    return Object.fromEntries(
      [...this.queues].map(([name, queue]) => [name, { ...queue.status, failed: failed.get(name)?.length ?? 0 }]),
    );
  }

  pending(): PendingDelivery[] {
    return [...this.queues].flatMap(([output, { messages }]) =>
      messages.map((message) => describePending({ output, message })),
    );
  }

  /** Newest first. */
  failed(): FailedDelivery[] {
    return describeFailures(this.failures);
  }

  /** Queues failed deliveries again under their old ids. Resolves once that is durable. */
  async resend(selection: FailedSelection): Promise<ResendResult> {
    const { rows, unknown } = selectFailures(this.failures, selection);
    const result: ResendResult = { queued: [], superseded: [], noOutput: [], unknown };
    const pending: PendingRow[] = [];
    const changes: StateChange[] = [];
    const stale = this.staleAmong(rows);
    for (const row of rows) {
      const { output, message } = row;
      const key = deliveryKey(output, message.id);
      const outcome = this.queues.has(output) ? (stale.has(row) ? 'superseded' : 'queued') : 'noOutput';
      result[outcome].push(key);
      if (outcome !== 'noOutput') changes.push(...this.failures.delete(key));
      if (outcome !== 'queued') continue;
      pending.push({ output, message });
      changes.push(this.pendingRow(output, message));
    }
    // They are saved already, as failed. Queued at once, they stay ahead of any alert raised during the commit.
    const committed = this.commit(changes);
    this.enqueue(pending);
    await committed;
    return result;
  }

  /** Deletes failed deliveries for good, and returns their ids. */
  async discard(selection: FailedSelection): Promise<string[]> {
    const keys = selectFailures(this.failures, selection).rows.map(({ output, message }) =>
      deliveryKey(output, message.id),
    );
    await this.commit(keys.flatMap((key) => this.failures.delete(key)));
    return keys;
  }

  /** Sends what the receivers accept within the timeout. The rest stays saved for the next start. */
  async close(timeoutMs: number): Promise<void> {
    for (const timer of this.held.keys()) clearTimeout(timer);
    this.enqueue([...this.held.values()]);
    await Promise.allSettled([...this.queues.values()].map((queue) => queue.close(timeoutMs)));
  }

  private openQueue(name: string, output: Output, pending: Message[]): void {
    const store: DeliveryStore = {
      markSent: (message, wasChecked) => {
        const isRefreshed = !wasChecked && this.queues.get(name)?.output.refresh !== undefined;
        return this.commit([
          deletionOf(name, message),
          ...(isRefreshed ? this.subjects.markDelivered(name, message) : []),
          ...this.drills.markSent(name, message, wasChecked),
        ]);
      },
      giveUp: (messages, reason) => this.giveUp(name, messages, reason),
      lastDelivered: (message) => this.subjects.lastDelivered(name, message),
      openMessages: () => this.subjects.openMessages(name),
    };
    const queue = new DeliveryQueue(output, store, this.options.log.child({ output: name }), pending);
    queue.ended.catch(this.options.onFailure);
    this.queues.set(name, queue);
  }

  /**
   * The failed deliveries that must not be sent. A receiver that keeps state takes only a subject's newest message. Any
   * other takes older ones too, for its history, as long as its last word on whether the subject is open stays true.
   */
  private staleAmong(oldestFirst: FailedRow[]): Set<FailedRow> {
    const stale = new Set<FailedRow>();
    const broughtUpToDate = new Set<string>();
    for (const row of oldestFirst.toReversed()) {
      const { output, message } = row;
      const subject = deliveryKey(output, subjectIdOf(message));
      if (this.queues.get(output)?.output.keepsState) {
        if (this.subjects.isSuperseded(output, message)) stale.add(row);
      } else if (!this.subjects.isUntrueNow(output, message)) broughtUpToDate.add(subject);
      else if (!broughtUpToDate.has(subject)) stale.add(row);
    }
    return stale;
  }

  private pendingRow(output: string, message: Message): StateChange {
    return { ...deletionOf(output, message), value: { output, order: ++this.order, message } };
  }

  private hold(row: PendingRow): void {
    const timer = setTimeout(() => {
      this.held.delete(timer);
      this.enqueue([row]);
    }, PAGE_HOLD_MS);
    this.held.set(timer, row);
  }

  private enqueue(pending: PendingRow[]): void {
    for (const [output, messages] of byOutput(pending)) {
      (this.queues.get(output)?.add(messages) ?? this.giveUp(output, messages, REMOVED)).catch(this.options.onFailure);
    }
  }

  private async giveUp(output: string, messages: Message[], reason: string): Promise<void> {
    if (messages.length === 0) return;
    const alerts = messages.map(({ id }) => id);
    this.options.log.error({ output, alerts, reason }, 'gave up these alerts; "spoor outputs resend" sends them again');
    const failedAt = toIso(Date.now());
    const changes = messages.flatMap((message) => [
      deletionOf(output, message),
      ...this.failures.set(deliveryKey(output, message.id), { output, order: ++this.order, message, reason, failedAt }),
      ...this.drills.markFailed(output, message, reason),
    ]);
    await this.commit(changes);
  }

  private async commit(changes: StateChange[]): Promise<void> {
    if (changes.length > 0) await this.options.state.commit({ daemon: changes });
  }
}

function deletionOf(output: string, message: Message): StateChange {
  return { table: PENDING_TABLE, key: deliveryKey(output, message.id) };
}

function byOutput(pending: PendingRow[]): Map<string, Message[]> {
  const messages = new Map<string, Message[]>(pending.map(({ output }) => [output, []]));
  for (const { output, message } of pending) messages.get(output)?.push(message);
  return messages;
}
