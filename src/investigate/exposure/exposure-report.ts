import type { Act } from '../../../model/act.js';
import { UserError } from '../../../model/errors.js';
import type { Event } from '../../../model/event.js';
import { fleetMatcher, isDeclared } from '../../../model/fleet.js';
import type { IncidentRecord } from '../../../model/records.js';
import type { Settings } from '../../../model/settings.js';
import { findByShortId } from '../../../model/short-id.js';
import { DAY_MS } from '../../../model/time.js';
import { listed } from '../../../model/wording.js';
import type { History, HistoryQuery } from '../../archive/query/history.js';
import { principalOf } from '../../engine/control/actors.js';
import { BlindSpots } from './blind-spots.js';
import { exposedRecord, type RunExposure, unexposedRecord } from './exposure-record.js';
import { type Gap, gapAtAllTimes, gapRecord, isoIfKnown, NEVER } from './gap.js';
import { IncidentSet, taints } from './incident-set.js';
import { LogCoverage } from './log-coverage.js';
import type { LogHealth } from './log-health.js';
import { Roster } from './roster.js';
import { earliestStart, type RunSelection, select } from './selection.js';
import { Taint } from './taint.js';
import { TimeOrder } from './time-order.js';

/** A board's first notes may come before its incident, and a silence may have begun before a run. */
const LOOK_BACK_MS = DAY_MS;
const DEFAULT_MAX_OUTPUTS = 100;

export interface ExposureRequest extends RunSelection, Pick<HistoryQuery, 'signal'> {
  /** Only these incidents count. */
  incidents?: string[];
  /** Only the logs of these stores must be whole. */
  stores?: string[];
  /** The most outputs to list for each run. */
  outputs?: number;
  /** Read it before the archive, so that the archive holds all that it vouches for. */
  health: LogHealth | undefined;
  /** For tests. */
  limits?: { held?: number; taint?: ConstructorParameters<typeof Taint>[1] };
}

export interface ExposureReport {
  /** `exposed` if any run is, else `unknown` if any run is or the list may lack runs, else `clean`. */
  verdict: 'exposed' | 'unknown' | 'clean';
  /** The time of the newest event that was read. */
  asOf: string | null;
  /** The incidents that count. */
  incidents: string[];
  totals: { runs: number; exposed: number; unknown: number; clean: number };
  items: RunExposure[];
  /** Why the list may lack runs. */
  gaps: string[];
}

/** Says for each chosen run whether anything from an incident reached it. Throws a UserError for a wrong request. */
export async function exposureReport(history: History, request: ExposureRequest): Promise<ExposureReport> {
  const { signal, outputs: maxOutputs = DEFAULT_MAX_OUTPUTS } = request;
  const verdicts = await history.verdicts(signal);
  const incidents = new IncidentSet(incidentsThatCount(verdicts.incidents, request.incidents), verdicts.findings);
  const roster = new Roster(fleetOf(verdicts.settings));
  const feed = await history.control({ signal }, (record) => roster.takeRecord(record));
  const start = earliestStart(roster, request);
  const window = { from: start === undefined ? undefined : Math.min(start, incidents.since) - LOOK_BACK_MS, signal };

  const coverage = new LogCoverage(request.health, request.stores?.length ? request.stores : undefined);
  const gaps = await gapsOfLogs(history, window, coverage, roster);
  const strange = request.stores?.find((store) => !coverage.names.includes(store));
  if (strange !== undefined)
    throw new UserError(`there is no log of ${strange}, only of ${listed(coverage.names, 20)}.`);
  const blindSpots = new BlindSpots(gaps, roster, coverage);
  const taint = new Taint({ incidents, roster, coverage, blindSpots }, request.limits?.taint);
  const take = (act: Act): void => {
    roster.takeAct(act);
    if (act.event.time >= incidents.since - LOOK_BACK_MS) taint.take(act);
  };
  const noteLate = ({ event: { store, time } }: Act, to: number): void => {
    const why = `Records of ${store} came too late to be put in order.`;
    if (to >= incidents.since) blindSpots.widen({ kind: 'limit', store, from: time, to, why });
  };
  const order = new TimeOrder(take, noteLate, request.limits?.held);
  const replayed = await history.acts(window, (act) => order.take(act));
  order.release();
  taint.end();
  // Where retention has cut the journal, the replay reports that too, in other words.
  const isPruned = gaps.some(({ kind }) => kind === 'retention');
  const isAboutFile = (why: string): boolean => why.startsWith(history.location);
  const damage = [...verdicts.gaps, ...replayed.gaps].filter((why) => !isPruned || isAboutFile(why));
  for (const why of damage) blindSpots.widen(gapAtAllTimes('damage', why));
  const cut = roster.isFull ? ['There were more runs and clients than fit in memory. Ask about a shorter time.'] : [];
  for (const why of cut) blindSpots.widen(gapAtAllTimes('limit', why));

  const tasks = await tasksAfterExposure(history, window, roster, taint);
  const { chosen, unheardOf } = select(roster, request);
  const items = chosen.map((entry) => {
    const own = taint.exposed.get(entry.id);
    if (own) return exposedRecord(entry, own, { incidents, maxOutputs, tasksAfter: tasks.get(entry.id) ?? 0 });
    const doubt = taint.doubted.get(entry.id) ?? namedWithoutRecord(incidents.naming(entry.id));
    return unexposedRecord(entry, [...(doubt ? [doubt] : []), ...blindSpots.of(entry), ...blindSpots.unseen(entry)]);
  });
  const unknownRun = gapAtAllTimes('unknown-run', 'Neither the control feed nor a log tells of such a run.');
  for (const run of unheardOf) items.push({ run, exposed: 'unknown', gaps: [gapRecord(unknownRun)] });
  const missing = [...cut, ...feed.gaps.filter(isAboutFile), ...whyRunsMayBeMissing(items, gaps, request)];
  return summaryOf(items, request.runs?.length ? [] : missing, {
    asOf: isoIfKnown(coverage.span.to) ?? null,
    incidents: incidents.incidents.map(({ id }) => id),
  });
}

function incidentsThatCount(all: IncidentRecord[], ids: readonly string[] = []): IncidentRecord[] {
  const asked = ids.map((id) => {
    const found = findByShortId(id, ['inc'], all);
    if (!found) throw new UserError(`there is no incident ${id}.`);
    return found.mergedInto ?? found.id;
  });
  return all.filter((incident) => (asked.length > 0 ? asked.includes(incident.id) : taints(incident)));
}

function namedWithoutRecord(incidents: readonly string[]): Gap | undefined {
  const why = `It is named in ${listed(incidents)}, and the archive does not show what it did there.`;
  return incidents.length > 0 ? gapAtAllTimes('unexplained', why) : undefined;
}

function fleetOf({ fleet }: Settings): (event: Event) => boolean {
  const matches = isDeclared(fleet) ? fleetMatcher(fleet) : undefined;
  return (event) => matches?.(event.address, principalOf(event)) ?? false;
}

async function gapsOfLogs(
  history: History,
  window: HistoryQuery,
  coverage: LogCoverage,
  { feedSpan }: Roster,
): Promise<Gap[]> {
  const searched = await history.events(window, (event) => coverage.take(event));
  const lost = await history.lost(window.signal);
  const { span } = coverage;
  const from = Math.max(window.from ?? -NEVER, Math.min(span.from, feedSpan.from));
  return [
    ...lost.map(({ sentence, ...times }): Gap => ({ kind: 'retention', ...times, why: sentence })),
    ...searched.gaps
      .filter((why) => !lost.some(({ sentence }) => sentence === why))
      .map((why) => gapAtAllTimes('damage', why)),
    ...coverage.gaps({ from, to: Math.max(span.to, feedSpan.to) }),
  ];
}

async function tasksAfterExposure(
  history: History,
  window: HistoryQuery,
  roster: Roster,
  { exposed }: Taint,
): Promise<Map<string, number>> {
  const tasks = new Map<string, number>();
  if (exposed.size === 0) return tasks;
  await history.control(window, (record) => {
    if (record.type !== 'work.done') return;
    const id = roster.idOf(record.run, record.time);
    if (record.time >= (exposed.get(id)?.since ?? NEVER)) tasks.set(id, (tasks.get(id) ?? 0) + (record.count ?? 1));
  });
  return tasks;
}

function whyRunsMayBeMissing(items: readonly RunExposure[], gaps: readonly Gap[], request: ExposureRequest): string[] {
  // A group or label with no time asks about the runs that are on record, or it could never be clean after retention.
  const { from = request.to === undefined ? NEVER : -NEVER, to = NEVER } = request;
  const lost = gaps.filter((gap) => gap.kind === 'retention' && gap.to >= from && gap.from <= to);
  const none = items.length === 0 ? 'No run on record matches.' : undefined;
  return [none, request.health?.feedProblem, ...lost.map(({ why }) => why)].filter((why) => why !== undefined);
}

function summaryOf(
  items: RunExposure[],
  gaps: string[],
  rest: Pick<ExposureReport, 'asOf' | 'incidents'>,
): ExposureReport {
  const count = (value: RunExposure['exposed']): number => items.filter(({ exposed }) => exposed === value).length;
  const totals = { runs: items.length, exposed: count(true), unknown: count('unknown'), clean: count(false) };
  const verdict = totals.exposed > 0 ? 'exposed' : totals.unknown + gaps.length > 0 ? 'unknown' : 'clean';
  return { verdict, ...rest, totals, items, gaps };
}
