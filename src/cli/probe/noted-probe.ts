import { IntentFolder } from '../../access/leftovers/intent-folder.js';
import { IntentLog } from '../../access/leftovers/intent-log.js';
import { describeSweep, sweep } from '../../access/leftovers/sweep.js';
import { probeStore, type StoreProbeRequest, type StoreProbeResult } from '../../access/probe/probe-store.js';
import type { Config } from '../../config/config.js';
import { warn } from '../shared/warn.js';
import type { ProbeDaemon } from './probe-daemon.js';

/** Removes what a killed probe or drill left, and names what stays. */
export async function sweepLeftovers(
  { stores, dataDir }: Config,
  daemon: ProbeDaemon,
  signal: AbortSignal,
): Promise<void> {
  const swept = await sweep(new IntentFolder(dataDir), { stores, register: daemon.register, signal });
  warn(...describeSweep(swept));
  for (const [store, report] of swept.stores) await daemon.reportLeftovers(store, report);
}

/** Probes a store, with each canary noted in the data folder before it is made, and reports to the daemon. */
export async function notedProbe(
  { dataDir }: Config,
  daemon: ProbeDaemon,
  request: Omit<StoreProbeRequest, 'register'>,
): Promise<StoreProbeResult> {
  const { store, access, signal } = request;
  const intentLog = new IntentLog(new IntentFolder(dataDir), { store, access, register: daemon.register });
  try {
    const result = await probeStore({ ...request, register: intentLog.register, onCleanedUp: intentLog.settle });
    // What an interrupted probe did not try would replace what the last one found.
    if (signal?.aborted) warn(`nothing was recorded for ${store}, since the probe was interrupted.`);
    else await daemon.report(store, result);
    return result;
  } finally {
    await intentLog.close();
  }
}
