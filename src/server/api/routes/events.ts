import { citedWindow } from '../../../archive/query/window.js';
import type { Backend } from '../backend.js';
import { abortOnDisconnect } from '../http/disconnect.js';
import { decodeCursor } from '../http/pagination.js';
import { placeParam } from '../http/place-param.js';
import { type Api, requires, V1 } from '../plugin.js';
import { eventPageSchema, eventQuerySchema } from '../schemas/events.js';
import { requireIncident } from './incidents.js';

export function eventRoutes(api: Api, backend: Backend): void {
  api.get(
    `${V1}/events`,
    requires('read', {
      operationId: 'listEvents',
      tags: ['events'],
      summary: 'Search the archived events, oldest first',
      querystring: eventQuerySchema,
      response: { 200: eventPageSchema },
    }),
    async ({ query }, reply) => {
      const { limit, store, prefix, actor, q: contains, op: ops, outcome: outcomes } = query;
      const incident =
        query.incident === undefined ? undefined : requireIncident(await backend.incidentView(), query.incident);
      const cited = incident && citedWindow(incident);
      const { from = cited?.from, to = cited?.to } = query;
      const places = store === undefined && prefix === undefined ? incident?.places : [placeParam(query)];

      const skipped = Number(decodeCursor(query.cursor, 'events')) || 0;
      const wanted = { from, to, places, actor, contains, ops, outcomes };
      return abortOnDisconnect(reply, (signal) => backend.queries.run('events', { wanted, skipped, limit }, signal));
    },
  );
}
