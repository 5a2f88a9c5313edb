import { UserError } from '../../../model/errors.js';
import { escapePattern } from '../../../model/pattern.js';
import { parseIso, toIso } from '../../../model/time.js';
import { type ProbeResult, planProbe, probe } from '../../access/probe/probe.js';
import { type ProbeFlags, type ProbeTarget, parseProbeTarget } from '../../access/probe/target.js';
import type { History, TimeWindow } from '../../archive/query/history.js';
import { type PlaceFilter, parsePlace } from '../../archive/query/place-filter.js';
import { parseWindow } from '../../archive/query/window.js';
import { ControlReplay } from '../../engine/control/control-replay.js';
import { type InvestigationContext, replayActs } from '../../investigate/replay-acts.js';
import { describeTeardown } from '../../investigate/teardown/describe.js';
import { SurfaceAudit } from '../../investigate/teardown/surface-audit.js';
import { assessTeardown } from '../../investigate/teardown/teardown.js';
import { control } from '../control/control.js';
import { type HistoryFlags, withHistory } from '../history/with-history.js';
import { EXIT } from '../shared/exit.js';
import { print } from '../shared/print.js';
import { warn } from '../shared/warn.js';

const NEED_PROBE = ['s3', 'region', 'credential', 'owner', 'timeout'] as const;

interface TeardownFlags extends Partial<ProbeFlags>, Pick<HistoryFlags, 'config' | 'from' | 'json'> {
  url?: string;
  file?: string;
  time?: string;
  wiped?: string;
  reportOnly?: boolean;
  dryRun?: boolean;
}

export async function teardownCommand(text: string, flags: TeardownFlags): Promise<void> {
  const { config, url, file, reportOnly, dryRun } = flags;
  const stray = NEED_PROBE.find((flag) => flags[flag] !== undefined && flags.probe === undefined);
  if (stray) throw new UserError(`--${stray} needs --probe.`);
  const target = flags.probe === undefined ? undefined : parseProbeTarget({ ...flags, probe: flags.probe });
  if (config === undefined && !target) throw new UserError('give --config to read the archive, or --probe, or both.');
  if (!reportOnly && !dryRun && !url && !file) {
    throw new UserError(
      'say where the stop goes: --url for a daemon (or SPOOR_URL), or --file for a control file. --report-only records none.',
    );
  }
  const time = parseTimeFlag('--time', flags.time) ?? Date.now();
  const wipedAt = parseTimeFlag('--wiped', flags.wiped);

  const { remains, ...known } = await loadSurfaceActivity(text, config, parseWindow(flags));
  const { store, prefix } = remains.surface;
  // No stop is recorded for a place without events, whose name is probably mistyped.
  if (config !== undefined && !reportOnly && remains.events === 0) {
    throw new UserError(
      `no event under ${store}:${prefix} is on record. Check the name; "spoor control stop" stops it regardless.`,
    );
  }
  const stop = reportOnly ? undefined : { type: 'stop' as const, time: toIso(time), store, prefix };
  if (dryRun) return printDryRun(stop, target, flags);
  if (stop) {
    await control('stop', { url, file, store, prefix: escapePattern(prefix), time: stop.time });
    known.control.take({ ...stop, time });
  }

  const probed = target && (await probeUntilInterrupted(target));
  const result = assessTeardown(remains, { ...known, wipedAt, probe: probed, hasLogs: config !== undefined });
  if (!result.held) process.exitCode = EXIT.found;
  print(flags, [result], (page) => describeTeardown(page, result));
}

function parseTimeFlag(flag: string, text: string | undefined): number | undefined {
  const time = text === undefined ? undefined : text === 'now' ? Date.now() : parseIso(text);
  if (Number.isNaN(time)) throw new UserError(`${flag}: expected a time such as 2026-03-04T10:20:30Z, or now.`);
  return time;
}

async function loadSurfaceActivity(
  text: string,
  config: string | undefined,
  window: Partial<TimeWindow>,
): Promise<InvestigationContext & { remains: SurfaceAudit }> {
  if (config === undefined)
    return {
      remains: new SurfaceAudit(await resolveSurface(text)),
      control: new ControlReplay(),
      graceMs: 0,
      gaps: [],
    };
  return withHistory({ config }, async (history) => {
    const remains = new SurfaceAudit(await resolveSurface(text, history));
    return { remains, ...(await replayActs(history, window, remains)) };
  });
}

async function resolveSurface(text: string, history?: History): Promise<Required<PlaceFilter>> {
  const { store, prefix } = parsePlace(text) ?? {};
  if (store !== undefined && prefix !== undefined) return { store, prefix };
  if (history && text.startsWith('inc_')) {
    const { places } = (await history.incident(text)).incident;
    const names = places.map(({ store, prefix }) => `${store}:${prefix}`);
    throw new UserError(`tear down each of this incident's surfaces by its name:\n${names.join('\n')}`);
  }
  if (history && text.startsWith('sur_')) {
    const { findings, surfaces } = await history.replay({});
    const found = findings.find(({ surface }) => surface === text) ?? surfaces.find(({ id }) => id === text);
    if (found) return { store: found.store, prefix: found.prefix };
  }
  throw new UserError(`${text}: expected a surface as STORE:/PATH, or with --config the id of one that is on record.`);
}

/** The first Ctrl-C lets the probe clean up, and the second ends it. */
async function probeUntilInterrupted(target: ProbeTarget): Promise<ProbeResult> {
  const interrupt = new AbortController();
  const onSignal = (): void => {
    warn('removing the canaries. Interrupt again to leave them.');
    interrupt.abort();
  };
  process.once('SIGINT', onSignal).once('SIGTERM', onSignal);
  return probe(target, interrupt.signal).finally(() => process.off('SIGINT', onSignal).off('SIGTERM', onSignal));
}

function printDryRun(stop: object | undefined, target: ProbeTarget | undefined, flags: TeardownFlags): void {
  const requests = target ? planProbe(target) : [];
  print(flags, [{ dryRun: true, stop, requests }], (page) => {
    page.heading('A dry run: nothing was recorded or sent');
    page.field('Stop', stop ? [JSON.stringify(stop)] : [], { labelWidth: 11 });
    for (const { way, request } of requests) page.verbatim(`  ${way.padEnd(11)}${request}`);
    if (target) {
      page.gap();
      page.paragraph(
        'Each canary that is not refused would be looked for, by listing the folder and by its name, and then deleted.',
      );
    }
  });
}
