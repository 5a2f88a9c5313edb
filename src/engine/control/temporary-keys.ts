import type { Trace } from '../../../model/act.js';
import type { Actor } from '../../../model/actor.js';
import { isRenewalGap, issueTimeOf } from '../../../model/credential.js';
import type { Event } from '../../../model/event.js';
import { type Hash, hashText, placeHash } from '../../../model/hash.js';
import type { Table, Tables } from '../../../model/state.js';
import { HOUR_MS, MINUTE_MS } from '../../../model/time.js';
import { clientOf } from './actors.js';

const MAX_CLIENTS = 100_000;
const MAX_KEYS = 250_000;
/** Requests that were signed with the old key may still be in flight. */
const OVERLAP_MS = MINUTE_MS;
/** An account and address count as shared until only one key has been in use there for this long. */
const SHARED_MS = HOUR_MS;

/** One account at one address. */
interface ClientRow {
  /** The key that has the plain id, `account@address`. */
  plainKey: string;
  /** When another key was last used beside it. */
  sharedAt?: number;
}

interface KeyRow {
  /** From `issueTimeOf`, else its first use. */
  since: number;
  firstAt: number;
  lastAt: number;
  session?: string;
  /** It has the id `account#key@address`. */
  isApart?: true;
  /** It was taken for a renewal, and had the plain id, until then. */
  plainUntil?: number;
}

/** What may tell the event's client from others of its account and address. */
function keyOf({ temporary, credential, session }: Event): string | undefined {
  return (temporary && credential) || session;
}

export function hasKey({ certainty }: Actor, event: Event): boolean {
  return certainty === 'account' && keyOf(event) !== undefined;
}

/** A client renews its key when it is about to expire, in the same session, and then leaves the old one alone. */
function mayRenew(old: KeyRow, next: KeyRow): boolean {
  return old.session === next.session && isRenewalGap(old.since, next.since) && old.lastAt <= next.firstAt + OVERLAP_MS;
}

/**
 * Tells apart the clients that hold temporary keys of one account at one address. The first key keeps the plain id, and
 * hands it on when it is renewed, so a lone client is one actor for good. Like all state of a shard that comes from
 * events, this is kept by space.
 */
export class TemporaryKeys {
  private readonly clients: Table<ClientRow, Hash>;
  private readonly keys: Table<KeyRow, Hash>;

  constructor(tables: Tables) {
    this.clients = tables.openByHash('key-clients', MAX_CLIENTS);
    this.keys = tables.openByHash('temporary-keys', MAX_KEYS);
    for (const table of [this.clients, this.keys]) table.setAgeRule({});
  }

  get isEmpty(): boolean {
    return this.clients.size === 0;
  }

  /** Changes nothing. `client` is the event's account and address. */
  actorOf(client: Actor, event: Event, space: string): Actor {
    const key = keyOf(event);
    return key && this.rowOf(placeOf(client, event, space), key, event).isApart ? apart(client, event, key) : client;
  }

  /** Records the use of the event's key. */
  use(event: Event, space: string): void {
    const key = keyOf(event);
    if (key === undefined) return;
    const { time } = event;
    const place = placeOf(clientOf(event), event, space);
    const isNew = !this.keys.get(hashText(key, place));
    const row = this.rowOf(place, key, event);
    const client = this.clients.get(place) ?? { plainKey: key };
    row.lastAt = Math.max(row.lastAt, time);
    this.keys.set(hashText(key, place), row);
    if (row.isApart) client.sharedAt = time;
    else if (isNew) client.plainKey = key;
    else if (key !== client.plainKey) this.takeBack(client, place, key, time);
    this.clients.set(place, client);
  }

  /**
   * Whether the event's client may have left the trace under another key. Where several clients share the account and
   * address, a new key cannot be tied to one of them, so it has an id of its own and this is asked for each trace.
   */
  mayHaveLeft({ author, time }: Trace, event: Event, space: string): boolean {
    if (this.isEmpty || author.certainty !== 'account' || author.address !== event.address) return false;
    const client = clientOf(event);
    const place = placeOf(client, event, space);
    const plainKey = this.clients.get(place)?.plainKey;
    const authorKey = author.id === client.id ? plainKey : keyIn(author, event);
    const key = keyOf(event);
    if (plainKey === undefined || authorKey === undefined) return false;
    const [old, own] = [authorKey, key].map((each) => (each ? this.keys.get(hashText(each, place)) : undefined));
    if (!old || !own) return true;
    const wasOwnId = author.id === client.id && time >= own.firstAt && time < (own.plainUntil ?? Number.NaN);
    return wasOwnId || mayRenew(old, own);
  }

  private rowOf(place: Hash, key: string, event: Event): KeyRow {
    const known = this.keys.get(hashText(key, place));
    if (known) return known;
    const { time, session } = event;
    const row: KeyRow = { since: issueTimeOf(event) ?? time, firstAt: time, lastAt: time, session };
    const client = this.clients.get(place);
    const plain = client && this.keys.get(hashText(client.plainKey, place));
    const isShared = client?.sharedAt !== undefined && time - client.sharedAt <= SHARED_MS;
    if (plain && (isShared || !mayRenew(plain, row))) row.isApart = true;
    return row;
  }

  /** A key that seemed to be renewed is still in use, so its successor is another client's. */
  private takeBack(client: ClientRow, place: Hash, key: string, time: number): void {
    const successorHash = hashText(client.plainKey, place);
    const successor = this.keys.get(successorHash);
    if (successor && time <= successor.firstAt + OVERLAP_MS) return;
    if (successor) this.keys.set(successorHash, { ...successor, isApart: true, plainUntil: time });
    Object.assign(client, { plainKey: key, sharedAt: time });
  }
}

const placeOf = (client: Actor, { store }: Event, space: string): Hash => hashText(client.id, placeHash(store, space));
const atAddress = ({ address }: Event): string => (address === undefined ? '' : `@${address}`);

function apart(client: Actor, event: Event, key: string): Actor {
  return { ...client, id: `${event.principal}#${key}${atAddress(event)}` };
}

/** The key in an id that `apart` made for the event's account and address. */
function keyIn({ id }: Actor, event: Event): string | undefined {
  const start = `${event.principal}#`;
  return id.startsWith(start) ? id.slice(start.length, id.length - atAddress(event).length) : undefined;
}
