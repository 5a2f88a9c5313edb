import { createHash } from 'node:crypto';
import { STATUS_CODES } from 'node:http';
import type { FastifyError, FastifyReply, FastifyRequest } from 'fastify';
import type { Logger } from 'pino';
import { UserError } from '../../../../model/errors.js';
import { ellipsize, safeJson } from '../../../../model/escape.js';
import type { Api } from '../plugin.js';
import { MAX_PUSH_BYTES, PUSH_TOO_LARGE } from '../push/push-body.js';
import { HttpError } from './http-error.js';

/** The size limit of every request body except a push. */
export const MAX_JSON_BYTES = 64 * 2 ** 10;
const MAX_MESSAGE_CHARS = 1000;

function toHttpError(error: FastifyError, request: FastifyRequest): HttpError | undefined {
  if (error instanceof HttpError) return error;
  if (error instanceof UserError) return new HttpError(409, error.message);
  const { statusCode = 500, message, validation } = error;
  if (validation) {
    const problems = validation.map(({ instancePath, message }) =>
      [instancePath.replace(/^\/|\/\d+$/g, '').replaceAll('/', '.'), message].filter(Boolean).join(': '),
    );
    return new HttpError(400, problems.join('; '));
  }
  if (statusCode !== 413) return statusCode < 500 ? new HttpError(statusCode, message) : undefined;
  const { bodyLimit } = request.routeOptions;
  return new HttpError(
    413,
    bodyLimit === MAX_PUSH_BYTES ? PUSH_TOO_LARGE : `the body is over ${bodyLimit / 2 ** 10} KiB`,
  );
}

/** The body and headers that tell of a failure. An internal error is logged and hidden from clients. */
export function describeFailure(
  error: FastifyError,
  request: FastifyRequest,
  log: Logger,
): { body: { statusCode: number; error?: string; message: string }; headers: Record<string, string> } {
  const httpError = toHttpError(error, request);
  const route = request.routeOptions.url;
  if (httpError) log.debug({ route, address: request.ip, status: httpError.statusCode }, 'refused a request');
  else log.error({ route, err: error }, 'a request failed');
  const { statusCode, message, headers } =
    httpError ?? new HttpError(500, "this is a fault in spoor; see the daemon's log");
  return {
    body: { statusCode, error: STATUS_CODES[statusCode], message: ellipsize(message, MAX_MESSAGE_CHARS) },
    headers,
  };
}

/** Renders every failure as `{ statusCode, error, message }`. */
export function errorHandler(log: Logger): (error: FastifyError, request: FastifyRequest, reply: FastifyReply) => void {
  return (error, request, reply) => {
    const { body, headers } = describeFailure(error, request, log);
    reply.code(body.statusCode).headers(headers).type('application/json').send(safeJson(body));
  };
}

/** Sets JSON escaping, ETags and cache headers. Responses quote logs, so no terminal or browser may interpret them. */
export function configureResponses(api: Api): void {
  api.setSerializerCompiler(() => safeJson);
  api.setReplySerializer(safeJson);
  api.addHook('onSend', async (request, reply, payload) => {
    reply.header('x-content-type-options', 'nosniff');
    if (!request.routeOptions.url?.startsWith('/api/')) return payload;
    if (request.method !== 'GET' || reply.statusCode !== 200 || typeof payload !== 'string') {
      reply.header('cache-control', 'no-store');
      return payload;
    }
    const etag = `"${createHash('sha256').update(payload).digest('base64url').slice(0, 22)}"`;
    reply.headers({ etag, 'cache-control': 'private, no-cache', vary: 'authorization' });
    if (!request.headers['if-none-match']?.includes(etag)) return payload;
    reply.code(304);
    return null;
  });
}

/** Parses every body as JSON whatever its content type, since curl defaults to a form. An empty body is `{}`. */
export function parseJsonBodies(api: Api): void {
  api.addContentTypeParser('*', { parseAs: 'string' }, async (_request: FastifyRequest, text: string) => {
    try {
      return JSON.parse(text.trim() || '{}');
    } catch {
      throw new HttpError(400, 'the body is not JSON');
    }
  });
  api.addHook('preValidation', async (request) => {
    if (request.method === 'POST') request.body ??= {};
  });
}
