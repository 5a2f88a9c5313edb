import type { Act } from '../../model/act.js';
import type { ActKind, OpenFindings } from '../../model/detector.js';
import { type Event, leavesTrace } from '../../model/event.js';
import type { Evidence } from '../../model/finding.js';

/** Whether the act asks for a name that does not exist. Caches and logs keep such names, so they can carry a note. */
export function isMiss({ op, outcome }: Pick<Event, 'op' | 'outcome'>): boolean {
  return outcome === 'missing' && !leavesTrace(op) && op !== 'delete';
}

/** Whether `leavesName` can be true of such an act. */
export function mayLeaveName(kind: ActKind): boolean {
  return kind.hasLeft || (leavesTrace(kind.op) ? kind.outcome === 'denied' : isMiss(kind));
}

/**
 * Whether the act puts a name where others can find it: by a write, a denied write or a miss. A request for a note of
 * a wiped board is a failed read, so it does not count as leaving a name.
 */
export function leavesName(act: Act, findings: OpenFindings): boolean {
  if (act.left) return true;
  return leavesTrace(act.event.op) ? act.event.outcome === 'denied' : isMiss(act.event) && !findings.wasWiped(act);
}

/** Clients often ask for a name before they write it. The write then replaces that failed request as evidence. */
export function supersedesRequest(act: Act): (earlier: Evidence) => boolean {
  return (earlier) => act.left !== undefined && earlier.event.outcome !== 'ok';
}

/** The text that a write carries beside its name: a comment, or the longer side of a `key=value` property. */
export function attachedText({ event, left }: Act): string | undefined {
  if (event.text === undefined || !left || !leavesTrace(event.op)) return undefined;
  const [, key, value = ''] = /^([^\s=]+)=(.*)$/s.exec(event.text) ?? [];
  if (key === undefined) return event.text;
  return key.length > value.length ? key : value;
}
