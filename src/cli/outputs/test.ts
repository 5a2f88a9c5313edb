import { UserError } from '../../../model/errors.js';
import { escapeControls } from '../../../model/escape.js';
import type { Severity } from '../../../model/severity.js';
import { durationSchema, HOUR_MS, SECOND_MS } from '../../../model/time.js';
import { counted, formatSpan } from '../../../model/wording.js';
import { loadDaemonConfig } from '../../config/config.js';
import type { Message } from '../../outputs/message.js';
import { PAGE_HOLD_MS } from '../../outputs/outbox.js';
import type { Output } from '../../outputs/output.js';
import { createOutputs } from '../../outputs/outputs.js';
import { incidentTestMessages } from '../../outputs/test-messages.js';
import { consoleAddress } from '../../server/api/console-address.js';
import { Notifier } from '../../util/notifier.js';

const SIGNALS = ['SIGINT', 'SIGTERM'];

interface OutputTestFlags {
  config: string;
  severity: Severity;
  hold?: string;
}

type NamedOutput = [name: string, output: Output];

export async function testOutputs(names: string[], { config: file, severity, hold }: OutputTestFlags): Promise<void> {
  const config = loadDaemonConfig(file);
  const chosen = selectOutputs(
    createOutputs(config.outputs, undefined, { ...config, publicUrl: consoleAddress(config) }),
    names,
    file,
  );
  const askedMs = hold === undefined ? undefined : holdMsOf(hold);
  const { opened, resolved } = incidentTestMessages(severity, Date.now());

  // On Ctrl+C the test incident is still resolved, so that nobody stays paged.
  const interruption = new Notifier();
  let isInterrupted = false;
  const interrupt = (): void => {
    isInterrupted = true;
    interruption.notify();
  };
  for (const signal of SIGNALS) process.once(signal, interrupt);

  const accepted = await sendToAll(chosen, opened);
  const holdMs = askedMs ?? (accepted.some(([, output]) => output.keepsState) ? PAGE_HOLD_MS : SECOND_MS);
  if (accepted.length > 0 && !isInterrupted) {
    if (holdMs > SECOND_MS) process.stderr.write(`Resolving it in ${formatSpan(holdMs)}; Ctrl-C resolves it now.\n`);
    await interruption.wait(holdMs);
  }
  const passed = await sendToAll(accepted, resolved(Date.now()), opened);
  await Promise.all(chosen.map(([, output]) => output.close?.()));
  const failed = chosen.length - passed.length;
  if (failed > 0) throw new UserError(`${failed} of ${counted(chosen.length, 'output')} failed.`);
}

function selectOutputs(outputs: Map<string, Output>, names: string[], file: string): NamedOutput[] {
  if (outputs.size === 0) throw new UserError(`${file} has no output to test. Add one under "outputs".`);
  const unknown = names.find((name) => !outputs.has(name));
  if (unknown !== undefined) {
    throw new UserError(`${file} has no output named ${unknown} to test; it has ${[...outputs.keys()].join(', ')}.`);
  }
  return [...outputs].filter(([name]) => names.length === 0 || names.includes(name));
}

function holdMsOf(hold: string): number {
  const { data, error } = durationSchema.refine((ms) => ms <= HOUR_MS, 'expected at most 1h').safeParse(hold);
  if (error) throw new UserError(`--hold: ${error.issues[0]?.message}.`);
  return data;
}

/** Sends the message to each output, prints the results, and returns the outputs that accepted it. */
async function sendToAll(outputs: NamedOutput[], message: Message, previous?: Message): Promise<NamedOutput[]> {
  const { signal } = new AbortController();
  const deliveries = await Promise.all(outputs.map(([, output]) => output.send(message, signal, previous)));
  for (const [index, delivery] of deliveries.entries()) {
    const name = escapeControls(outputs[index]?.[0] ?? '');
    process.stdout.write(
      delivery.result === 'sent'
        ? `ok      ${name}: took ${message.type}\n`
        : `failed  ${name}: did not take ${message.type} (${delivery.reason})\n`,
    );
  }
  return outputs.filter((_, index) => deliveries[index]?.result === 'sent');
}
