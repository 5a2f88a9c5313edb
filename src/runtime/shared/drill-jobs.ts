import { type DrillResult, failedStageOf } from '../../../model/drill.js';
import { messageOf } from '../../../model/errors.js';
import { toIso } from '../../../model/time.js';
import { type DrillDaemon, runDrill } from '../../access/drill/drill.js';
import { type DrillPlan, planDrill } from '../../access/drill/plan.js';
import { drillProgress, recordDrill } from '../../server/api/drills.js';
import type { Job, JobContext } from './scheduler.js';

/** Nobody sees a scheduled drill's error, so without a result the last pass would stand. */
function brokenOff({ registration: { store, id } }: DrillPlan, startedAt: number, error: unknown): DrillResult {
  const detail = `The drill broke off: ${messageOf(error).replace(/\.$/, '')}.`;
  const stage = { name: 'daemon', passed: false, ms: Math.max(0, Date.now() - startedAt), detail };
  return { store, passed: false, id, startedAt: toIso(startedAt), stages: [stage], notes: [] };
}

export function drillJobs({ config, backend, intents, log }: JobContext): Job[] {
  const { register } = backend;
  if (!register) return [];
  const daemon: DrillDaemon = {
    register,
    progress: (store, id) => drillProgress(backend, store, id),
    record: async (result) => void (await recordDrill(backend, result, Date.now())),
  };
  return Object.entries(config.stores).flatMap(([store, { access }]): Job[] => {
    if (!access?.schedule.drill) return [];
    const onCleanedUp = (left: string[]): void => {
      if (left.length > 0) log.warn({ store, left }, 'a drill could not remove these entries');
    };
    const run = async (signal: AbortSignal): Promise<void> => {
      const plan = planDrill(store, access, access.drillPages);
      const [options, startedAt] = [{ timeoutMs: access.drillTimeout, intents, signal, onCleanedUp }, Date.now()];
      const result = await runDrill(plan, daemon, options).catch(async (error: unknown) => {
        signal.throwIfAborted();
        const broken = brokenOff(plan, startedAt, error);
        await daemon.record(broken);
        return broken;
      });
      const failed = failedStageOf(result);
      if (failed) log.warn({ store, drill: result.id, stage: failed.name, reason: failed.detail }, 'a drill failed');
      else log.info({ store, drill: result.id }, 'a drill passed');
    };
    return [{ name: `drill ${store}`, cron: access.schedule.drill, run }];
  });
}
