import { failedStageOf } from '../../../../model/drill.js';
import { DAY_MS, parseIso } from '../../../../model/time.js';
import type { Config } from '../../../config/config.js';
import type { DrillsRow } from '../../../server/api/drills.js';
import type { HealthCheck } from './problem-tracker.js';

/** A failure stands until a drill passes. If this config allows no drill of the store, it stands for a day. */
export function drillChecks(rows: readonly DrillsRow[], { stores }: Config, now: number): HealthCheck[] {
  return rows.flatMap(({ id: store, last, lastAt }): HealthCheck[] => {
    if (stores[store]?.access?.drill === undefined && now - parseIso(lastAt) > DAY_MS) return [];
    const stage = failedStageOf(last);
    const summary = stage ? `failed at the stage ${stage.name}. ${stage.detail} ${stage.fix ?? ''}`.trimEnd() : '';
    return [{ problem: 'drill', store, isBad: stage !== undefined, holdMs: 0, summary }];
  });
}
