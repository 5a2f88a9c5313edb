import type { Detector, Watcher } from '../../model/detector.js';
import { cannotTellActorsApart } from '../common/blind-spots.js';
import { watchKnownMarks } from './known-marks.js';
import { watchPieces } from './pieces.js';
import { MODEL } from './score/model.js';
import { type Scoring, watchScore } from './score/score.js';

const unlessSanctioned = ({ wants, watch }: Watcher): Watcher => ({
  wants: (kind) => !kind.isSanctioned && (wants?.(kind) ?? true),
  watch,
});

/**
 * Finds a board by its names and its pattern of writes, in three ways: known marks such as `zzASK_…`, a file cut into
 * encoded names, and a fitted score over each folder's recent writes.
 */
export function markerWith(scoring: Scoring): Detector<'marker'> {
  return {
    name: 'marker',
    readsSpaceNames: true,
    readsRevisions: true,
    watch: (context) =>
      [...watchKnownMarks(context), watchPieces(context), ...watchScore(context, scoring)].map(unlessSanctioned),
    blindSpots: (coverage) => cannotTellActorsApart(coverage, 'partly'),
  };
}

export const marker: Detector<'marker'> = markerWith({ model: MODEL });
