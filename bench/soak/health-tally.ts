import { DAY_MS } from '../../model/time.js';
import type { Message } from '../../src/outputs/message.js';
import type { HealthProblem } from '../../src/runtime/shared/health/problem-tracker.js';

/** No planted fault lasts a day, and a wrong clock is reported for one day more. */
const STUCK_MS = 2 * DAY_MS;

/** Each alert is given as its type and its store, or `feed`. A wrong one also has its summary. */
export interface HealthReport {
  /** Raised by a planted fault. */
  due: string[];
  /** Raised with no such cause. */
  stray: string[];
  /** Still open after `STUCK_MS`. Each is reported once. */
  stuck: string[];
}

/** Sorts the daemon's health alerts into those that should be there and those that should not. */
export class HealthTally {
  private readonly open = new Map<string | undefined, { text: string; since: number }>();

  constructor(private readonly dueAt: (time: number) => readonly string[]) {}

  /** Takes the messages since the last call. */
  take(messages: readonly Message[], now: number): HealthReport {
    const report: HealthReport = { due: [], stray: [], stuck: [] };
    for (const { type, timestamp, data } of messages) {
      if (!type.startsWith('health.')) continue;
      const { alert, store = 'feed', summary } = data as Partial<HealthProblem>;
      const [name, time] = [`${type} ${store}`, Date.parse(timestamp)];
      report.stuck.push(...this.takeStuck(time));
      if (type === 'health.recovered') {
        this.open.delete(alert);
        continue;
      }
      const text = `${name}: ${summary}`;
      this.open.set(alert, { text, since: time });
      if (this.dueAt(time).includes(name)) report.due.push(name);
      else report.stray.push(text);
    }
    report.stuck.push(...this.takeStuck(now));
    return report;
  }

  private takeStuck(now: number): string[] {
    const stuck = [...this.open].filter(([, { since }]) => now - since > STUCK_MS);
    for (const [alert] of stuck) this.open.delete(alert);
    return stuck.map(([, { text }]) => text);
  }
}
