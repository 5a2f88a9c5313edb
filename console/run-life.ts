import { MINUTE_MS } from '../model/time.js';
import { formatSpan } from '../model/wording.js';

/** The default of `stopGrace`. */
const IN_FLIGHT_MS = MINUTE_MS;

/** Says so if a run acted after the feed stopped or ended it, so that neither word passes for the last on it. */
export function overrunInWords(life: { stoppedAt?: string; endedAt?: string }, lastAt?: string): string | undefined {
  const over = life.stoppedAt ?? life.endedAt;
  const overrunMs = over && lastAt ? Date.parse(lastAt) - Date.parse(over) : 0;
  if (overrunMs <= IN_FLIGHT_MS) return undefined;
  return `It still acted ${formatSpan(overrunMs)} after its ${life.stoppedAt ? 'stop' : 'end'}.`;
}
