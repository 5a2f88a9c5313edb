import { setTimeout as sleep } from 'node:timers/promises';
import { UserError } from '../../../model/errors.js';
import { durationSchema, SECOND_MS } from '../../../model/time.js';
import { isoWindow, parseWindow } from '../../archive/query/window.js';
import { exposureCsv } from '../../investigate/exposure/csv.js';
import { describeExposure } from '../../investigate/exposure/describe.js';
import {
  type ExposureReport,
  type ExposureRequest,
  exposureReport,
} from '../../investigate/exposure/exposure-report.js';
import type { GapKind } from '../../investigate/exposure/gap.js';
import { LOG_HEALTH, type LogHealth } from '../../investigate/exposure/log-health.js';
import { isSelective } from '../../investigate/exposure/selection.js';
import { daemonToAsk, type HistoryFlags, withHistory } from '../history/with-history.js';
import { EXIT } from '../shared/exit.js';
import { print } from '../shared/print.js';
import { warn } from '../shared/warn.js';

const DEFAULT_WAIT = '15s';
const PAUSE_MS = SECOND_MS;
/** The gaps that close by themselves once the daemon has read on. */
const PASSING: GapKind[] = ['behind', 'unwatched'];
const STATUSES = { exposed: EXIT.found, unknown: EXIT.unknown, clean: EXIT.done };

interface ExposureFlags extends HistoryFlags {
  group?: string[];
  label?: string[];
  incident?: string[];
  store?: string[];
  outputs?: string;
  wait?: string;
  csv?: boolean;
}

type Question = Omit<ExposureRequest, 'health'>;

export async function exposureCommand(runs: string[], flags: ExposureFlags): Promise<void> {
  const { group: groups, label: labels, incident: incidents, store: stores, outputs, wait = DEFAULT_WAIT } = flags;
  if (outputs !== undefined && !/^\d{1,9}$/.test(outputs)) throw new UserError('--outputs: expected a whole number.');
  // An unset variable in a script must not turn a question about one run into a list that always exits with 0.
  if ([runs, groups, labels, incidents, stores].flat().includes('')) throw new UserError('a name is empty.');
  const waitMs = wait === '0' ? 0 : durationSchema.safeParse(wait).data;
  if (waitMs === undefined) throw new UserError('--wait: expected a duration such as 30s or 20m, or 0.');
  const limit = outputs === undefined ? undefined : Number(outputs);
  const question = { runs, groups, labels, incidents, stores, outputs: limit, ...parseWindow(flags) };

  const deadline = Date.now() + waitMs;
  let report = await ask(question, flags);
  while (Date.now() < deadline && isWorthWaitingFor(report, isSelective(question))) {
    await sleep(PAUSE_MS);
    report = await ask(question, flags);
  }

  if (flags.csv) process.stdout.write(exposureCsv(report.items));
  else print(flags, report.items, (page) => describeExposure(page, report));
  if (flags.csv || flags.json) warn(...report.gaps);
  if (isSelective(question)) process.exitCode = STATUSES[report.verdict];
}

/** A list of all runs does not wait for the latest, since a busy fleet always has some that the logs are behind. */
function isWorthWaitingFor({ items }: ExposureReport, isChosen: boolean): boolean {
  const passing = isChosen ? PASSING : ['unwatched'];
  return items.some((run) => run.exposed === 'unknown' && run.gaps.every(({ kind }) => passing.includes(kind)));
}

async function ask(question: Question, flags: ExposureFlags): Promise<ExposureReport> {
  const { runs, groups: group, labels: label, incidents: incident, stores: store, outputs } = question;
  const body = { run: runs?.length ? runs : undefined, group, label, incident, store, outputs, ...isoWindow(question) };
  return (
    daemonToAsk(flags)?.post<ExposureReport>('/exposure', body) ??
    withHistory(flags, async (history) => exposureReport(history, { ...question, health: await savedHealth(flags) }))
  );
}

async function savedHealth({ config = '' }: ExposureFlags): Promise<LogHealth | undefined> {
  const [{ loadConfig }, { readSavedRecord }] = await Promise.all([
    import('../../config/config.js'),
    import('../../runtime/saved-record.js'),
  ]);
  return readSavedRecord<LogHealth>(loadConfig(config), LOG_HEALTH, LOG_HEALTH);
}
