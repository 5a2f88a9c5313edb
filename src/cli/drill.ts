import { type DrillResult, failedStageOf } from '../../model/drill.js';
import { UserError } from '../../model/errors.js';
import { SECOND_MS } from '../../model/time.js';
import { listed } from '../../model/wording.js';
import { drillTimeoutSchema } from '../access/drill/config.js';
import { type DrillDaemon, runDrill } from '../access/drill/drill.js';
import { type DrillPlan, describePlan, planDrill } from '../access/drill/plan.js';
import { IntentFolder } from '../access/leftovers/intent-folder.js';
import { type Config, loadAccessConfig } from '../config/config.js';
import type { StoreRecord } from '../server/api/schemas/status.js';
import type { TextPage } from '../util/text-page.js';
import type { ApiClientFlags } from './definitions/flags.js';
import { sweepLeftovers } from './probe/noted-probe.js';
import { ProbeDaemon } from './probe/probe-daemon.js';
import { untilInterrupted } from './probe/until-interrupted.js';
import { type ApiClient, createApiClient } from './shared/api-client.js';
import { EXIT } from './shared/exit.js';
import { print } from './shared/print.js';
import { warn } from './shared/warn.js';
import { formatMinute, writeTable } from './triage/lists.js';

const MAX_LISTED_STORES = 10;

interface DrillFlags extends ApiClientFlags {
  config?: string;
  timeout?: string;
  page?: boolean;
  dryRun?: boolean;
  status?: boolean;
  json?: boolean;
}

export async function drillCommand(store: string | undefined, flags: DrillFlags): Promise<void> {
  if (flags.status) return printStatus(store, flags);
  if (flags.config === undefined || store === undefined)
    throw new UserError('give --config and the store to drill, or --status to see when each store last passed.');
  const config = loadAccessConfig(flags.config);
  const { stores } = config;
  if (!Object.hasOwn(stores, store))
    throw new UserError(
      `${flags.config} has no store ${store}, only ${listed(Object.keys(stores), MAX_LISTED_STORES)}.`,
    );
  const plan = planDrill(store, stores[store]?.access, flags.page ?? false);
  const timeoutMs = flags.timeout === undefined ? plan.access.drillTimeout : timeoutOf(flags.timeout);
  if (flags.dryRun) return printDryRun(plan, flags);

  const api = createApiClient(flags);
  const result = await untilInterrupted((signal) => sweepAndDrill(config, plan, api, timeoutMs, signal));
  if (!result?.passed) process.exitCode = EXIT.found;
  if (result) print(flags, [result], (page) => describeResult(page, result));
}

function timeoutOf(text: string): number {
  const { data, error } = drillTimeoutSchema.safeParse(text);
  if (error) throw new UserError(`--timeout: ${error.issues[0]?.message}.`);
  return data;
}

function daemonAt(api: ApiClient): DrillDaemon {
  return {
    register: (registration) => api.post('/registrations', registration),
    progress: (store, id) => api.get(`/stores/${encodeURIComponent(store)}/drills/${id}`),
    record: (result) => api.post('/drills', result),
  };
}

/** An interrupted drill has no result. */
async function sweepAndDrill(
  config: Config,
  plan: DrillPlan,
  api: ApiClient,
  timeoutMs: number,
  signal: AbortSignal,
): Promise<DrillResult | undefined> {
  const intents = new IntentFolder(config.dataDir);
  const onCleanedUp = (left: string[]): void => warn(...left.map((path) => `could not remove ${path}.`));
  try {
    await sweepLeftovers(config, new ProbeDaemon(api), signal);
    return await runDrill(plan, daemonAt(api), { timeoutMs, intents, signal, onCleanedUp });
  } catch (error) {
    if (error !== signal.reason) throw error;
    return undefined;
  }
}

function describeResult(page: TextPage, result: DrillResult): void {
  const { store, stages, notes } = result;
  const failed = failedStageOf(result);
  page.heading(`The drill of ${store} ${failed ? `failed at the stage ${failed.name}` : 'passed'}`, failed && 'red');
  const nameWidth = Math.max(...stages.map(({ name }) => name.length));
  const labels = stages.map(({ name, passed, ms }) =>
    [(passed ? 'ok' : 'FAILED').padEnd(6), name.padEnd(nameWidth), `${(ms / SECOND_MS).toFixed(1).padStart(5)} s`].join(
      ' ',
    ),
  );
  const labelWidth = Math.max(...labels.map(({ length }) => length)) + 2;
  for (const [index, { detail, fix }] of stages.entries())
    page.field(labels[index] ?? '', fix ? [detail, `Fix: ${fix}`] : [detail], { labelWidth });
  if (notes.length === 0) return;
  page.heading('Not proven');
  page.field('', notes, { bullet: '- ', labelWidth: 0 });
}

function printDryRun(plan: DrillPlan, flags: DrillFlags): void {
  const requests = describePlan(plan);
  print(flags, [{ dryRun: true, store: plan.registration.store, requests }], (page) => {
    page.heading('A dry run: nothing was registered or sent');
    for (const request of requests) page.verbatim(`  ${request}`);
    page.gap();
    const isWebdav = plan.client.options.protocol === 'webdav';
    page.paragraph(`Each drill has a new id.${isWebdav ? ` If ${plan.folder} is missing, MKCOL makes it.` : ''}`);
  });
}

async function printStatus(store: string | undefined, flags: DrillFlags): Promise<void> {
  const api = createApiClient(flags);
  const stores =
    store === undefined
      ? await api.getAll<StoreRecord>('/stores')
      : [await api.get<StoreRecord>(`/stores/${encodeURIComponent(store)}`)];
  const records = stores.map(({ name, drill }) => ({ store: name, lastPassedAt: null, ...drill }));
  const rows = records.map(({ store, lastPassedAt, lastAt, last }) => [
    store,
    lastPassedAt ? formatMinute(lastPassedAt) : 'never',
    lastAt ? formatMinute(lastAt) : 'never',
    last ? (last.passed ? 'passed' : `failed at ${failedStageOf(last)?.name}`) : '',
  ]);
  print(flags, records, (page) => {
    writeTable(page, ['Store', 'Last passed, UTC', 'Last drill, UTC', 'Result'], rows, 'No store is watched.');
    const last = records[0]?.last;
    if (store !== undefined && last) describeResult(page, last);
  });
}
