import { failedStageOf } from '../../../model/drill.js';
import { type DrillDaemon, runDrill } from '../../access/drill/drill.js';
import { planDrill } from '../../access/drill/plan.js';
import { drillProgress, recordDrill } from '../../server/api/drills.js';
import type { Job, JobContext } from './scheduler.js';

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
      const result = await runDrill(plan, daemon, { timeoutMs: access.drillTimeout, intents, signal, onCleanedUp });
      const failed = failedStageOf(result);
      if (failed) log.warn({ store, drill: result.id, stage: failed.name, reason: failed.detail }, 'a drill failed');
      else log.info({ store, drill: result.id }, 'a drill passed');
    };
    return [{ name: `drill ${store}`, cron: access.schedule.drill, run }];
  });
}
