import type { FastifyReply } from 'fastify';
import { MINUTE_MS } from '../../../model/time.js';
import type { TimeWindow } from '../../archive/query/history.js';
import type { PeriodSurfaces } from '../../archive/query/period/read-period.js';
import { ResponseCache } from '../console/response-cache.js';
import type { Backend } from './backend.js';
import { abortOnDisconnect } from './http/disconnect.js';
import { HttpError } from './http/http-error.js';

/** Long enough to page through a list, or to search it, with one replay. */
const KEEP_MS = MINUTE_MS;

/** Gives the surfaces of a period, from a query on the archive. With no `to`, a daemon's period ends now. */
export function periodSurfacesOf(
  backend: Backend,
): (window: Partial<TimeWindow>, reply: FastifyReply) => Promise<PeriodSurfaces> {
  const cache = new ResponseCache<PeriodSurfaces>(KEEP_MS);
  return ({ from, to }, reply) => {
    if ((from ?? -Infinity) > (to ?? Infinity)) throw new HttpError(400, '"from" must not be after "to"');
    const request = { from, to, now: backend.deliveries && Date.now(), silenceLimits: backend.silenceLimits?.() };
    return abortOnDisconnect(reply, (left) =>
      cache.get(`${from} ${to}`, (signal) => backend.queries.run('surfaces', request, signal), left),
    );
  };
}
