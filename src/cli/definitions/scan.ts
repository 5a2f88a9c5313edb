import { type Command, Option } from 'commander';
import { SEVERITIES } from '../../../model/severity.js';
import { addApiClientFlags, repeated } from './flags.js';

const LOGS = '[STORE=]FILE, where FILE may be a folder, s3://BUCKET/PREFIX, or - for standard input';
const LISTEN = ['--listen <address>', 'serve the console on HOST:PORT (default: a free port of 127.0.0.1)'] as const;

function addScanFlags(command: Command): Command {
  return command
    .option('--control <file>', 'a control feed, which lists runs, claims and stops; may be repeated', repeated)
    .option('--fleet <CIDR|ACCOUNT>', 'who the agent runs are, as 10.42.0.0/16 or "eval-*"; may be repeated', repeated)
    .option('-c, --config <file>', 'take the fleet, detector settings, claims and format options from this config');
}

export function addScanCommands(spoor: Command): void {
  addScanFlags(spoor.command('scan'))
    .description('run every detector over finished logs; needs no config and stores nothing')
    .argument('<logs...>', LOGS)
    .option('--json', 'print JSON lines: surfaces, findings, incidents and a summary')
    .addOption(new Option('--fail-on <severity>', 'exit with 1 at this severity or worse').choices(SEVERITIES))
    .option('--serve', 'after the scan, serve the web console on these logs until Ctrl+C')
    .option(...LISTEN)
    .action(async (logs, options) => (await import('../scan.js')).scan(logs, options));

  addApiClientFlags(addScanFlags(spoor.command('surfaces')))
    .description('list every place where actors could meet, the riskiest first')
    .argument('[logs...]', `${LOGS}. With none, the daemon's inventory, which has what probes found`)
    .option('--from <time>', 'count only what the logs show from this ISO 8601 time, date, or age such as 7d')
    .option('--to <time>', 'count only what they show up to this time, written like --from; both ends are included')
    .option('--search <words>', 'only those with all of these words in their place, accounts or verbs')
    .option('--json', 'print JSON lines')
    .action(async (logs, options) => (await import('../surfaces.js')).surfaces(logs, options));

  addApiClientFlags(addScanFlags(spoor.command('changes')))
    .description('say what is new since last week: surfaces, writers, verbs, ways, ending sanctions and blind spots')
    .argument('[logs...]', `${LOGS}. With none, the daemon's archive, which --config reads without the daemon`)
    .option(
      '--from <time>',
      'start of the period: an ISO 8601 time, a date, or an age such as 1d (default: a week before --to)',
    )
    .option('--to <time>', 'end of the period, which is included (default: now, or the end of the logs)')
    .option('--earlier-from <time>', 'start of the period to compare with (default: as long a time, right before)')
    .option('--earlier-to <time>', 'end of the period to compare with')
    .option('--limit <n>', 'list at most this many of each kind (default: 20)')
    .option('--json', 'print one JSON document')
    .action(async (logs, options) => (await import('../changes.js')).changes(logs, options));

  addScanFlags(spoor.command('onboard'))
    .description("say what a new store's log shows and hides, and write its config")
    .argument('<log>', LOGS)
    .option('--add-to <file>', 'add the store to this config, in shadow mode: findings but no alerts')
    .action(async (log, options) => (await import('../onboard/onboard.js')).onboard(log, options));

  spoor
    .command('parse')
    .description('print each event of these logs as a JSON line, in file order')
    .argument('<logs...>', LOGS)
    .option('--format <name>', 'read this format and no other (default: recognised from content)')
    .option('-c, --config <file>', "take each store's format options from this config")
    .action(async (logs, options) => (await import('../parse.js')).parse(logs, options));

  spoor
    .command('demo')
    .description('scan simulated logs in which agents build a message board, lose it and rebuild it')
    .option('--seed <number>', 'the random seed; another one gives other words, names and traffic', '1')
    .option('--keep <folder>', 'save the simulated logs in this new or empty folder')
    .option('--serve', 'afterwards, serve the web console until Ctrl+C (the default on a terminal)')
    .option('--no-serve', 'print the report and exit')
    .option(...LISTEN)
    .action(async (options) => (await import('../demo.js')).demo(options));
}
