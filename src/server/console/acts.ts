import type { Act, Handoff, Trace } from '../../../model/act.js';
import { UserError } from '../../../model/errors.js';
import { ellipsize } from '../../../model/escape.js';
import { type Event, leavesTrace, targetOf } from '../../../model/event.js';
import { asEntry, asFolder, parentOf } from '../../../model/path.js';
import type { FindingRecord } from '../../../model/records.js';
import { keyOf } from '../../../model/state.js';
import type { EventQuery, History } from '../../archive/query/history.js';

export const MAX_TEXT_CHARS = 300;
/** Replaying more acts than this would keep an analyst waiting for minutes. */
const MAX_ACTS = 2_000_000;
const EVIDENCE_ONLY =
  'No recorded traffic is left for this time, so this shows only the events that the findings cite. There may have been many more.';

/** The fields of an act that the console shows. */
export type ConsoleAct = Pick<Act, 'event' | 'actor' | 'folder' | 'left' | 'handoffs'>;

interface ActsOrigin {
  source: 'history' | 'evidence';
  notes: string[];
}

export function eventSummary(event: Event): Pick<Event, 'store' | 'source' | 'line' | 'op' | 'path'> {
  const { store, source, line, op } = event;
  return { store, source, line, op, path: ellipsize(targetOf(event), MAX_TEXT_CHARS) };
}

/** Rebuilds acts from the events that findings cite, with the handoffs that those events alone prove. */
export function actsInEvidence(findings: readonly FindingRecord[]): ConsoleAct[] {
  const cited = new Map<string, { event: Event; id: string; isUnclaimed: boolean }>();
  for (const { evidence, kind } of findings) {
    for (const { actor: id, time, ...rest } of evidence) {
      const key = keyOf(rest.store, rest.source, rest.line, time, rest.path);
      const isUnclaimed = kind === 'claims' || cited.get(key)?.isUnclaimed === true;
      cited.set(key, { event: { ...rest, time: Date.parse(time) }, id, isUnclaimed });
    }
  }
  const standing = new Map<string, { trace: Trace; takers: Map<string, Handoff['how']> }>();
  return [...cited.values()]
    .sort((a, b) => a.event.time - b.event.time)
    .map(({ event, id, isUnclaimed }): ConsoleAct => {
      const { op, store, time } = event;
      const folder = op === 'list' ? asFolder(event.path) : parentOf(targetOf(event));
      const act: ConsoleAct = { event, actor: { id, certainty: 'none' }, folder, handoffs: [] };
      const entry = keyOf(store, asEntry(targetOf(event)));
      if (event.outcome !== 'ok') return act;
      if (leavesTrace(op)) {
        const left = { author: act.actor, time, folder, unclaimed: isUnclaimed ? event : undefined };
        standing.set(entry, { trace: left, takers: new Map() });
        return { ...act, left };
      }
      const found = op === 'read' || op === 'stat' ? standing.get(entry) : undefined;
      if (!found || found.trace.author.id === id) return act;
      const [before, how] = [found.takers.get(id), op === 'read' ? 'seen' : 'exposed'] as const;
      if (before === 'seen' || before === how) return act;
      found.takers.set(id, how);
      return { ...act, handoffs: [{ trace: found.trace, how, isFirst: before === undefined, isInherited: false }] };
    });
}

/** Visits the archived acts, or those in the findings' evidence if the archive has none. Returns which it was. */
export async function visitActs(
  history: History | undefined,
  query: EventQuery,
  findings: readonly FindingRecord[],
  visit: (act: ConsoleAct) => void,
): Promise<ActsOrigin> {
  const notes: string[] = [];
  let count = 0;
  try {
    const reading = await history?.acts(query, (act) => {
      const { event, actor, folder, left, sourceHandoffs } = act;
      visit(sourceHandoffs ? { event, actor, folder, left, handoffs: [...sourceHandoffs, ...act.handoffs] } : act);
      return ++count < MAX_ACTS;
    });
    notes.push(...(reading?.gaps ?? []));
    if (reading?.isTruncated) notes.push(`Only the first ${MAX_ACTS.toLocaleString('en-US')} events were read.`);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    notes.push(`The archive could not be read: ${error.message}`);
  }
  const cited = count > 0 ? [] : actsInEvidence(findings);
  if (cited.length === 0) return { source: 'history', notes };
  cited.forEach(visit);
  return { source: 'evidence', notes: [EVIDENCE_ONLY, ...notes] };
}
