import type { DrillResult, StoreDrills } from '../../../model/drill.js';
import { toIso } from '../../../model/time.js';
import type { DrillProgress } from '../../access/drill/progress.js';
import type { Backend, RecordTable } from './backend.js';
import { orNotFound } from './http/http-error.js';

export const DRILL_RECORDS = 'drills';

/** One for each store that was drilled. Its id is the store's name. */
export type DrillsRow = StoreDrills & { id: string };

export const drillTable = (backend: Pick<Backend, 'records'>): RecordTable<DrillsRow> => backend.records(DRILL_RECORDS);

export async function recordDrill(backend: Backend, last: DrillResult, now: number): Promise<StoreDrills> {
  const table = drillTable(backend);
  const lastAt = toIso(now);
  const lastPassedAt = last.passed ? lastAt : ((await table.get(last.store))?.lastPassedAt ?? null);
  await table.put({ id: last.store, last, lastAt, lastPassedAt });
  return { last, lastAt, lastPassedAt };
}

export async function drillProgress(backend: Backend, store: string, id: string): Promise<DrillProgress> {
  const [{ stores, outputs }, trail] = await Promise.all([backend.status(), backend.drillTrail?.(id)]);
  const status = Object.hasOwn(stores, store) ? stores[store] : undefined;
  const { sources, recordCounts, rejectSamples } = orNotFound(status, 'store');
  const ours = rejectSamples.findLast(({ sample }) => sample.includes(id));
  const reject = ours ?? rejectSamples.at(-1);
  const log = {
    sources: sources.map(({ name }) => name),
    errors: sources.flatMap(({ errors }) => errors),
    unreadBytes: sources.reduce((sum, { unreadBytes }) => sum + unreadBytes, 0),
    used: recordCounts.used,
    rejected: recordCounts.rejected,
    ignored: recordCounts.ignored,
    lastReject: reject && { reason: reject.reason, isOurs: ours !== undefined },
  };
  const deliveries = trail?.deliveries?.map((each) => ({
    ...each,
    reason: each.reason ?? outputs[each.output]?.failing,
  }));
  return { log, ...trail, deliveries };
}
