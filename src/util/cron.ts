import { createTask, validate } from 'node-cron';
import { z } from 'zod';

export const cronSchema = z.string().refine(validate, 'expected a cron expression, such as "0 3 * * *"');

const COMPARED_RUNS = 4;

/** The longest pause between the next few runs of a schedule. */
export function longestPauseMs(cron: string): number {
  const task = createTask(cron, () => {}, { timezone: 'UTC' });
  const times = task.getNextRuns(COMPARED_RUNS).map((date) => date.getTime());
  void task.destroy();
  return Math.max(...times.map((time, index) => time - (times[index - 1] ?? time)));
}
