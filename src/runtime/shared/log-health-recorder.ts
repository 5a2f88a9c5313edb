import { messageOf } from '../../../model/errors.js';
import { MINUTE_MS, SECOND_MS } from '../../../model/time.js';
import type { Config } from '../../config/config.js';
import { LOG_HEALTH, type LogHealth, nextLogHealth } from '../../investigate/exposure/log-health.js';
import type { Backend } from '../../server/api/backend.js';
import type { Log } from '../../util/log.js';

/** Each check is saved for this long after anything has happened, since a run that has just ended will be asked about. */
const ACTIVE_MS = 30 * SECOND_MS;
const IDLE_SAVE_MS = MINUTE_MS;

/** Keeps the record of the logs' health that `spoor exposure` needs. In a cluster, every process that serves does. */
export class LogHealthRecorder {
  private activity = '';
  private activeAt = 0;

  constructor(
    private readonly backend: Pick<Backend, 'status' | 'records'>,
    private readonly config: () => Config,
    private readonly log: Log,
  ) {}

  /** Never rejects. A check that is missed only leaves the record behind, which makes runs unknown. */
  async check({ isSettled = false, now = Date.now() } = {}): Promise<void> {
    try {
      const table = this.backend.records<LogHealth>(LOG_HEALTH);
      // In this order, another process's row cannot be newer than the status.
      const before = await table.get(LOG_HEALTH);
      const status = await this.backend.status();
      const next = nextLogHealth(before, { status, config: this.config(), now, isSettled });
      const activity = JSON.stringify([
        status.control.records,
        next.feedProblem,
        next.stores.map(({ readUntil: _, ...rest }) => rest),
      ]);
      if (activity !== this.activity) [this.activity, this.activeAt] = [activity, now];
      const isDue = now - this.activeAt < ACTIVE_MS || Math.abs(now - (before?.checkedAt ?? 0)) >= IDLE_SAVE_MS;
      if (isDue || isSettled) await table.put(next);
    } catch (error) {
      this.log.debug({ reason: messageOf(error) }, 'could not note how far the logs are read');
    }
  }
}
