import { z } from 'zod';
import type { IncidentRecord } from '../../../model/records.js';
import { DAY_MS, timeSchema } from '../../../model/time.js';
import type { TimeWindow } from '../../archive/query/history.js';
import { citedWindow } from '../../archive/query/window.js';
import type { Backend } from '../api/backend.js';
import { abortOnDisconnect } from '../api/http/disconnect.js';
import { HttpError } from '../api/http/http-error.js';
import { type Api, requires, V1 } from '../api/plugin.js';
import { requireIncident } from '../api/routes/incidents.js';
import { idParams, incidentParams } from '../api/schemas/common.js';
import type { QueryRunner } from '../queries/queries.js';
import { decodeActorCursor } from './actor/cursor.js';
import { ResponseCache } from './response-cache.js';
import { type ActorActivity, actorActivitySchema, type Timeline, timelineSchema } from './schemas.js';

const timelineQuerySchema = z.strictObject({
  from: timeSchema.optional().describe('Only traces, handoffs and requests from this ISO 8601 time on.'),
  to: timeSchema.optional().describe('Only traces, handoffs and requests up to this ISO 8601 time.'),
  actor: z.string().optional().describe('Only traces, handoffs and requests that involve this actor.'),
});

const actorQuerySchema = z.strictObject({
  from: timeSchema.optional().describe("Start time. Default: that of the actor's latest incident, else a day back."),
  to: timeSchema.optional().describe("End time. Default: that of the actor's latest incident, else of the archive."),
  cursor: z
    .string()
    .max(1024)
    .optional()
    .describe('A value of `next`, for older items. Give the same `from` and `to`.'),
});

export function timelineRoute(api: Api, backend: Backend, ttlMs: number): void {
  const cache = new ResponseCache<Timeline>(ttlMs);
  const schema = {
    operationId: 'getTimeline',
    tags: ['incidents'],
    summary: "Get an incident's timeline of traces and handoffs; narrow it if it comes back sampled",
    params: incidentParams,
    querystring: timelineQuerySchema,
    response: { 200: timelineSchema },
  };
  api.get(`${V1}/incidents/:id/timeline`, requires('read', schema), async ({ params, query }, reply) => {
    const view = await backend.incidentView();
    const incident = requireIncident(view, params.id);
    const key = JSON.stringify([incident.id, incident.lastAt, incident.findings.length, incident.places, query]);
    const findings = view.findings(incident.findings);
    const build = (signal: AbortSignal): Promise<Timeline> =>
      backend.queries.run('timeline', { incident, findings, focus: query }, signal);
    return abortOnDisconnect(reply, (disconnected) => cache.get(key, build, disconnected));
  });
}

async function defaultWindow(
  latest: IncidentRecord | undefined,
  queries: QueryRunner,
  signal: AbortSignal,
): Promise<TimeWindow> {
  if (latest) return citedWindow(latest);
  const to = (await queries.run('span', undefined, signal))?.to ?? Date.now();
  return { from: to - DAY_MS, to };
}

export function actorRoute(api: Api, backend: Backend, ttlMs: number): void {
  const cache = new ResponseCache<ActorActivity>(ttlMs);
  const schema = {
    operationId: 'getActor',
    tags: ['events'],
    summary: 'Get what an actor did, what it left and picked up, and whom it exchanged traces with',
    params: idParams("The actor's id, as an incident's `actors` lists it."),
    querystring: actorQuerySchema,
    response: { 200: actorActivitySchema },
  };
  api.get(`${V1}/actors/:id`, requires('read', schema), async ({ params: { id }, query }, reply) => {
    const view = await backend.incidentView();
    const incidents = view.incidents().filter(({ actors, mergedInto }) => !mergedInto && actors.includes(id));
    const defaults = await abortOnDisconnect(reply, (signal) =>
      defaultWindow(incidents.at(-1), backend.queries, signal),
    );
    const window = { from: query.from ?? defaults.from, to: query.to ?? defaults.to };
    if (window.from > window.to) throw new HttpError(400, 'from: must not be after "to"');
    const findings = view.findings(incidents.flatMap((incident) => incident.findings));
    const cursor = decodeActorCursor(query.cursor);
    const key = JSON.stringify([id, window, cursor]);
    const build = (signal: AbortSignal): Promise<ActorActivity> =>
      backend.queries.run('actor', { id, window, incidents, findings, cursor }, signal);
    return abortOnDisconnect(reply, (disconnected) => cache.get(key, build, disconnected));
  });
}
