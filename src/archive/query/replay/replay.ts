import { DETECTORS } from '../../../../detectors/detectors.js';
import type { Coverage } from '../../../../model/detector.js';
import { parentOf } from '../../../../model/path.js';
import type { FindingRecord, SurfaceRecord } from '../../../../model/records.js';
import { keyOf } from '../../../../model/state.js';
import { parseIso } from '../../../../model/time.js';
import { joinCoverage, withBlindSpots } from '../../../engine/coverage.js';
import { inventory } from '../../../engine/inventory/inventory.js';
import type { FindingsAndIncidents, ReplayResult, TimeWindow } from '../history.js';
import type { JournalSet } from './journal-set.js';
import { type ReplayedStages, runStages } from './run-stages.js';
import { rangesInWindow } from './shard-range.js';
import type { ReplayPlan } from './shard-replay.js';
import type { JournalUsage } from './slice.js';

/** If more folders than this are used in the window, the result lists every surface. */
const MAX_FOLDERS = 200_000;

/** Each shard has counted only its own spaces. */
function coverageByStore(parts: readonly Coverage[]): Coverage[] {
  const stores = new Map<string, Coverage>();
  for (const part of parts) {
    const known = stores.get(part.store);
    stores.set(part.store, known ? joinCoverage(known, part) : part);
  }
  return [...stores.values()];
}

/** The findings that were active in the window, their incidents, and those incidents' other findings. */
function activeIn(window: TimeWindow, all: FindingsAndIncidents): FindingsAndIncidents {
  const isActive = (each: FindingRecord): boolean =>
    parseIso(each.raisedAt) <= window.to && parseIso(each.lastAt) >= window.from;
  const active = new Set(all.findings.filter(isActive).map(({ id }) => id));
  const incidents = all.incidents.filter(({ findings }) => findings.some((id) => active.has(id)));
  for (const id of incidents.flatMap(({ findings }) => findings)) active.add(id);
  return { incidents, findings: all.findings.filter(({ id }) => active.has(id)) };
}

export function surfacesOf({ replays, correlate }: ReplayedStages): SurfaceRecord[] {
  const folders = replays.flatMap(({ stage }) => stage.folders());
  return inventory(folders, correlate.verdicts.all());
}

/** Replays a window. Returns its verdicts, and the parts of the journals that it read. */
export async function replayWindow(
  journals: JournalSet,
  plan: ReplayPlan,
): Promise<{ result: ReplayResult; used: JournalUsage[] }> {
  const { window } = plan;
  const visited = new Set<string>();
  const replayed = await runStages(journals, await rangesInWindow(journals, window), {
    ...plan,
    onAct(act) {
      plan.onAct?.(act);
      for (let folder = act.folder; visited.size < MAX_FOLDERS; folder = parentOf(folder)) {
        const known = visited.size;
        if (visited.add(keyOf(act.event.store, folder)).size === known || folder.length <= act.space.length) break;
      }
    },
  });
  const { verdicts, settings } = replayed.correlate;
  const stages = replayed.replays.map(({ stage }) => stage);
  plan.onEnd?.(stages, verdicts.all());
  const { findings, incidents } = activeIn(window, { findings: verdicts.findings(), incidents: verdicts.incidents() });
  const cited = new Set(findings.map(({ surface }) => surface));
  const result: ReplayResult = {
    events: replayed.replays.reduce((sum, { events }) => sum + events, 0),
    settled: replayed.replays.reduce((sum, { settled }) => sum + settled, 0),
    rejected: 0,
    formats: new Map(),
    incidents,
    findings,
    surfaces: surfacesOf(replayed).filter(
      ({ id, store, prefix }) => cited.has(id) || visited.size >= MAX_FOLDERS || visited.has(keyOf(store, prefix)),
    ),
    stores: withBlindSpots(coverageByStore(stages.flatMap((stage) => stage.coverage())), settings, DETECTORS),
    dropped: [...stages, replayed.correlate].flatMap((stage) => stage.dropped()),
    settings,
    gaps: journals.gaps,
  };
  return { result, used: replayed.used };
}
