import type { WayRecord } from '../../../model/way.js';
import { counted } from '../../../model/wording.js';
import { ANONYMOUS } from '../../access/probe/config.js';
import type { PlannedWrite, StoreProbeResult } from '../../access/probe/probe-store.js';
import { columns, printGaps } from '../../investigate/tables.js';
import { describeLeftBehind } from '../../investigate/teardown/describe.js';
import type { TextPage } from '../../util/text-page.js';

export const unaccepted = (ways: readonly WayRecord[], state: WayRecord['state']): WayRecord[] =>
  ways.filter((way) => way.state === state && !way.accepted);

/** The ways of each place and credential. */
export function byProbe(ways: readonly WayRecord[]): WayRecord[][] {
  return grouped(ways, ({ prefix, credential }) => [prefix, credential]);
}

function grouped(ways: readonly WayRecord[], keyOf: (way: WayRecord) => unknown): WayRecord[][] {
  const groups = new Map<string, WayRecord[]>();
  for (const way of ways) {
    const key = JSON.stringify(keyOf(way));
    groups.set(key, [...(groups.get(key) ?? []), way]);
  }
  return [...groups.values()];
}

/** Whether there is anything that the probe did not settle or did not undo. */
export function hasDoubts({ ways, gaps, leftBehind }: StoreProbeResult): boolean {
  return ways.length === 0 || unaccepted(ways, 'inconclusive').length + gaps.length + leftBehind.length > 0;
}

export function probeHeadline(store: string, result: StoreProbeResult): string {
  const { ways, gaps } = result;
  const [open, unsettled] = [unaccepted(ways, 'open'), unaccepted(ways, 'inconclusive')];
  const places = (some: readonly WayRecord[]): number => new Set(some.map(({ prefix }) => prefix)).size;
  const all = counted(places(ways), 'place');
  const doubts = [
    ...(unsettled.length > 0 ? [`${counted(unsettled.length, 'way')} could not be settled`] : []),
    ...(gaps.length > 0 ? ['not every place was probed'] : []),
  ].join(', and ');
  if (open.length > 0) return `${store}: runs could meet at ${places(open)} of ${all}${doubts && `; ${doubts}`}`;
  if (ways.length === 0) return `${store}: unknown, since no place was probed`;
  if (doubts) return `${store}: unknown, since ${doubts}`;
  const isClosed = ways.every(({ state }) => state === 'closed');
  return `${store}: every way that was tried is closed${isClosed ? '' : ' or accepted'}, at ${all}`;
}

const urgencyOf = ({ state, accepted, listable }: WayRecord): number => {
  if (state === 'closed') return 0;
  return accepted ? 1 : state === 'inconclusive' ? 2 : 3 + Number(listable);
};

export function describeStoreProbe(page: TextPage, store: string, result: StoreProbeResult): void {
  const isOpen = unaccepted(result.ways, 'open').length > 0;
  page.heading(probeHeadline(store, result), isOpen ? 'red' : hasDoubts(result) ? 'yellow' : 'cyan');
  const urgent = result.ways.toSorted((a, b) => urgencyOf(b) - urgencyOf(a));
  const alike = grouped(urgent, (way) => [way.prefix, way.credential, way.state, way.accepted, way.detail]);
  const rows = alike.map((ways) => {
    const { prefix, credential, state, accepted, detail } = ways[0] as WayRecord;
    const shown = state === 'closed' ? state : accepted ? `${state}, accepted` : state.toUpperCase();
    return [prefix, credential ?? ANONYMOUS, ways.map(({ way }) => way).join(', '), shown, detail];
  });
  if (rows.length > 0) page.table(columns('Place', 'As', 'Ways', 'State', ''), rows);
  describeLeftBehind(page, result.leftBehind);
  printGaps(page, result.gaps);
}

export function describeDryRun(page: TextPage, writes: readonly PlannedWrite[], notes: readonly string[]): void {
  page.heading('A dry run: nothing was recorded or sent');
  const rows = writes.map(({ store, credential, way, request }) => [
    store,
    way === 'source' ? 'owner' : (credential ?? ANONYMOUS),
    way,
    request,
  ]);
  if (rows.length > 0) page.table(columns('Store', 'As', 'Way', 'Request'), rows);
  page.gap();
  page.paragraph('Each canary that is not refused would be looked for with each credential, and then deleted.');
  printGaps(page, notes);
}
