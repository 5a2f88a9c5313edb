import { contentJobs } from './content-job.js';
import { digestJobs } from './digest-job.js';
import { drillJobs } from './drill-jobs.js';
import { probeJobs } from './probe-jobs.js';
import type { Job, JobContext } from './scheduler.js';

/** Each gives the jobs of one kind that the config asks for. */
const JOB_KINDS: ((context: JobContext) => Job[])[] = [probeJobs, drillJobs, digestJobs, contentJobs];

export function jobsOf(context: JobContext): Job[] {
  return JOB_KINDS.flatMap((kind) => kind(context));
}
