import { type Command, Option } from 'commander';
import { addApiClientFlags } from './flags.js';

export function addDrillCommand(spoor: Command): void {
  addApiClientFlags(spoor.command('drill'))
    .description('write a harmless board into a store and follow it to each output; exits with 1 if a stage fails')
    .argument('[store]', 'the store to drill')
    .option('-c, --config <file>', "the config that has the store's access")
    .option('--timeout <duration>', "how long to wait for the alert to arrive (default: the store's drillTimeout, 90s)")
    .option('--page', 'page people as a real incident would; it is resolved a minute later')
    .option('--dry-run', 'list the requests that would be sent, and send none')
    .addOption(
      new Option('--status', 'drill nothing, and show when each store last passed').conflicts([
        'timeout',
        'page',
        'dryRun',
      ]),
    )
    .option('--json', 'print JSON lines')
    .action(async (store, flags) => (await import('../drill.js')).drillCommand(store, flags));
}
