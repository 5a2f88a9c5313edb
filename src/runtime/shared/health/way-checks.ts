import { ellipsize } from '../../../../model/escape.js';
import type { KnownWay } from '../../../../model/probe-report.js';
import { maskSecrets } from '../../../../model/secrets.js';
import { keyOf } from '../../../../model/state.js';
import { HOUR_MS } from '../../../../model/time.js';
import { waysInWords } from '../../../../model/way-wording.js';
import { counted, listed } from '../../../../model/wording.js';
import type { AccessConfig } from '../../../access/config.js';
import { tagsFolderOf } from '../../../access/probe/oci.js';
import type { Config } from '../../../config/config.js';
import { wayReader } from '../../../server/ways/known-ways.js';
import { KEEP_LEFTOVERS_MS } from '../../../server/ways/record-probe.js';
import {
  type LeftoversRow,
  leftoversTable,
  type ProbesRow,
  probesTable,
  type Records,
  type StoredWay,
  type WaysRow,
  waysTable,
} from '../../../server/ways/tables.js';
import type { HealthCheck } from './problem-tracker.js';

const MAX_PLACE_CHARS = 200;

type CheckedWay = KnownWay & Pick<StoredWay, 'isDropped'>;

interface CachedChecks {
  revision: string;
  config: Config;
  at: number;
  checks: HealthCheck[];
}

/** A place's name may come from a log or a listing. */
const shown = (text: string): string => ellipsize(maskSecrets(text), MAX_PLACE_CHARS);

/** Checks what probes found. A store's ways are read again only when they, or the config, have changed. */
export class WayChecks {
  private cache = new Map<string, CachedChecks>();

  constructor(private readonly backend: Records) {}

  async run(config: Config, now: number): Promise<HealthCheck[]> {
    const { backend } = this;
    const [probes, leftovers] = await Promise.all([probesTable(backend).load(), leftoversTable(backend).load()]);
    const cache = new Map<string, CachedChecks>();
    for (const probe of probes) {
      const { id, revision } = probe;
      const cached = this.cache.get(id);
      if (cached?.revision === revision && cached.config === config && now - cached.at < HOUR_MS) cache.set(id, cached);
      else {
        const row = await waysTable(backend).get(id);
        cache.set(id, { revision, config, at: now, checks: row ? storeChecks(row, probe, config, now) : [] });
      }
    }
    this.cache = cache;
    return [...[...cache.values()].flatMap(({ checks }) => checks), ...leftovers.map((row) => leftoverCheck(row, now))];
  }
}

function storeChecks(row: WaysRow, probe: ProbesRow, config: Config, now: number): HealthCheck[] {
  const access = config.stores[row.id]?.access;
  // A cluster's worker need not have the secrets of `access`, and then goes by what the serving process knew.
  const isScheduled = (access || !config.kafka ? access?.schedule.probe : row.schedule) !== undefined;
  const read = wayReader(access, now);
  // The ways that opened together at one place make one alert.
  const openings = new Map<string, CheckedWay[]>();
  for (const stored of row.ways) {
    if (stored.openedAt === undefined) continue;
    const key = keyOf(stored.prefix, stored.openedAt);
    openings.set(key, [...(openings.get(key) ?? []), { ...read(stored), isDropped: stored.isDropped }]);
  }
  return [
    ...[...openings].flatMap(([occasion, ways]) => openingChecks(occasion, ways, isScheduled)),
    ...(isScheduled ? [reachCheck(row, probe, access)] : []),
  ];
}

/** Without a schedule, whoever probes reads the result, so only a torn-down place alerts. */
function openingChecks(occasion: string, ways: CheckedWay[], isScheduled: boolean): HealthCheck[] {
  const { store, prefix } = ways[0] as CheckedWay;
  const open = ways.filter(({ openSince }) => openSince !== null);
  const unaccepted = open.filter(({ accepted }) => !accepted);
  const watched = unaccepted.filter(({ isDropped, outdated }) => !isDropped && (isScheduled || !outdated));
  const reopened = watched.filter(({ tornDown }) => tornDown !== undefined);
  const ending =
    open.length === 0
      ? `is closed again (${waysInWords(ways)})`
      : unaccepted.length === 0
        ? 'is open as the config accepts'
        : watched.length === 0
          ? 'is no longer probed, and may still be open'
          : 'is still open, but no longer under a stop';
  const common = { store, source: shown(prefix), occasion, holdMs: 0, ending };
  const stop = reopened[0]?.tornDown ?? prefix;
  const tornDown = stop === prefix ? 'was torn down, and is open' : `is open, though ${shown(stop)} was torn down`;
  const openCheck: HealthCheck = {
    ...common,
    problem: 'open',
    // The alert about the teardown says it all. One from before the teardown stands, since the way has not closed.
    isBad: reopened.length > 0 ? undefined : watched.length > 0,
    summary: `is open, and the config does not accept that. ${describe(watched)}`,
  };
  const summary = `${tornDown}. ${describe(reopened)}`;
  return [
    ...(isScheduled ? [openCheck] : []),
    { ...common, problem: 'reopened', severity: 'high', isBad: reopened.length > 0, summary },
  ];
}

function describe(ways: readonly KnownWay[]): string {
  const finding = ways.some(({ listable }) => listable) ? 'without knowing its name' : 'by its name';
  return `A probe left a trace by ${waysInWords(ways)}, and found it again ${finding}.`;
}

function reachCheck({ id: store, ways }: WaysRow, { failure }: ProbesRow, access?: AccessConfig): HealthCheck {
  const current = ways.filter(({ isDropped }) => !isDropped);
  // That anonymous writes are refused says nothing of a credential, which may be the one that runs use.
  const probeOf = ({ prefix, credential }: StoredWay): string =>
    `${prefix}${credential === null ? '' : ` as ${credential}`}`;
  const settled = new Set(current.filter(({ state }) => state !== 'inconclusive').map(probeOf));
  const named = new Set(access?.places.flatMap((place) => [place, tagsFolderOf(place)]));
  const unsettled = current.filter((way) => named.has(way.prefix) && !settled.has(probeOf(way)));
  const places = [...new Set(unsettled.map((way) => shown(probeOf(way))))];
  const [what, why] = failure
    ? ['failed', failure]
    : [`settled nothing at ${listed(places)}`, unsettled[0]?.detail ?? ''];
  const summary = `${what}, so a way could be open unnoticed: ${maskSecrets(why)}`;
  return { problem: 'unprobed', store, isBad: failure !== undefined || places.length > 0, holdMs: 0, summary };
}

function leftoverCheck({ id: store, entries }: LeftoversRow, now: number): HealthCheck {
  const left = entries.filter(({ namedAt }) => now - namedAt < KEEP_LEFTOVERS_MS);
  const names = listed(left.map(({ url, reason }) => `${shown(url)} (${reason})`));
  return {
    problem: 'leftover',
    store,
    severity: 'low',
    isBad: left.length > 0,
    holdMs: 0,
    summary: `could not remove ${counted(left.length, 'entry', 'entries')} that spoor made: ${names}.`,
    ending: 'has named no leftover lately',
  };
}
