import { type Command, Option } from 'commander';
import { addRemoteFlags, repeated, TOKEN_FILE } from './flags.js';
import { addHistoryFlags } from './history.js';

const CONFIG = ['-c, --config <file>', "the daemon's config, which says where its archive is"] as const;
const JSON_FLAG = ['--json', 'print one JSON document'] as const;

export function addInvestigateCommands(spoor: Command): void {
  addRemoteFlags(addHistoryFlags(spoor.command('trace')))
    .description('follow a trace back to its first author and on to all it reached, and list what to contain')
    .argument('<subject>', 'STORE:/PATH, /PATH in any store, a run, an account, an address, or an incident')
    .option('--hops <n>', 'how many handoffs to follow forwards (default: 2)')
    .option(...JSON_FLAG)
    .action(async (subject, flags) => (await import('../investigate/trace.js')).traceCommand(subject, flags));

  addRemoteFlags(spoor.command('exposure'))
    .description('say which runs picked up anything from an incident; exits with 1 if a chosen one did, 3 if unknown')
    .argument('[runs...]', 'runs, or the addresses or accounts of clients (default: every run)')
    .option(...CONFIG)
    .option('--group <name>', 'only the runs of this group; may be repeated', repeated)
    .option('--label <name=value>', 'only the runs with this label; if repeated, with all of them', repeated)
    .option('--from <time>', 'only runs alive at or after this ISO 8601 time, date, or age such as 2h')
    .option('--to <time>', 'only runs alive at or before this time')
    .option('--incident <id>', 'count only this incident (default: all that alerted and are not benign)', repeated)
    .option(
      '--store <name>',
      "only this store's log must be whole, as the runs reach no other; may be repeated",
      repeated,
    )
    .option('--wait <duration>', 'wait this long for logs that have not caught up with a chosen run (default: 15s)')
    .option('--outputs <count>', 'the most outputs to list for each run (default: 100)')
    .addOption(new Option('--csv', 'print a row for each run, for a spreadsheet').conflicts('json'))
    .option('--json', 'print a JSON line for each run')
    .action(async (runs, flags) => (await import('../investigate/exposure.js')).exposureCommand(runs, flags));

  addRemoteFlags(spoor.command('export'))
    .description('write an incident as one bundle that someone else can read, verify and replay')
    .argument('<incident>', "the incident's id or a unique prefix of it")
    .option(...CONFIG)
    .option('--report', 'write only the report, as one HTML page without the logs')
    .addOption(
      new Option(
        '--with-content',
        "fetch the incident's standing entries from their stores, and include them",
      ).conflicts('report'),
    )
    .option('--dry-run', 'with --with-content, say what would be fetched, and send and write nothing')
    .option('--unregistered', 'with --with-content and --config, fetch without announcing it to a daemon')
    .option('-o, --out <file>', 'the file to write, which must not exist (default: INCIDENT.tar.gz or INCIDENT.html)')
    .option('--from <time>', 'start of the exported window (default: 15 minutes before the incident)')
    .option('--to <time>', 'end of the exported window (default: 15 minutes after the incident)')
    .option(...JSON_FLAG)
    .action(async (id, flags) => (await import('../investigate/bundle.js')).exportCommand(id, flags));

  addRemoteFlags(spoor.command('content'))
    .description("show what was fetched of an incident's entries, as inert text with secrets masked")
    .argument('[incident]', "the incident's id or a unique prefix of it; a bundle needs none")
    .option(...CONFIG)
    .option('--bundle <file>', 'read a bundle that was exported with --with-content')
    .option(...JSON_FLAG)
    .action(async (id, flags) => (await import('../investigate/content.js')).contentCommand(id, flags));

  spoor
    .command('verify')
    .description('check a bundle against its manifest and replay it; exits with 1 if it fails')
    .argument('<bundle>', 'a file written by spoor export')
    .option('--sha256 <digest>', "the bundle's expected SHA-256, which the sender gave you separately")
    .option('--no-replay', 'only check the files against the manifest')
    .option(...JSON_FLAG)
    .action(async (file, flags) => (await import('../investigate/bundle.js')).verifyCommand(file, flags));

  spoor
    .command('teardown')
    .description('record that a surface was stopped, and report what is left; exits with 1 while something is open')
    .argument('<surface>', 'the surface as STORE:/PATH, or its id')
    .option(...CONFIG)
    .option(...TOKEN_FILE)
    .option('--from <time>', 'leave out what happened before this time')
    .option('--wiped <time>', 'entries were removed at this time (or "now") in a way that the log does not show')
    .option('--dry-run', 'say what would be recorded and sent, and do neither')
    .option(...JSON_FLAG)
    .optionsGroup('The stop:')
    .addOption(
      new Option(
        '--url <url>',
        'post the stop to this daemon, using SPOOR_CONTROL_TOKEN; with no config, it also gives the report',
      ).env('SPOOR_URL'),
    )
    .option('--file <file>', 'append the stop to this control file instead')
    .option('--time <time>', 'when the place was stopped (default: now)')
    .addOption(new Option('--report-only', 'report without recording a stop').conflicts(['file', 'time']))
    .optionsGroup('The probe, for a store of your own:')
    .option(
      '--probe [url]',
      "try each way to leave a harmless canary and find it again: in the folder at this URL, or with no URL through the store's access",
    )
    .option('--s3', 'probe with S3 instead of WebDAV; the URL is https://HOST/BUCKET/PREFIX/')
    .option('--region <region>', "the bucket's region (default: from an AWS host's name, else us-east-1)")
    .option('--credential <where>', 'probe with the credential in env:NAME or file:PATH (default: anonymously)')
    .option('--owner <where>', 'env:NAME or file:PATH of a credential that may plant a canary there and clean up')
    .option('--timeout <duration>', 'the timeout of each probe request (default: 10s)')
    .action(async (surface, flags) => (await import('../investigate/teardown.js')).teardownCommand(surface, flags));
}
