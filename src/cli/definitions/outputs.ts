import { type Command, Option } from 'commander';
import { SEVERITIES } from '../../../model/severity.js';
import { addApiClientFlags } from './flags.js';

export function addOutputsCommands(spoor: Command): void {
  const outputs = spoor
    .command('outputs')
    .description('test the outputs that receive alerts, and list or resend undelivered alerts');

  outputs
    .command('test')
    .description('send a made-up incident and then resolve it; this pages whoever a real one would')
    .argument('[name...]', 'the outputs to test, regardless of their routing rules (default: all)')
    .requiredOption('-c, --config <file>', 'the config file')
    .addOption(new Option('--severity <severity>', "the incident's severity").choices(SEVERITIES).default('high'))
    .option('--hold <duration>', 'time until it is resolved (default: 1m with PagerDuty or Alertmanager, else 1s)')
    .action(async (names, options) => (await import('../outputs/test.js')).testOutputs(names, options));

  addApiClientFlags(outputs.command('pending'))
    .description('list the alerts that a running daemon is still trying to deliver')
    .option('--json', 'print JSON lines')
    .action(async (options) => (await import('../outputs/pending.js')).listPending(options));

  addApiClientFlags(outputs.command('failed'))
    .description('list the alerts that a running daemon gave up delivering')
    .option('--json', 'print JSON lines')
    .action(async (options) => (await import('../outputs/failed.js')).listFailed(options));

  for (const [verb, description] of [
    ['resend', 'send failed alerts again, under the same ids'],
    ['discard', 'delete failed alerts for good'],
  ] as const) {
    addApiClientFlags(outputs.command(verb))
      .description(description)
      .argument('[id...]', 'the ids of failed alerts, as "spoor outputs failed" lists them')
      .option('--all', 'select every failed alert')
      .option('--json', "print the daemon's response as JSON")
      .action(async (ids, options) => (await import('../outputs/failed.js'))[verb](ids, options));
  }
}
