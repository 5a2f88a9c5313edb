import { shortHash } from '../../../../model/hash.js';
import type { Incident } from '../incidents.js';
import type { TriageCase } from './cases.js';

/**
 * Differs after a decision, a reopening, an alert, a merge or a new finding. More events of a known finding leave it
 * as it is, or nobody could close a board that is in use.
 */
export function revisionOf({ id, findings, told }: Incident, { decisions = 0, status }: TriageCase): string {
  const facts = `${id} ${status} ${findings.length} ${told?.severity} ${told?.returns.length}`;
  return `${decisions}-${shortHash(facts).toString(36)}`;
}

/**
 * How many decisions the holder of this revision knew of. The engine compares only these: a rebuild may take evidence
 * a little earlier or later than it did at first, and must not drop a decision for that.
 */
export function decisionsIn(revision: string | undefined): number | undefined {
  return revision === undefined ? undefined : Number.parseInt(revision, 10);
}
