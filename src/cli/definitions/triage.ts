import { Argument, type Command, Option } from 'commander';
import { SEVERITIES } from '../../../model/severity.js';
import { addApiClientFlags, repeated } from './flags.js';

const ACTIONS = ['acknowledge', 'assign', 'unassign', 'comment', 'resolve', 'benign', 'reopen'];
const BULK_ACTIONS = [...ACTIONS.filter((action) => action !== 'comment'), 'silence'];

function apiCommand(parent: Command, name: string, description: string, isDefault = false): Command {
  const command = parent.command(name, { isDefault }).description(description);
  return addApiClientFlags(command).option('--json', 'print JSON lines');
}

const GRANTS = [
  ['sanction', 'list and end the sanctions, which allow coordination at a place', 'triage'],
  ['stop', 'list and end the stops of places, runs, groups and accounts', 'control'],
  ['claim', 'list the claims, which allow writes at a place', undefined],
] as const;

function addGrantCommands(spoor: Command): void {
  for (const [type, description, rightToEnd] of GRANTS) {
    const grants = spoor.command(`${type}s`).description(description);
    apiCommand(grants, 'list', `list the ${type}s in force`, true)
      .option('--store <store>', 'only those in this store')
      .option('--prefix <folder>', 'only those that apply to this folder or anything in it: /PATH or STORE:/PATH')
      .option('--incident <id>', 'only those that concern this incident')
      .option('--search <words>', 'only those with these words in the id, place, holder or author')
      .option('--limit <n>', 'list at most this many (default: 50, or all with --json)')
      .action(async (options) => (await import('../triage/grants.js')).listGrants(type, options));
    if (!rightToEnd) continue;
    apiCommand(grants, 'end', `end a ${type} from now on; needs the ${rightToEnd} right`)
      .argument('<id>', `the ${type}'s id or a unique prefix of it`)
      .action(async (id, options) => (await import('../triage/grants.js')).endGrant(type, id, options));
  }
}

export function addTriageCommands(spoor: Command): void {
  apiCommand(spoor, 'incidents', "list a daemon's incidents that have alerted and are not closed")
    .option('--all', 'also list those that are closed, too weak to alert, or merged into another')
    .option('--status <statuses>', 'only these statuses, separated by commas: open, acknowledged, resolved, benign')
    .addOption(new Option('--severity <severity>', 'only this severity or higher').choices(SEVERITIES))
    .option('--store <store>', 'only incidents in this store')
    .option('--detector <detector>', 'only incidents with a finding of this detector')
    .option('--assignee <name>', 'only incidents assigned to this person; "" for unassigned ones')
    .addOption(new Option('--unassigned', 'only incidents that are assigned to nobody').conflicts('assignee'))
    .option('--silenced', 'only incidents whose alerts a silence holds back')
    .option('--no-silenced', 'only incidents that are not silenced')
    .option('--save <file>', 'also save the id and revision of every match, for "spoor triage --from"')
    .option(
      '--search <words>',
      'only incidents with these words in the title, places, actors or labels, or in any name in the evidence',
    )
    .option('--limit <n>', 'list at most this many (default: 50, or all with --json)')
    .action(async (options) => (await import('../triage/incidents.js')).listIncidents(options));

  apiCommand(spoor, 'incident', 'show an incident, or triage it')
    .argument('<id>', "the incident's id or a unique prefix of it")
    .addArgument(new Argument('[action]', 'what to do; without one, show the incident').choices(ACTIONS))
    .argument('[text...]', "a note for the audit trail; for assign, the person's name")
    .option('--sanction', 'with benign: also mark the coordination there as intended; needs the control right')
    .option('--for <duration>', 'with --sanction: how long the sanctions last (default: 90d)')
    .option('--end-sanctions', 'with reopen: also end the sanctions that were filed by marking it as benign')
    .option('--revision <revision>', 'change nothing unless the incident still has this revision, as it was shown')
    .action(async (id, action, text, options) =>
      (await import('../triage/incidents.js')).incident(id, action, text.join(' '), options),
    );

  apiCommand(spoor, 'triage', 'close, assign or silence many incidents with one note')
    .addArgument(new Argument('<action>', 'what to do with each').choices(BULK_ACTIONS))
    .argument('[ids...]', "the incidents' ids or unique prefixes of them")
    .option('--from <file>', 'act on those that "spoor incidents" gave with --save or --json; - for standard input')
    .option('--note <text>', 'a note for the audit trail; for silence, its reason')
    .option('--to <name>', 'with assign: the person')
    .option('--for <duration>', 'with silence: how long it lasts, such as 2h or 7d')
    .option('--until <time>', 'with silence: when it ends, as an ISO 8601 time; use this or --for')
    .action(async (action, ids, options) => (await import('../triage/bulk.js')).triageMany(action, ids, options));

  const silences = spoor.command('silences').description('hold back the alerts of some findings for a time');
  apiCommand(silences, 'list', 'list the silences in force', true)
    .option('--all', 'also list those that have ended')
    .action(async (options) => (await import('../triage/silences.js')).listSilences(options));
  apiCommand(silences, 'add', 'silence the findings that match every filter given')
    .requiredOption('--reason <text>', 'why the alerts are held back')
    .option('--for <duration>', 'how long the silence lasts, such as 2h or 7d')
    .option('--until <time>', 'when it ends, as an ISO 8601 time; use this or --for')
    .option('--incident <id>', "match this incident's findings")
    .option('--store <store>', 'match findings in this store')
    .option('--prefix <folder>', 'match findings in or below this folder: STORE:/PATH, or /PATH with --store')
    .option('--detector <detector>', "match this detector's findings")
    .action(async (options) => (await import('../triage/silences.js')).addSilence(options));
  apiCommand(silences, 'end', 'end a silence now, and send the alerts that it held back')
    .argument('<id>', "the silence's id or a unique prefix of it")
    .action(async (id, options) => (await import('../triage/silences.js')).endSilence(id, options));

  addGrantCommands(spoor);

  apiCommand(spoor, 'audit', 'show who changed what, newest first')
    .option('--incident <id>', 'only changes to this incident')
    .option('--author <name>', 'only changes made with the token of this name')
    .option('--action <actions>', 'only these actions, separated by commas, such as resolve,benign')
    .option('--search <words>', 'only changes with these words in the author, summary, note or incident')
    .option('--from <time>', 'only changes since this ISO 8601 time, date, or age such as 2h')
    .option('--to <time>', 'only changes before this time, written like --from')
    .option('--limit <n>', 'list at most this many (default: 50, or all with --json)')
    .action(async (options) => (await import('../triage/audit.js')).audit(options));

  const sessions = spoor.command('sessions').description('see and end sign-ins to the console; needs the admin right');
  apiCommand(sessions, 'list', 'list who is signed in through OpenID Connect', true).action(async (options) =>
    (await import('../triage/sessions.js')).listSessions(options),
  );
  apiCommand(sessions, 'end', 'sign a person out everywhere')
    .argument('<name>', "the person's name, or one session's id")
    .action(async (name, options) => (await import('../triage/sessions.js')).endSessions(name, options));

  const tokens = spoor.command('tokens').description('create and revoke API tokens; needs the admin right');
  apiCommand(tokens, 'list', 'list the tokens that spoor created', true).action(async (options) =>
    (await import('../triage/tokens.js')).listTokens(options),
  );
  apiCommand(tokens, 'create', 'create a token for a person or a program, and print it once')
    .argument('<name>', "the holder's name, which the audit trail shows")
    .requiredOption(
      '--right <right>',
      'read, triage, export, content, control, probe, admin or ingest:STORE; may be repeated',
      repeated,
    )
    .option('--for <duration>', 'how long the token is valid, such as 90d (default: until it is revoked)')
    .action(async (name, options) => (await import('../triage/tokens.js')).createToken(name, options));
  apiCommand(tokens, 'revoke', 'revoke a token')
    .argument('<name>', "the token's name or id")
    .action(async (name, options) => (await import('../triage/tokens.js')).revokeToken(name, options));
}
