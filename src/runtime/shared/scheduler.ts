import { createTask, type ScheduledTask } from 'node-cron';
import type { Logger } from 'pino';
import { messageOf } from '../../../model/errors.js';
import { SECOND_MS } from '../../../model/time.js';
import type { IntentStore } from '../../access/leftovers/intent.js';
import type { Config } from '../../config/config.js';
import type { Backend, RecordTable } from '../../server/api/backend.js';

const LEASE_MS = 30 * SECOND_MS;
const RETRY_MS = 30 * SECOND_MS;
/** A timer may fire a little before its time. */
const EARLY_MS = 250;

export interface JobContext {
  config: Config;
  backend: Backend;
  /** Where a job notes the entries that it is about to make in a store. */
  intents: IntentStore;
  log: Logger;
}

export interface Job {
  /** Such as `probe dav`. Processes that have a job of one name share it. */
  name: string;
  /** In UTC. */
  cron: string;
  /** The signal aborts when the daemon stops, or the job leaves the config. */
  run(signal: AbortSignal): Promise<void>;
}

/** Keeps the processes of a cluster from doing the same work at once. */
export interface Leases {
  /** Takes or renews a lease. False if another process holds it. */
  tryLease(name: string, ms: number): Promise<boolean>;
  release(name: string): Promise<void>;
}

interface ScheduleRow {
  /** The job's name. */
  id: string;
  cron: string;
  dueAt: number;
}

interface SchedulerOptions {
  /** It outlives the process, and a cluster shares it. */
  table: RecordTable<ScheduleRow>;
  /** Left out if this is the only process. */
  leases?: Leases;
  log: Logger;
}

interface ScheduledJob {
  job: Job;
  task: ScheduledTask;
  stopping: AbortController;
  running?: Promise<void>;
  retry?: NodeJS.Timeout;
}

/**
 * Runs each job once for each time that it is due, in one process of a cluster, and never twice at once. Times that
 * were missed while no process was up are made up for by one run.
 */
export class Scheduler {
  private readonly scheduled = new Map<string, ScheduledJob>();

  constructor(private readonly options: SchedulerOptions) {}

  /** Replaces the jobs. A run in progress goes on if its job keeps its name and schedule. */
  async configure(jobs: readonly Job[]): Promise<void> {
    for (const each of this.scheduled.values()) {
      const kept = jobs.find(({ name, cron }) => name === each.job.name && cron === each.job.cron);
      if (kept) each.job = kept;
      else await this.remove(each);
    }
    for (const job of jobs) if (!this.scheduled.has(job.name)) this.add(job);
  }

  /** Aborts the runs in progress, and waits for them to clean up. */
  async stop(): Promise<void> {
    await Promise.all([...this.scheduled.values()].map((each) => this.remove(each)));
  }

  private add(job: Job): void {
    const wake = (): void => this.wake(each);
    const task = createTask(job.cron, wake, { timezone: 'UTC', suppressMissedWarning: true });
    const each: ScheduledJob = { job, task, stopping: new AbortController() };
    this.scheduled.set(job.name, each);
    task.on('execution:missed', wake);
    void task.start();
    wake();
  }

  private async remove(each: ScheduledJob): Promise<void> {
    this.scheduled.delete(each.job.name);
    each.stopping.abort();
    await each.task.destroy();
    await each.running;
    clearTimeout(each.retry);
  }

  private wake(each: ScheduledJob): void {
    clearTimeout(each.retry);
    each.running ??= this.runIfDue(each)
      .catch((error: unknown) => {
        if (each.stopping.signal.aborted) return;
        this.options.log.error({ job: each.job.name, reason: messageOf(error) }, 'a scheduled job failed');
        // If it failed before it began, as when Redis is down, it is still due.
        each.retry = setTimeout(() => this.wake(each), RETRY_MS);
      })
      .finally(() => {
        each.running = undefined;
      });
  }

  private async runIfDue({ job, task, stopping }: ScheduledJob): Promise<void> {
    const { table, leases } = this.options;
    const { name, cron } = job;
    const lease = `job ${name}`;
    if (leases && !(await leases.tryLease(lease, LEASE_MS))) return;
    const renewal = leases && setInterval(() => leases.tryLease(lease, LEASE_MS).catch(() => {}), LEASE_MS / 3);
    try {
      const row = await table.get(name);
      const now = Date.now() + EARLY_MS;
      const isKnown = row?.cron === cron;
      if (isKnown && now < row.dueAt) return;
      const next = task.getNextRuns(2).find((date) => date.getTime() > now);
      await table.put({ id: name, cron, dueAt: next?.getTime() ?? Number.MAX_SAFE_INTEGER });
      if (isKnown) await job.run(stopping.signal);
    } finally {
      clearInterval(renewal);
      await leases?.release(lease);
    }
  }
}
