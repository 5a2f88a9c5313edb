import type { AnyDetector, Coverage, DetectorBlindSpot } from '../../model/detector.js';
import type { DetectorName } from '../../model/detector-settings.js';
import type { Settings } from '../../model/settings.js';
import { tuningOf } from '../../model/tuning.js';
import { DOUBT_SPOTS } from './doubt-spots.js';

export interface StoreCoverage extends Coverage {
  blindSpots: (DetectorBlindSpot & { detector: DetectorName })[];
}

/** What each store's log shows, and what each detector therefore cannot see there. */
export function withBlindSpots(
  stores: Coverage[],
  settings: Settings,
  detectors: readonly AnyDetector[],
): StoreCoverage[] {
  const blindSpotsOf = (coverage: Coverage, { name, blindSpots }: AnyDetector): DetectorBlindSpot[] =>
    tuningOf(settings, coverage.store, name).mode === 'off'
      ? [{ extent: 'blind', why: 'it is switched off', fix: 'Set its mode to on or shadow in the config.' }]
      : [...sanctionSpotsOf(coverage, name), ...doubtSpotsOf(coverage, name), ...blindSpots(coverage)];
  return stores
    .toSorted((a, b) => a.store.localeCompare(b.store))
    .map((coverage) => ({
      ...coverage,
      blindSpots: detectors.flatMap((detector) =>
        blindSpotsOf(coverage, detector).map((spot) => ({ detector: detector.name as DetectorName, ...spot })),
      ),
    }));
}

function sanctionSpotsOf({ isSanctioned }: Coverage, name: DetectorName): DetectorBlindSpot[] {
  if (!isSanctioned) return [];
  // A stop outranks a sanction, so what comes back after one is still seen.
  const extent = name === 'resurrection' ? 'partly' : 'blind';
  const fix = 'End that sanction, or take it out of the config, and sanction only the folders that need it.';
  return [{ extent, why: 'the whole store is sanctioned for everyone', fix }];
}

function doubtSpotsOf({ doubts = [] }: Coverage, name: DetectorName): DetectorBlindSpot[] {
  return doubts.map((doubt) => DOUBT_SPOTS[doubt]).filter(({ detector }) => detector === name);
}

const SUMMED = ['events', 'late', 'writes', 'reads', 'listings', 'failures'] as const;

/** Joins what two shards counted of one store. An actor may be known to both, so counts of actors are lower bounds. */
export function joinCoverage(a: Coverage, b: Coverage): Coverage {
  const joint = structuredClone(a);
  for (const count of SUMMED) joint[count] += b[count];
  for (const how of ['run', 'account', 'address', 'none'] as const) joint.identified[how] += b.identified[how];
  joint.actors = Math.max(a.actors, b.actors);
  // A worker of the first release reports nothing about the fleet.
  joint.hasFleet = Boolean(a.hasFleet || b.hasFleet);
  joint.fleetEvents = (a.fleetEvents ?? 0) + (b.fleetEvents ?? 0);
  joint.fleetActors = Math.max(a.fleetActors ?? 0, b.fleetActors ?? 0);
  if (b.lastEventAt !== undefined) joint.lastEventAt = Math.max(a.lastEventAt ?? b.lastEventAt, b.lastEventAt);
  if (b.isSanctioned) joint.isSanctioned = true;
  if (b.doubts) joint.doubts = [...new Set([...(a.doubts ?? []), ...b.doubts])];
  if (b.faults) joint.faults = { count: b.faults.count + (a.faults?.count ?? 0), first: (a.faults ?? b.faults).first };
  return joint;
}
