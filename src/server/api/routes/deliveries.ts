import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { counted, listed } from '../../../../model/wording.js';
import { failedDeliverySchema, resendResultSchema } from '../../../outputs/failed.js';
import { pendingDeliverySchema } from '../../../outputs/pending.js';
import type { Deliveries } from '../backend.js';
import { matchesFilter } from '../http/filters.js';
import { HttpError } from '../http/http-error.js';
import { paginate } from '../http/pagination.js';
import { IdempotentCommand } from '../idempotent-command.js';
import { type Api, type RouteContext, requires, V1 } from '../plugin.js';
import { pageQuerySchema, pageSchema } from '../schemas/common.js';

const tags = ['deliveries'];
const MAX_AUDITED_IDS = 20;

const querySchema = pageQuerySchema.extend({
  output: z.string().optional().describe('Only deliveries to this output.'),
});

const selectionSchema = z
  .strictObject({
    ids: z.array(z.string()).min(1).optional().describe('The ids of failed deliveries, or of their alerts.'),
    all: z.literal(true).optional().describe('Select every failed delivery. Use this or `ids`.'),
  })
  .refine(({ ids, all }) => (ids === undefined) !== (all === undefined), 'give either "ids" or "all"');

export function deliveryRoutes(api: Api, { backend, now }: RouteContext): void {
  function deliveries(): Deliveries {
    if (!backend.deliveries) throw new HttpError(409, 'no alerts are sent from here');
    return backend.deliveries;
  }

  async function audit(request: FastifyRequest, verb: 'resend' | 'discard', ids: string[]): Promise<void> {
    if (ids.length === 0) return;
    await new IdempotentCommand(backend, request, now(), { honoursKey: false }).submit({
      action: `delivery.${verb}`,
      subject: counted(ids.length, 'failed delivery', 'failed deliveries'),
      note: listed(ids, MAX_AUDITED_IDS),
    });
  }

  api.get(
    `${V1}/deliveries/pending`,
    requires('read', {
      operationId: 'listPendingDeliveries',
      tags,
      summary: 'List the alerts that wait to be delivered, oldest first',
      querystring: querySchema,
      response: { 200: pageSchema(pendingDeliverySchema) },
    }),
    async ({ query }) => {
      const wanted = ((await backend.deliveries?.pending()) ?? []).filter(({ output }) =>
        matchesFilter(query.output, output),
      );
      const page = paginate(wanted, query, 'pending', ({ raisedAt, id }) => `${raisedAt} ${id}`, 'ascending');
      if (page.items.length === 0) return page;
      const { outputs } = await backend.status();
      return { ...page, items: page.items.map((item) => ({ ...item, reason: outputs[item.output]?.failing })) };
    },
  );

  api.get(
    `${V1}/deliveries/failed`,
    requires('read', {
      operationId: 'listFailedDeliveries',
      tags,
      summary: 'List the alerts that could not be delivered, newest first',
      querystring: querySchema,
      response: { 200: pageSchema(failedDeliverySchema) },
    }),
    async ({ query }) => {
      const wanted = ((await backend.deliveries?.failed()) ?? []).filter(({ output }) =>
        matchesFilter(query.output, output),
      );
      return paginate(wanted, query, 'failed', ({ failedAt, id }) => `${failedAt} ${id}`);
    },
  );

  api.post(
    `${V1}/deliveries/resend`,
    requires('triage', {
      operationId: 'resendDeliveries',
      tags,
      summary: 'Send failed deliveries again',
      body: selectionSchema,
      response: { 200: resendResultSchema },
    }),
    async (request) => {
      const resent = await deliveries().resend(request.body.ids ?? 'all');
      await audit(request, 'resend', resent.queued);
      await audit(request, 'discard', resent.superseded);
      return resent;
    },
  );

  api.post(
    `${V1}/deliveries/discard`,
    requires('triage', {
      operationId: 'discardDeliveries',
      tags,
      summary: 'Discard failed deliveries for good',
      body: selectionSchema,
      response: { 200: z.object({ discarded: z.array(z.string()) }) },
    }),
    async (request) => {
      const discarded = await deliveries().discard(request.body.ids ?? 'all');
      await audit(request, 'discard', discarded);
      return { discarded };
    },
  );
}
