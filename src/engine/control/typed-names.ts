import { namesOf } from '../../../model/actor.js';
import type { Event } from '../../../model/event.js';
import { type Hash, hashText, placeHash } from '../../../model/hash.js';
import type { Table, Tables } from '../../../model/state.js';
import { HOUR_MS } from '../../../model/time.js';

const MAX_NAMES = 250_000;
const MAX_CLIENTS = 100_000;
/** A name that its holder has not used for this long is free again. */
const LIVE_MS = HOUR_MS;
/** Room for a fleet behind one NAT gateway. It keeps a client that makes names up from filling the tables. */
const MAX_NEW_NAMES_AN_HOUR = 1000;

interface NameHolder {
  address?: string;
  /** The account that the server checked, without its session. */
  account?: string;
  lastAt: number;
  isRepeated?: true;
}

const accountOf = ({ principal, unverified }: Event): string | undefined =>
  unverified ? undefined : namesOf(principal).at(-1);
const agrees = (a: string | undefined, b: string | undefined): boolean => a === undefined || b === undefined || a === b;
const isHolder = ({ address, account }: NameHolder, event: Event): boolean =>
  address === event.address && agrees(account, accountOf(event));

/**
 * Ties each run name that a client chose to the first address and account to use it, for as long as they go on using
 * it. Like all state of a shard that comes from events, this is kept by space.
 */
export class TypedNames {
  private readonly holders: Table<NameHolder, Hash>;
  private readonly newNames: Table<[hour: number, count: number], Hash>;

  constructor(tables: Tables) {
    this.holders = tables.openByHash('typed-names', MAX_NAMES, ({ isRepeated }) => Number(isRepeated ?? false));
    this.newNames = tables.openByHash('typed-name-counts', MAX_CLIENTS);
    for (const table of [this.holders, this.newNames]) table.setAgeRule({});
  }

  /** Whether the event's client holds the name, or can take it. */
  mayUse(name: string, event: Event, space: string): boolean {
    const holder = this.liveHolder(name, event, space);
    if (!holder) return this.newNamesOf(event, space) < MAX_NEW_NAMES_AN_HOUR;
    return isHolder(holder, event);
  }

  isAnothers(name: string, event: Event, space: string): boolean {
    const holder = this.liveHolder(name, event, space);
    return holder !== undefined && !isHolder(holder, event);
  }

  /** Gives the name to the event's client, which `mayUse` it. A refused request takes no name. */
  use(name: string, event: Event, space: string): void {
    if (event.outcome === 'denied') return;
    const { address, time } = event;
    const holder = this.liveHolder(name, event, space);
    if (!holder) this.newNames.set(keyIn(event, space, address), [hourOf(time), this.newNamesOf(event, space) + 1]);
    this.holders.set(keyIn(event, space, name), {
      address,
      account: holder?.account ?? accountOf(event),
      lastAt: Math.max(time, holder?.lastAt ?? time),
      isRepeated: holder && true,
    });
  }

  private liveHolder(name: string, event: Event, space: string): NameHolder | undefined {
    const holder = this.holders.get(keyIn(event, space, name));
    return holder && event.time - holder.lastAt <= LIVE_MS ? holder : undefined;
  }

  private newNamesOf(event: Event, space: string): number {
    const [hour, count = 0] = this.newNames.get(keyIn(event, space, event.address)) ?? [];
    return hour === hourOf(event.time) ? count : 0;
  }
}

const hourOf = (time: number): number => Math.floor(time / HOUR_MS);
const keyIn = ({ store }: Event, space: string, text = ''): Hash => hashText(text, placeHash(store, space));
