import type { FindingRecord, IncidentRecord } from '../../../model/records.js';
import type { History } from '../../archive/query/history.js';
import { type PeriodRequest, periodSurfaces } from '../../archive/query/period/read-period.js';
import { type ActivityRequest, buildActorActivity } from '../console/actor/activity.js';
import type { TimelineFocus } from '../console/timeline/builder.js';
import { buildTimeline } from '../console/timeline/timeline.js';
import { readEventPage } from './event-page.js';

interface TimelineRequest {
  incident: IncidentRecord;
  findings: readonly FindingRecord[];
  focus: TimelineFocus;
}

/** All that the API asks of the archive. Requests and results are plain data, so a query can run in any process. */
const QUERIES = {
  events: readEventPage,
  surfaces: (request: Omit<PeriodRequest, 'signal'>, history?: History, signal?: AbortSignal) =>
    periodSurfaces({ ...request, signal }, history),
  timeline: ({ incident, findings, focus }: TimelineRequest, history?: History, signal?: AbortSignal) =>
    buildTimeline(incident, findings, history, { focus, signal }),
  actor: (request: Omit<ActivityRequest, 'signal'>, history?: History, signal?: AbortSignal) =>
    buildActorActivity({ ...request, signal }, history),
  span: async (_request: undefined, history?: History) => history?.span(),
};

/** A layer above declares its own queries here, and hands them to `inProcessQueries`. */
// biome-ignore lint/suspicious/noEmptyInterface: only an interface can be added to from another module
export interface AddedQueries {}

type Queries = typeof QUERIES & AddedQueries;

export type QueryName = keyof Queries;
export type QueryRequest<Name extends QueryName> = Parameters<Queries[Name]>[0];
export type QueryResult<Name extends QueryName> = Awaited<ReturnType<Queries[Name]>>;

/** Runs whole queries on the archive. `signal` cancels one, whether it runs or waits. */
export interface QueryRunner {
  run<Name extends QueryName>(
    name: Name,
    request: QueryRequest<Name>,
    signal?: AbortSignal,
  ): Promise<QueryResult<Name>>;
}

type QueryTable = {
  [Name in QueryName]: (
    request: QueryRequest<Name>,
    history: History | undefined,
    signal?: AbortSignal,
  ) => Promise<QueryResult<Name>>;
};

/** Runs queries on the calling thread, so it is only for a process that sends no alerts. */
export function inProcessQueries(history: History | undefined, added?: AddedQueries): QueryRunner {
  const queries = { ...QUERIES, ...added } as QueryTable;
  return { run: (name, request, signal) => queries[name](request, history, signal) };
}
