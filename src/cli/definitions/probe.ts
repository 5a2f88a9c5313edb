import { type Command, Option } from 'commander';
import { TOKEN_FILE } from './flags.js';

export function addProbeCommand(spoor: Command): void {
  spoor
    .command('probe')
    .description(
      'try each way in which runs could meet in your stores; exits with 1 while one is open and not accepted',
    )
    .argument('[store]', 'only this store (default: each whose "access" has something to probe)')
    .requiredOption('-c, --config <file>', "the config, with the stores' access")
    .addOption(
      new Option(
        '--url <url>',
        'the daemon to announce the requests and report the results to (default with a token: http://127.0.0.1:7117)',
      ).env('SPOOR_URL'),
    )
    .option(...TOKEN_FILE)
    .option('--strict', 'also exit with 1 if a way is inconclusive, a place was left out or a canary was left behind')
    .option('--dry-run', 'say what would be written, and send the store nothing')
    .option('--json', 'print a JSON line for each place, credential and way')
    .action(async (store, flags) => (await import('../probe/probe.js')).probeCommand(store, flags));
}
