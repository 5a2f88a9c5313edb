import type { FastifyReply } from 'fastify';
import { MINUTE_MS } from '../../../model/time.js';
import { formatSpan } from '../../../model/wording.js';
import type { ArchivedIncident } from '../../archive/query/history.js';
import { citedWindow } from '../../archive/query/window.js';
import type { Backend } from '../../server/api/backend.js';
import { abortOnDisconnect } from '../../server/api/http/disconnect.js';
import { HttpError } from '../../server/api/http/http-error.js';
import { requireMergeTarget } from '../../server/api/routes/incidents.js';
import type { QueryName, QueryRequest, QueryResult } from '../../server/queries/queries.js';

/** It counts from the request, so it includes the wait for a process. */
const MAX_QUERY_MS = 30 * MINUTE_MS;

/** Runs a query until its client leaves or its time is up. */
export function runQuery<Name extends QueryName>(
  { queries }: Backend,
  reply: FastifyReply,
  name: Name,
  request: QueryRequest<Name>,
): Promise<QueryResult<Name>> {
  const timeUp = AbortSignal.timeout(MAX_QUERY_MS);
  return abortOnDisconnect(reply, (left) => queries.run(name, request, AbortSignal.any([left, timeUp]))).catch(
    (error) => {
      if (!timeUp.aborted) throw error;
      throw new HttpError(409, `this takes over ${formatSpan(MAX_QUERY_MS)}; ask for a shorter time`);
    },
  );
}

/** The incident as the engine has it now, which spares the query a replay to find it. */
export async function findIncident(backend: Backend, id: string): Promise<ArchivedIncident> {
  const view = await backend.incidentView();
  const incident = requireMergeTarget(view, id);
  return { incident, findings: view.findings(incident.findings), window: citedWindow(incident) };
}
