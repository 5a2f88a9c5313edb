import { appendFileSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { makeArray } from '../../src/simulator/random.js';
import { Deployment, WITH_FLEET } from './daemons.js';
import type { Usage } from './processes.js';
import { Traffic } from './traffic.js';

export const LIVE_LINES_PER_SECOND = 5000;

const STEP_MS = 50;
const LINES_PER_STEP = (LIVE_LINES_PER_SECOND * STEP_MS) / 1000;

/** What an embedded daemon uses to follow a log that grows in real time, to this many lines. */
export async function followLive(folder: string, log: string, lines: number): Promise<Usage> {
  writeFileSync(log, '');
  const traffic = new Traffic();
  const daemon = await Deployment.start(folder, log, WITH_FLEET);
  const start = performance.now();
  for (let written = 0, step = 1; written < lines; written += LINES_PER_STEP, step++) {
    const now = Date.now();
    appendFileSync(log, makeArray(Math.min(LINES_PER_STEP, lines - written), () => traffic.lineAt(now)).join(''));
    await sleep(Math.max(0, start + step * STEP_MS - performance.now()));
  }
  await daemon.waitForEvents(lines);
  return daemon.stop();
}
