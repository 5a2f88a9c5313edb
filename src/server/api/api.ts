import { type FastifyInstance, fastify } from 'fastify';
import { validatorCompiler } from 'fastify-type-provider-zod';
import type { Logger } from 'pino';
import { MINUTE_MS } from '../../../model/time.js';
import { addAccessControl } from './auth/access-control.js';
import { Authenticator } from './auth/authenticator.js';
import type { OidcSettings } from './auth/oidc/config.js';
import { Sessions } from './auth/sessions.js';
import type { Grant } from './auth/tokens.js';
import type { Backend, TokenTable } from './backend.js';
import type { TlsFiles } from './http/listen.js';
import { configureResponses, errorHandler, MAX_JSON_BYTES, parseJsonBodies } from './http/responses.js';
import type { IngestHandler } from './ingest-handler.js';
import type { Api, ApiPlugin } from './plugin.js';
import { bulkRoutes } from './routes/bulk.js';
import { deliveryRoutes } from './routes/deliveries.js';
import { drillRoutes } from './routes/drills.js';
import { eventRoutes } from './routes/events.js';
import { grantRoutes } from './routes/grants.js';
import { healthRoutes } from './routes/health.js';
import { incidentRoutes } from './routes/incidents.js';
import { metricsRoute } from './routes/metrics.js';
import { openApiRoute } from './routes/openapi.js';
import { pushRoutes } from './routes/push.js';
import { registrationRoutes } from './routes/registrations.js';
import { sessionRoutes } from './routes/sessions.js';
import { signInRoutes } from './routes/sign-in.js';
import { silenceRoutes } from './routes/silences.js';
import { storeRoutes } from './routes/stores.js';
import { tokenRoutes } from './routes/tokens.js';
import { triageRoutes } from './routes/triage.js';
import { wayRoutes } from './routes/ways.js';
import { expireSilences } from './silence-expiry.js';

const REQUEST_TIMEOUT_MS = MINUTE_MS;
/** An actor's or a store's name can be a path parameter, and can be long. */
const MAX_PARAM_CHARS = 4096;

interface ApiOptions {
  /** Without a backend, only the health checks, the process's own metrics and the push routes are served. */
  backend?: Backend;
  /** Defaults to `backend.tokens`. */
  tokens?: TokenTable;
  log: Logger;
  /** The tokens that are not in the token table: those of the config and the environment. */
  grants(): Grant[];
  /** The settings in force for sign-in through OpenID Connect, if there are any. */
  oidc?(): OidcSettings | undefined;
  /** Without an ingest handler, there are no push routes and no sanction can be filed. */
  ingestHandler?: IngestHandler;
  isReady?(): boolean;
  plugins?: readonly ApiPlugin[];
  tls?: TlsFiles;
  now?(): number;
}

/** Builds the HTTP server: health checks, metrics, the push routes, /api/v1, and the routes of any plugins. */
export function createApi(options: ApiOptions): FastifyInstance {
  const { backend, log, grants, ingestHandler, isReady = () => true, plugins = [], tls, now = Date.now } = options;
  const app: FastifyInstance = fastify({
    bodyLimit: MAX_JSON_BYTES,
    requestTimeout: REQUEST_TIMEOUT_MS,
    routerOptions: { maxParamLength: MAX_PARAM_CHARS },
    frameworkErrors: errorHandler(log),
    ...(tls && { https: tls }),
  });
  app.removeAllContentTypeParsers();
  app.setValidatorCompiler(validatorCompiler);
  app.setErrorHandler(errorHandler(log));
  configureResponses(app);

  // The hooks added here must also see requests that match no route, so the plugin opts out of Fastify's encapsulation.
  const routes = async (api: Api): Promise<void> => {
    const sessions = backend && new Sessions(backend.sessions, options.oidc ?? (() => undefined), now);
    const authenticator = new Authenticator(options.tokens ?? backend?.tokens, grants, sessions, now);
    const deny = await addAccessControl(api, authenticator);
    await openApiRoute(api);
    metricsRoute(api, backend);
    healthRoutes(api, isReady);
    if (ingestHandler) await api.register(async (scope: Api) => pushRoutes(scope, { ingestHandler, deny, log, now }));
    if (!backend || !sessions) return;
    await api.register(async (scope: Api) => {
      parseJsonBodies(scope);
      for (const add of [incidentRoutes, eventRoutes, registrationRoutes]) add(scope, backend);
      for (const add of [triageRoutes, silenceRoutes, deliveryRoutes]) add(scope, { backend, ingestHandler, now });
      bulkRoutes(scope, { backend, ingestHandler, now });
      drillRoutes(scope, { backend, ingestHandler, now });
      grantRoutes(scope, { backend, ingestHandler, now });
      tokenRoutes(scope, { backend, ingestHandler, now }, authenticator);
      sessionRoutes(scope, { backend, ingestHandler, now }, sessions);
      for (const add of [storeRoutes, wayRoutes]) add(scope, { backend, ingestHandler, now });
      signInRoutes(scope, sessions, log);
      for (const plugin of plugins) await plugin(scope, backend);
    });
  };
  app.register(Object.assign(routes, { [Symbol.for('skip-override')]: true }));

  let stopExpiring: (() => void) | undefined;
  app.addHook('onReady', async () => {
    stopExpiring = backend && expireSilences(backend, now, log);
  });
  app.addHook('onClose', async () => stopExpiring?.());
  return app;
}
