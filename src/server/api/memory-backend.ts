import { noRecords } from '../../../model/record-counts.js';
import { toIso } from '../../../model/time.js';
import manifest from '../../../package.json' with { type: 'json' };
import type { History } from '../../archive/query/history.js';
import type { Engine } from '../../engine/engine.js';
import { inProcessQueries } from '../queries/queries.js';
import type { Backend, RecordTable } from './backend.js';
import { type Status, statusWarnings } from './schemas/status.js';

export function memoryTable<Row extends { id: string }>(): RecordTable<Row> {
  const rows = new Map<string, Row>();
  return {
    load: async () => [...rows.values()],
    get: async (id) => rows.get(id),
    put: async (row) => void rows.set(row.id, row),
    delete: async (id) => void rows.delete(id),
  };
}

/** Opens each kind of record once, so that all its users share one table. */
export function recordsIn(open: (kind: string) => RecordTable<{ id: string }>): Backend['records'] {
  const tables = new Map<string, RecordTable<{ id: string }>>();
  return <Row extends { id: string }>(kind: string) => {
    if (!tables.has(kind)) tables.set(kind, open(kind));
    return tables.get(kind) as RecordTable<Row>;
  };
}

function statusOf(engine: Engine): Status {
  const quiet = { rejected: 0, recordCounts: noRecords(), rejectSamples: [], sources: [] };
  const stores = engine.coverage().map(({ store, events, late, faults = { count: 0 }, lastEventAt }) => {
    const time = engine.clockOf(store);
    const clock = time !== undefined && Number.isFinite(time) ? toIso(time) : null;
    const newest = lastEventAt === undefined ? {} : { lastEventAt: toIso(lastEventAt) };
    return [store, { events, late, faults, clock, ...newest, ...quiet }];
  });
  return {
    version: manifest.version,
    stores: Object.fromEntries(stores),
    control: { records: 0, ...quiet },
    warnings: statusWarnings(engine.feedWarnings()),
    outputs: {},
    problems: [],
    stateRows: engine.size,
    evicted: engine.dropped(),
  };
}

/** A backend over an engine that has read finished logs. Triage works, but sends no alert and is lost on exit. */
export function memoryBackend(engine: Engine, history?: History): Backend {
  return {
    incidentView: async () => engine.verdicts,
    surfaces: async () => engine.surfaces(),
    coverage: async () => engine.coverage(),
    // Finished logs have no present, so what counts is what was in force at their end.
    grants: async (type) =>
      engine.grants(type, Math.max(0, ...engine.coverage().map(({ store }) => engine.clockOf(store) ?? 0))),
    status: async () => statusOf(engine),
    submit: async (...entries) => {
      for (const entry of entries) engine.take(entry);
      engine.takeAlerts();
    },
    tokens: memoryTable(),
    sessions: memoryTable(),
    records: recordsIn(memoryTable),
    queries: inProcessQueries(history),
  };
}
