import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { HOUR_MS } from '../../model/time.js';
import { DISTINCT_NAMES, type Flood, linesOf, MANY_ACTORS } from '../bounds.js';
import { Deployment, WITH_FLEET } from './daemons.js';
import { START } from './traffic.js';

/** What is logged before each kill, as shares of the benchmark's lines. The kills fall unevenly between snapshots. */
const ROUNDS: [Flood, share: number][] = [
  [MANY_ACTORS, 0.4],
  [DISTINCT_NAMES, 0.45],
  [DISTINCT_NAMES, 0.03],
  [DISTINCT_NAMES, 0.07],
  [DISTINCT_NAMES, 0.05],
];

/** Fills an embedded daemon's tables with floods, and kills it after each. Gives the times until it was ready again. */
export async function measureRecoveries(folder: string, lines: number): Promise<number[]> {
  const log = join(folder, 'restart.log');
  writeFileSync(log, '');
  const daemon = await Deployment.start(folder, log, WITH_FLEET);
  const waitsMs: number[] = [];
  let written = 0;
  for (const [round, [flood, share]] of ROUNDS.entries()) {
    // The name seeds the flood, so each round has names of its own.
    const seeded = { ...flood, name: `${flood.name} ${round}` };
    const text = [...linesOf(seeded, Math.ceil(lines * share), START + round * HOUR_MS)].join('');
    appendFileSync(log, text);
    written += text.split('\n').length - 1;
    await daemon.waitForEvents(written);
    waitsMs.push(await daemon.msToRecover());
  }
  await daemon.stop();
  return waitsMs;
}
