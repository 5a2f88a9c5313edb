import { UserError } from '../../../model/errors.js';
import { escapePattern } from '../../../model/pattern.js';
import { parseIso, toIso } from '../../../model/time.js';
import { parseWindow } from '../../archive/query/window.js';
import { describeTeardown } from '../../investigate/teardown/describe.js';
import { type TeardownResult, withProbes } from '../../investigate/teardown/teardown.js';
import { type TeardownRequest, teardownReport } from '../../investigate/teardown/teardown-report.js';
import { control } from '../control/control.js';
import { daemonToAsk, type HistoryFlags, withHistory } from '../history/with-history.js';
import { hasToken, RefusedError } from '../shared/api-client.js';
import { EXIT } from '../shared/exit.js';
import { print } from '../shared/print.js';
import { warn } from '../shared/warn.js';
import { type TeardownProbeFlags, teardownProbeOf } from './teardown-probe.js';

interface TeardownFlags extends TeardownProbeFlags, Pick<HistoryFlags, 'from' | 'json'> {
  file?: string;
  time?: string;
  wiped?: string;
  reportOnly?: boolean;
  dryRun?: boolean;
}

export async function teardownCommand(text: string, flags: TeardownFlags): Promise<void> {
  const { config, url, file, reportOnly, dryRun } = flags;
  const probe = await teardownProbeOf(flags);
  if (config === undefined && !url && !probe)
    throw new UserError('set SPOOR_URL or give --config to read the logs, or give --probe, or both.');
  if (!reportOnly && !dryRun && !url && !file) {
    throw new UserError(
      'say where the stop goes: --url for a daemon (or SPOOR_URL), or --file for a control file. --report-only records none.',
    );
  }
  const time = parseTimeFlag('--time', flags.time) ?? Date.now();
  const wipedAt = parseTimeFlag('--wiped', flags.wiped);

  const request = { surface: text, ...parseWindow(flags), wipedAt, stoppedAt: reportOnly ? undefined : time };
  const logged = await readLogs(request, flags);
  const report = logged ?? (await teardownReport(undefined, request));
  const { store, prefix } = report.surface;
  // No stop is recorded for a place without events, whose name is probably mistyped.
  if (!reportOnly && logged?.events === 0) {
    throw new UserError(
      `no event under ${store}:${prefix} is on record. Check the name; "spoor control stop" stops it regardless.`,
    );
  }
  const stop = reportOnly ? undefined : { type: 'stop' as const, time: toIso(time), store, prefix };
  // Planning first means that no stop is recorded if the probe cannot run.
  const requests = probe?.plan(report.surface) ?? [];
  if (dryRun) return printDryRun(stop, requests, flags);
  if (stop) await control('stop', { url, file, store, prefix: escapePattern(prefix), time: stop.time });

  const result = probe ? withProbes(report, await probe.run(report.surface), logged !== undefined) : report;
  if (!result.held) process.exitCode = EXIT.found;
  print(flags, [result], (page) => describeTeardown(page, result));
}

function parseTimeFlag(flag: string, text: string | undefined): number | undefined {
  const time = text === undefined ? undefined : text === 'now' ? Date.now() : parseIso(text);
  if (Number.isNaN(time)) throw new UserError(`${flag}: expected a time such as 2026-03-04T10:20:30Z, or now.`);
  return time;
}

/** What the logs say, from the config's archive or else from the daemon. Undefined if the probe must do without. */
async function readLogs(request: TeardownRequest, flags: TeardownFlags): Promise<TeardownResult | undefined> {
  if (flags.config !== undefined) return withHistory(flags, (history) => teardownReport(history, request));
  const mayDoWithout = flags.probe !== undefined;
  if (mayDoWithout && !(flags.url && hasToken(flags))) return undefined;
  const { surface, from, wipedAt, stoppedAt } = request;
  const [since, wiped, stopped] = [from, wipedAt, stoppedAt].map((time) => (time === undefined ? time : toIso(time)));
  try {
    return await daemonToAsk(flags)?.get('/teardown', { surface, from: since, wiped, stopped });
  } catch (error) {
    // A token that may only file the stop is enough for a probe.
    if (!(mayDoWithout && error instanceof RefusedError && error.status === 403)) throw error;
    return void warn('This token may not read the logs, so the report rests on the probe alone.');
  }
}

function printDryRun(
  stop: object | undefined,
  requests: { way: string; request: string }[],
  flags: TeardownFlags,
): void {
  print(flags, [{ dryRun: true, stop, requests }], (page) => {
    page.heading('A dry run: nothing was recorded or sent');
    page.field('Stop', stop ? [JSON.stringify(stop)] : [], { labelWidth: 11 });
    for (const { way, request } of requests) page.verbatim(`  ${way.padEnd(11)}${request}`);
    if (requests.length > 0) {
      page.gap();
      page.paragraph(
        'Each canary that is not refused would be looked for, by listing the folder and by its name, and then deleted.',
      );
    }
  });
}
