import { Counter, collectDefaultMetrics, Gauge, Registry } from 'prom-client';
import { z } from 'zod';
import { ignoredEntries } from '../../../../model/record-counts.js';
import { STATUSES } from '../../../../model/records.js';
import { SEVERITIES } from '../../../../model/severity.js';
import { parseIso, SECOND_MS } from '../../../../model/time.js';
import type { Backend, IncidentView } from '../backend.js';
import { drillTable } from '../drills.js';
import { type Api, requires } from '../plugin.js';
import type { Status } from '../schemas/status.js';

// Labels come only from the config or a fixed list, never from a log or a request, which bounds their cardinality.

type MetricSample = [labels: Record<string, string>, value: number];

/** Registers a counter if the name ends in `_total`, else a gauge. Samples with the same labels are summed. */
function addMetric(registry: Registry, name: string, help: string, samples: MetricSample[]): void {
  const labelNames = Object.keys(samples[0]?.[0] ?? {});
  const options = { name: `spoor_${name}`, help, labelNames, registers: [registry] };
  const metric = name.endsWith('_total') ? new Counter(options) : new Gauge(options);
  for (const [labels, value] of samples) metric.inc(labels, value);
}

function addIngestMetrics(registry: Registry, { stores, control }: Status): void {
  type Store = Status['stores'][string];
  const byStore = (name: string, help: string, values: (store: Store) => number[]): void => {
    const samples = Object.entries(stores).flatMap(([store, each]) =>
      values(each).map((n): MetricSample => [{ store }, n]),
    );
    addMetric(registry, name, help, samples);
  };
  const newest = (times: (string | null)[]): number[] =>
    times
      .flatMap((time) => (time === null ? [] : parseIso(time) / SECOND_MS))
      .sort((a, b) => b - a)
      .slice(0, 1);

  byStore('events_total', 'Events durably taken in.', ({ events }) => [events]);
  byStore('rejected_lines_total', 'Records that could not be read.', ({ rejected }) => [rejected]);
  byStore('records_read_total', 'Records that were used, rejected or ignored.', (each) => [each.recordCounts.read]);
  byStore('records_used_total', 'Records that gave at least one event.', (each) => [each.recordCounts.used]);
  const ignoredIn = ({ recordCounts }: Status['control'] | Store, labels = {}): MetricSample[] =>
    ignoredEntries(recordCounts).map(([reason, records]) => [{ ...labels, reason }, records]);
  const ignored = Object.entries(stores).flatMap(([store, each]) => ignoredIn(each, { store }));
  addMetric(registry, 'records_ignored_total', 'Records that were understood, and give no event.', ignored);
  byStore('late_events_total', 'Events that came after newer ones had been judged.', ({ late }) => [late]);
  byStore('detector_faults_total', 'Events on which a detector failed.', ({ faults }) => [faults.count]);
  byStore('unread_bytes', 'Log that is there and not yet read.', ({ sources }) => sources.map((s) => s.unreadBytes));
  byStore('store_clock_timestamp_seconds', "The store's event time.", ({ clock }) => newest([clock]));
  byStore('last_event_timestamp_seconds', "The time of the store's newest event.", ({ lastEventAt }) =>
    newest([lastEventAt ?? null]),
  );
  byStore('last_data_timestamp_seconds', 'When a source last brought anything.', ({ sources }) =>
    newest(sources.map(({ lastDataAt }) => lastDataAt)),
  );
  addMetric(registry, 'control_records_total', 'Control records durably taken in.', [[{}, control.records]]);
  addMetric(registry, 'control_rejected_total', 'Control records that could not be read.', [[{}, control.rejected]]);
  addMetric(registry, 'control_ignored_total', "The feed's records that give no control record.", ignoredIn(control));
}

function addSystemMetrics(
  registry: Registry,
  { version, stateRows, evicted, lag = {}, problems, outputs }: Status,
): void {
  const queues = Object.entries(outputs);
  const results = queues.flatMap(([output, { sent, retried, givenUp }]) =>
    Object.entries({ sent, retried, given_up: givenUp }).map(
      ([result, count]): MetricSample => [{ output, result }, count],
    ),
  );
  const lags = Object.entries(lag).map(([stage, messages]): MetricSample => [{ stage }, messages]);
  const evictions = evicted.map(({ table, rows }): MetricSample => [{ table }, rows]);
  const open = problems.map(({ problem }): MetricSample => [{ problem }, 1]);
  const byOutput = (field: 'pending' | 'failed'): MetricSample[] =>
    queues.map(([output, queue]) => [{ output }, queue[field]]);

  addMetric(registry, 'build_info', "spoor's version.", [[{ version }, 1]]);
  addMetric(registry, 'state_rows', "Rows in the engine's state.", [[{}, stateRows]]);
  addMetric(registry, 'evicted_rows_total', 'Rows dropped to stay within budget.', evictions);
  addMetric(registry, 'lag_messages', 'Messages that a stage of the cluster has yet to take.', lags);
  addMetric(registry, 'health_problems', 'Open health problems.', open);
  addMetric(registry, 'deliveries_total', 'Attempts to deliver an alert.', results);
  addMetric(registry, 'deliveries_pending', 'Alerts waiting to be sent.', byOutput('pending'));
  addMetric(registry, 'deliveries_failed', 'Alerts given up on, and kept to be sent again.', byOutput('failed'));
}

function addIncidentMetrics(registry: Registry, view: IncidentView): void {
  const findings = view.findingHeads().map(({ detector, severity }): MetricSample => [{ detector, severity }, 1]);
  const none = SEVERITIES.flatMap((severity) => STATUSES.map((status): MetricSample => [{ severity, status }, 0]));
  const incidents = view
    .incidents()
    .filter(({ mergedInto }) => mergedInto === undefined)
    .map(({ severity, status }): MetricSample => [{ severity, status }, 1]);
  const silences = view.silences().filter(({ endedAt }) => endedAt === undefined);

  addMetric(registry, 'findings', 'Findings that are kept.', findings);
  addMetric(registry, 'incidents', 'Incidents, less those that have joined another.', [...none, ...incidents]);
  addMetric(registry, 'silences', 'Silences in force.', [[{}, silences.length]]);
}

async function addDrillMetrics(registry: Registry, backend: Backend): Promise<void> {
  const passes = (await drillTable(backend).load()).map(
    ({ id: store, lastPassedAt }): MetricSample => [{ store }, lastPassedAt ? parseIso(lastPassedAt) / SECOND_MS : 0],
  );
  addMetric(registry, 'last_drill_pass_timestamp_seconds', 'When a drill last passed; 0 if all have failed.', passes);
}

let processRegistry: Registry | undefined;

/** Adds GET /metrics, and counts requests to routes added later. Other metrics are read from the backend per scrape. */
export function metricsRoute(api: Api, backend: Backend | undefined): void {
  const requestRegistry = new Registry();
  const requests = new Counter({
    name: 'spoor_http_requests_total',
    help: 'Requests that this process answered.',
    labelNames: ['method', 'route', 'status'],
    registers: [requestRegistry],
  });
  api.addHook('onResponse', async ({ method, routeOptions: { url } }, { statusCode: status }) => {
    requests.inc({ method: url ? method : '', route: url ?? '', status });
  });

  api.get(
    '/metrics',
    requires('read', {
      operationId: 'getMetrics',
      tags: ['system'],
      summary: 'Get the metrics, in the Prometheus text format',
      response: { 200: { content: { 'text/plain': { schema: z.string() } } } },
    }),
    async (_request, reply) => {
      if (!processRegistry) {
        processRegistry = new Registry();
        collectDefaultMetrics({ register: processRegistry });
      }
      const registry = Registry.merge([processRegistry, requestRegistry]);
      if (backend) {
        const status = await backend.status();
        addIngestMetrics(registry, status);
        addSystemMetrics(registry, status);
        await addDrillMetrics(registry, backend);
        addIncidentMetrics(registry, await backend.incidentView());
      }
      return reply.type(registry.contentType).send(await registry.metrics());
    },
  );
}
