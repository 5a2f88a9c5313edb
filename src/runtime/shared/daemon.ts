import type { AddressInfo } from 'node:net';
import { isDeepStrictEqual } from 'node:util';
import type { FastifyInstance } from 'fastify';
import { UserError } from '../../../model/errors.js';
import { SECOND_MS } from '../../../model/time.js';
import type { IntentStore } from '../../access/leftovers/intent.js';
import { IntentFolder } from '../../access/leftovers/intent-folder.js';
import type { Config } from '../../config/config.js';
import { investigationRoutes } from '../../investigate/api/routes.js';
import { createApi } from '../../server/api/api.js';
import { type OidcSettings, oidcSettingsOf } from '../../server/api/auth/oidc/config.js';
import type { Grant } from '../../server/api/auth/tokens.js';
import { consoleAddress } from '../../server/api/console-address.js';
import { listen, loadTls, reloadTls } from '../../server/api/http/listen.js';
import { consolePlugin } from '../../server/console/console.js';
import { configuredGrants } from './grants.js';
import { healthCheckPauseMs } from './health/health-monitor.js';
import { jobsOf } from './jobs.js';
import { sharedIntents, startSweeping } from './leftovers.js';
import { LogHealthRecorder } from './log-health-recorder.js';
import { repeat } from './repeat.js';
import type { Host, Runtime } from './runtime.js';
import { Scheduler } from './scheduler.js';

const DRAIN_REQUESTS_MS = 3 * SECOND_MS;
const RESTART_ONLY_KEYS = ['dataDir', 'listen', 'plugins', 'archive', 'queries', 'kafka', 'redis'] as const;

/** Runs a runtime behind the API, and holds the config. Call `start`, `reload` and `stop` one at a time. */
export class Daemon {
  /** `stop` runs these in reverse order. */
  private readonly stopHooks: (() => unknown)[] = [];
  private running: { runtime: Runtime; api: FastifyInstance } | undefined;
  private scheduler: Scheduler | undefined;
  private intents: IntentStore;
  private grants: Grant[];
  /** Whoever asks for a reload sets this, since it may fail before there is a config to give. */
  reloadFailure: string | undefined;

  constructor(
    private config: Config,
    private readonly host: Pick<Host, 'log' | 'stopping' | 'onFailure'>,
  ) {
    this.grants = configuredGrants(config);
    this.intents = new IntentFolder(config.dataDir);
  }

  async start(open: (host: Host) => Promise<Runtime>): Promise<void> {
    const { log } = this.host;
    const tls = loadTls(this.config);
    let { port } = this.config.listen;
    const ownAddress = (): string | undefined =>
      consoleAddress({ ...this.config, listen: { ...this.config.listen, port } });
    const runtime = await open({
      ...this.host,
      config: () => this.config,
      consoleAddress: ownAddress,
      reloadFailure: () => this.reloadFailure,
      onStop: (hook) => this.stopHooks.push(hook),
    });
    const { backend, tokens, ingestHandler } = runtime;
    const isReady = (): boolean => this.running !== undefined && runtime.isReady;
    const grants = (): Grant[] => this.grants;
    const oidc = (): OidcSettings | undefined => oidcSettingsOf(this.config);
    const api = createApi({
      backend,
      tokens,
      ingestHandler,
      log,
      tls,
      isReady,
      grants,
      oidc,
      plugins: [investigationRoutes, consolePlugin()],
    });

    // Listen before any source is read, so that a port in use fails the start before any work is done.
    this.stopHooks.push(() => closeApi(api));
    log.info({ url: await listen(api, this.config, log) }, 'listening');
    port = (api.server.address() as AddressInfo).port;
    if (this.config.outputs.length > 0 && !ownAddress())
      log.warn('alerts will have no link to the console; set "publicUrl"');
    const logHealth = backend && new LogHealthRecorder(backend, () => this.config, log);
    // This runs once reading has stopped. A cluster's other processes read on, so there nothing is settled.
    if (!runtime.leases) this.stopHooks.push(() => logHealth?.check({ isSettled: true }));
    await runtime.watch();
    const pauseMs = (): number => healthCheckPauseMs(this.config);
    if (logHealth) this.stopHooks.push(repeat(pauseMs, () => logHealth.check(), this.host.onFailure));
    // Registered again so that the API closes first, and open requests are answered while the runtime still works.
    this.stopHooks.push(() => closeApi(api));
    if (backend && runtime.leases) this.intents = sharedIntents(backend, runtime.leases);
    if (backend) this.stopHooks.push(startSweeping({ config: () => this.config, backend, intents: this.intents, log }));
    this.scheduler = backend && new Scheduler({ table: backend.records('schedules'), leases: runtime.leases, log });
    this.stopHooks.push(() => this.scheduler?.stop());
    await this.schedule(runtime);
    this.running = { runtime, api };
  }

  /** Throws a UserError, with nothing changed, for a config that needs a restart. */
  async reload(config: Config): Promise<void> {
    if (!this.running) return;
    for (const key of RESTART_ONLY_KEYS) {
      if (isDeepStrictEqual(config[key], this.config[key])) continue;
      throw new UserError(`${key} cannot change while spoor runs; restart it, or put the old value back`);
    }
    reloadTls(this.running.api, config);
    this.config = config;
    this.grants = configuredGrants(config);
    this.host.log.level = config.logLevel;
    await this.running.runtime.reload();
    await this.schedule(this.running.runtime);
  }

  /** Stops reading, commits what was read, and sends what the receivers will take. Safe after a failed start. */
  async stop(): Promise<void> {
    this.running = undefined;
    for (const hook of this.stopHooks.splice(0).reverse())
      await Promise.resolve().then(hook).catch(this.host.onFailure);
  }

  private async schedule({ backend }: Runtime): Promise<void> {
    const { config, intents, host } = this;
    if (backend) await this.scheduler?.configure(jobsOf({ config, backend, intents, log: host.log }));
  }
}

async function closeApi(api: FastifyInstance): Promise<void> {
  const cutOff = setTimeout(() => api.server.closeAllConnections(), DRAIN_REQUESTS_MS);
  await api.close().finally(() => clearTimeout(cutOff));
}
