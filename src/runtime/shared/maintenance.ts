import { createTask } from 'node-cron';
import type { Logger } from 'pino';
import { messageOf } from '../../../model/errors.js';
import type { IncidentRecord } from '../../../model/records.js';
import { rankOf } from '../../../model/severity.js';
import { MINUTE_MS } from '../../../model/time.js';
import { citedWindow } from '../../archive/query/window.js';
import type { Archive } from '../../archive/write/archive.js';
import { idsOf } from '../../investigate/content/gather.js';
import type { Host } from './runtime.js';

export const MAINTENANCE_EVERY_MS = 5 * MINUTE_MS;
const SCHEDULE = `*/${MAINTENANCE_EVERY_MS / MINUTE_MS} * * * *`;

/**
 * Runs an idempotent job on a schedule, and returns a function that stops it. node-cron skips a run if the process was
 * busy or down, so the job also runs at once and whenever a run is reported as missed.
 */
export function startMaintenance(job: () => Promise<void>, log: Logger): () => Promise<void> {
  let running: Promise<void> | undefined;
  const run = (): Promise<void> => {
    running ??= job()
      .catch((error: unknown) => log.error({ reason: messageOf(error) }, 'upkeep failed; will try again'))
      .finally(() => {
        running = undefined;
      });
    return running;
  };
  const task = createTask(SCHEDULE, run, { timezone: 'UTC' });
  task.on('execution:missed', run);
  void task.start();
  void run();
  return async () => {
    await task.destroy();
    await running;
  };
}

/** Drops what is past retention, except the evidence of incidents that alerted. The worst and newest stay longest. */
export async function pruneArchive(
  archive: Archive,
  incidents: IncidentRecord[],
  { config, log }: Pick<Host, 'config' | 'log'>,
): Promise<void> {
  const cited = incidents
    .filter(({ alertedAt }) => alertedAt !== null)
    .sort((a, b) => rankOf(b.severity) - rankOf(a.severity) || b.lastAt.localeCompare(a.lastAt));
  const { freedBytes } = await archive.prune(config().retention, cited.map(citedWindow));
  if (freedBytes > 0) log.info({ freedBytes }, 'dropped the oldest part of the archive');
  const ids = cited.flatMap((incident) => idsOf(incident, incidents));
  const freedContent = await archive.content.prune(config().retention, ids, Date.now());
  if (freedContent > 0) log.info({ freedBytes: freedContent }, 'dropped the kept content of some incidents');
}
