import { UserError } from '../../../model/errors.js';
import { findByShortId } from '../../../model/short-id.js';
import { DAY_MS } from '../../../model/time.js';
import type { ArchivedIncident, History, HistoryQuery } from '../../archive/query/history.js';
import { parsePlace } from '../../archive/query/place-filter.js';
import { replayActs } from '../replay-acts.js';
import { IncidentScope } from './incident-scope.js';
import { ProvenanceGraph, type TraceSubject } from './provenance-graph.js';
import { DEFAULT_HOPS, type TraceResult, traceSubject } from './trace.js';

/** How long before an incident its trace begins. Older traffic would only make the replay slow. */
export const LOOK_BACK_MS = DAY_MS;
const BARE_ID = /^[\da-f]{1,16}$/i;
/** A bare id with fewer digits may well be a run's name, so it is tried as that first. */
const SURE_DIGITS = 4;
const HINT = 'Give STORE:/PATH, a run, an account, an address or an incident; "spoor events" searches for them.';

export interface TraceRequest extends HistoryQuery {
  subject: string;
  /** The incident that `subject` names, if the caller has it already. */
  found?: ArchivedIncident;
  hops?: number;
  /** The most items in each list. */
  limit?: number;
}

/** What `spoor trace --json` prints. */
export interface TraceReport extends TraceResult {
  subject: string;
  /** The lengths of the lists, before any limit. */
  totals: Record<'actors' | 'places' | keyof TraceResult['containment'], number>;
  gaps: string[];
}

/** Throws a UserError if nothing of the subject is on record. */
export async function traceReport(history: History, request: TraceRequest): Promise<TraceReport> {
  const { subject: text, hops = DEFAULT_HOPS, limit, to, signal } = request;
  const found = request.found ?? (text.length >= SURE_DIGITS ? await incidentCalled(text, history) : undefined);
  const from = request.from ?? (found && Math.min(found.window.from, to ?? found.window.from) - LOOK_BACK_MS);
  const place = parsePlace(text);
  const subject: TraceSubject = found
    ? { incident: new IncidentScope(found) }
    : place
      ? { places: [place] }
      : { actor: text };
  const graph = new ProvenanceGraph(subject);
  const { control, graceMs, gaps } = await replayActs(history, { from, to, signal }, graph);
  const result = traceSubject(graph, control, { hops, graceMs });
  if (result.actors.length === 0) {
    const instead = !found && text.length < SURE_DIGITS && (await incidentCalled(text, history));
    if (instead) return traceReport(history, { ...request, found: instead });
    const what = found ? `no event of ${found.incident.id}` : `no ${place ? 'write under' : 'actor called'} ${text}`;
    const message = `${what} is on record in this window.${found ? '' : ` ${HINT}`}`;
    throw new UserError([message, ...gaps, ...result.cut].join('\n'));
  }

  const { actors, places, containment } = result;
  const { runs, unknownActors, credentials, traces } = containment;
  return {
    subject: text,
    ...result,
    actors: actors.slice(0, limit),
    places: places.slice(0, limit),
    containment: {
      runs: runs.slice(0, limit),
      unknownActors: unknownActors.slice(0, limit),
      credentials: credentials.slice(0, limit),
      traces: traces.slice(0, limit),
    },
    totals: {
      actors: actors.length,
      places: places.length,
      runs: runs.length,
      unknownActors: unknownActors.length,
      credentials: credentials.length,
      traces: traces.length,
    },
    gaps,
  };
}

async function incidentCalled(text: string, history: History): Promise<ArchivedIncident | undefined> {
  const isIncident = BARE_ID.test(text)
    ? findByShortId(text, ['inc'], (await history.verdicts()).incidents)
    : /^inc_[\da-f]+$/i.test(text);
  return isIncident ? history.incident(text) : undefined;
}
