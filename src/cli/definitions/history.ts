import type { Command } from 'commander';
import { OPS, OUTCOMES } from '../../../model/event.js';
import { addRemoteFlags, repeated } from './flags.js';

/** Adds the flags that choose an archive or a bundle, and a time window in it. */
export function addHistoryFlags(command: Command): Command {
  return command
    .option('-c, --config <file>', "read the archive of this config's daemon, which need not be running")
    .option('--bundle <file>', 'read a bundle from spoor export instead')
    .option('--from <time>', 'start of the window: an ISO 8601 time (UTC by default), a date, or an age such as 2h')
    .option('--to <time>', 'end of the window, written like --from; both ends are included');
}

export function addHistoryCommands(spoor: Command): void {
  addRemoteFlags(addHistoryFlags(spoor.command('replay')))
    .description('run archived traffic through the detectors again, with the config of its time; sends no alert')
    .argument('[incident]', "an incident's id or a unique prefix of it; without one, give --from or --to")
    .option('--with <file>', 'show what this other config would have added, dropped or caught sooner')
    .option('--json', 'print JSON lines, as scan does')
    .action(async (incident, options) => (await import('../history/replay.js')).replay(incident, options));

  addHistoryFlags(spoor.command('events'))
    .description('search the archived events')
    .option('--store <name>', 'only events in this store; may be repeated', repeated)
    .option(
      '--path <prefix>',
      'only events on this entry or under this folder, as /PATH or STORE:/PATH; may be repeated',
      repeated,
    )
    .option('--contains <text>', 'only events with this text in the path or destination; case is ignored')
    .option('--actor <name>', 'only events by this run, principal, address or principal@address')
    .option('--op <names>', `only these operations, separated by commas: ${OPS.join(', ')}`, repeated)
    .option('--outcome <names>', `only these outcomes, separated by commas: ${OUTCOMES.join(', ')}`, repeated)
    .option('--limit <count>', 'stop after this many events')
    .option('--logged', 'print each record as it was logged, with secrets masked')
    .option('--json', 'print JSON lines, as parse does, with the logged line')
    .action(async (options) => (await import('../history/events.js')).events(options));

  addRemoteFlags(addHistoryFlags(spoor.command('explain')))
    .description('say what each detector made of an event or a surface, and why it did or did not alert')
    .argument('<subject>', "an event as SOURCE:LINE, a place as STORE:/PATH, or a surface's or finding's id")
    .option('--json', 'print one JSON record')
    .action(async (subject, options) => (await import('../history/explain.js')).explain(subject, options));
}
