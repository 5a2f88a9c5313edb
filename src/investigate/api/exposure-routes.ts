import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import type { Backend } from '../../server/api/backend.js';
import { type Api, requires, V1 } from '../../server/api/plugin.js';
import { LOG_HEALTH, type LogHealth } from '../exposure/log-health.js';
import { runQuery } from './run-query.js';
import { windowQuerySchema } from './schemas.js';

const MAX_NAMES = 10_000;
const MAX_NAME_CHARS = 1024;

const name = z.string().min(1).max(MAX_NAME_CHARS);
/** A query gives one value as text, and several as a list. */
const names = (description: string): z.ZodOptional<z.ZodType<string[], string | string[]>> =>
  z
    .union([name.transform((one) => [one]), z.array(name).min(1).max(MAX_NAMES)])
    .optional()
    .describe(`${description} It may be given several times.`);

const exposureSchema = windowQuerySchema.safeExtend({
  run: names('A run, or the address or account of a client that is not known as one. Default: every run.'),
  group: names('Only the runs of this group.'),
  label: names('Only the runs with this label, as `NAME=VALUE`.'),
  incident: names('Count only this incident. Default: all that alerted and are not benign.'),
  store: names("Only this store's log must be whole, as the runs can reach no other."),
  outputs: z.coerce.number().int().min(0).optional().describe('The most outputs to list for each run. Default: 100.'),
  format: z.enum(['json', 'csv']).default('json').describe('`csv` gives what `spoor exposure --csv` prints.'),
});

const response: { 200: z.ZodType } = {
  200: z.looseObject({}).describe('`verdict`, `totals`, and as `items` the lines of `spoor exposure --json`.'),
};
const shared = { tags: ['investigate'], response };

export function exposureRoutes(api: Api, backend: Backend): void {
  async function answer(reply: FastifyReply, asked: z.output<typeof exposureSchema>): Promise<FastifyReply> {
    const { run: runs, group: groups, label: labels, incident: incidents, store: stores, format, ...rest } = asked;
    const health = await backend.records<LogHealth>(LOG_HEALTH).get(LOG_HEALTH);
    const request = { runs, groups, labels, incidents, stores, health, ...rest };
    const body = await runQuery(backend, reply, format === 'csv' ? 'exposureCsv' : 'exposure', request);
    if (format === 'csv') reply.header('content-disposition', 'attachment; filename="exposure.csv"');
    return reply.type(`${format === 'csv' ? 'text/csv' : 'application/json'}; charset=utf-8`).send(body);
  }

  api.get(
    `${V1}/exposure`,
    requires('read', {
      ...shared,
      operationId: 'getExposure',
      summary: 'Say which runs picked up anything from an incident; `from` and `to` choose the runs of a time',
      querystring: exposureSchema,
    }),
    ({ query }, reply) => answer(reply, query),
  );

  api.post(
    `${V1}/exposure`,
    requires('read', {
      ...shared,
      operationId: 'getExposureOfMany',
      summary: 'Say the same for more runs than fit in a URL; this changes nothing',
      body: exposureSchema,
    }),
    ({ body }, reply) => answer(reply, body),
  );
}
