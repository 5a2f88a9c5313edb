import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { median } from 'simple-statistics';
import { UserError } from '../../model/errors.js';
import { FEED_FILE } from '../../src/simulator/journal.js';
import { simulate } from '../../src/simulator/world.js';
import { FLOODS, HEAP_MIB, linesOf, PIECES, scanFlood } from '../bounds.js';
import { Deployment, WITH_FLEET, withServices } from './daemons.js';
import { idleShare } from './idle.js';
import { BOARDS, LINES_PER_SECOND, measureLatencies } from './latency.js';
import { followLive, LIVE_LINES_PER_SECOND } from './live.js';
import { CLI, goAccessSeconds, run, scan, type Usage } from './processes.js';
import { measureRecoveries } from './restart.js';
import { FLEET, type NameMix, Traffic, writeLines } from './traffic.js';

const WORLDS = 4;
const STARTS = 15;
const LARGE_FACTOR = 10;
/** The wordy log is shorter, to keep the whole run short. */
const WORDY_SHARE = 0.5;
/** The live log is too: a million lines would take over three minutes. */
const LIVE_SHARE = 0.5;
const FLEET_FLAGS = ['--fleet', FLEET];

export type Row = [what: string, measured: string, target: string];

const figure = (value: number, digits = 0): string => value.toLocaleString('en-US', { maximumFractionDigits: digits });
const rounded = (rate: number): string => figure(Number(rate.toPrecision(3)));

/** Does the work when its result is first asked for. */
function lazily<Result>(work: () => Result): () => Result {
  let result: Result | undefined;
  return () => (result ??= work());
}

/** `theirs` is GoAccess's CPU time on the same lines. */
function rateOf(lines: number, cpuSeconds: number, theirs?: number): string {
  const against = theirs === undefined ? '' : `, ${figure(theirs / cpuSeconds, 2)} times GoAccess`;
  return `${rounded(lines / cpuSeconds)} lines a CPU-second${against}`;
}

/** The wait that this share of all waits did not exceed. */
function percentile(waitsMs: number[], share: number): string {
  const ms = waitsMs.toSorted((a, b) => a - b)[Math.ceil(share * waitsMs.length) - 1] ?? Number.NaN;
  if (!Number.isFinite(ms)) return 'none came';
  return ms < 1000 ? `${figure(ms)} ms` : `${figure(ms / 1000, 1)} s`;
}

async function scanned(file: string, lines: number, flags: string[] = []): Promise<Usage> {
  const result = await scan([...flags, file]);
  if (result.events !== lines) throw new UserError(`scan read ${figure(result.events)} of ${figure(lines)} lines`);
  return result;
}

async function msToRun(args: string[]): Promise<number> {
  const start = performance.now();
  await run(process.execPath, args);
  return performance.now() - start;
}

/** The parts of the benchmark, which share their logs and GoAccess's figure. Each gives rows of the table. */
export function partsIn(folder: string, lines: number): Record<string, () => Promise<Row[]>> {
  function logOf(names: NameMix, count: number): string {
    const file = join(folder, `${names}-${count}.log`);
    writeLines(file, new Traffic(names).lines(count));
    return file;
  }

  const log = lazily(() => logOf('usual', lines));
  const withoutFleet = lazily(() => scanned(log(), lines));
  const goAccess = lazily(() => goAccessSeconds(log()));

  async function drained(more?: object, roles?: string[]): Promise<string> {
    const deployment = await Deployment.start(folder, log(), { ...WITH_FLEET, ...more }, roles);
    await deployment.waitForEvents(lines);
    const usage = await deployment.stop();
    return `${rateOf(lines, usage.cpuSeconds, await goAccess())}; ${figure(usage.peakMiB)} MiB`;
  }

  return {
    async scan() {
      const [ours, plain, seconds] = [await scanned(log(), lines, FLEET_FLAGS), await withoutFleet(), await goAccess()];
      const measured = ({ cpuSeconds, peakMiB }: Usage): string =>
        `${rateOf(lines, cpuSeconds, seconds)}; ${figure(peakMiB)} MiB`;
      return [
        ['GoAccess', seconds === undefined ? 'not installed' : rateOf(lines, seconds), ''],
        ['`scan`', measured(ours), '2 times; aim for 3'],
        ['`scan`, with no fleet', measured(plain), '300 MiB at 1 million'],
      ];
    },

    async wordy() {
      const count = Math.ceil(lines * WORDY_SHARE);
      const file = logOf('wordy', count);
      const ours = await scanned(file, count, FLEET_FLAGS);
      return [['`scan`, every name wordy', rateOf(count, ours.cpuSeconds, await goAccessSeconds(file)), '1 times']];
    },

    async pieces() {
      const file = join(folder, 'pieces.log');
      writeLines(file, linesOf(PIECES, lines));
      const { events, cpuSeconds } = await scan([...FLEET_FLAGS, file]);
      const what = `\`scan\`, a board of ${figure(lines)} pieces`;
      return [[what, rateOf(events, cpuSeconds, await goAccessSeconds(file)), '1 times']];
    },

    async mixed() {
      const total = { events: 0, cpuSeconds: 0 };
      for (let seed = 1; seed <= WORLDS; seed++) {
        const { logs, feed = [] } = simulate(seed, { feed: 'heartbeats' });
        for (const each of [...logs, { file: FEED_FILE, lines: feed }]) {
          writeFileSync(join(folder, each.file), each.lines.map((line) => `${line}\n`).join(''));
        }
        const ours = await scan(['--control', FEED_FILE, ...logs.map(({ file }) => file)], { cwd: folder });
        total.events += ours.events + feed.length;
        total.cpuSeconds += ours.cpuSeconds;
      }
      const what = `\`scan\`, ${WORLDS} simulated worlds of mixed formats, ${rounded(total.events)} lines in all`;
      return [[what, rateOf(total.events, total.cpuSeconds), '']];
    },

    daemon: async () => [['Embedded daemon, with its archive', await drained(), '1 times; 400 MiB']],

    async live() {
      const [file, count] = [join(folder, 'growing.log'), Math.ceil(lines * LIVE_SHARE)];
      const { cpuSeconds, peakMiB } = await followLive(folder, file, count);
      const measured = `${rateOf(count, cpuSeconds, await goAccessSeconds(file))}; ${figure(peakMiB)} MiB`;
      return [[`The same, live at ${figure(LIVE_LINES_PER_SECOND)} lines a second`, measured, '0.7 times']];
    },

    async restart() {
      const waitsMs = await measureRecoveries(folder, lines);
      const measured = `median ${percentile(waitsMs, 0.5)}, longest ${percentile(waitsMs, 1)}`;
      return [[`Ready again after a kill, ${waitsMs.length} times`, measured, 'under 10 s']];
    },

    async cluster() {
      const measured = await withServices(folder, (config) => drained(config, ['collect', 'detect', 'serve']));
      return [['Cluster: a process for each role, without Kafka and Redis', measured, '0.5 times']];
    },

    async latency() {
      const { alertsMs, apiMs } = await measureLatencies(folder);
      const what = `Deciding line to webhook at ${figure(LINES_PER_SECOND)} lines a second, ${BOARDS} boards`;
      return [
        [what, `median ${percentile(alertsMs, 0.5)}, 99th percentile ${percentile(alertsMs, 0.99)}`, 'under 5 s'],
        ['The API meanwhile', `median ${percentile(apiMs, 0.5)}, longest ${percentile(apiMs, 1)}`, 'answers'],
      ];
    },

    async help() {
      const [bare, help]: [number[], number[]] = [[], []];
      for (let start = 0; start < STARTS; start++) {
        bare.push(await msToRun(['-e', '']));
        help.push(await msToRun([CLI, '--help']));
      }
      const measured = `${figure(median(help))} ms, ${figure(median(help) / median(bare), 1)} times a bare \`node\``;
      return [['`spoor --help`', measured, 'under 3 times']];
    },

    async idle() {
      const row = async (what: string, stores: number, filesEach: number): Promise<Row> => {
        const share = await idleShare(folder, stores, filesEach);
        return [`Idling with ${what}`, `${figure(100 * share, 1)}% of a core`, 'under 3%'];
      };
      return [await row('200 stores', 200, 1), await row('10,000 rotated files', 1, 10_000)];
    },

    async large() {
      const small = await withoutFleet();
      const count = LARGE_FACTOR * lines;
      const { peakMiB, cpuSeconds } = await scanned(logOf('usual', count), count);
      const measured = `${figure(peakMiB)} MiB, in ${figure(cpuSeconds / small.cpuSeconds, 1)} times the CPU time`;
      return [[`Peak memory of \`scan\`, ${figure(count)} lines`, measured, '600 MiB at 10 million; 11 times']];
    },

    async bounds() {
      const rows: Row[] = [];
      for (const flood of FLOODS) {
        const { events, cpuSeconds, peakMiB, isCaught } = await scanFlood(flood, lines / 1e6);
        if (!isCaught) process.exitCode = 1;
        const used = `${figure(events)} lines, ${figure(cpuSeconds)} CPU-seconds, ${figure(peakMiB)} MiB`;
        rows.push([
          `Flood: ${flood.name}`,
          `${isCaught ? 'caught' : 'MISSED'}; ${used}`,
          `caught in a heap of ${HEAP_MIB} MiB`,
        ]);
      }
      return rows;
    },
  };
}
