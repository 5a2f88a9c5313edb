import type { Logger } from 'pino';
import { backoffMs } from '../../model/backoff.js';
import { messageOf } from '../../model/errors.js';
import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from '../../model/time.js';
import { Notifier } from '../util/notifier.js';
import { isOnlyChecked } from './drill-deliveries.js';
import { type Message, priorityOf } from './message.js';
import type { DeliveryResult, Output } from './output.js';

export const MAX_PENDING = 10_000;
export const MAX_REFUSALS = 5;
export const REFRESH_MS = MINUTE_MS;
const RETRY_FOR_MS = DAY_MS;
/** The cap is low, so that a receiver that comes back gets its alerts soon. */
const BACKOFF = { initialMs: SECOND_MS, maxMs: 15 * SECOND_MS };
const MAX_RETRY_AFTER_MS = HOUR_MS;
const UNCHECKED = Promise.resolve<DeliveryResult>({ result: 'refused', reason: 'it cannot be tried without paging' });

export interface DeliveryQueueStatus {
  pending: number;
  /** Counted since the queue started: alerts delivered, attempts that led to a retry, and alerts given up. */
  sent: number;
  retried: number;
  givenUp: number;
  /** Why the last attempt failed, until one succeeds. */
  failing?: string;
}

/** The saved state that a delivery queue reads and updates. The outbox implements it. */
export interface DeliveryStore {
  markSent(message: Message, wasChecked: boolean): Promise<void>;
  giveUp(messages: Message[], reason: string): Promise<void>;
  lastDelivered(message: Message): Message | undefined;
  openMessages(): Message[];
}

/** Sends one output's messages, one at a time and in order, with retries. It never waits for another output. */
export class DeliveryQueue {
  /** Resolves when the queue has stopped. Rejects if its store fails. */
  readonly ended: Promise<void>;
  private readonly pending: Message[] = [];
  private readonly counts = { sent: 0, retried: 0, givenUp: 0 };
  private readonly hasWork = new Notifier();
  private readonly tryNow = new Notifier();
  private readonly closeDeadline = new AbortController();
  private failing: string | undefined;
  private refreshedAt = Number.NEGATIVE_INFINITY;
  private isClosing = false;

  constructor(
    public output: Output,
    private readonly store: DeliveryStore,
    private readonly log: Logger,
    restored: Message[],
  ) {
    this.pending.push(...restored);
    this.ended = this.run();
  }

  /** The messages that wait, with the one that is being tried first. */
  get messages(): readonly Message[] {
    return this.pending;
  }

  get status(): DeliveryQueueStatus {
    return { pending: this.pending.length, ...this.counts, failing: this.failing };
  }

  /** A full queue gives up the oldest of its least severe messages, so that minor alerts cannot evict severe ones. */
  async add(messages: Message[]): Promise<void> {
    for (const message of messages) this.pending.push(message);
    this.hasWork.notify();
    const excess = this.pending.length - MAX_PENDING;
    if (excess <= 0) return;
    const byPriority = this.pending.slice(1).sort((a, b) => priorityOf(a) - priorityOf(b));
    const evicted = byPriority.slice(0, excess);
    for (const message of evicted) this.pending.splice(this.pending.indexOf(message), 1);
    await this.giveUp(evicted, 'too many alerts were waiting');
  }

  replace(output: Output): void {
    void this.output.close?.();
    this.output = output;
    this.refreshedAt = Number.NEGATIVE_INFINITY;
    this.hasWork.notify();
    this.tryNow.notify();
  }

  /** Keeps sending until an attempt fails or the time is up. Returns the unsent messages. */
  async close(timeoutMs: number): Promise<Message[]> {
    this.isClosing = true;
    this.hasWork.notify();
    this.tryNow.notify();
    const timer = setTimeout(() => {
      this.closeDeadline.abort();
      this.tryNow.notify();
    }, timeoutMs);
    await this.ended.finally(() => {
      clearTimeout(timer);
      void this.output.close?.();
    });
    return this.pending;
  }

  private async run(): Promise<void> {
    while (!this.closeDeadline.signal.aborted) {
      const [message] = this.pending;
      if (!message && this.isClosing) return;
      if (!message) await this.idle();
      else if (!(await this.deliver(message))) return;
    }
  }

  /** Waits for work. A refresh runs only here, with the queue empty, so it can never undo a newer message. */
  private async idle(): Promise<void> {
    const { refresh } = this.output;
    if (!refresh) return this.hasWork.wait();
    const ageMs = Date.now() - this.refreshedAt;
    if (ageMs >= 0 && ageMs < REFRESH_MS) return this.hasWork.wait(REFRESH_MS - ageMs);
    this.refreshedAt = Date.now();
    const open = this.store.openMessages();
    if (open.length === 0) return;
    const delivery = await this.refuseOnThrow(() => refresh(open, this.closeDeadline.signal));
    this.failing = delivery.result === 'sent' ? undefined : delivery.reason;
    if (this.failing) this.log.warn({ reason: this.failing }, 'could not repeat the open alerts; will try again');
  }

  /** False if the queue closed before the message was sent or given up. */
  private async deliver(message: Message): Promise<boolean> {
    const begunAt = Date.now();
    const previous = this.store.lastDelivered(message);
    for (let attempt = 1, refusals = 0; ; attempt++) {
      const { output } = this;
      const { signal } = this.closeDeadline;
      const isChecked = isOnlyChecked(output, message);
      const delivery = await this.refuseOnThrow(() =>
        isChecked ? (output.probe?.(signal) ?? UNCHECKED) : output.send(message, signal, previous),
      );
      if (delivery.result === 'sent') {
        this.failing = undefined;
        this.counts.sent++;
        await this.store.markSent(message, isChecked);
        break;
      }
      this.failing = delivery.reason;
      if (this.isClosing) return false;
      const isOverdue = Date.now() - begunAt >= (this.output.retryForMs ?? RETRY_FOR_MS);
      if (isOverdue || (delivery.result === 'refused' && ++refusals === MAX_REFUSALS)) {
        await this.giveUp([message], delivery.reason);
        break;
      }
      const waitMs = waitBeforeRetryMs(attempt, delivery);
      this.counts.retried++;
      this.log.warn(
        { alert: message.id, reason: delivery.reason, attempt, waitMs },
        'could not deliver an alert; will try again',
      );
      await this.tryNow.wait(waitMs);
      if (this.isClosing) return false;
    }
    this.pending.shift();
    await this.throttle();
    return true;
  }

  /** The message is saved, so a bug that throws while formatting it would otherwise crash the daemon at every start. */
  private async refuseOnThrow(act: () => Promise<DeliveryResult>): Promise<DeliveryResult> {
    try {
      return await act();
    } catch (error) {
      this.log.error({ fault: messageOf(error) }, 'could not write an alert, which is a fault in spoor');
      return { result: 'refused', reason: 'a fault in spoor' };
    }
  }

  private async throttle(): Promise<void> {
    const isLast = this.closeDeadline.signal.aborted || (this.isClosing && this.pending.length === 0);
    if (this.output.pauseMs && !isLast) await this.tryNow.wait(this.output.pauseMs);
  }

  private giveUp(messages: Message[], reason: string): Promise<void> {
    this.counts.givenUp += messages.length;
    return this.store.giveUp(messages, reason);
  }
}

function waitBeforeRetryMs(attempt: number, delivery: DeliveryResult): number {
  const askedMs = delivery.result === 'retry' ? Math.min(delivery.afterMs ?? 0, MAX_RETRY_AFTER_MS) : 0;
  return Math.max(askedMs, backoffMs(attempt, BACKOFF));
}
