import { median, quantile } from 'simple-statistics';
import type { Act } from '../../model/act.js';
import type { Detector, FleetView } from '../../model/detector.js';
import type { Tuning } from '../../model/detector-settings.js';
import { type Evidence, type Sign, toEvidence } from '../../model/finding.js';
import { hashText, placeHash } from '../../model/hash.js';
import { MINUTE_MS } from '../../model/time.js';
import { counted, formatSpan } from '../../model/wording.js';
import { cannotTellActorsApart, showsNoPickups } from '../common/blind-spots.js';
import { type Arrival, Newcomers } from './newcomers.js';

const RISING: Sign = {
  detector: 'fan-out',
  name: 'rising-participants',
  kind: 'growth',
  headline: 'Rising fan-out',
  usual: 'A surface gains participants at its own steady pace, or as fast as the fleet grows.',
  innocent: 'A new team or pipeline has just begun to work here.',
};

const MAX_SURFACES = 10_000;
const MAX_MEMBERS = 250_000;
const MAX_EVIDENCE = 16;
const PAST_WINDOWS = 28;
const MIN_PAST_WINDOWS = 4;
/** A rise is measured against a busy window of the past, so that the daily peak is not taken for one. */
const BUSY_QUANTILE = 0.9;
const LAUNCH_MS = 10 * MINUTE_MS;

interface SurfaceGrowth {
  arrivals: Arrival[];
  /** The latest arrivals that no finding has cited yet. */
  uncited: Evidence[];
  /** The number of arrivals in each earlier window. `current` counts those in the window that began at `from`. */
  past: number[];
  current: { from: number; count: number; isSuspect: boolean };
}

/** Moves on to the window that holds `time`. Suspect windows are not kept, or a board would be its own baseline. */
function advance(growth: SurfaceGrowth, time: number, windowMs: number): void {
  const { from, count, isSuspect } = growth.current;
  const passed = Math.floor((time - from) / windowMs);
  if (passed < 1) return;
  const quiet = Array.from({ length: Math.min(passed - 1, PAST_WINDOWS) }, () => 0);
  growth.past = [...growth.past, ...(isSuspect ? [] : [count]), ...quiet].slice(-PAST_WINDOWS);
  growth.current = { from: from + passed * windowMs, count: 0, isSuspect: false };
}

/** The factor by which more runs started in the last window than usual; 1 if the control feed does not say. */
function fleetGrowth(fleet: FleetView, time: number, windowMs: number): number {
  if (fleet.starts(time - (MIN_PAST_WINDOWS + 1) * windowMs, time - windowMs) === 0) return 1;
  const starts = (back: number): number => fleet.starts(time - (back + 1) * windowMs, time - back * windowMs);
  const usual = median(Array.from({ length: MIN_PAST_WINDOWS }, (_, index) => starts(index + 1)));
  return usual > 0 ? Math.max(1, starts(0) / usual) : 1;
}

/** Whether the second half of the arrivals came clearly faster than the first. A steady stream may be normal. */
function isAccelerating(arrivals: readonly Arrival[]): boolean {
  const timeAt = (share: number): number => arrivals[Math.round(share * (arrivals.length - 1))]?.time ?? 0;
  return timeAt(0.5) - timeAt(0) > 1.5 * (timeAt(1) - timeAt(0.5));
}

/** Runs that were started together and came straight here were sent here. They did not discover the surface. */
function isBatchLaunch({ arrivals, launched }: Newcomers): boolean {
  if (launched <= arrivals.length / 2) return false;
  const launches = arrivals.flatMap(({ launchedAt }) => launchedAt ?? []);
  const middle = median(launches);
  return launches.filter((time) => Math.abs(time - middle) <= MINUTE_MS).length > arrivals.length / 2;
}

/** The sentence for a finding, or undefined if the newcomers are not an unusual rise. */
function describeRise(
  newcomers: Newcomers,
  past: number[],
  tuning: Tuning<'fan-out'>,
  fleetFactor: () => number,
): string | undefined {
  const { arrivals } = newcomers;
  // A release or a dataset has many readers and one author. On a board, newcomers pick up from newcomers.
  if (arrivals.length < tuning.participants || newcomers.fromNewcomers < arrivals.length / 2) return undefined;
  if (isBatchLaunch(newcomers)) return undefined;
  const usual = past.length >= MIN_PAST_WINDOWS ? quantile(past, BUSY_QUANTILE) : undefined;
  if (usual === undefined && !isAccelerating(arrivals) && arrivals.length < tuning.rise * tuning.participants)
    return undefined;
  if (arrivals.length < Math.max(tuning.participants, tuning.rise * (usual ?? 0)) * fleetFactor()) return undefined;

  const span = formatSpan((arrivals.at(-1)?.time ?? 0) - (arrivals[0]?.time ?? 0));
  const authors = counted(newcomers.authors, 'author');
  const against =
    usual === undefined
      ? 'It has no past to compare with'
      : `A busy ${formatSpan(tuning.window)} here used to bring ${Math.round(usual)}`;
  return `In ${span}, ${counted(arrivals.length, 'new actor')} picked up what ${authors} had left here and then wrote too. ${against}.`;
}

/**
 * Finds a surface that gains participants unusually fast: in six hours, twelve new actors each pick something up there
 * and then write, at twice the surface's own past rate, allowing for the fleet's growth. It only supports other
 * findings.
 */
export const fanOut: Detector<'fan-out'> = {
  name: 'fan-out',
  readsRevisions: true,

  watch({ tables, tuning, fleet, findings }) {
    const surfaces = tables.openByHash<SurfaceGrowth>('fan-out', MAX_SURFACES, ({ arrivals }) =>
      Math.min(3, arrivals.length),
    );
    const members = tables.openByHash<1>('fan-out-members', MAX_MEMBERS);
    members.setAgeRule({ isRenewedByReads: true });
    const counts = new WeakMap<SurfaceGrowth, Newcomers>();

    function watch(act: Act): void {
      const { event, actor, surface, looked, left } = act;
      // Every client of a build cache reads and writes it. Hashes count only where they should not have been written.
      if (!looked || !left || (left.isOpaque && !left.unclaimed)) return;
      const { store, time } = event;
      const tornDownAt = findings.teardownsIn(act)(act.folder);
      const place = placeHash(store, surface);
      const member = hashText(actor.id, tornDownAt > 0 ? hashText(String(tornDownAt), place) : place);
      if (members.get(member)) return;
      members.set(member, 1);

      const settings = tuning(store);
      const growth = surfaces.get(place) ?? {
        ...{ arrivals: [], uncited: [], past: [] },
        current: { from: time, count: 0, isSuspect: false },
      };
      advance(growth, time, settings.window);
      growth.current.count++;
      growth.current.isSuspect ||= act.isSuspect;
      const oldest = Math.max(time - settings.window, tornDownAt);
      const start = fleet.startedAt(actor, time);
      const launchedAt = start !== undefined && time - start <= LAUNCH_MS ? start : undefined;
      const newcomers = counts.get(growth) ?? new Newcomers(growth.arrivals);
      newcomers.add({ time, actor: actor.id, from: looked.author, launchedAt }, oldest);
      if (growth.arrivals.length >= settings.participants) counts.set(growth, newcomers);
      else counts.delete(growth);
      if (growth.uncited.push(toEvidence(act)) > MAX_EVIDENCE) growth.uncited.shift();

      const observed = describeRise(newcomers, growth.past, settings, () => fleetGrowth(fleet, time, settings.window));
      if (observed) {
        const witnesses = growth.uncited.splice(0).filter((each) => each.event === event || each.event.time > oldest);
        findings.report(RISING, act, surface, { severity: 'low', observed, witnesses });
      }
      surfaces.set(place, growth);
    }

    return [{ wants: ({ hasLeft, isSanctioned }) => hasLeft && !isSanctioned, watch }];
  },

  blindSpots: (coverage) => [...showsNoPickups(coverage, 'blind'), ...cannotTellActorsApart(coverage, 'blind')],
};
