import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { defaultSettings } from '../../../../model/settings.js';
import { CorrelateStage, type ShardReport } from '../../../engine/correlate-stage.js';
import { blockEnd } from '../../formats/block.js';
import type { ShardPositions } from '../../formats/entries.js';
import type { SnapshotFile } from '../../formats/file-names.js';
import type { JournalReader, SnapshotState } from '../../read/journal-reader.js';
import type { JournalSet } from './journal-set.js';
import type { ShardRange } from './shard-range.js';
import { type ReplayPlan, ShardReplay } from './shard-replay.js';
import type { JournalUsage } from './slice.js';

const SIGNALS_PER_YIELD = 1000;

export interface ReplayedStages {
  replays: ShardReplay[];
  correlate: CorrelateStage;
  used: JournalUsage[];
}

async function runEmbedded(journals: JournalSet, range: ShardRange, plan: ReplayPlan): Promise<ReplayedStages> {
  let correlate = new CorrelateStage(defaultSettings(), undefined, plan.detectors);
  const replay = new ShardReplay(journals, range, {
    ...plan,
    onState(rows) {
      correlate = new CorrelateStage(defaultSettings(), rows, plan.detectors);
    },
    onEntry: (entry) => correlate.take(entry),
    send(batch) {
      correlate.takeSignals(batch.signals, batch);
      correlate.takeAlerts();
    },
  });
  await replay.runToEnd();
  return { replays: [replay], correlate, used: [replay.used] };
}

/** The correlate stage's newest state from before any report on the ranges. `marks` only grow, so it bisects. */
async function stateBefore(reader: JournalReader, ranges: readonly ShardRange[]): Promise<SnapshotState | undefined> {
  const { snapshots } = reader.files;
  const isEarly = (marks: ShardPositions = {}): boolean =>
    ranges.every((range) => (marks[range.reader.name] ?? -1) < range.first);
  let [early, late] = [0, snapshots.length];
  while (early < late) {
    const middle = (early + late) >> 1;
    const header = await reader.headerOf(snapshots[middle] as SnapshotFile);
    if (header && isEarly(header.marks)) early = middle + 1;
    else late = middle;
  }
  for (; early > 0; early--) {
    const state = await reader.newestState(snapshots.slice(0, early));
    if (!state || isEarly(state.marks)) return state;
  }
  return undefined;
}

/**
 * Replays each shard alone, from before its last report in the correlate stage's snapshot. Then it feeds the reports to
 * that stage, in order with the settings and triage of the stage's own journal.
 */
async function runCluster(journals: JournalSet, ranges: ShardRange[], plan: ReplayPlan): Promise<ReplayedStages> {
  const reader = journals.correlate;
  const state = reader && (await stateBefore(reader, ranges));
  const correlate = new CorrelateStage(defaultSettings(), state?.rows, plan.detectors);
  const replays: ShardReplay[] = [];
  let reports: ShardReport[] = [];
  for (const range of ranges) {
    const shard = range.reader.name;
    const mark = correlate.lastEntryOf(shard);
    const replay = new ShardReplay(journals, range, {
      ...plan,
      startsBy: mark + 1,
      send: (signalled, entry) => entry > mark && reports.push({ shard, entry, signalled: [signalled] }),
    });
    replays.push(replay);
    await replay.runToEnd();
    if (replay.start > mark + 1) {
      journals.addGap(`What ${shard} reported before its entry ${replay.start} is not kept, so incidents may differ.`);
    }
  }

  const deliverUpTo = async (marks?: ShardPositions): Promise<void> => {
    const isDue = ({ shard, entry }: ShardReport): boolean => !marks || entry <= (marks[shard] ?? -1);
    for (const report of reports) if (isDue(report)) correlate.takeReport(report);
    reports = reports.filter((report) => !isDue(report));
    for (const [index, batch] of correlate.queue.release(() => Number.POSITIVE_INFINITY).entries()) {
      correlate.takeSignals(batch.signals, batch);
      correlate.takeAlerts();
      if (index % SIGNALS_PER_YIELD === SIGNALS_PER_YIELD - 1) await yieldToEventLoop();
    }
  };
  const isReached = (marks: ShardPositions): boolean =>
    replays.every((replay) => (marks[replay.range.reader.name] ?? -1) < replay.next);
  const used = replays.map((replay) => replay.used);
  if (plan.settings) correlate.take({ kind: 'settings', settings: plan.settings });
  if (reader) {
    const start = state?.entry ?? 0;
    let end = start;
    decisions: for await (const block of reader.blocks(start)) {
      for (const entry of reader.entriesOf(block, { from: end })) {
        if (!isReached(entry.marks ?? {})) break decisions;
        await deliverUpTo(entry.marks ?? {});
        if (entry.kind !== 'settings' || !plan.settings) correlate.take(entry);
        end++;
      }
      end = Math.max(end, blockEnd(block));
    }
    used.push({ reader, snapshots: state?.chain ?? [], start, end });
  }
  await deliverUpTo();
  return { replays, correlate, used };
}

/** Runs both engine stages over these ranges. Alerts are discarded. */
export async function runStages(journals: JournalSet, ranges: ShardRange[], plan: ReplayPlan): Promise<ReplayedStages> {
  const [range] = ranges;
  if (!range) return { replays: [], correlate: new CorrelateStage(plan.settings ?? defaultSettings()), used: [] };
  return range.partition ? runCluster(journals, ranges, plan) : runEmbedded(journals, range, plan);
}
