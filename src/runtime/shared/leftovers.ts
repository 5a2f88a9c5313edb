import type { Logger } from 'pino';
import { messageOf } from '../../../model/errors.js';
import { HOUR_MS, MINUTE_MS, SECOND_MS } from '../../../model/time.js';
import type { Intent, IntentStore } from '../../access/leftovers/intent.js';
import { IntentFolder } from '../../access/leftovers/intent-folder.js';
import { sweep } from '../../access/leftovers/sweep.js';
import type { Config } from '../../config/config.js';
import type { Backend } from '../../server/api/backend.js';
import { recordLeftovers } from '../../server/ways/record-probe.js';
import { repeat } from './repeat.js';
import type { Leases } from './scheduler.js';

const LEASE_MS = 30 * SECOND_MS;
const LOOK_EVERY_MS = MINUTE_MS;
const RETRY_MS = HOUR_MS;

/** A cluster's intents are in Redis, since a process that is killed may never come back, and its disk neither. */
export function sharedIntents(backend: Pick<Backend, 'records'>, leases: Leases): IntentStore {
  const table = backend.records<Intent>('leftover-intents');
  // A lease tells processes apart, but not the work within one.
  const heldHere = new Set<string>();
  return {
    ids: async () => (await table.load()).map(({ id }) => id),
    read: (id) => table.get(id),
    write: (intent) => table.put(intent),
    delete: (id) => table.delete(id),
    async hold(id) {
      const lease = `intent ${id}`;
      if (heldHere.has(id) || !(await leases.tryLease(lease, LEASE_MS))) return undefined;
      heldHere.add(id);
      const renewal = setInterval(() => leases.tryLease(lease, LEASE_MS).catch(() => {}), LEASE_MS / 3);
      return async () => {
        clearInterval(renewal);
        heldHere.delete(id);
        await leases.release(lease);
      };
    },
  };
}

interface SweepContext {
  config(): Config;
  backend: Backend;
  intents: IntentStore;
  log: Logger;
}

/**
 * Removes what killed probes and drills left: now, and then as their intents turn up. What it cannot remove it names,
 * and tries again each hour and after a reload. Returns a function that stops it.
 */
export function startSweeping({ config, backend, intents, log }: SweepContext): () => Promise<void> {
  const stopping = new AbortController();
  // Commands always use the data folder.
  const places = intents instanceof IntentFolder ? [intents] : [intents, new IntentFolder(config().dataDir)];
  let swept: Config | undefined;
  let warned = new Set<string>();
  const sweepAll = async (): Promise<void> => {
    const triedBefore = swept === config() ? Date.now() - RETRY_MS : undefined;
    swept = config();
    const options = { stores: swept.stores, register: backend.register, triedBefore, signal: stopping.signal };
    const errors: string[] = [];
    for (const place of places) {
      const result = await sweep(place, options);
      errors.push(...result.errors);
      for (const [store, report] of result.stores) {
        const { removed, leftBehind } = report;
        if (removed.length > 0) log.info({ store, removed }, 'cleaned up after an earlier probe or drill');
        if (leftBehind.length > 0) log.warn({ store, leftBehind }, 'an earlier probe or drill left these entries');
        await recordLeftovers(backend, store, report, Date.now());
      }
    }
    for (const reason of errors) if (!warned.has(reason)) log.warn({ reason }, 'could not look for leftovers');
    warned = new Set(errors);
  };
  const stop = repeat(LOOK_EVERY_MS, sweepAll, (error) =>
    log.warn({ reason: messageOf(error) }, 'could not look for leftovers'),
  );
  return () => {
    stopping.abort();
    return stop();
  };
}
