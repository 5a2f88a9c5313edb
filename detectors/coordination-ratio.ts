import { median } from 'simple-statistics';
import type { Act } from '../model/act.js';
import { isRun } from '../model/actor.js';
import type { Detector, DetectorBlindSpot } from '../model/detector.js';
import { type Evidence, type Sign, toEvidence } from '../model/finding.js';
import { placeHash } from '../model/hash.js';
import { counted, formatSpan } from '../model/wording.js';
import { showsNoPickups } from './common/blind-spots.js';

const OUTGROWING: Sign = {
  detector: 'coordination-ratio',
  name: 'talk-outgrows-work',
  kind: 'growth',
  headline: 'Coordination outgrowing work',
  usual: 'Runs that use a surface more also complete more.',
  innocent: 'The tasks got longer, or the runs report their work only at the end.',
};

const MAX_SURFACES = 10_000;
const MAX_ACTS = 512;
const MAX_EVIDENCE = 16;
const MAX_PAST_RATIOS = 28;
const MIN_RUNS = 3;
/** The ratio must also be this many times the surface's usual ratio. */
const RISE = 2;

interface CoordinationRow {
  /** Recent pick-ups and writes by runs. `isReply` marks a write that followed a pick-up. */
  acts: { run: string; time: number; isReply: boolean }[];
  /** Evidence that no report has included yet. */
  uncited: Evidence[];
  /** One sample of the ratio from each earlier window. Their median is the usual ratio. */
  past: number[];
  sampledAt: number;
}

const NO_WORK: DetectorBlindSpot = {
  extent: 'blind',
  why: 'no control feed reports completed work',
  fix: 'Send run.start and work.done records through the control feed.',
};

const NO_RUNS: DetectorBlindSpot = {
  extent: 'blind',
  why: 'no event here belongs to a run that the control feed names',
  fix: 'If runs use this store, give their addresses or accounts in run.start.',
};

/**
 * Finds runs that talk more than they work: in six hours, three or more runs write, list or pick up on one surface at
 * least 24 times, and three times for each task that the control feed reports as done. It only supports other findings.
 */
export const coordinationRatio: Detector<'coordination-ratio'> = {
  name: 'coordination-ratio',

  watch({ tables, tuning, fleet, findings }) {
    const surfaces = tables.openByHash<CoordinationRow>('coordination', MAX_SURFACES, ({ past }) =>
      Math.min(1, past.length),
    );

    function watch(act: Act): void {
      const { event, actor, surface, left } = act;
      // Writing reports, datasets and builds is the work itself, so it does not count as a note.
      const isNote =
        left !== undefined && (left.unclaimed !== undefined || (!left.isOpaque && act.entry.name.form !== 'payload'));
      if (!isNote && !act.handoffs.some(({ trace }) => isRun(trace.author) && (!trace.isOpaque || trace.unclaimed)))
        return;
      const { store, time } = event;
      const isReply = isNote && act.looked !== undefined;
      const key = placeHash(store, surface);
      // A run that writes without having picked anything up is only dropping off its results.
      if (isNote && !isReply) return;
      const row = surfaces.get(key) ?? { acts: [], uncited: [], past: [], sampledAt: time };
      const settings = tuning(store);
      const oldest = Math.max(time - settings.window, findings.teardownsIn(act)(act.folder));
      row.acts = row.acts.filter((each) => each.time > oldest).slice(1 - MAX_ACTS);
      row.acts.push({ run: actor.id, time, isReply });
      surfaces.set(key, row);
      if (!isReply) return;
      row.uncited = row.uncited.filter((each) => each.event.time > oldest).slice(1 - MAX_EVIDENCE);
      row.uncited.push(toEvidence(act));

      // Only runs that have both picked something up and written count as coordinating.
      const runs = new Set(row.acts.filter((each) => each.isReply).map(({ run }) => run));
      const acts = row.acts.filter(({ run }) => runs.has(run));
      const since = acts[0]?.time ?? time;
      const work = runs.size >= MIN_RUNS && acts.length >= settings.acts ? fleet.work(runs, since, time) : undefined;
      if (work === undefined) return;
      const ratio = acts.length / (work + 1);
      const usual = row.past.length > 0 ? median(row.past) : undefined;
      if (time - row.sampledAt >= settings.window && !act.isSuspect) {
        row.past = [...row.past.slice(1 - MAX_PAST_RATIOS), ratio];
        row.sampledAt = time;
      }
      if (ratio < Math.max(settings.ratio, RISE * (usual ?? 0))) return;
      const against = usual === undefined ? '' : ` It used to be ${usual.toFixed(1)} for each task.`;
      const observed = `In ${formatSpan(time - since)}, ${counted(runs.size, 'run')} wrote, listed or picked up here ${counted(acts.length, 'time')} and completed ${counted(work, 'task')}.${against}`;
      findings.report(OUTGROWING, act, surface, { severity: 'low', observed, witnesses: row.uncited.splice(0) });
    }

    return [{ wants: (kind) => kind.isByRun && !kind.isSanctioned && (kind.hasLeft || kind.hasHandoffs), watch }];
  },

  blindSpots: (coverage) =>
    coverage.hasWork && coverage.identified.run > 0
      ? showsNoPickups(coverage, 'blind')
      : [coverage.hasWork ? NO_RUNS : NO_WORK],
};
