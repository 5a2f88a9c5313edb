import { HOUR_MS } from '../model/time.js';

const MAX_UNANSWERED = 100;
/** After this long, the same change is meant as a new one. */
const RETRY_WINDOW_MS = HOUR_MS;

const unanswered = new Map<string, { key: string; sentAt: number }>();

/** The Idempotency-Key for a change. It stays the same until `markAnswered`, so that a retry counts once. */
export function retryKeyOf(change: string): string {
  const known = unanswered.get(change);
  if (known && Date.now() - known.sentAt < RETRY_WINDOW_MS) return known.key;
  // Browsers deny randomUUID to pages served over plain HTTP.
  const key = crypto.getRandomValues(new Uint32Array(4)).join('-');
  unanswered.set(change, { key, sentAt: Date.now() });
  for (const old of [...unanswered.keys()].slice(0, -MAX_UNANSWERED)) unanswered.delete(old);
  return key;
}

export function markAnswered(change: string): void {
  unanswered.delete(change);
}
