import type { Actor } from '../../../model/actor.js';
import type { Event } from '../../../model/event.js';
import { lastResult, memo, pairMemo } from '../../../model/memo.js';
import { actorIdOf, type RunLife } from './run-life.js';

/** Actors are cached so that all events and traces of one share an id string, which is fast to look up. */
const MAX_REMEMBERED = 20_000;

/** An account at an address, with what follows from those two alone. */
interface Client {
  readonly actor: Actor;
  /** Whether it is in the fleet with this hash, which is the last that it was checked against. */
  isInFleet: boolean;
  fleetHash: number;
}

const newClient = (actor: Actor): Client => ({ actor, isInFleet: false, fleetHash: Number.NaN });

const UNKNOWN = newClient({ id: 'unknown', certainty: 'none' });

const anonymousAt = memo(MAX_REMEMBERED, (address) => newClient({ id: address, certainty: 'address', address }));

function runsNamedBy(namedBy: Actor['namedBy']): (id: string, address: string | undefined) => Actor {
  const actorAt = (id: string, address: string | undefined): Actor =>
    namedBy ? { id, certainty: 'run', address, namedBy } : { id, certainty: 'run', address };
  const known = pairMemo(MAX_REMEMBERED, actorAt);
  return (id, address) => (address === undefined ? actorAt(id, address) : known(id, address));
}

const RUNS = { feed: runsNamedBy(undefined), log: runsNamedBy('log'), client: runsNamedBy('client') };

function namedAt(certainty: Actor['certainty']): (principal: string, address: string) => Client {
  return pairMemo(MAX_REMEMBERED, (principal, address) =>
    newClient({ id: [principal, address].join('@'), certainty, address }),
  );
}

const [checkedAt, uncheckedAt] = [namedAt('account'), namedAt('address')];

export function runActor(id: string, address: string | undefined, namedBy: Actor['namedBy']): Actor {
  return RUNS[namedBy ?? 'feed'](id, address);
}

/** The actor that a run of the control feed is. */
export function lifeActor(life: RunLife, address: string | undefined, namedBy?: Actor['namedBy']): Actor {
  const actor = runActor(actorIdOf(life), address, namedBy);
  return life.nth === undefined ? actor : { ...actor, run: life.run };
}

/** The event's principal, but not an unchecked name on a refused request: that is only what the client tried. */
export function principalOf({ principal, unverified, outcome }: Event): string | undefined {
  return unverified && outcome === 'denied' ? undefined : principal;
}

/** It is looked up once, however often the stage and the detectors ask about one event. */
export const clientBehind = lastResult((event: Event): Client => {
  const { address, unverified } = event;
  const principal = principalOf(event);
  if (principal === undefined) return address === undefined ? UNKNOWN : anonymousAt(address);
  if (address === undefined) return newClient({ id: principal, certainty: unverified ? 'none' : 'account' });
  return (unverified ? uncheckedAt : checkedAt)(principal, address);
});

/** Who acted, by account and address alone. */
export function clientOf(event: Event): Actor {
  return clientBehind(event).actor;
}
