import { UserError } from '../../../../model/errors.js';
import type { IncidentRecord, IncidentStatus } from '../../../../model/records.js';
import type { Decision, IncidentDecision } from '../../../../model/triage.js';
import type { IncidentView } from '../backend.js';
import { HttpError } from '../http/http-error.js';
import { IdempotentCommand } from '../idempotent-command.js';
import { type Api, type RouteContext, requires, V1 } from '../plugin.js';
import { type BulkAction, type BulkBody, type BulkResult, bulkAnswerSchema, bulkBodySchemas } from '../schemas/bulk.js';
import { isStale, staleMessage, statusConflict } from '../triage-rules.js';
import { requireMergeTarget } from './incidents.js';
import { MAX_ACTIVE_SILENCES, silenceEnd } from './silences.js';

const SUMMARIES: Record<BulkAction, string> = {
  acknowledge: 'Acknowledge many incidents',
  assign: 'Assign many incidents to someone, or unassign them',
  resolve: 'Close many incidents as real and dealt with',
  benign: 'Close many incidents as harmless',
  reopen: 'Reopen many incidents',
  silence: 'Silence many incidents, each with a silence of its own',
};

const STATUS_AFTER: Record<Exclude<BulkAction, 'assign' | 'silence'>, IncidentStatus> = {
  acknowledge: 'acknowledged',
  resolve: 'resolved',
  benign: 'benign',
  reopen: 'open',
};

type Result = Omit<BulkResult, 'id'>;
type IncidentRef = BulkBody['incidents'][number];

/** What one action means for each incident. */
interface BulkChange {
  /** Says so if the incident is already as wanted. */
  already(incident: IncidentRecord): string | undefined;
  /** The decision to submit, or why it is refused. */
  decide(incident: IncidentRecord, revision: string | undefined, key: string): Decision | string;
}

function caseChange(action: Exclude<BulkAction, 'silence'>, body: BulkBody<typeof action>): BulkChange {
  const { incidents: _incidents, ...fields } = body;
  return {
    already: ({ status, assignee }) => {
      if (action !== 'assign') return status === STATUS_AFTER[action] ? `it is ${status}` : undefined;
      return 'assignee' in body && assignee === body.assignee ? `it is assigned to ${assignee ?? 'nobody'}` : undefined;
    },
    decide: (incident, revision) => {
      const isClosing = action === 'resolve' || action === 'benign';
      if (isClosing && incident.resolution && revision === undefined) {
        return `it is ${incident.status}; to overrule ${incident.resolution.by}, give its revision`;
      }
      return (
        statusConflict(action, incident) ?? ({ ...fields, action, incident: incident.id, revision } as IncidentDecision)
      );
    },
  };
}

function silenceChange(view: IncidentView, body: BulkBody<'silence'>, time: number): BulkChange {
  const until = silenceEnd(body, time);
  const inForce = view.silences().filter(({ endedAt }) => endedAt === undefined);
  const whole = inForce.filter(({ match }) => Object.keys(match).length === 1);
  const byIncident = new Map(whole.map((silence) => [silence.match.incident, silence]));
  let room = MAX_ACTIVE_SILENCES - inForce.length;
  return {
    already: ({ id }) => {
      const silence = byIncident.get(id);
      return silence && `${silence.id} silences it until ${silence.until}`;
    },
    decide: ({ id: incident }, _revision, key) =>
      room-- > 0
        ? { action: 'silence', silence: `sil_${key}`, match: { incident }, until, note: body.reason }
        : `${MAX_ACTIVE_SILENCES} silences are in force; end some, or silence the whole place`,
  };
}

/** The incident that a change to this id acts on, or why there is none. */
function targetOf(view: IncidentView, id: string): IncidentRecord | string {
  try {
    return requireMergeTarget(view, id);
  } catch (error) {
    if (error instanceof HttpError || error instanceof UserError) return error.message;
    throw error;
  }
}

/** Returns a function that gives an incident's decision, or the result if there is nothing to submit. */
function planner(view: IncidentView, change: BulkChange): (ref: IncidentRef, key: string) => Decision | Result {
  const planned = new Set<string>();
  return ({ id, revision }, key) => {
    const incident = targetOf(view, id);
    if (typeof incident === 'string') return { outcome: 'refused', message: incident };
    const already = planned.has(incident.id) ? `${incident.id} is named twice` : change.already(incident);
    if (already) return { outcome: 'unchanged', message: already };
    if (isStale(view, incident.id, revision)) return { outcome: 'stale', message: staleMessage(incident) };
    const decision = change.decide(incident, revision, key);
    if (typeof decision === 'string') return { outcome: 'refused', message: decision };
    planned.add(incident.id);
    return decision;
  };
}

/** A change names its incidents and takes no filter, so that it cannot reach one that its author never saw. */
export function bulkRoutes(api: Api, { backend, now }: RouteContext): void {
  for (const action of Object.keys(SUMMARIES) as BulkAction[]) {
    api.post(
      `${V1}/bulk/${action}`,
      requires('triage', {
        operationId: `${action}Incidents`,
        tags: ['triage'],
        summary: SUMMARIES[action],
        body: bulkBodySchemas[action],
        response: { 200: bulkAnswerSchema },
      }),
      async (request) => {
        const command = new IdempotentCommand(backend, request, now());
        const before = await backend.incidentView();
        const plan = planner(
          before,
          action === 'silence'
            ? silenceChange(before, request.body as BulkBody<'silence'>, command.time)
            : caseChange(action, request.body),
        );
        const results = new Map<string, Result>();
        const decisions = new Map<string, Decision>();
        const parts = request.body.incidents.map((ref, index) => ({ ref, key: command.keyOfPart(index) }));
        for (const { ref, key } of parts.filter(({ key }) => !command.recordOf(before, key))) {
          const planned = plan(ref, key);
          if ('outcome' in planned) results.set(key, planned);
          else decisions.set(key, planned);
        }
        await command.submitParts(decisions);

        const after = await backend.incidentView();
        const resultOf = (id: string, key: string): Result =>
          command.recordOf(after, key)?.action === 'refused'
            ? { outcome: 'stale', message: staleMessage(requireMergeTarget(after, id)) }
            : { outcome: 'done' };
        return { results: parts.map(({ ref: { id }, key }) => ({ id, ...(results.get(key) ?? resultOf(id, key)) })) };
      },
    );
  }
}
