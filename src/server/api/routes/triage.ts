import { findByShortId } from '../../../../model/short-id.js';
import { parseIso } from '../../../../model/time.js';
import { type AuditRecord, auditRecordSchema, type IncidentDecision, type Sanction } from '../../../../model/triage.js';
import { withExpiry } from '../../../engine/correlate/triage/sanctions.js';
import { hasRight } from '../auth/tokens.js';
import { assertFileable, endSanctionsOf } from '../grant-register.js';
import { matchesFilter, matchesSearch, overlapsWindow } from '../http/filters.js';
import { authError, HttpError } from '../http/http-error.js';
import { paginate, sortableNumber } from '../http/pagination.js';
import { IdempotentCommand } from '../idempotent-command.js';
import { type Api, type RouteContext, requires, V1 } from '../plugin.js';
import { incidentParams, pageSchema } from '../schemas/common.js';
import { incidentDetailSchema } from '../schemas/incidents.js';
import type { Caller } from '../schemas/tokens.js';
import { auditQuerySchema, peopleSchema, type TriageAction, triageBodySchemas } from '../schemas/triage.js';
import { isStale, staleMessage, statusConflict } from '../triage-rules.js';
import { incidentDetail, requireMergeTarget } from './incidents.js';
import { assertStoresExist } from './stores.js';

const tags = ['triage'];

const SUMMARIES: Record<TriageAction, string> = {
  acknowledge: 'Acknowledge an incident: someone is working on it',
  assign: 'Assign an incident to someone, or unassign it',
  comment: 'Comment on an incident',
  resolve: 'Close an incident as real and dealt with',
  benign: 'Close an incident as harmless, and optionally file sanctions for its places',
  reopen: 'Reopen an incident',
};

const distinct = (names: (string | null)[]): string[] => [...new Set(names)].filter((name) => name !== null).sort();

export function triageRoutes(api: Api, context: RouteContext): void {
  const { backend, ingestHandler, now } = context;

  /** Checks that the caller can file these sanctions. Returns them with their expiry. */
  async function checkSanctions(
    sanctions: Sanction[],
    lifeMs: number | undefined,
    caller: Caller,
    time: number,
  ): Promise<Sanction[]> {
    if (!hasRight(caller, 'control')) throw authError(true, 'the control right too, to file a sanction');
    if (!ingestHandler) throw new HttpError(409, 'no log is being watched here; put the sanction in the config');
    await assertStoresExist(backend, sanctions);
    sanctions.forEach(assertFileable);
    const filed = sanctions.map((sanction) => withExpiry(sanction, time, lifeMs));
    if (!filed.every(({ until }) => parseIso(until) > time)) {
      throw new HttpError(400, 'until: expected an ISO 8601 time in the future');
    }
    return filed;
  }

  /** Files a decision's sanctions as control records, as if the orchestrator had pushed them. A repeat counts once. */
  async function fileSanctions({ sanctions = [], time, author }: AuditRecord, delivery: string): Promise<void> {
    if (sanctions.length === 0) return;
    const lines = sanctions.map((sanction) => JSON.stringify({ type: 'sanction', time, ...sanction }));
    await ingestHandler?.ingestControl({ kind: 'lines', content: Buffer.from(lines.join('\n')), delivery, author });
  }

  for (const action of Object.keys(SUMMARIES) as TriageAction[]) {
    api.post(
      `${V1}/incidents/:id/${action}`,
      requires('triage', {
        operationId: `${action}Incident`,
        tags,
        summary: SUMMARIES[action],
        params: incidentParams,
        body: triageBodySchemas[action],
        response: { 200: incidentDetailSchema },
      }),
      async (request) => {
        const command = new IdempotentCommand(backend, request, now());
        const before = await backend.incidentView();
        const incident = requireMergeTarget(before, request.params.id);
        if (!command.recordOf(before)) {
          const { for: lifeMs, ...fields } = request.body as { for?: number };
          const decision = { ...fields, action, incident: incident.id } as IncidentDecision;
          const conflict = isStale(before, incident.id, decision.revision)
            ? staleMessage(incident)
            : statusConflict(action, incident);
          if (conflict) throw new HttpError(409, conflict);
          if (decision.action === 'benign' && decision.sanctions?.length) {
            decision.sanctions = await checkSanctions(decision.sanctions, lifeMs, request.caller, command.time);
          }
          await command.submit(decision);
        }
        const after = await backend.incidentView();
        const record = command.recordOf(after);
        if (record?.action === 'refused')
          throw new HttpError(409, staleMessage(requireMergeTarget(after, incident.id)));
        // Only now, so that a decision that was refused blinds nothing.
        if (record) await fileSanctions(record, command.key);
        if (record?.endSanctions) await endSanctionsOf(context, incident.id, record);
        return incidentDetail(after, request.params.id);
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
        .filter(({ action }) => query.action?.includes(action) ?? action !== 'run.claim')
        .filter(({ author, summary, note = '', incident = '' }) =>
          matchesSearch(query.q, () => [author, summary, note, incident]),
        );
      return paginate(wanted, query, 'audit', ({ number }) => sortableNumber(number));
    },
  );

  api.get(
    `${V1}/people`,
    requires('read', {
      operationId: 'listPeople',
      tags,
      summary: 'List the names by which incidents and the audit trail can be filtered',
      response: { 200: peopleSchema },
    }),
    async () => {
      const view = await backend.incidentView();
      const assignees = distinct(view.incidents().map(({ assignee }) => assignee));
      return { assignees, authors: distinct(view.audit().map(({ author }) => author)) };
    },
  );
}
