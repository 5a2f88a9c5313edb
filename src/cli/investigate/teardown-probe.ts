import { UserError } from '../../../model/errors.js';
import { segmentsOf } from '../../../model/path.js';
import { type ProbeResult, planProbe, probe } from '../../access/probe/probe.js';
import { planStoreProbe, type StoreProbeRequest } from '../../access/probe/probe-store.js';
import { type ProbeFlags, parseProbeTarget } from '../../access/probe/target.js';
import { StoreClient } from '../../access/store-client.js';
import { notedProbe, sweepLeftovers } from '../probe/noted-probe.js';
import { ProbeDaemon } from '../probe/probe-daemon.js';
import { untilInterrupted } from '../probe/until-interrupted.js';
import { createApiClient, hasToken } from '../shared/api-client.js';

const NEED_URL = ['s3', 'region', 'credential', 'owner', 'timeout'] as const;

export interface TeardownProbeFlags extends Partial<Omit<ProbeFlags, 'probe'>> {
  /** The folder's URL, or true to go through the store's `access`. */
  probe?: string | true;
  config?: string;
  url?: string;
  tokenFile?: string;
}

interface Surface {
  store: string;
  prefix: string;
}

export interface TeardownProbe {
  /** Sends nothing. Throws a UserError if the surface cannot be probed. */
  plan(surface: Surface): { way: string; request: string }[];
  /** One result for each credential. */
  run(surface: Surface): Promise<ProbeResult[]>;
}

/** The probe that the flags ask for, if any. Throws a UserError. */
export async function teardownProbeOf(flags: TeardownProbeFlags): Promise<TeardownProbe | undefined> {
  const stray = NEED_URL.find((flag) => flags[flag] !== undefined && typeof flags.probe !== 'string');
  if (stray) throw new UserError(`--${stray} needs --probe${flags.probe ? " with the folder's URL" : ''}.`);
  if (flags.probe === undefined) return undefined;
  const { url } = flags;
  // A token that may only file the stop has always been enough for a probe.
  const daemon = new ProbeDaemon(url && hasToken(flags) ? createApiClient({ ...flags, url }) : undefined, true);
  return flags.probe === true ? throughAccess(flags.config, daemon) : atUrl({ ...flags, probe: flags.probe }, daemon);
}

function atUrl(flags: ProbeFlags, { register }: ProbeDaemon): TeardownProbe {
  const target = parseProbeTarget(flags);
  return {
    plan: () => planProbe(target),
    async run({ store, prefix }) {
      const channel = { client: new StoreClient(target), protocol: target.protocol, daemon: { store, register } };
      const logged = { ...target, prefix: asLogged(target.prefix, prefix) };
      return [await untilInterrupted((signal) => probe(logged, signal, channel))];
    },
  };
}

/** A URL's path may begin with segments that the log leaves out, as `/artifactory/` does. */
function asLogged(path: string, surface: string): string {
  const segments = segmentsOf(path);
  const tails = segments.map((_, index) => `/${segments.slice(index).join('/')}/`);
  return tails.find((tail) => surface.startsWith(tail) || (surface !== '/' && tail.startsWith(surface))) ?? path;
}

async function throughAccess(config: string | undefined, daemon: ProbeDaemon): Promise<TeardownProbe> {
  if (config === undefined) throw new UserError("--probe needs the folder's URL, or --config with the store's access.");
  const loaded = (await import('../../config/config.js')).loadAccessConfig(config);
  function requestOf({ store, prefix }: Surface): StoreProbeRequest {
    const access = loaded.stores[store]?.access;
    if (!access) throw new UserError(`--probe: give the folder's URL, or set stores.${store}.access in ${config}.`);
    return { store, access, only: prefix };
  }
  const refuseGaps = ([gap]: string[]): void => {
    if (gap) throw new UserError(`--probe: ${gap}.`);
  };
  return {
    plan(surface) {
      const { writes, gaps } = planStoreProbe(requestOf(surface));
      refuseGaps(gaps);
      return writes.map(({ way, credential, request }) => ({ way, credential, request }));
    },
    run: (surface) =>
      untilInterrupted(async (signal) => {
        await sweepLeftovers(loaded, daemon, signal);
        const result = await notedProbe(loaded, daemon, { ...requestOf(surface), signal });
        refuseGaps(result.gaps);
        return result.probes;
      }),
  };
}
