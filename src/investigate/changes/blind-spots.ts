import type { BlindSpotChange } from '../../../model/changes.js';
import { keyOf } from '../../../model/state.js';
import type { StoreCoverage } from '../../engine/coverage.js';
import { groupBy } from '../../util/group-by.js';

const ORDER: BlindSpotChange['change'][] = ['new', 'ended', 'standing'];

function spotsOf(stores: readonly StoreCoverage[]): Map<string, Omit<BlindSpotChange, 'change'>> {
  const entries = stores.flatMap(({ store, blindSpots }) =>
    [...groupBy(blindSpots, ({ extent, why }) => keyOf(store, extent, why))].map(([key, spots]) => {
      const [{ extent, why, fix }] = spots;
      return { key, spot: { stores: [store], detectors: spots.map(({ detector }) => detector), extent, why, fix } };
    }),
  );
  return new Map(entries.map(({ key, spot }) => [key, spot]));
}

/** A store with no event in the later period has ended none of its blind spots: the period's gaps name it. */
export function blindSpotChanges(
  earlier: readonly StoreCoverage[],
  later: readonly StoreCoverage[],
): BlindSpotChange[] {
  const heard = new Set(later.map(({ store }) => store));
  const [before, now] = [spotsOf(earlier.filter(({ store }) => heard.has(store))), spotsOf(later)];
  const isAsBefore = (key: string, { detectors }: Pick<BlindSpotChange, 'detectors'>): boolean =>
    detectors.every((detector) => before.get(key)?.detectors.includes(detector));
  const changes: BlindSpotChange[] = [
    ...Array.from(now, ([key, spot]) => ({
      ...spot,
      change: isAsBefore(key, spot) ? ('standing' as const) : ('new' as const),
    })),
    ...[...before].flatMap(([key, spot]) => (now.has(key) ? [] : { ...spot, change: 'ended' as const })),
  ];
  const alike = groupBy(changes, ({ change, extent, why, detectors }) => keyOf(change, extent, why, detectors.join()));
  return Array.from(alike.values(), (spots) => ({ ...spots[0], stores: spots.flatMap(({ stores }) => stores) })).sort(
    (a, b) => ORDER.indexOf(a.change) - ORDER.indexOf(b.change) || a.extent.localeCompare(b.extent),
  );
}
