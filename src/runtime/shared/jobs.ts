import type { Logger } from 'pino';
import type { Config } from '../../config/config.js';
import type { Backend } from '../../server/api/backend.js';
import type { Job } from './scheduler.js';

export interface JobContext {
  config: Config;
  backend: Backend;
  log: Logger;
}

/** Each gives the jobs of one kind that the config asks for. */
const JOB_KINDS: ((context: JobContext) => Job[])[] = [];

export function jobsOf(context: JobContext): Job[] {
  return JOB_KINDS.flatMap((kind) => kind(context));
}
