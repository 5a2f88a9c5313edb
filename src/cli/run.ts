import { resolve } from 'node:path';
import type { Logger } from 'pino';
import { UserError } from '../../model/errors.js';
import { type Config, loadDaemonConfig } from '../config/config.js';
import { parseRoleOptions, type RoleOptions, selectSources } from '../runtime/cluster/roles.js';
import { Daemon } from '../runtime/shared/daemon.js';
import { createLog } from '../runtime/shared/log.js';
import type { Host, Runtime } from '../runtime/shared/runtime.js';
import { listenSchema } from '../server/api/config.js';
import { Notifier } from '../util/notifier.js';
import { exitSoon } from './shared/exit.js';
import { tuneV8 } from './shared/tune-v8.js';

/** Collects requests to stop or reload, from signals and failures. One loop acts on them, so they never overlap. */
class LifecycleRequests {
  readonly changed = new Notifier();
  readonly failures: unknown[] = [];
  readonly stopping = new AbortController();
  reload = false;

  constructor() {
    process.on('SIGHUP', () => this.request('reload'));
    // `once`, so that a second signal ends the process immediately. That is as safe as a crash.
    for (const signal of ['SIGTERM', 'SIGINT']) process.once(signal, () => this.request('stop'));
  }

  readonly fail = (error: unknown): void => {
    this.failures.push(error);
    this.request('stop');
  };

  private request(action: 'reload' | 'stop'): void {
    if (action === 'stop') this.stopping.abort();
    else this.reload = true;
    this.changed.notify();
  }
}

export interface RunFlags {
  config: string;
  role?: string[];
  store?: string[];
  feed?: boolean;
  listen?: string;
  dataDir?: string;
}

export async function run(flags: RunFlags): Promise<void> {
  tuneV8();
  const requests = new LifecycleRequests();
  const config = configOf(flags);
  const roleOptions = parseRoleOptions(flags, config);
  const log = createLog(config.logLevel);
  const stopping = requests.stopping.signal;
  // Standard output is only one of the outputs: if its reader goes away, the others keep delivering.
  process.stdout.removeAllListeners('error').on('error', () => {});

  const daemon = new Daemon(config, { log, stopping, onFailure: requests.fail });
  try {
    await daemon.start((host) => openRuntime(host, roleOptions));
    log.info({ stores: collectedStores(config, roleOptions) }, 'watching');
    while (!stopping.aborted) {
      if (requests.reload) {
        requests.reload = false;
        await reload(daemon, flags, log);
      } else await requests.changed.wait();
    }
    log.info('stopping');
  } catch (error) {
    // A stop request aborts any wait for Kafka or Redis, and that is not an error.
    if (error !== stopping.reason) throw error;
  } finally {
    requests.stopping.abort();
    await daemon.stop();
    // A write to a pipe that nobody reads would keep the process alive. Its alert is still in the outbox.
    exitSoon();
  }
  if (requests.failures.length > 0) throw requests.failures[0];
  log.info('stopped');
}

/** --listen and --data-dir override the config, so that several processes on one host can share it. */
function configOf({ config: file, listen, dataDir }: RunFlags): Config {
  const config = loadDaemonConfig(file);
  const address = listen === undefined ? undefined : listenSchema.safeParse(listen);
  if (address?.error) throw new UserError(`--listen: ${address.error.issues[0]?.message}`);
  return { ...config, listen: address?.data ?? config.listen, dataDir: resolve(dataDir ?? config.dataDir) };
}

/** The stores whose logs this process takes in. */
export function collectedStores(config: Config, { roles, sources }: RoleOptions): string[] {
  return roles.includes('collect') ? Object.keys(selectSources(config, sources).stores) : [];
}

async function openRuntime(host: Host, roleOptions: RoleOptions): Promise<Runtime> {
  const { kafka, redis } = host.config();
  if (kafka && redis)
    return (await import('../runtime/cluster/cluster.js')).Cluster.open(host, roleOptions, kafka, redis);
  return (await import('../runtime/embedded/embedded.js')).Embedded.open(host);
}

async function reload(daemon: Daemon, flags: RunFlags, log: Logger): Promise<void> {
  try {
    await daemon.reload(configOf(flags));
    daemon.reloadFailure = undefined;
    log.info('reloaded the config');
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    daemon.reloadFailure = error.message;
    log.error({ reason: error.message }, 'did not reload the config; the old one goes on');
  }
}
