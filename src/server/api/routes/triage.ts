import type { IncidentStatus } from '../../../../model/records.js';
import { findByShortId } from '../../../../model/short-id.js';
import { parseIso, toIso } from '../../../../model/time.js';
import { auditRecordSchema, type IncidentDecision, type Sanction } from '../../../../model/triage.js';
import { withExpiry } from '../../../engine/correlate/triage/sanctions.js';
import { hasRight } from '../auth/tokens.js';
import { matchesFilter, overlapsWindow } from '../http/filters.js';
import { authError, HttpError } from '../http/http-error.js';
import { paginate, sortableNumber } from '../http/pagination.js';
import { IdempotentCommand } from '../idempotent-command.js';
import { type Api, type RouteContext, requires, V1 } from '../plugin.js';
import { incidentParams, pageSchema } from '../schemas/common.js';
import { incidentDetailSchema } from '../schemas/incidents.js';
import type { Caller } from '../schemas/tokens.js';
import { auditQuerySchema, type TriageAction, triageBodySchemas } from '../schemas/triage.js';
import { incidentDetail, requireMergeTarget } from './incidents.js';
import { assertStoresExist } from './stores.js';

const tags = ['triage'];

/** `not` lists the statuses of an incident in which the action is rejected. */
const ACTIONS: Record<TriageAction, { summary: string; not?: IncidentStatus[] }> = {
  acknowledge: { summary: 'Acknowledge an incident: someone is working on it', not: ['resolved', 'benign'] },
  assign: { summary: 'Assign an incident to someone, or unassign it' },
  comment: { summary: 'Comment on an incident' },
  resolve: { summary: 'Close an incident as real and dealt with', not: ['resolved'] },
  benign: { summary: 'Close an incident as harmless, and optionally file sanctions for its places' },
  reopen: { summary: 'Reopen an incident', not: ['open'] },
};

export function triageRoutes(api: Api, { backend, ingestHandler, now }: RouteContext): void {
  /** Files sanctions as control records, as if the orchestrator had pushed them. Returns them with their expiry. */
  async function fileSanctions(
    sanctions: Sanction[],
    caller: Caller,
    { key, time }: IdempotentCommand,
  ): Promise<Sanction[]> {
    if (!hasRight(caller, 'control')) throw authError(true, 'the control right too, to file a sanction');
    if (!ingestHandler) throw new HttpError(409, 'no log is being watched here; put the sanction in the config');
    await assertStoresExist(backend, sanctions);
    const filed = sanctions.map((sanction) => withExpiry(sanction, time));
    if (!filed.every(({ until }) => parseIso(until) > time)) {
      throw new HttpError(400, 'until: expected an ISO 8601 time in the future');
    }
    const lines = filed.map((sanction) => JSON.stringify({ type: 'sanction', time: toIso(time), ...sanction }));
    await ingestHandler.ingestControl({ kind: 'lines', content: Buffer.from(lines.join('\n')), delivery: key });
    return filed;
  }

  for (const action of Object.keys(ACTIONS) as TriageAction[]) {
    const { summary, not = [] } = ACTIONS[action];
    api.post(
      `${V1}/incidents/:id/${action}`,
      requires('triage', {
        operationId: `${action}Incident`,
        tags,
        summary,
        params: incidentParams,
        body: triageBodySchemas[action],
        response: { 200: incidentDetailSchema },
      }),
      async (request) => {
        const command = new IdempotentCommand(backend, request, now());
        const { id, status } = requireMergeTarget(await backend.incidentView(), request.params.id);
        if (!(await command.isDuplicate())) {
          if (not.includes(status)) throw new HttpError(409, `cannot ${action} an incident that is ${status}`);
          const decision = { ...request.body, action, incident: id } as IncidentDecision;
          if (decision.action === 'benign' && decision.sanctions?.length) {
            decision.sanctions = await fileSanctions(decision.sanctions, request.caller, command);
          }
          await command.submit(decision);
        }
        return incidentDetail(await backend.incidentView(), request.params.id);
      },
    );
  }

  api.get(
    `${V1}/audit`,
    requires('read', {
      operationId: 'listAudit',
      tags,
      summary: 'List the audit trail of all changes, newest first',
      querystring: auditQuerySchema,
      response: { 200: pageSchema(auditRecordSchema) },
    }),
    async ({ query }) => {
      const view = await backend.incidentView();
      // The trail outlives its incidents, so an id that finds none is looked up as it is.
      const incident =
        query.incident && (findByShortId(query.incident, ['inc'], view.incidents())?.id ?? query.incident);
      const wanted = view
        .audit(incident)
        .filter(({ author, time }) => matchesFilter(query.author, author) && overlapsWindow(query, time))
        .filter(({ action }) => query.action?.includes(action) ?? true);
      return paginate(wanted, query, 'audit', ({ number }) => sortableNumber(number));
    },
  );
}
