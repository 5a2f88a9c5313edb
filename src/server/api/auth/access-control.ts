import rateLimit from '@fastify/rate-limit';
import type { FastifyRequest } from 'fastify';
import { MINUTE_MS, SECOND_MS } from '../../../../model/time.js';
import { formatSpan } from '../../../../model/wording.js';
import { authError, HttpError } from '../http/http-error.js';
import type { Access, Api } from '../plugin.js';
import { pushAuthorization } from '../push/push-token.js';
import { ANONYMOUS, type Authenticator } from './authenticator.js';
import { limitConnections } from './connection-limit.js';
import { hasRight } from './tokens.js';

export const LIMITS = {
  reads: { max: 500, timeWindow: 10 * SECOND_MS, what: 'requests with this token' },
  changes: { max: 300, timeWindow: MINUTE_MS, what: 'changes with this token' },
  anonymous: { max: 60, timeWindow: MINUTE_MS, what: 'requests without a valid token from this address' },
};

/** The error for a caller who lacks what `needs` describes: 401, 403, or 429 after many tries without a token. */
export type Deny = (request: FastifyRequest, needs: string) => Promise<HttpError>;

/**
 * Checks every request against its route's `access` before the body is read, and applies the rate limits.
 * Limits count by token, and by address only for requests that are denied anyway, so nobody can use up another caller's
 * allowance. Pushes have no rate limit: back-pressure slows them.
 */
export async function addAccessControl(api: Api, authenticator: Authenticator): Promise<Deny> {
  await api.register(rateLimit, { global: false });
  const reads = createLimiter(api, LIMITS.reads, ({ caller }) => caller.name);
  const changes = createLimiter(api, LIMITS.changes, ({ caller }) => caller.name);
  const anonymous = createLimiter(api, LIMITS.anonymous);
  const markAuthenticated = limitConnections(api.server);

  const deny: Deny = async (request, needs) =>
    request.caller === ANONYMOUS ? ((await anonymous(request)) ?? authError(false, needs)) : authError(true, needs);

  api.decorateRequest('caller');
  api.addHook('onRoute', ({ url, config }) => {
    if (url.startsWith('/api/') && !config?.access) throw new Error(`the route ${url} does not say who may use it`);
  });
  api.addHook('onRequest', async (request) => {
    const { is404, url, method, headers, socket } = request;
    const access = request.routeOptions.config.access ?? (is404 && url.startsWith('/api/') ? 'token' : 'open');
    const authorization = access === 'ingest' ? pushAuthorization(headers) : headers.authorization;
    request.caller = access === 'open' ? ANONYMOUS : await authenticator.authenticate(authorization);
    if (request.caller !== ANONYMOUS) markAuthenticated(socket);
    if (!isAllowed(request, access)) {
      if (request.caller.session) throw new HttpError(403, `none of your groups has the ${access} right`);
      throw await deny(request, describeAccess(access));
    }
    // A not-found handler would first read the body of any unauthenticated request, so the 404 is thrown here.
    if (is404) throw new HttpError(404, 'there is no such route');
    if (access === 'open' || access === 'ingest' || access === 'control') return;
    const error = await (method === 'GET' || method === 'HEAD' ? reads : changes)(request);
    if (error) throw error;
  });
  return deny;
}

/** Counts requests, by address unless there is a key. It gives the error for one that is over the limit. */
export function createLimiter(
  api: Api,
  { what, ...limit }: (typeof LIMITS)['reads'],
  keyGenerator?: (request: FastifyRequest) => string,
): (request: FastifyRequest) => Promise<HttpError | undefined> {
  const count = api.createRateLimit({ ...limit, ...(keyGenerator && { keyGenerator }) });
  return async (request) => {
    const result = await count(request);
    if (result.isAllowed || !result.isExceeded) return undefined;
    const wait = Math.max(1, result.ttlInSeconds);
    const message = `more than ${limit.max} ${what} in ${formatSpan(limit.timeWindow)}; try again in ${wait} s`;
    return new HttpError(429, message, { 'retry-after': String(wait) });
  };
}

function isAllowed({ caller }: FastifyRequest, access: Access): boolean {
  if (access === 'open' || access === 'ingest') return true;
  return access === 'token' ? caller !== ANONYMOUS : hasRight(caller, access);
}

function describeAccess(access: Access): string {
  return access === 'token' ? 'a bearer token' : `a bearer token with the ${access} right`;
}
