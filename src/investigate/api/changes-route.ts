import { z } from 'zod';
import { changesSchema } from '../../../model/changes.js';
import { timeSchema } from '../../../model/time.js';
import type { Backend } from '../../server/api/backend.js';
import { type Api, requires, V1 } from '../../server/api/plugin.js';
import { DEFAULT_LIMIT, MAX_LIMIT } from '../changes/changes-report.js';
import { daemonFacts } from '../changes/daemon-facts.js';
import { runQuery } from './run-query.js';

const changesQuerySchema = z
  .strictObject({
    from: timeSchema.optional().describe('The start of the period, as an ISO 8601 time. Default: a week before `to`.'),
    to: timeSchema.optional().describe('Its end, which is included. Default: now, or the end of finished logs.'),
    earlierFrom: timeSchema.optional().describe('The start of the period to compare with.'),
    earlierTo: timeSchema.optional().describe('Its end. By default that period is as long, and lies right before.'),
    limit: z.coerce
      .number()
      .int()
      .min(1)
      .max(MAX_LIMIT)
      .default(DEFAULT_LIMIT)
      .describe('The most items in each list.'),
  })
  .refine(({ from, to }) => from === undefined || to === undefined || from <= to, '"from" must not be after "to"');

export function changesRoute(api: Api, backend: Backend): void {
  api.get(
    `${V1}/changes`,
    requires('read', {
      operationId: 'getChanges',
      tags: ['investigate'],
      summary: 'Say what is new in a period: surfaces, writers, verbs, ways, ending sanctions and blind spots',
      querystring: changesQuerySchema,
      response: { 200: changesSchema },
    }),
    async ({ query }, reply) => {
      // Finished logs send no alerts, and have no present.
      const now = backend.deliveries && Date.now();
      const json = await runQuery(backend, reply, 'changes', { ...(await daemonFacts(backend)), ...query, now });
      return reply.type('application/json; charset=utf-8').send(json as never);
    },
  );
}
