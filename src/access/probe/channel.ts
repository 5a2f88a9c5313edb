import type { Registration } from '../../../model/synthetic.js';
import { HOUR_MS, SECOND_MS } from '../../../model/time.js';
import type { Protocol } from '../credentials.js';
import type { StoreRequest, StoreResponse } from '../http.js';
import type { Register } from '../registration.js';
import type { StoreClient } from '../store-client.js';
import { type Canaries, newCanaries } from './canary.js';
import type { Place } from './protocol.js';

/** Without a credential, the request is anonymous. Never rejects. */
export type Send = (request: StoreRequest, credential?: string) => Promise<StoreResponse>;

/** What the requests of a probe go through: the store's client, and the daemon that is told of them first. */
export interface Channel {
  client: StoreClient;
  protocol: Protocol;
  daemon?: { store: string; register: Register };
}

interface Announcement {
  place: Place;
  canaries?: Canaries;
  paths?: Registration['paths'];
  /** The most requests that will follow. */
  requests: number;
}

/** A request that changes nothing, for a name in the place that nobody else can know. */
export function greetingOf({ url }: Place, { namePrefix }: Canaries): StoreRequest {
  return { method: 'HEAD', path: `${url.pathname}${namePrefix}hello` };
}

/** Registers requests with the daemon, if there is one, and returns the means to send them. */
export async function announce({ client, protocol, daemon }: Channel, announcement: Announcement): Promise<Send> {
  if (!daemon) return (request, credential) => client.send(request, { credential, protocol });
  const { place, canaries = newCanaries(), paths = [], requests } = announcement;
  const { rate = Number.POSITIVE_INFINITY, timeoutMs } = client.options;
  // Other work may be using half of the store's rate.
  const durationMs = Math.min(HOUR_MS, Math.ceil(3 * timeoutMs + (requests + 1) * (1 + 2 / rate) * SECOND_MS));
  const unchanged = [place.prefix, `${place.prefix}${canaries.namePrefix}hello`].map((path) => ({ path, changes: 0 }));
  const registration: Registration = {
    ...canaries.keys,
    store: daemon.store,
    purpose: 'probe',
    durationMs,
    paths: [...unchanged, ...paths],
  };
  await daemon.register(registration);
  const send: Send = (request, credential) => client.send(request, { credential, protocol, registration });
  // Where a log shows no agent, the daemon knows our client only from its first use of a random name.
  await send(greetingOf(place, canaries));
  return send;
}
