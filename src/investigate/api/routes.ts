import type { FastifyReply } from 'fastify';
import type { z } from 'zod';
import { type ApiPlugin, requires, V1 } from '../../server/api/plugin.js';
import { incidentParams } from '../../server/api/schemas/common.js';
import type { QueryName, QueryRequest } from '../../server/queries/queries.js';
import type { ReplayRequest } from '../replay-report.js';
import { changesRoute } from './changes-route.js';
import { contentGatherer, contentRoutes } from './content-routes.js';
import { exportRoutes } from './export-routes.js';
import { exposureRoutes } from './exposure-routes.js';
import { findIncident, runQuery } from './run-query.js';
import {
  explainQuerySchema,
  incidentTraceQuerySchema,
  printedBy,
  replayBodySchema,
  replayQuerySchema,
  teardownQuerySchema,
  traceQuerySchema,
} from './schemas.js';

type ReplayQuery = z.output<typeof replayQuerySchema>;

const tags = ['investigate'];

/** The responder's routes. The backend's query runner must have the `INVESTIGATIONS`. */
export const investigationRoutes: ApiPlugin = (api, backend) => {
  async function answer<Name extends QueryName>(
    reply: FastifyReply,
    name: Name,
    request: QueryRequest<Name>,
  ): Promise<FastifyReply> {
    const json = await runQuery(backend, reply, name, request);
    return reply.type('application/json; charset=utf-8').send(json);
  }

  async function replayRequest({ incident: id, ...ends }: ReplayQuery): Promise<ReplayRequest> {
    const found = id === undefined ? undefined : await findIncident(backend, id);
    return { window: { ...found?.window, ...ends }, incident: found?.incident };
  }

  api.get(
    `${V1}/incidents/:id/trace`,
    requires('read', {
      operationId: 'traceIncident',
      tags,
      summary: 'Trace an incident: who wrote first, whom it reached, and what to contain',
      params: incidentParams,
      querystring: incidentTraceQuerySchema,
      response: printedBy('trace --json'),
    }),
    async ({ params: { id }, query }, reply) =>
      answer(reply, 'trace', { ...query, subject: id, found: await findIncident(backend, id) }),
  );

  api.get(
    `${V1}/trace`,
    requires('read', {
      operationId: 'trace',
      tags,
      summary: 'Trace a place or an actor back to the first author, and on to all that it reached',
      querystring: traceQuerySchema,
      response: printedBy('trace --json'),
    }),
    ({ query }, reply) => answer(reply, 'trace', query),
  );

  api.get(
    `${V1}/explain`,
    requires('read', {
      operationId: 'explain',
      tags,
      summary: 'Say what each detector made of an event or a surface',
      querystring: explainQuerySchema,
      response: printedBy('explain --json'),
    }),
    ({ query: { subject, ...window } }, reply) => answer(reply, 'explain', { subject, window }),
  );

  api.get(
    `${V1}/replay`,
    requires('read', {
      operationId: 'replay',
      tags,
      summary: 'Run archived traffic through the detectors again; this sends no alert',
      querystring: replayQuerySchema,
      response: printedBy('replay'),
    }),
    async ({ query }, reply) => answer(reply, 'replay', await replayRequest(query)),
  );

  api.post(
    `${V1}/replay`,
    requires('read', {
      operationId: 'replayWith',
      tags,
      summary: 'Show what other settings would have added, dropped or caught sooner; this changes nothing',
      querystring: replayQuerySchema,
      body: replayBodySchema,
      response: printedBy('replay --with'),
    }),
    async ({ query, body }, reply) => answer(reply, 'replay', { ...(await replayRequest(query)), ...body }),
  );

  api.get(
    `${V1}/teardown`,
    requires('read', {
      operationId: 'getTeardown',
      tags,
      summary: 'Report what the logs say is left of a surface; this stops and probes nothing',
      querystring: teardownQuerySchema,
      response: printedBy('teardown --report-only --json'),
    }),
    ({ query: { wiped, stopped, ...query } }, reply) =>
      answer(reply, 'teardown', { ...query, wipedAt: wiped, stoppedAt: stopped }),
  );

  changesRoute(api, backend);
  const gather = contentGatherer(backend);
  exportRoutes(api, backend, gather);
  contentRoutes(api, backend, gather);
  exposureRoutes(api, backend);
};
