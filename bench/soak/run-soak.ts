import type { Alert } from '../../model/records.js';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../model/time.js';
import { makeArray, Random } from '../../src/simulator/random.js';
import { Deliveries } from './deliveries.js';
import { type Board, Fleet } from './fleet.js';
import { type HealthReport, HealthTally } from './health-tally.js';
import { STORES } from './lines.js';
import { RotatedLog } from './rotated-log.js';
import { type FolderSizes, SoakedDaemon } from './soaked-daemon.js';

const START = Date.parse('2027-01-01T00:00:00Z');
const STEP_MS = 12 * HOUR_MS;
const HEARTBEAT_MS = 15 * MINUTE_MS;
const RUNS_PER_BUILD = 10;
/** The steps of each month in which something happens. Boards follow the faults, and a month needs 6 steps for all. */
const STEP_OF = { wrongClocks: 1, boards: [1, 4], outage: 2, reload: 3 };
/** The daemon restarts this many steps before a month's end. That also prunes the archive. */
const RESTART_STEPS = 2;
/** The health alerts that the faults of a step should raise at its end. */
const CAUSED_IN: Record<number, string[]> = {
  [STEP_OF.wrongClocks]: ['feed', ...STORES].map((owner) => `health.clock ${owner}`),
  [STEP_OF.outage]: ['health.silent feed'],
};

export interface SoakPlan {
  seed: number;
  months: number;
  daysPerMonth: number;
  runsPerDay: number;
  /** More keys for the daemon's config. */
  settings?: object;
}

export interface MonthReport extends FolderSizes {
  month: number;
  /** For each planted board, how many notes it had at the event time of its first alert. Undefined if it had none. */
  caughtAt: (number | undefined)[];
  /** The titles of incidents that alerted on no board. */
  innocent: string[];
  health: HealthReport;
  stateRows: number;
  /** The processor time of the month's start. */
  startMs: number;
}

const isAbout = ({ data }: Alert, { store, folder }: Board): boolean =>
  data.places.some((place) => place.store === store && folder.startsWith(place.prefix) && place.prefix !== '/');

function notesAtAlert(board: Board, alerts: Alert[]): number | undefined {
  const first = alerts.find((alert) => isAbout(alert, board));
  return first && board.notes.filter((time) => time <= Date.parse(first.timestamp)).length;
}

/** Writes what happens in one step of a month. */
function simulateStep(fleet: Fleet, deliveries: Deliveries, times: number[], from: number, step: number): void {
  // In an outage the heartbeats are lost, and the sender keeps the other records for later.
  const beats = step === STEP_OF.outage ? 0 : STEP_MS / HEARTBEAT_MS;
  for (let beat = 1; beat <= beats; beat++) deliveries.control(from + beat * HEARTBEAT_MS, { type: 'heartbeat' });
  for (const [index, time] of times.entries()) {
    fleet.work(time);
    if (index % RUNS_PER_BUILD === 0) fleet.build(time);
  }
  if (STEP_OF.boards.includes(step)) for (const store of STORES) fleet.plantBoard(from + 2 * HOUR_MS, store);
  if (step !== STEP_OF.wrongClocks) return;
  const at = from + HOUR_MS;
  deliveries.control(at + 365 * DAY_MS, { type: 'heartbeat' }, at);
  const stray = { address: '203.0.113.20', method: 'GET', path: '/tasks/task.json' } as const;
  for (const store of STORES) deliveries.log({ ...stray, store, time: at + 20 * HOUR_MS }, at);
}

/** Takes a simulated fleet through the daemon, month by month. `Date.now` gives the simulated time until it is done. */
export async function* runSoak(plan: SoakPlan, folder: string): AsyncGenerator<MonthReport> {
  const random = new Random(String(plan.seed));
  const deliveries = new Deliveries(random.fork('deliveries'));
  const fleet = new Fleet(random.fork('fleet'), deliveries, START);
  const clock = { now: START };
  const daemon = new SoakedDaemon(folder, clock, plan.settings);
  const log = new RotatedLog(folder);
  const steps = (plan.daysPerMonth * DAY_MS) / STEP_MS;
  const runsPerStep = Math.ceil((plan.runsPerDay * STEP_MS) / DAY_MS);
  const health = new HealthTally((time) => CAUSED_IN[Math.floor((time - START) / STEP_MS - 1) % steps] ?? []);
  const realNow = Date.now;
  Date.now = () => clock.now;
  try {
    let startMs = await daemon.start();
    let [from, seen] = [START, 0];
    for (let month = 1; month <= plan.months; month++) {
      const boardsBefore = fleet.boards.length;
      for (let step = 0; step < steps; step++, from += STEP_MS) {
        const times = makeArray(runsPerStep, () => from + random.int(0, STEP_MS - 1)).sort((a, b) => a - b);
        simulateStep(fleet, deliveries, times, from, step);
        const now = from + STEP_MS;
        clock.now = now;
        if (step !== STEP_OF.outage) await daemon.push('feed', deliveries.take('feed', now));
        await daemon.push('s3', deliveries.take('s3', now));
        // The log is written and rotated behind the daemon's back, and at a restart while it is down.
        const isRestart = step === steps - 1 - RESTART_STEPS;
        if (isRestart) await daemon.stop();
        log.append(deliveries.take('dav', now), now % DAY_MS === 0);
        if (isRestart) startMs = await daemon.startPruned();
        if (step === STEP_OF.reload) await daemon.reload();
        await daemon.untilTailed(log.lines);
        await daemon.checkHealth();
      }
      const messages = (await daemon.messages()).slice(seen);
      seen += messages.length;
      const alerts = messages.filter(({ type }) => type.startsWith('incident.')) as Alert[];
      const isInnocent = (alert: Alert): boolean =>
        alert.type === 'incident.opened' && !fleet.boards.some((board) => isAbout(alert, board));
      yield {
        month,
        caughtAt: fleet.boards.slice(boardsBefore).map((board) => notesAtAlert(board, alerts)),
        innocent: alerts.filter(isInnocent).map(({ data }) => data.title),
        health: health.take(messages, clock.now),
        stateRows: (await daemon.status()).stateRows,
        ...daemon.sizes(),
        startMs,
      };
    }
  } finally {
    await daemon.stop().finally(() => {
      Date.now = realNow;
    });
  }
}
