import { DETECTORS } from '../../../../detectors/detectors.js';
import { isRun } from '../../../../model/actor.js';
import { UserError } from '../../../../model/errors.js';
import type { Finding } from '../../../../model/finding.js';
import { fleetMatcher } from '../../../../model/fleet.js';
import type { GrantRecord } from '../../../../model/grant-schema.js';
import type { Period } from '../../../../model/period.js';
import type { IncidentRecord, SurfaceRecord } from '../../../../model/records.js';
import { keyOf } from '../../../../model/state.js';
import { toIso } from '../../../../model/time.js';
import { type StoreCoverage, withBlindSpots } from '../../../engine/coverage.js';
import { inventory } from '../../../engine/inventory/inventory.js';
import type { FolderStats } from '../../../engine/shard/stats/folder-stats.js';
import { groupBy } from '../../../util/group-by.js';
import type { History, TimeWindow } from '../history.js';
import { isWithin } from '../window.js';
import type { AccountNames } from './account-names.js';
import { FolderTally, type IsInFleet, type PeriodFolder, sumOf } from './folder-tally.js';
import { budgetGaps, type SilenceLimits, silenceGaps, spanGaps } from './period-gaps.js';
import { StoreTally } from './store-tally.js';

/** What the record shows of one period. */
export interface PeriodActivity {
  period: Period;
  /** Those with a write or a handoff in the period. */
  folders: PeriodFolder[];
  accounts: ReadonlyMap<string, AccountNames>;
  surfaces: SurfaceRecord[];
  /** Those that were active in the period, as they stood at its end. */
  findings: Finding[];
  incidents: IncidentRecord[];
  /** In force at its end. */
  sanctions: GrantRecord[];
  /** Of the stores that have an event in the period. */
  stores: StoreCoverage[];
}

/** What all periods of one question are read by. */
export interface PeriodReader {
  span: TimeWindow;
  read(window: TimeWindow): Promise<PeriodActivity>;
}

export interface PeriodRequest extends Partial<TimeWindow> {
  /** The default of `to`. Left out for finished logs, where that is their end. */
  now?: number;
  silenceLimits?: SilenceLimits;
  signal?: AbortSignal;
}

/** The fleet is today's in every period, so that a change of the config is not taken for one in the stores. */
export async function openPeriodReader(history: History | undefined, request: PeriodRequest): Promise<PeriodReader> {
  const span = await history?.span();
  if (!history || !span) throw new UserError('the archive is empty: nothing has been read yet.');
  const { fleet } = (await history.verdicts(request.signal)).settings;
  const matches = fleet && fleetMatcher(fleet);
  const isInFleet: IsInFleet = (actor, principal) => isRun(actor) || (matches?.(actor.address, principal) ?? false);
  return { span, read: (window) => readPeriod(history, window, { ...request, span, isInFleet }) };
}

async function readPeriod(
  history: History,
  window: TimeWindow,
  { span, isInFleet, silenceLimits, signal }: PeriodRequest & { span: TimeWindow; isInFleet: IsInFleet },
): Promise<PeriodActivity> {
  const tally = new FolderTally(isInFleet);
  const stores = new Map<string, StoreTally>();
  let atEnd: Pick<PeriodActivity, 'findings' | 'sanctions'> & { folders: FolderStats[] } = {
    folders: [],
    findings: [],
    sanctions: [],
  };
  const replay = await history.replay({
    ...window,
    signal,
    onAct(act) {
      const { store, principal } = act.event;
      if (!stores.has(store)) stores.set(store, new StoreTally(window));
      stores.get(store)?.take(act, isInFleet(act.actor, principal));
      tally.takeWrite(act);
    },
    onLook(act) {
      if (isWithin(window, act.event.time)) tally.takeLook(act);
    },
    onEnd(shards, findings) {
      atEnd = {
        folders: shards.flatMap((shard) => shard.folders()),
        findings: findings.filter(({ steps, lastAt }) => steps[0].at <= window.to && lastAt >= window.from),
        sanctions: shards[0]?.grants('sanction', window.to) ?? [],
      };
    },
  });

  const recorded = { from: Math.max(window.from, span.from), to: Math.min(window.to, span.to) };
  // With no config to say which stores there are, each that has ever had an event should have one.
  const limits = silenceLimits ?? {};
  const unheard = silenceLimits ? [] : replay.stores.filter(({ store }) => !stores.has(store));
  const gaps = [
    ...spanGaps(window, span),
    ...replay.gaps,
    ...silenceGaps(stores, recorded, { ...Object.fromEntries(unheard.map(({ store }) => [store, null])), ...limits }),
    ...budgetGaps(tally),
  ];
  if (replay.events === 0 && gaps.length === 0) gaps.push('No log has an event.');
  const coverage = replay.stores.flatMap((whole) => stores.get(whole.store)?.narrow(whole) ?? []);
  const folders = tally.all();
  const { findings, sanctions } = atEnd;
  return {
    period: { from: toIso(window.from), to: toIso(window.to), events: replay.events, gaps },
    folders: folders.filter(({ traces, handoffs }) => traces + handoffs > 0),
    accounts: tally.accounts,
    surfaces: inventory(inventoryFolders(folders, atEnd.folders), findings),
    ...{ findings, sanctions, incidents: replay.incidents },
    stores: withBlindSpots(coverage, replay.settings, DETECTORS),
  };
}

/** The period's counts under the inventory's folders. Only the ledger knows what stands there, and what was removed. */
function inventoryFolders(folders: readonly PeriodFolder[], atEnd: readonly FolderStats[]): FolderStats[] {
  const known = new Map(atEnd.map((stats) => [keyOf(stats.store, stats.prefix), stats]));
  return [...groupBy(folders, ({ store, folder }) => keyOf(store, folder))].flatMap(([key, parts]) => {
    const sum = sumOf(parts[0].folder, parts);
    const { standing = 0, lifetimes = {} } = known.get(key) ?? {};
    return known.has(key) || sum.traces + sum.handoffs > 0 ? { ...sum, standing, lifetimes } : [];
  });
}

export type PeriodSurfaces = Pick<PeriodActivity, 'period' | 'surfaces'>;

/** The inventory as one period alone would give it. By default it begins with the record. */
export async function periodSurfaces(request: PeriodRequest, history: History | undefined): Promise<PeriodSurfaces> {
  const { span, read } = await openPeriodReader(history, request);
  const { from = Math.min(span.from, request.to ?? span.from), to = Math.max(request.now ?? span.to, from) } = request;
  const { period, surfaces } = await read({ from, to });
  return { period, surfaces };
}
