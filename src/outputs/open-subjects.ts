import type { StateChange, StateRow } from '../../model/state.js';
import { deliveryKey } from './delivery.js';
import { isEnding, isNotice, type Message, subjectIdOf } from './message.js';
import { SavedMap } from './saved-map.js';

const MAX_QUEUED_SUBJECTS = 100_000;
const MAX_DELIVERED_SUBJECTS = 10_000;

/** Tracks which open incidents and health problems each output has been alerted about. */
export class OpenSubjects {
  /** For each output and subject, the id of the last alert that was queued. */
  private readonly queued: SavedMap<{ output: string; order: number; alert: string }>;
  /** For each output and subject, the last message that was delivered. Kept only for outputs with `refresh`. */
  private readonly delivered: SavedMap<{ output: string; order: number; message: Message }>;
  private readonly outputs: Set<string>;

  constructor(
    saved: StateRow[],
    private readonly nextOrder: () => number,
  ) {
    this.queued = new SavedMap('outbox-told', saved, MAX_QUEUED_SUBJECTS);
    this.delivered = new SavedMap('outbox-standing', saved, MAX_DELIVERED_SUBJECTS);
    this.outputs = new Set(this.queued.values().map(({ output }) => output));
  }

  isOpenAt(output: string, message: Message): boolean {
    return this.queued.get(keyOf(output, message)) !== undefined;
  }

  /** Whether the output has been given a newer message about the same subject. */
  isSuperseded(output: string, message: Message): boolean {
    if (isNotice(message)) return false;
    return this.queued.get(keyOf(output, message))?.alert !== (isEnding(message) ? undefined : message.id);
  }

  /** Whether the message says that its subject is open though it has ended since, or the reverse. */
  isUntrueNow(output: string, message: Message): boolean {
    return !isNotice(message) && isEnding(message) === this.isOpenAt(output, message);
  }

  markQueued(output: string, message: Message): StateChange[] {
    const key = keyOf(output, message);
    if (isEnding(message) || isNotice(message)) return this.queued.delete(key);
    this.outputs.add(output);
    return this.queued.set(key, { output, order: this.nextOrder(), alert: message.id });
  }

  lastDelivered(output: string, message: Message): Message | undefined {
    return this.delivered.get(keyOf(output, message))?.message;
  }

  /** The messages to refresh. A subject whose ending was given up is left out, so that it expires at the receiver. */
  openMessages(output: string): Message[] {
    const own = this.delivered.values().filter((row) => row.output === output);
    return own.map(({ message }) => message).filter((message) => this.isOpenAt(output, message));
  }

  markDelivered(output: string, message: Message): StateChange[] {
    const key = keyOf(output, message);
    if (isEnding(message) || isNotice(message)) return this.delivered.delete(key);
    return this.delivered.set(key, { output, order: this.nextOrder(), message });
  }

  /** A removed output keeps its open subjects in case it comes back. This forgets those that end meanwhile. */
  endAtRemovedOutputs(ending: Message, isConfigured: (output: string) => boolean): StateChange[] {
    const keys = [...this.outputs].filter((output) => !isConfigured(output)).map((output) => keyOf(output, ending));
    return keys.flatMap((key) => [...this.queued.delete(key), ...this.delivered.delete(key)]);
  }
}

function keyOf(output: string, message: Message): string {
  return deliveryKey(output, subjectIdOf(message));
}
