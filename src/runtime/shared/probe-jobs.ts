import { messageOf } from '../../../model/errors.js';
import type { AccessConfig } from '../../access/config.js';
import { IntentLog } from '../../access/leftovers/intent-log.js';
import { probeStore, type StoreProbeResult } from '../../access/probe/probe-store.js';
import { inventoryPlaces, recordProbe } from '../../server/ways/record-probe.js';
import type { Job, JobContext } from './scheduler.js';

export function probeJobs(context: JobContext): Job[] {
  return Object.entries(context.config.stores).flatMap(([store, { access }]): Job[] => {
    if (!access?.schedule.probe) return [];
    const run = (signal: AbortSignal): Promise<void> => probeAndRecord(context, store, access, signal);
    return [{ name: `probe ${store}`, cron: access.schedule.probe, run }];
  });
}

async function probeAndRecord(
  context: JobContext,
  store: string,
  access: AccessConfig,
  signal: AbortSignal,
): Promise<void> {
  const { backend, log } = context;
  const report = await probe(context, store, access, signal).catch(
    (error: unknown): StoreProbeResult => ({
      ways: [],
      leftBehind: [],
      gaps: [],
      failure: messageOf(error),
      probes: [],
    }),
  );
  const { leftBehind, gaps } = report;
  let { failure } = report;
  if (leftBehind.length > 0) log.warn({ store, leftBehind }, 'a probe could not remove these entries');
  // A probe that was stopped has not failed, and what it did not get to keeps its last result.
  const ways = signal.aborted ? report.ways.filter(({ state }) => state !== 'inconclusive') : report.ways;
  if (signal.aborted && ways.length === 0) return;
  if (ways.length === 0 && !access.discover.inventory) failure ??= gaps[0] ?? 'access.places names no place';
  const unanswered = report.probes.find((each) => each.ways.every(({ status }) => status === null));
  if (!signal.aborted) failure ??= unanswered?.ways[0]?.detail;
  const options = { now: Date.now(), isComplete: !signal.aborted };
  const changes = await recordProbe(backend, store, { ...report, ways, failure }, options);
  const count = (state: string): number => ways.filter((way) => way.state === state).length;
  const found = { open: count('open'), closed: count('closed'), inconclusive: count('inconclusive') };
  log.info({ store, ...found, changes: changes.length, gaps, failure }, 'probed a store');
}

async function probe(
  { backend, intents }: JobContext,
  store: string,
  access: AccessConfig,
  signal: AbortSignal,
): Promise<StoreProbeResult> {
  const inventory = access.discover.inventory ? await inventoryPlaces(backend, store, Date.now()) : undefined;
  const intentLog = new IntentLog(intents, { store, access, register: backend.register });
  const { register, settle: onCleanedUp } = intentLog;
  return probeStore({ store, access, inventory, signal, register, onCleanedUp }).finally(() => intentLog.close());
}
