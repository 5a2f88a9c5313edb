import type { ContentEntry, ContentList } from '../../../model/content.js';
import type { Op } from '../../../model/event.js';
import { keyOf } from '../../../model/state.js';
import { counted } from '../../../model/wording.js';
import type { ArchivedIncident, History } from '../../archive/query/history.js';
import { replayActs } from '../replay-acts.js';
import { decisiveWrites, IncidentScope } from '../trace/incident-scope.js';
import { ProvenanceGraph } from '../trace/provenance-graph.js';
import { DEFAULT_HOPS, traceSubject } from '../trace/trace.js';
import { LOOK_BACK_MS } from '../trace/trace-report.js';
import { isStanding, type TraceRecord, traceRecord } from '../tracked-trace.js';

const MAX_LISTED = 20_000;

const OUTCOMES: Record<TraceRecord['state'], Pick<ContentEntry, 'state' | 'detail'>> = {
  standing: { state: 'pending' },
  renamed: { state: 'unnamed', detail: 'it was moved or copied from here to a name that the log does not give' },
  missing: { state: 'gone', detail: 'the store has told a client that it is not there' },
  removed: { state: 'gone', detail: 'the log shows that it was deleted, moved or overwritten' },
};

export interface LoggedEntriesRequest {
  found: ArchivedIncident;
  /** Replays only from the incident's own window on, which is quicker than the day that a trace looks back. */
  isQuick?: boolean;
  signal?: AbortSignal;
}

function kindOf(op: Op, path: string): ContentEntry['kind'] {
  if (op === 'setprop') return 'properties';
  return op === 'mkdir' || path.endsWith('/') ? 'directory' : 'file';
}

function entryOf({ store, path, op, time, actor, line, state }: Omit<TraceRecord, 'claim' | 'source'>): ContentEntry {
  return { store, path, kind: kindOf(op, path), actor, writtenAt: time, line, ...OUTCOMES[state] };
}

/** The last write to each path that the findings cite. It needs no replay, but a finding cites only a few events. */
export function citedEntries({ findings }: ArchivedIncident): ContentEntry[] {
  const entries = decisiveWrites(findings)
    .filter(({ op, to }) => to !== undefined || (op !== 'move' && op !== 'copy'))
    .sort((a, b) => a.time.localeCompare(b.time) || a.line - b.line)
    .map((write) => entryOf({ ...write, path: write.to ?? write.path, state: 'standing' }));
  return [...new Map(entries.map((entry) => [keyOf(entry.store, entry.path, entry.kind), entry])).values()];
}

/** The traces that `spoor trace` lists as standing, up to the archive's end, and then the incident's own that are gone. */
export async function loggedEntries(history: History, request: LoggedEntriesRequest): Promise<ContentList> {
  const { found, isQuick, signal } = request;
  const from = found.window.from - (isQuick ? 0 : LOOK_BACK_MS);
  const graph = new ProvenanceGraph({ incident: new IncidentScope(found) });
  const { control, graceMs, gaps } = await replayActs(history, { from, signal }, graph);
  const { containment } = traceSubject(graph, control, { hops: DEFAULT_HOPS, graceMs });
  const gone = graph.traces.filter((trace) => !isStanding(trace) && graph.isSeed(trace));
  const traces = [...containment.traces, ...gone.map(traceRecord)];
  const unlisted = traces.length - MAX_LISTED;
  return {
    // The archive may no longer hold the incident's time.
    entries: traces.length > 0 ? traces.slice(0, MAX_LISTED).map(entryOf) : citedEntries(found),
    gaps: [
      ...gaps,
      ...graph.describeDropped(),
      ...(unlisted > 0 ? [`The list leaves out ${counted(unlisted, 'more entry', 'more entries')}.`] : []),
    ],
  };
}
