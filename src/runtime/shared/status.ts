import type { SourceHealth } from '../../../collectors/collector.js';
import { DAY_MS, toIso } from '../../../model/time.js';
import manifest from '../../../package.json' with { type: 'json' };
import type { Config } from '../../config/config.js';
import type { Engine } from '../../engine/engine.js';
import type { Outbox } from '../../outputs/outbox.js';
import { type Status, type StoreRecord, statusWarnings } from '../../server/api/schemas/status.js';
import { recordCountsOf, type Totals } from './commit/totals.js';
import type { HealthProblem } from './health/problem-tracker.js';

/** A warning whose cause has not been seen for this long is no longer shown. */
const WARNING_LIFE_MS = 7 * DAY_MS;

interface StatusInputs {
  engine: Pick<Engine, 'coverage' | 'clockOf' | 'dropped' | 'size' | 'feedWarnings'>;
  totals: Pick<Totals, 'ofStore'>;
  outbox: Pick<Outbox, 'status'>;
  sources: SourceHealth[];
  problems: HealthProblem[];
}

function isoOrNull(time: number | undefined): string | null {
  return time === undefined ? null : toIso(time);
}

/** Data that arrived a moment ago can be days old, so this goes by the events' own times. */
function freshnessOf(
  lastEventAt: number | undefined,
  silenceMs: number | 'off',
): Pick<StoreRecord, 'lastEventAt' | 'stale'> {
  if (lastEventAt === undefined) return {};
  const isStale = silenceMs !== 'off' && Date.now() - lastEventAt > silenceMs;
  return { lastEventAt: toIso(lastEventAt), stale: isStale || undefined };
}

/** The answer to GET /api/v1/status. Fields are only ever added. */
export function buildStatus(config: Config, { engine, totals, outbox, sources, problems }: StatusInputs): Status {
  const sourcesOf = (owner: string | undefined): Status['control']['sources'] =>
    sources
      .filter(({ store }) => store === owner)
      .map(({ kind, name, format, unreadBytes, missedBytes, errors, lastDataAt }) => ({
        kind,
        name,
        format,
        unreadBytes,
        missedBytes,
        errors,
        lastDataAt: isoOrNull(lastDataAt),
      }));
  const ingestOf = (store: string | undefined): Omit<Status['control'], 'records'> => {
    const total = totals.ofStore(store);
    const { rejected, samples } = total;
    return { rejected, recordCounts: recordCountsOf(total), rejectSamples: samples, sources: sourcesOf(store) };
  };
  const coverage = engine.coverage();
  const stores = Object.keys(config.stores).map((store) => {
    const clock = isoOrNull(engine.clockOf(store));
    const { late = 0, faults = { count: 0 }, lastEventAt } = coverage.find((each) => each.store === store) ?? {};
    const freshness = freshnessOf(lastEventAt, config.stores[store]?.silence ?? config.health.silence);
    return [store, { events: totals.ofStore(store).taken, ...ingestOf(store), late, faults, clock, ...freshness }];
  });
  const now = Math.max(...coverage.map(({ store }) => engine.clockOf(store) ?? 0));
  return {
    version: manifest.version,
    stores: Object.fromEntries(stores),
    control: { records: totals.ofStore().taken, ...ingestOf(undefined) },
    warnings: statusWarnings(engine.feedWarnings().filter(({ lastAt }) => now - lastAt < WARNING_LIFE_MS)),
    outputs: outbox.status(),
    problems,
    stateRows: engine.size,
    evicted: engine.dropped(),
  };
}
