import type { Writable } from 'node:stream';
import { SECOND_MS } from '../../model/time.js';
import type { KafkaConfig } from '../adapters/kafka/config.js';
import type { Log } from '../util/log.js';
import { unlessAborted } from '../util/timeout.js';
import type { OutputRoute } from './config.js';
import type { Message } from './message.js';

/** The outcome of one attempt. A reason is safe to log: it never holds a URL, a secret or an HTTP response body. */
export type DeliveryResult =
  | { result: 'sent' }
  /** The receiver cannot take anything now. */
  | { result: 'retry'; reason: string; afterMs?: number }
  /** The receiver will not take this message, but may take others. */
  | { result: 'refused'; reason: string };

/** One receiver of alerts. Each method makes one attempt, never rejects, and ends soon after `signal` aborts. */
export interface Output {
  /** `previous` is the last message delivered about the same subject. Only an output with `refresh` gets it. */
  send(message: Message, signal: AbortSignal, previous?: Message): Promise<DeliveryResult>;
  /** Checks that the receiver would accept an alert, without notifying anyone. */
  probe?(signal: AbortSignal): Promise<DeliveryResult>;
  /** For a receiver whose alerts expire: repeats the last message about each subject that is still open. */
  readonly refresh?: (open: Message[], signal: AbortSignal) => Promise<DeliveryResult>;
  close?(): Promise<void>;
  /** True if the receiver shows a subject's last message as its state, and pages someone when that opens. */
  readonly keepsState?: boolean;
  /** The receiver's rate limit, as the pause after each message. */
  readonly pauseMs?: number;
  /** Without one, it gets every alert. */
  readonly route?: OutputRoute;
  /** How long one message is retried, and so how long it may block those behind it. */
  readonly retryForMs?: number;
}

/** What outputs need besides their own config. */
export interface OutputContext {
  /** The console's address, to which alerts link. */
  publicUrl?: string;
  /** Where relative paths start. */
  baseDir?: string;
  /** The cluster's own Kafka. */
  kafka?: KafkaConfig;
  log?: Log;
  stdout?: Writable;
}

export const SENT: DeliveryResult = { result: 'sent' };

export function failureOf(error: unknown): DeliveryResult {
  // A network error's message can name the host, so only its code is kept.
  const { code } = error as { code?: unknown };
  return { result: 'retry', reason: typeof code === 'string' ? code : 'the attempt failed' };
}

const ATTEMPT_TIMEOUT_MS = 15 * SECOND_MS;

/** Runs one attempt as `Output` requires: it gets a timeout, and anything it throws becomes a reason to retry. */
export async function attempt(
  signal: AbortSignal,
  act: (signal: AbortSignal) => Promise<DeliveryResult>,
): Promise<DeliveryResult> {
  const deadline = new AbortController();
  const abort = (): void => deadline.abort();
  const timer = setTimeout(abort, signal.aborted ? 0 : ATTEMPT_TIMEOUT_MS);
  signal.addEventListener('abort', abort);
  try {
    return await unlessAborted(act(deadline.signal), [deadline.signal]);
  } catch (error) {
    return deadline.signal.aborted ? { result: 'retry', reason: 'no answer in time' } : failureOf(error);
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', abort);
  }
}
