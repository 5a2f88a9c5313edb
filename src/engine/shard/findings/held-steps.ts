import { countParties } from '../../../../detectors/common/counting.js';
import type { Event } from '../../../../model/event.js';
import type { Evidence, Sign, Verdict } from '../../../../model/finding.js';
import { higherOf } from '../../../../model/severity.js';

/** The least evidence after a teardown that shows the board to be in use again. */
const MIN_RETURN = { witnesses: 3, parties: 2 };

/** One piece of a verdict's evidence. */
export interface HeldEvidence {
  kind: 'evidence';
  space: string;
  finding: string;
  sign: Sign;
  verdict: Omit<Verdict, 'witnesses'>;
  witness: Evidence;
}

/** What happens to a board. Whether it was wiped depends on the order of these, so in a late log they are held. */
export type BoardStep =
  | HeldEvidence
  | { kind: 'pickup'; space: string; event: Event }
  | { kind: 'delete'; space: string; event: Event; deleter: string }
  | { kind: 'stop'; store: string; prefix: string; at: number };

/**
 * A finding whose teardown is heard of late may already have cited the board's return. This makes one verdict of that
 * evidence, which is given in order of time, if there is enough.
 */
export function verdictOfReturn(later: readonly HeldEvidence[]): Verdict | undefined {
  const witnesses = later.map(({ witness }) => witness);
  const last = later.at(-1);
  if (!last || witnesses.length < MIN_RETURN.witnesses || countParties(witnesses) < MIN_RETURN.parties)
    return undefined;
  const severity = later.map(({ verdict }) => verdict.severity).reduce(higherOf);
  return { ...last.verdict, severity, witnesses };
}
