import { toIso } from '../../../model/time.js';
import type { WayRecord } from '../../../model/way.js';
import { type AccessConfig, clientOf } from '../config.js';
import type { Register } from '../registration.js';
import { isAccepted } from './config.js';
import { type ProbeResult, probe } from './probe.js';

export interface StoreProbeRequest {
  store: string;
  access: AccessConfig;
  /** Left out, no daemon is told of the requests. If it rejects, the requests are not sent. */
  register?: Register;
  /** The prefixes of the store's surfaces, the most important first. Used only if `discover.inventory` allows. */
  inventory?: readonly string[];
  /** Once it aborts, nothing more is tried, and what was made is still removed. */
  signal?: AbortSignal;
  now?: () => number;
}

export interface StoreProbeResult {
  ways: WayRecord[];
  leftBehind: ProbeResult['leftBehind'];
}

/** Probes each place of a store, anonymously and with each credential. */
export async function probeStore(request: StoreProbeRequest): Promise<StoreProbeResult> {
  const { store, access, signal, now = Date.now } = request;
  const client = clientOf(access);
  const { url, protocol, region, timeoutMs } = client.options;
  const result: StoreProbeResult = { ways: [], leftBehind: [] };
  for (const prefix of access.places) {
    const path = client.locate(prefix);
    if (path === undefined) continue;
    for (const name of [null, ...Object.keys(access.credentials)]) {
      const credential = name === null ? undefined : access.credentials[name];
      const target = { url: new URL(url.origin + path), region, timeoutMs, credential, owner: access.owner };
      const { ways, leftBehind } = await probe({ ...target, protocol: protocol === 's3' ? 's3' : 'webdav' }, signal);
      for (const { way, op, state, foundBy, detail } of ways) {
        const found = { store, prefix, credential: name, way, op, state, foundBy, foundWith: [], detail };
        const listable = foundBy.includes('listing') || foundBy.includes('index page');
        result.ways.push({ ...found, listable, accepted: isAccepted(access, found), probedAt: toIso(now()) });
      }
      result.leftBehind.push(...leftBehind);
    }
  }
  return result;
}
