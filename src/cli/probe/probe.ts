import { UserError } from '../../../model/errors.js';
import { listed } from '../../../model/wording.js';
import { type AccessConfig, clientOf } from '../../access/config.js';
import { hasPlacesToProbe } from '../../access/probe/config.js';
import { planStoreProbe, type StoreProbeResult } from '../../access/probe/probe-store.js';
import { type Config, loadAccessConfig } from '../../config/config.js';
import { createApiClient, hasToken } from '../shared/api-client.js';
import { EXIT } from '../shared/exit.js';
import { print } from '../shared/print.js';
import { warn } from '../shared/warn.js';
import { byProbe, describeDryRun, describeStoreProbe, hasDoubts, probeHeadline, unaccepted } from './describe.js';
import { notedProbe, sweepLeftovers } from './noted-probe.js';
import { ProbeDaemon } from './probe-daemon.js';
import { untilInterrupted } from './until-interrupted.js';

const DEFAULT_URL = 'http://127.0.0.1:7117';

interface ProbeCommandFlags {
  config: string;
  url?: string;
  tokenFile?: string;
  strict?: boolean;
  dryRun?: boolean;
  json?: boolean;
}

interface ProbedStore {
  store: string;
  access: AccessConfig;
}

export async function probeCommand(name: string | undefined, flags: ProbeCommandFlags): Promise<void> {
  const config = loadAccessConfig(flags.config);
  const stores = storesToProbe(config, flags.config, name);
  const needsDaemon = !flags.dryRun || stores.some(({ access }) => access.discover.inventory);
  const url = flags.url || (hasToken(flags) ? DEFAULT_URL : undefined);
  const daemon = new ProbeDaemon(url && needsDaemon ? createApiClient({ ...flags, url }) : undefined);
  const inventoryOf = async ({ store, access }: ProbedStore): Promise<string[] | undefined> =>
    access.discover.inventory ? daemon.inventory(store) : undefined;

  if (flags.dryRun) {
    const plans = [];
    for (const each of stores)
      plans.push({ ...each, ...planStoreProbe({ ...each, inventory: await inventoryOf(each) }) });
    const writes = plans.flatMap((plan) => plan.writes);
    const notes = plans.flatMap((plan) => [...plan.gaps, ...unknownsOf(plan)].map((note) => `${plan.store}: ${note}`));
    if (flags.json) for (const note of notes) warn(note);
    return print(flags, writes, (page) => describeDryRun(page, writes, notes));
  }

  const results: StoreProbeResult[] = [];
  let isBlind = false;
  await untilInterrupted(async (signal) => {
    await sweepLeftovers(config, daemon, signal);
    for (const each of stores) {
      const { store } = each;
      const result = await notedProbe(config, daemon, { ...each, inventory: await inventoryOf(each), signal });
      print(flags, result.ways, (page) => describeStoreProbe(page, store, result));
      if (flags.json) warnOfDoubts(store, result);
      isBlind ||= signal.aborted || result.failure !== undefined || settledNothing(result);
      results.push(result);
    }
  });
  const isOpen = results.some(({ ways }) => unaccepted(ways, 'open').length > 0);
  if (isOpen || (flags.strict && !isBlind && results.some(hasDoubts))) process.exitCode = EXIT.found;
  else if (isBlind) process.exitCode = EXIT.wrongInput;
}

function storesToProbe({ stores }: Config, file: string, name: string | undefined): ProbedStore[] {
  const names = Object.keys(stores);
  if (name !== undefined && !names.includes(name)) {
    throw new UserError(`${file} has no store "${name}". It has: ${listed(names, 10) || 'none'}.`);
  }
  const wanted = name === undefined ? names : [name];
  const ready = wanted.flatMap((store) => {
    const access = stores[store]?.access;
    return access && hasPlacesToProbe(access) ? [{ store, access }] : [];
  });
  if (ready.length === 0) {
    const key = `stores.${name ?? 'NAME'}.access`;
    throw new UserError(`${file}: there is nothing to probe. Set ${key}.url, and name folders in ${key}.places.`);
  }
  const others = wanted.filter((each) => !ready.some(({ store }) => store === each));
  if (others.length > 0) warn(`not probed, for want of access.places: ${listed(others, 10)}.`);
  return ready;
}

/** What only a probe that asks the store can know. */
function unknownsOf({ access }: ProbedStore): string[] {
  const { protocol, discover } = access;
  const isAssumed = protocol === undefined && clientOf(access).options.protocol === 'webdav';
  return [
    ...(discover.listing.length > 0 ? [`the folders in ${listed(discover.listing)} would be probed too`] : []),
    ...(isAssumed ? ['shown as WebDAV; with no access.protocol, a probe first asks the server what it is'] : []),
  ];
}

/** Whether there is a place and credential about which the probe learned nothing at all. */
function settledNothing({ ways }: StoreProbeResult): boolean {
  return ways.length === 0 || byProbe(ways).some((some) => unaccepted(some, 'inconclusive').length === some.length);
}

/** JSON lines hold only the ways, so the rest goes to standard error. */
function warnOfDoubts(store: string, result: StoreProbeResult): void {
  if (result.ways.length === 0 || unaccepted(result.ways, 'inconclusive').length > 0)
    warn(probeHeadline(store, result));
  for (const gap of result.gaps) warn(`${store}: ${gap}`);
  for (const { url, reason } of result.leftBehind) warn(`${store}: could not remove ${url} (${reason})`);
}
