import { mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { Argument, Command, InvalidArgumentError } from 'commander';
import { UserError } from '../model/errors.js';
import { EXIT } from '../src/cli/shared/exit.js';
import { partsIn } from './speed/parts.js';

const USUAL_PARTS = ['scan', 'wordy', 'pieces', 'mixed', 'daemon', 'live', 'cluster', 'latency', 'help'];
const LONG_PARTS = ['restart', 'large', 'bounds', 'idle'];

function countOf(text: string): number {
  if (!/^[1-9]\d{3,8}$/.test(text)) throw new InvalidArgumentError('Give a whole number from 1000 on.');
  return Number(text);
}

const printRow = (cells: readonly string[]): boolean => process.stdout.write(`| ${cells.join(' | ')} |\n`);

async function measure(names: string[], { lines }: { lines: number }): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), 'spoor-bench-'));
  const parts = partsIn(folder, lines);
  const machine = `${availableParallelism()} cores of ${cpus()[0]?.model}, Node.js ${process.versions.node}`;
  process.stdout.write(`${machine}; the load was ${loadavg()[0]?.toFixed(1)} at the start.\n\n`);
  printRow(['With every detector on', 'Measured', 'Target']);
  printRow(['---', '---', '---']);
  try {
    for (const name of names) {
      try {
        for (const row of (await parts[name]?.()) ?? []) printRow(row);
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        // A part that cannot run here, such as the cluster without its servers, does not stop the others.
        process.stderr.write(`${name} failed: ${error.message}\n`);
        process.exitCode = EXIT.wrongInput;
      }
    }
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

await new Command('npm run bench --')
  .description('Measures speed and memory on simulated logs, beside GoAccess, and prints a Markdown table.')
  .addArgument(
    new Argument('[parts...]', 'what to measure')
      .choices([...USUAL_PARTS, ...LONG_PARTS])
      .default(USUAL_PARTS, `all but ${LONG_PARTS.join(', ')}`),
  )
  .option('--lines <count>', 'the length of the log; the long parts grow and shrink with it', countOf, 1_000_000)
  .action(measure)
  .parseAsync();
