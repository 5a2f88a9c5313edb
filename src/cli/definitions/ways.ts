import { type Command, Option } from 'commander';
import { addApiClientFlags } from './flags.js';

export function addWaysCommand(spoor: Command): void {
  addApiClientFlags(spoor.command('ways'))
    .description('list what probes last found open and closed, as the daemon knows it; contacts no store')
    .argument('[store]', 'only this store')
    .option('--prefix <folder>', 'only exactly this place')
    .option('--state <states>', 'only ways that are open, closed or inconclusive; separate several by commas')
    .addOption(new Option('--changes', 'list when ways opened and closed, the newest first').conflicts('state'))
    .option('--limit <number>', 'the most to list (default: 50, or all with --json)')
    .option('--json', 'print JSON lines')
    .action(async (store, options) => (await import('../ways.js')).listWays(store, options));
}
