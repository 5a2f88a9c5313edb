import type { onRequestAsyncHookHandler } from 'fastify';
import type { Logger } from 'pino';
import { ellipsize } from '../../../../model/escape.js';
import { MINUTE_MS } from '../../../../model/time.js';
import { createLimiter } from '../auth/access-control.js';
import type { OidcSettings } from '../auth/oidc/config.js';
import { admit } from '../auth/oidc/person.js';
import type { Sessions } from '../auth/sessions.js';
import { HttpError } from '../http/http-error.js';
import { type Api, requires } from '../plugin.js';
import { finishSignInSchema, newSessionSchema, signInOptionsSchema, startedSignInSchema } from '../schemas/sessions.js';

const tags = ['sessions'];
const MAX_REASON_CHARS = 500;
/** Each of these requests makes spoor call the provider. */
const LIMIT = { max: 120, timeWindow: MINUTE_MS, what: 'sign-in requests from this address' };

type Provider = typeof import('../auth/oidc/provider.js');

/** The steps of a sign-in through OpenID Connect. They need no token, so they are outside /api/v1. */
export function signInRoutes(api: Api, sessions: Sessions, log: Logger): void {
  const limit = createLimiter(api, LIMIT);
  const onRequest: onRequestAsyncHookHandler = async (request, reply) => {
    reply.header('cache-control', 'no-store');
    const error = await limit(request);
    if (error) throw error;
  };

  async function withProvider<Result>(
    step: (provider: Provider, settings: OidcSettings) => Promise<Result>,
  ): Promise<Result> {
    const settings = sessions.settings();
    if (!settings) throw new HttpError(404, 'the config has no "oidc", so only tokens can sign in');
    return step(await import('../auth/oidc/provider.js'), settings).catch((error) => {
      if (error instanceof HttpError)
        log.warn({ reason: ellipsize(error.message, MAX_REASON_CHARS) }, 'a sign-in failed');
      throw error;
    });
  }

  api.get(
    '/auth',
    requires('open', {
      operationId: 'getSignInOptions',
      tags,
      summary: 'Get the ways to sign in besides a token',
      response: { 200: signInOptionsSchema },
    }),
    () => {
      const settings = sessions.settings();
      return { oidc: settings && { label: settings.label, consoleUrl: settings.redirectUri } };
    },
  );

  const start = requires('open', {
    operationId: 'startSignIn',
    tags,
    summary: 'Begin a sign-in through OpenID Connect',
    response: { 200: startedSignInSchema },
  });
  api.post('/auth/start', { ...start, onRequest }, () =>
    withProvider(({ startSignIn }, settings) => startSignIn(settings)),
  );

  const finish = requires('open', {
    operationId: 'finishSignIn',
    tags,
    summary: "Exchange the provider's answer for a session",
    body: finishSignInSchema,
    response: { 200: newSessionSchema },
  });
  api.post('/auth/finish', { ...finish, onRequest }, ({ body, ip }) =>
    withProvider(async ({ finishSignIn }, settings) => {
      const person = admit(await finishSignIn(settings, body.query, body.secret), settings);
      const token = await sessions.start(person, settings);
      log.info({ person, address: ip }, 'signed in');
      return { token };
    }),
  );
}
