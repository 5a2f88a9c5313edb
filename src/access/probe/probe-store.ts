import { messageOf } from '../../../model/errors.js';
import { toIso } from '../../../model/time.js';
import type { WayRecord } from '../../../model/way.js';
import { type AccessConfig, clientOf } from '../config.js';
import { isUnanswered } from '../http.js';
import type { Register } from '../registration.js';
import { newCanaries } from './canary.js';
import { announce, type Channel, greetingOf } from './channel.js';
import { isAccepted } from './config.js';
import { PlaceFinder, placeOf } from './places.js';
import { type ProbeResult, planProbe, probe } from './probe.js';
import type { Place } from './protocol.js';
import { protocolShownBy } from './protocols.js';
import type { ProbeClient, ProbeTarget } from './target.js';

/** After this many probes in a row without an answer, the rest would only wait out their timeouts. */
const MAX_UNANSWERED = 3;

export interface StoreProbeRequest {
  store: string;
  access: AccessConfig;
  /** Left out, no daemon is told of the requests. If it rejects, the requests are not sent. */
  register?: Register;
  /** The prefixes of the store's surfaces, the most important first. Used only if `discover.inventory` allows. */
  inventory?: readonly string[];
  /** Probes this place alone, and not those of the config. */
  only?: string;
  /** Once it aborts, nothing more is tried, and what was made is still removed. */
  signal?: AbortSignal;
  /** Is told after each place and credential of the URLs that are left there. */
  onCleanedUp?(left: string[]): void;
  now?: () => number;
}

export interface StoreProbeResult {
  ways: WayRecord[];
  leftBehind: ProbeResult['leftBehind'];
  /** Why places that should have been probed were not. */
  gaps: string[];
  /** The first of the gaps that someone has to mend. */
  failure?: string;
  /** The same ways as `teardown` reports them: one result for each place and credential. */
  probes: ProbeResult[];
}

export interface PlannedWrite extends Pick<WayRecord, 'store' | 'prefix' | 'credential' | 'way'> {
  /** `METHOD URL`. */
  request: string;
}

/** Probes each place of a store, anonymously and with each credential. It rejects only before it has written. */
export async function probeStore(request: StoreProbeRequest): Promise<StoreProbeResult> {
  const { store, access, only, now = Date.now } = request;
  const giveUp = new AbortController();
  const signal = AbortSignal.any([giveUp.signal, ...(request.signal ? [request.signal] : [])]);
  const channel = await withShownProtocol(channelOf(request), request, giveUp);
  const finder = knownPlaces(channel, request);
  if (only === undefined) await finder.addListed(signal);

  const result: StoreProbeResult = { ways: [], leftBehind: [], gaps: finder.gaps, failure: finder.failure, probes: [] };
  let unanswered = 0;
  for (const { name, target } of finder.finish().flatMap((place) => targetsAt(place, channel, access))) {
    const probed = await probe(target, signal, channel).catch((error) => {
      if (result.probes.length === 0) throw error;
      giveUp.abort(messageOf(error));
      return probe(target, signal, channel);
    });
    unanswered = probed.ways.some(({ status }) => status !== null) ? 0 : unanswered + 1;
    if (unanswered === MAX_UNANSWERED) giveUp.abort('the store does not answer');
    for (const { method, status, ...way } of probed.ways) {
      const found = { store, prefix: target.prefix, credential: name, ...way };
      result.ways.push({ ...found, accepted: isAccepted(access, found), probedAt: toIso(now()) });
    }
    request.onCleanedUp?.(probed.leftBehind.map(({ url }) => url));
    result.leftBehind.push(...probed.leftBehind);
    result.probes.push(probed);
  }
  return result;
}

/** The writes that `probeStore` would try at the places that are known without asking the store. Sends nothing. */
export function planStoreProbe(request: StoreProbeRequest): { writes: PlannedWrite[]; gaps: string[] } {
  const { store, access } = request;
  const channel = channelOf(request);
  const finder = knownPlaces(channel, request);
  const writes = finder
    .finish()
    .flatMap((place) => targetsAt(place, channel, access))
    .flatMap(({ name, target }) =>
      planProbe(target).map((write) => ({ store, prefix: target.prefix, credential: name, ...write })),
    );
  return { writes, gaps: finder.gaps };
}

function channelOf({ store, access, register }: StoreProbeRequest): Channel {
  const client = clientOf(access);
  return { client, protocol: client.options.protocol, daemon: register && { store, register } };
}

/** Where the config names no protocol, a server that says what it is will not be probed as WebDAV. */
async function withShownProtocol(
  channel: Channel,
  request: StoreProbeRequest,
  giveUp: AbortController,
): Promise<Channel> {
  const { access, only, signal } = request;
  const place = placeOf(channel, only ?? access.places[0] ?? access.discover.listing[0] ?? '/');
  if (access.protocol || channel.protocol !== 'webdav' || !place || signal?.aborted) return channel;
  const canaries = newCanaries();
  const send = await announce(channel, { place, canaries, requests: 1 });
  const response = await send(greetingOf(place, canaries));
  const { status, text } = response;
  if (isUnanswered(response)) giveUp.abort(`the store gave ${status ? `HTTP ${status}` : `no answer (${text})`}`);
  return { ...channel, protocol: protocolShownBy(response) ?? channel.protocol };
}

function knownPlaces(channel: Channel, { access, inventory, only }: StoreProbeRequest): PlaceFinder {
  const finder = new PlaceFinder(channel, access);
  finder.addNamed(only === undefined ? access.places : [only]);
  if (only === undefined) finder.addInventory(inventory);
  return finder;
}

function targetsAt(
  place: Place,
  { protocol }: Channel,
  { credentials, owner, timeout }: AccessConfig,
): { name: string | null; target: ProbeTarget }[] {
  const named = Object.entries(credentials).map(([name, credential]) => ({ name, credential }));
  const clients: ProbeClient[] = [{ name: null }, ...named];
  return clients.map((client) => {
    const others = clients.filter((other) => other !== client);
    const { name, credential } = client;
    return { name, target: { ...place, protocol, credential, isStandIn: true, owner, others, timeoutMs: timeout } };
  });
}
