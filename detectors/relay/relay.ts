import type { Coverage, Detector, DetectorBlindSpot } from '../../model/detector.js';
import { fleetBlindSpots } from '../common/blind-spots.js';
import { correlateAcrossSpaces, type SpaceHop } from './across-spaces.js';
import { watchPages } from './pages.js';
import { ToolPlaces } from './tool-places.js';
import { RelayTracker } from './tracker.js';

function showsNoReads({ reads, writes, hasFleet }: Coverage): DetectorBlindSpot[] {
  if (reads > 0 || writes === 0 || !hasFleet) return [];
  const why = "the log shows no reads, so a pick-up is seen only when a run adds to, moves or removes another's entry";
  return [{ extent: 'partly', why, fix: "Add the store's access log as a source." }];
}

/**
 * Finds runs of the fleet passing something on, whatever it is called. Run A leaves `plan.md`; B reads it and leaves
 * `reply.md`; C reads that. Two pick-ups in a row alert. Cache fills and entries named by a hash do not count.
 */
export const relay: Detector<'relay', SpaceHop> = {
  name: 'relay',
  readsRevisions: true,
  watch(context) {
    const tools = new ToolPlaces(context);
    const follower = new RelayTracker(context, tools);
    return [
      { wants: ({ outcome }) => outcome === 'ok' || outcome === 'missing', watch: (act) => follower.watch(act) },
      { wants: ({ op }) => op === 'write', watch: watchPages(context, tools) },
    ];
  },
  correlate: correlateAcrossSpaces,
  blindSpots: (coverage) => [...fleetBlindSpots(coverage), ...showsNoReads(coverage)],
};
