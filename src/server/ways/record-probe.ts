import { randomUUID } from 'node:crypto';
import { ellipsize } from '../../../model/escape.js';
import { covers, nameOf, parentOf } from '../../../model/path.js';
import { type LeftoverReport, MAX_WAYS, type ProbeReport, type WayChange } from '../../../model/probe-report.js';
import { keyOf } from '../../../model/state.js';
import { registrationIdIn } from '../../../model/synthetic.js';
import { DAY_MS, parseIso, toIso } from '../../../model/time.js';
import type { WayRecord } from '../../../model/way.js';
import { isAccepted } from '../../access/probe/config.js';
import { Mutex } from '../../util/mutex.js';
import type { Backend } from '../api/backend.js';
import { leftoversTable, probesTable, type Records, type StoredWay, waysTable } from './tables.js';

const MAX_CHANGES = 5000;
const MAX_GAPS = 20;
const MAX_LEFTOVERS = 100;
const MAX_DETAIL_CHARS = 300;
/** A result that no probe has renewed for this long is forgotten. */
const KEEP_WAYS_MS = 90 * DAY_MS;
/** Each attempt to remove a leftover names it again, so one that has not been named for this long is no longer known. */
export const KEEP_LEFTOVERS_MS = 2 * DAY_MS;

const writing = new Mutex();

interface RecordOptions {
  now: number;
  /** It set out to try all that the daemon's config asks for. Unless it failed, what it left out is no longer probed. */
  isComplete?: boolean;
}

const keyOfWay = ({ prefix, credential, way }: WayRecord): string => keyOf(prefix, credential ?? '', way);

/** The folders of a store that were torn down: those with a stop in force. */
async function stoppedPlaces(backend: Backend, store: string, now: number): Promise<string[]> {
  return (await backend.grants('stop', now)).flatMap(({ store: stopped, prefix, since }) =>
    stopped === store && prefix !== undefined && (since === null || parseIso(since) <= now) ? [prefix] : [],
  );
}

/** The stop that an open way defeats. One in the folder above can make the place anew, unless it is closed there. */
function defeatedStop(way: WayRecord, stops: readonly string[], closed: ReadonlySet<string>): string | undefined {
  const isRebuildable = (stop: string): boolean =>
    parentOf(stop) === way.prefix && way.way === 'directory' && !closed.has(keyOfWay({ ...way, prefix: stop }));
  return stops.find((stop) => covers(stop, way.prefix)) ?? stops.find(isRebuildable);
}

function failureOf({ ways, gaps }: ProbeReport): string | undefined {
  return ways.some(({ state }) => state !== 'inconclusive') ? undefined : (ways[0]?.detail ?? gaps[0]);
}

/** Merges a probe's results into what is known of a store. Returns the ways that opened or closed. */
export function recordProbe(
  backend: Backend,
  store: string,
  report: ProbeReport,
  options: RecordOptions,
): Promise<WayChange[]> {
  return writing.runExclusive(async () => {
    const { now } = options;
    const failure = report.failure ?? failureOf(report);
    const [row, stops] = await Promise.all([waysTable(backend).get(store), stoppedPlaces(backend, store, now)]);
    const access = backend.accessOf?.(store);
    const known = new Map(row?.ways.map((way) => [keyOfWay(way), way]));
    if (options.isComplete && failure === undefined)
      for (const [key, way] of known) known.set(key, { ...way, isDropped: true });
    const closed = new Set(report.ways.filter(({ state }) => state === 'closed').map(keyOfWay));
    const openings = new Map<string, string>();
    const changes: WayChange[] = [];

    for (const found of report.ways) {
      const { prefix, credential, way, state } = found;
      const at = toIso(Math.min(now, parseIso(found.probedAt)));
      const { isDropped, ...before } = known.get(keyOfWay(found)) ?? ({ ...found, probedAt: at } as StoredWay);
      known.set(keyOfWay(found), before);
      if (at < before.probedAt) continue;
      const accepted = access ? isAccepted(access, found) : found.accepted;
      const detail = ellipsize(found.detail, MAX_DETAIL_CHARS);
      const next: StoredWay = { ...before, ...found, accepted, detail, probedAt: at, url: access?.url };
      known.set(keyOfWay(found), next);
      if (state === 'inconclusive') {
        // What was learnt while it was open still ranks the place.
        Object.assign(next, { listable: before.listable, foundWith: before.foundWith });
        continue;
      }
      next.settled = state;
      next.tornDown = state === 'open' ? defeatedStop(found, stops, closed) : undefined;
      const change = { store, prefix, credential, way, accepted, at, tornDown: next.tornDown };
      if (state === 'closed' && before.settled === 'open') changes.push({ ...change, change: 'closed' });
      if (state !== 'open' || before.settled === 'open') continue;
      next.openedAt = openings.get(prefix) ?? at;
      openings.set(prefix, next.openedAt);
      changes.push({ ...change, change: 'opened', ...(before.settled === undefined && { first: true }) });
    }

    const history = [...(row?.changes ?? []), ...changes].slice(-MAX_CHANGES);
    const ways = bounded([...known.values()], now);
    await waysTable(backend).put({ id: store, ways, changes: history, schedule: access?.schedule.probe });
    const gaps = report.gaps.slice(0, MAX_GAPS).map((gap) => ellipsize(gap, MAX_DETAIL_CHARS));
    const why = failure && ellipsize(failure, MAX_DETAIL_CHARS);
    await probesTable(backend).put({ id: store, revision: randomUUID(), at: toIso(now), gaps, failure: why });
    await mergeLeftovers(backend, store, { leftBehind: report.leftBehind, removed: [] }, now);
    return changes;
  });
}

/** Beyond the limit, open ways are kept before others, and newer results before older. */
function bounded(ways: StoredWay[], now: number): StoredWay[] {
  const recent = ways.filter(({ probedAt }) => now - parseIso(probedAt) < KEEP_WAYS_MS);
  if (recent.length <= MAX_WAYS) return recent;
  const openness = ({ settled }: StoredWay): number => Number(settled === 'open');
  return recent.sort((a, b) => openness(b) - openness(a) || b.probedAt.localeCompare(a.probedAt)).slice(0, MAX_WAYS);
}

/** Updates the entries that the status names as left in a store. */
export function recordLeftovers(backend: Records, store: string, report: LeftoverReport, now: number): Promise<void> {
  return writing.runExclusive(() => mergeLeftovers(backend, store, report, now));
}

async function mergeLeftovers(backend: Records, store: string, report: LeftoverReport, now: number): Promise<void> {
  const { leftBehind, removed } = report;
  if (leftBehind.length + removed.length === 0) return;
  const table = leftoversTable(backend);
  // An entry's name is random, so it stands for the entry however its URL is written.
  const entries = new Map((await table.get(store))?.entries.map((entry) => [nameOf(entry.url), entry]));
  for (const url of removed) entries.delete(nameOf(url));
  // A folder that the server made for a canary is not ours to remove, so no later report would end it.
  for (const { url, reason } of leftBehind.filter((entry) => registrationIdIn(nameOf(entry.url)))) {
    entries.set(nameOf(url), { url, reason: ellipsize(reason, MAX_DETAIL_CHARS), namedAt: now });
  }
  const kept = [...entries.values()].filter(({ namedAt }) => now - namedAt < KEEP_LEFTOVERS_MS).slice(-MAX_LEFTOVERS);
  await (kept.length > 0 ? table.put({ id: store, entries: kept }) : table.delete(store));
}

/** The places that a probe may add if `discover.inventory` allows: those torn down, then the riskiest surfaces. */
export async function inventoryPlaces(backend: Backend, store: string, now: number): Promise<string[]> {
  const [stops, surfaces] = await Promise.all([stoppedPlaces(backend, store, now), backend.surfaces()]);
  const seen = surfaces.filter((surface) => surface.store === store).map(({ prefix }) => prefix);
  return [...new Set([...stops, ...seen])];
}
