import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command, InvalidArgumentError } from 'commander';
import { runSoak, type SoakPlan } from './soak/run-soak.js';

const DAYS_PER_MONTH = 30;
const HEADINGS = [
  'Month',
  'Notes at alert',
  'Innocent alerts',
  'Health alerts: due, stray, stuck',
  'State rows',
  'Heap',
  'Data folder',
  'Of it, archive',
  'Of that, cited',
  'Start-up',
];

function countOf(text: string): number {
  if (!/^[1-9]\d{0,5}$/.test(text)) throw new InvalidArgumentError('Give a whole number from 1 on.');
  return Number(text);
}

const printRow = (cells: readonly unknown[]): boolean => process.stdout.write(`| ${cells.join(' | ')} |\n`);
const inMiB = (bytes: number): string => `${Math.round(bytes / 2 ** 20)} MiB`;

async function soak(options: Omit<SoakPlan, 'daysPerMonth'> & { citedSize?: string }): Promise<void> {
  const settings = options.citedSize === undefined ? {} : { retention: { citedSize: options.citedSize } };
  const folder = mkdtempSync(join(tmpdir(), 'spoor-soak-'));
  printRow(HEADINGS);
  printRow(HEADINGS.map(() => '---'));
  try {
    for await (const report of runSoak({ ...options, daysPerMonth: DAYS_PER_MONTH, settings }, folder)) {
      const { month, caughtAt, innocent, health, stateRows, folderBytes, archiveBytes, citedBytes, startMs } = report;
      globalThis.gc?.();
      printRow([
        month,
        caughtAt.map((notes) => notes ?? 'missed').join(', '),
        innocent.length,
        [health.due, health.stray, health.stuck].map(({ length }) => length).join(', '),
        stateRows.toLocaleString('en-US'),
        ...[process.memoryUsage().heapUsed, folderBytes, archiveBytes, citedBytes].map(inMiB),
        `${(startMs / 1000).toFixed(2)} s`,
      ]);
      const wrong = Object.entries({ innocent, stray: health.stray, stuck: health.stuck }).flatMap(([kind, alerts]) =>
        alerts.map((alert) => `${kind}: ${alert}\n`),
      );
      process.stderr.write(wrong.join(''));
      if (wrong.length > 0 || caughtAt.includes(undefined)) process.exitCode = 1;
    }
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
  const { user, system } = process.cpuUsage();
  process.stdout.write(`\nIt took ${Math.round((user + system) / 1e6)} s of processor time.\n`);
}

await new Command('soak')
  .description('Takes a simulated fleet through the daemon. Exits with 1 if a board is missed or an alert is wrong.')
  .option('--seed <number>', 'the seed of the simulation', countOf, 1)
  .option('--months <number>', 'how many months of 30 days', countOf, 12)
  .option('--runs-per-day <number>', 'how busy the fleet is', countOf, 100)
  .option('--cited-size <size>', "the daemon's retention.citedSize, in place of its default")
  .action(soak)
  .parseAsync();
