import { FORMATS } from '../../../collectors/formats/index.js';
import type { FormatInfo } from '../../../model/format.js';
import { parseIso, SECOND_MS } from '../../../model/time.js';
import type { Config } from '../../config/config.js';
import { isPush } from '../../config/sources.js';
import type { Status } from '../../server/api/schemas/status.js';

/** The kind of record, and the id of its only row. */
export const LOG_HEALTH = 'log-health';

const MAX_FAULTS_PER_STORE = 100;
/** The longest that a file goes unpolled. */
const POLL_MARGIN_MS = 5 * SECOND_MS;
/** While a source has one of these problems, requests may go unlogged for good. */
const OUTAGES = ['silent', 'blind', 'unreadable'];
/** While one of these lasts, a store's clock says nothing about how far its log has been read. */
const DELAYS = ['backlog', 'uncollected', 'stalled'];

type StoreStatus = Status['stores'][string];

/** A time in which a store's log lost something. Stored as JSON. */
export interface LogFault {
  /** `rejected`, `missed`, or a health problem. */
  problem: string;
  /** Null if it may reach back to the log's start. */
  from: number | null;
  /** Null while it lasts. */
  to: number | null;
  /** The id of the health alert. */
  alert?: string;
  /** Where the rejected lines stand, if that is known of all of them. */
  lines?: { source: string; line: number }[];
}

export interface StoreLogHealth {
  store: string;
  /** Every request up to this time has been read, as far as the sources can tell. */
  readUntil: number | null;
  lastEventAt: number | null;
  latenessMs: number;
  /** Null if the store may be quiet for any time. */
  silenceMs: number | null;
  /** What none of its formats shows. */
  hides: ('reads' | 'listings')[];
  events: number;
  rejected: number;
  missedBytes: number;
  faults: LogFault[];
}

/** What the archive cannot tell about the logs: how far they were read, and what was lost on the way. Stored as JSON. */
export interface LogHealth {
  id: typeof LOG_HEALTH;
  checkedAt: number;
  stores: StoreLogHealth[];
  /** Why the control feed may not have told of every run. */
  feedProblem?: string;
}

interface Observation {
  status: Status;
  config: Pick<Config, 'stores' | 'health'>;
  now: number;
  /** All that was read has been committed, so there is no need to see the counts stand still. */
  isSettled?: boolean;
}

/** Adds what the status says now. A store with no source is left out, since nobody expects a log of it. */
export function nextLogHealth(before: LogHealth | undefined, observation: Observation): LogHealth {
  const known = new Map(before?.stores.map((each) => [each.store, each]));
  const stores = Object.entries(observation.status.stores)
    .filter(([store]) => observation.config.stores[store]?.sources.length !== 0)
    .map(([store, own]) => storeHealth(store, own, known.get(store), observation));
  const feedProblem = observation.status.problems.find(
    ({ store, problem }) => store === undefined && [...OUTAGES, ...DELAYS, 'unparsed'].includes(problem),
  )?.summary;
  return { id: LOG_HEALTH, checkedAt: observation.now, stores, feedProblem };
}

const timeOf = (iso: string | null | undefined): number | null => (iso ? parseIso(iso) : null);

function storeHealth(
  store: string,
  own: StoreStatus,
  before: StoreLogHealth | undefined,
  observation: Observation,
): StoreLogHealth {
  const { stores, health } = observation.config;
  const { lateness, silence = health.silence } = stores[store] ?? {};
  const formats = FORMATS.filter(({ name }) => own.sources.some(({ format }) => format === name));
  const isHidden = (fact: string): boolean =>
    formats.every(({ blindSpots }: FormatInfo) => blindSpots.some(({ hides }) => hides === fact));
  // A pushed log's format is not known after a start, until its first request.
  const isKnown = formats.length > 0;
  const next: StoreLogHealth = {
    store,
    readUntil: before?.readUntil ?? null,
    lastEventAt: timeOf(own.lastEventAt),
    latenessMs: lateness ?? (isKnown ? Math.max(...formats.map((each) => each.latenessMs)) : (before?.latenessMs ?? 0)),
    silenceMs: silence === 'off' ? null : silence,
    hides: isKnown ? (['reads', 'listings'] as const).filter(isHidden) : (before?.hides ?? []),
    events: own.events,
    rejected: own.rejected,
    missedBytes: own.sources.reduce((sum, { missedBytes }) => sum + missedBytes, 0),
    faults: [],
  };
  const readTo = timeReadTo(next, own, before, observation);
  if (readTo !== null) next.readUntil = Math.min(readTo, observation.now) - next.latenessMs;
  next.faults = bounded([
    ...withOutages(next, own, before, observation),
    ...losses(next, own, before, observation.now),
  ]);
  return next;
}

/** The time up to which the log has been read, before its lateness is allowed for. Null if that is not known now. */
function timeReadTo(
  { store, silenceMs, lastEventAt }: StoreLogHealth,
  { sources, events, clock }: StoreStatus,
  before: StoreLogHealth | undefined,
  { status, config, now, isSettled }: Observation,
): number | null {
  const isDelayed = status.problems.some((each) => DELAYS.includes(each.problem) && (each.store ?? store) === store);
  if (isDelayed || sources.some(({ errors }) => errors.length > 0)) return null;
  const configured = config.stores[store]?.sources ?? [];
  // Nothing shows that a shipper has sent all that it has, except a later event.
  if (silenceMs !== null && configured.some(isPush)) return lastEventAt;
  const isAtEnd =
    (events === before?.events || isSettled) &&
    sources.length > 0 &&
    sources.every(({ unreadBytes }) => unreadBytes === 0) &&
    Object.values(status.lag ?? {}).every((messages) => messages === 0);
  const pollMs = Math.max(0, ...configured.map((source) => ('pollEvery' in source ? source.pollEvery : 0)));
  return isAtEnd ? Math.max(now - pollMs - POLL_MARGIN_MS, lastEventAt ?? 0) : timeOf(clock);
}

/** The earlier faults, with the outages that have begun or ended since. */
function withOutages(
  { store, lastEventAt }: StoreLogHealth,
  { sources }: StoreStatus,
  before: StoreLogHealth | undefined,
  { status, config, now }: Observation,
): LogFault[] {
  const open = status.problems.filter((each) => each.store === store && OUTAGES.includes(each.problem));
  const earlier = before?.faults ?? [];
  const begun = open
    .filter(({ alert }) => !earlier.some((fault) => fault.alert === alert))
    .map(({ problem, alert, source, since }): LogFault => {
      const lastDataAt = timeOf(sources.find(({ name }) => name === source)?.lastDataAt);
      // A blind source goes on bringing data, so it is the last event that shows when it stopped making sense.
      const workedAt = problem === 'blind' ? lastEventAt : (lastDataAt ?? lastEventAt);
      const from = workedAt === null ? null : Math.min(workedAt, parseIso(since) - config.health.grace);
      return { problem, alert, from, to: null };
    });
  const hasEnded = (fault: LogFault): boolean => fault.to === null && !open.some(({ alert }) => alert === fault.alert);
  return [...earlier.map((fault) => (hasEnded(fault) ? { ...fault, to: now } : fault)), ...begun];
}

/** A line that was lost has no time of its own. It was written after the events that had been judged before it. */
function losses(next: StoreLogHealth, own: StoreStatus, before: StoreLogHealth | undefined, now: number): LogFault[] {
  const lastEventAt = before?.lastEventAt ?? null;
  const window = { from: lastEventAt === null ? null : lastEventAt - next.latenessMs, to: now };
  const rejected = next.rejected - (before?.rejected ?? 0);
  const samples = own.rejectSamples.slice(-rejected).map(({ source, line }) => ({ source, line }));
  // This count begins again at each start or reload, so one that has fallen is a new loss too.
  const hasMissed = next.missedBytes > 0 && next.missedBytes !== before?.missedBytes;
  return [
    ...(rejected > 0
      ? [{ problem: 'rejected', ...window, ...(samples.length === rejected && { lines: samples }) }]
      : []),
    ...(hasMissed ? [{ problem: 'missed', ...window }] : []),
  ];
}

/** Joins the two nearest faults that have ended until the list fits, so a fault can grow and is never forgotten. */
function bounded(faults: LogFault[]): LogFault[] {
  if (faults.length <= MAX_FAULTS_PER_STORE) return faults;
  const ended = faults.filter(({ to }) => to !== null).sort((a, b) => (a.from ?? 0) - (b.from ?? 0));
  const distances = ended.slice(1).map(({ from }, index) => (from ?? 0) - (ended[index]?.to ?? 0));
  const nearest = distances.indexOf(Math.min(...distances));
  const [first, second] = [ended[nearest], ended[nearest + 1]];
  if (!first || !second) return faults;
  const problem = first.problem === second.problem ? first.problem : 'several';
  const joined = { problem, from: first.from, to: Math.max(first.to ?? 0, second.to ?? 0) };
  return bounded([joined, ...faults.filter((fault) => fault !== first && fault !== second)]);
}
