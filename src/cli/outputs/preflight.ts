import type { Config } from '../../config/config.js';
import type { Output } from '../../outputs/output.js';
import { createOutputs } from '../../outputs/outputs.js';
import { healthTestMessage } from '../../outputs/test-messages.js';
import type { PreflightResult } from '../../runtime/shared/preflight.js';
import { consoleAddress } from '../../server/api/console-address.js';
import { LOOPBACK } from '../../server/api/http/listen.js';

/** Checks each output without paging anyone. A webhook cannot be probed, so it is sent a `health.test` message. */
export function preflightOutputs(config: Config): Promise<PreflightResult[]> {
  const outputs = createOutputs(config.outputs, undefined, { ...config, publicUrl: consoleAddress(config) });
  return Promise.all([...outputs].map(([name, output]) => preflightOutput(name, output)));
}

async function preflightOutput(name: string, output: Output): Promise<PreflightResult> {
  const { signal } = new AbortController();
  const delivery = await (output.probe?.(signal) ?? output.send(healthTestMessage(Date.now()), signal));
  await output.close?.();
  const [ok, failed] = output.probe
    ? ['is ready; no alert was sent', 'is not ready']
    : ['took a health.test message', 'did not take a health.test message'];
  const subject = `output ${name}`;
  return delivery.result === 'sent'
    ? { result: 'ok', subject, detail: ok }
    : { result: 'failed', subject, detail: `${failed} (${delivery.reason})` };
}

/** Warns if alerts will have no link, and else says where those of the config's outputs will link to. */
export function checkAlertLinks(config: Config): PreflightResult[] {
  if (config.publicUrl !== undefined) return [];
  const hasOutputs = config.outputs.length > 0;
  const say = (result: PreflightResult['result'], what: string): PreflightResult[] => [
    { result, subject: 'links', detail: `${what}. Set "publicUrl" to the address at which people reach the console.` },
  ];
  if (config.kafka && hasOutputs)
    return say('warning', 'alerts from a worker that does not also serve will have no link');
  const { host, port } = config.listen;
  const address = consoleAddress({ ...config, listen: { host, port: port || 1 } });
  if (!address) return say('warning', `alerts will have no link, since ${host} does not tell this host's name`);
  // Alerts link to a free port too, but it is chosen only at the start.
  if (port === 0 || !hasOutputs) return [];
  if (LOOPBACK.test(host)) return say('ok', `alerts link to ${address}, which opens only on this host`);
  return [{ result: 'ok', subject: 'links', detail: `alerts link to ${address}` }];
}
