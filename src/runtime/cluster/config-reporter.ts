import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { SECOND_MS } from '../../../model/time.js';
import type { Config } from '../../config/config.js';
import { configChange } from '../shared/config-audit.js';
import type { Host } from '../shared/runtime.js';
import { encodeMessage } from './messages/envelope.js';
import type { RoleOptions } from './roles.js';
import type { Services } from './services.js';

export const REPORT_CONFIG_EVERY_MS = SECOND_MS;
/** A process that has gone no longer has a config to be wrong about. */
const FAILURE_TTL_MS = 10 * SECOND_MS;

/** Tells the cluster of this process's config: its changes for the audit trail, and a refused reload for health. */
export class ConfigReporter {
  private readonly id = randomUUID();
  /** Processes of one kind should have one config. Those of different kinds may not. */
  private readonly kind: string;
  private audited: Config | undefined;
  private isFailureShared = false;

  constructor(
    private readonly services: Services,
    private readonly host: Pick<Host, 'reloadFailure' | 'stopping'>,
    { roles, sources: { stores = [], feed } }: RoleOptions,
  ) {
    this.kind = [`--role ${roles}`, ...stores.map((store) => `--store ${store}`), ...(feed ? ['--feed'] : [])].join(
      ' ',
    );
  }

  /** Call this periodically. What an outage keeps from being reported is reported by a later call. */
  async report(): Promise<void> {
    const { reloadFailures } = this.services.shared;
    const failure = this.host.reloadFailure();
    if (failure !== undefined) await reloadFailures.set(this.id, `on ${hostname()}, ${failure}`, FAILURE_TTL_MS);
    else if (this.isFailureShared) await reloadFailures.delete(this.id);
    this.isFailureShared = failure !== undefined;
    await this.audit();
  }

  private async audit(): Promise<void> {
    const { shared, broker, producer, topics } = this.services;
    const config = this.services.config();
    if (config === this.audited || !broker.isUp) return;
    const { digest, entry } = configChange(config, await shared.configs.get(this.kind), Date.now()) ?? {};
    if (entry) {
      const noted = { ...entry, note: `In the processes with ${this.kind}.` };
      const value = encodeMessage({ kind: 'audit', entries: [noted] });
      await producer.send([{ topic: topics.signals, partition: 0, value }], this.host.stopping);
    }
    if (digest) await shared.configs.set(this.kind, digest);
    this.audited = config;
  }
}
