import { sumCounts } from '../../../model/record-counts.js';
import type { History } from '../../archive/query/history.js';
import type { Engine } from '../../engine/engine.js';
import { INVESTIGATIONS } from '../../investigate/api/queries.js';
import type { Backend } from '../../server/api/backend.js';
import { memoryBackend } from '../../server/api/memory-backend.js';
import type { Status } from '../../server/api/schemas/status.js';
import { inProcessQueries } from '../../server/queries/queries.js';
import type { InputStats } from './inputs/input-stats.js';

/** Keeps a scan of thousands of files from flooding the status page. */
const MAX_SOURCES = 20;
const MAX_SAMPLES = 5;

export type ScannedInput = Pick<
  InputStats,
  'source' | 'store' | 'stores' | 'format' | 'events' | 'counts' | 'samples' | 'warnings'
>;

function sourceStatusOf(inputs: readonly ScannedInput[]): Omit<Status['control'], 'records'> {
  const recordCounts = sumCounts(inputs.map(({ counts }) => counts));
  return {
    rejected: recordCounts.rejected,
    recordCounts,
    rejectSamples: inputs.flatMap(({ samples }) => samples).slice(0, MAX_SAMPLES),
    sources: inputs
      .toSorted((a, b) => b.warnings.length - a.warnings.length)
      .slice(0, MAX_SOURCES)
      .map(({ source, format, warnings }) => ({
        kind: 'finished',
        name: source,
        format: format?.name,
        errors: warnings,
        unreadBytes: 0,
        missedBytes: 0,
        lastDataAt: null,
      })),
  };
}

/** The API's backend for a finished scan. Its status lists the files that were read. */
export function scanBackend(engine: Engine, history: History | undefined, inputs: readonly ScannedInput[]): Backend {
  const backend = memoryBackend(engine, history);
  const feeds = inputs.filter(({ store }) => store === undefined);
  const logsOf = (name: string): ScannedInput[] =>
    inputs.filter(({ store, stores }) => store === name || stores.has(name));
  return {
    ...backend,
    queries: inProcessQueries(history, INVESTIGATIONS),
    async status() {
      const status = await backend.status();
      const stores = Object.entries(status.stores).map(([name, store]) => [
        name,
        { ...store, ...sourceStatusOf(logsOf(name)) },
      ]);
      const records = feeds.reduce((sum, { events }) => sum + events, 0);
      return { ...status, stores: Object.fromEntries(stores), control: { records, ...sourceStatusOf(feeds) } };
    },
  };
}
