import type { Handoff } from '../../../../model/act.js';
import type { Certainty } from '../../../../model/actor.js';
import { ellipsize } from '../../../../model/escape.js';
import type { Event } from '../../../../model/event.js';
import { keyOf } from '../../../../model/state.js';
import { toIso } from '../../../../model/time.js';
import { type ConsoleAct, eventSummary, MAX_TEXT_CHARS } from '../acts.js';
import type { ActorActivity, ActorList, ActorPeer } from '../schemas.js';
import { entryOf, type IndexedTrace, TraceIndex } from '../trace-index.js';
import { type ActorCursor, encodeActorCursor } from './cursor.js';
import { NewestPage } from './newest-page.js';

const MAX_PLACES = 500;
const MAX_PEERS = 2000;
const MAX_NAMES = 20;
const PAGE_ITEMS = 500;

type Place = ActorActivity['places'][number];

type SummaryFields = 'addresses' | 'principals' | 'requests' | 'places' | 'authors' | 'takers' | 'totals' | 'next';

const busiestFirst = (peers: Map<string, ActorPeer>): ActorPeer[] =>
  [...peers.values()].sort((a, b) => b.seen - a.seen || b.exposed - a.exposed);

const exchangesAt = ({ traces, handoffs }: Place): number => traces + handoffs;

/** Summarises one actor. It needs everyone's acts, because only other actors' acts show who picked up its traces. */
export class ActorSummary {
  certainty: Certainty | undefined;
  /** Whether only the client ever gave this name. */
  isUnverified: boolean | undefined;
  /** A sentence for each list that had no room for everything. */
  readonly notes = new Set<string>();
  private readonly traceIndex = new TraceIndex();
  private readonly addresses = new Map<string, string>();
  private readonly principals = new Map<string, string>();
  /** Places where it left or picked up a trace have their own room, so that downloads cannot crowd them out. */
  private readonly places = { exchanged: new Map<string, Place>(), other: new Map<string, Place>() };
  private readonly authors = new Map<string, ActorPeer>();
  private readonly takers = new Map<string, ActorPeer>();
  private readonly events: NewestPage<{ event: Event; unclaimed: boolean; handoffs: number }>;
  private readonly left: NewestPage<{ event: Event; trace: IndexedTrace }>;
  private readonly pickedUp: NewestPage<{ event: Event; trace: IndexedTrace; handoff: Handoff }>;

  constructor(
    private readonly id: string,
    cursor?: ActorCursor,
  ) {
    const pageOf = <Item>(list: ActorList): NewestPage<Item> =>
      new NewestPage(PAGE_ITEMS, cursor?.list === list ? cursor : undefined);
    this.events = pageOf('events');
    this.left = pageOf('left');
    this.pickedUp = pageOf('pickedUp');
  }

  add(act: ConsoleAct): void {
    const { event, actor, handoffs } = act;
    const { left, pickedUp } = this.traceIndex.take(act);
    const isOwn = actor.id === this.id;
    for (const [index, handoff] of handoffs.entries()) {
      const author = handoff.trace.author.id;
      if (!isOwn && author !== this.id) continue;
      const [peers, id] = isOwn ? [this.authors, author] : [this.takers, actor.id];
      const peer = this.rowIn(peers, id, MAX_PEERS, 'actors that it exchanged traces with', {
        id,
        seen: 0,
        exposed: 0,
      });
      if (peer) peer[handoff.how]++;
      if (isOwn) this.pickedUp.add(event.time, { event, trace: pickedUp[index] as IndexedTrace, handoff });
    }
    if (isOwn) this.addOwn(act, left);
  }

  /** Call after the last act, since later ones name a moved trace and add to its readers. */
  finish(): Pick<ActorActivity, SummaryFields | ActorList> {
    const { events, left, pickedUp } = this;
    const nextOf = (list: ActorList): string | null => {
      const position = this[list].next();
      return position ? encodeActorCursor({ ...position, list }) : null;
    };
    return {
      addresses: [...this.addresses.keys()],
      principals: [...this.principals.keys()],
      requests: events.total,
      places: [...this.places.exchanged.values(), ...this.places.other.values()].sort(
        (a, b) =>
          b.unclaimed - a.unclaimed ||
          b.traces - a.traces ||
          exchangesAt(b) - exchangesAt(a) ||
          b.requests - a.requests,
      ),
      authors: busiestFirst(this.authors),
      takers: busiestFirst(this.takers),
      events: events.items().map(({ event, ...counts }) => {
        return { ...eventSummary(event), at: toIso(event.time), outcome: event.outcome, ...counts };
      }),
      left: left.items().map(({ event, trace: { path, unclaimed, seen, exposed } }) => {
        return { ...entryOf({ event, path }), at: toIso(event.time), unclaimed, seen, exposed };
      }),
      pickedUp: pickedUp.items().map(({ event, trace: { author, time, path }, handoff }) => ({
        ...eventSummary(event),
        at: toIso(event.time),
        how: handoff.how,
        inherited: handoff.isInherited,
        trace: { author: author.id, at: toIso(time), path: path && ellipsize(path, MAX_TEXT_CHARS) },
      })),
      totals: { events: events.total, left: left.total, pickedUp: pickedUp.total },
      next: { events: nextOf('events'), left: nextOf('left'), pickedUp: nextOf('pickedUp') },
    };
  }

  private addOwn({ event, actor, folder, handoffs }: ConsoleAct, left: IndexedTrace | undefined): void {
    const { store, address, principal, time } = event;
    const unclaimed = left?.unclaimed === true;
    this.certainty = actor.certainty;
    this.isUnverified = (this.isUnverified ?? true) && actor.namedBy === 'client';
    if (address) this.rowIn(this.addresses, address, MAX_NAMES, 'addresses', address);
    if (principal) this.rowIn(this.principals, principal, MAX_NAMES, 'accounts', principal);
    this.events.add(time, { event, unclaimed, handoffs: handoffs.length });
    if (left) this.left.add(time, { event, trace: left });

    const place = this.placeAt(store, folder, left !== undefined || handoffs.length > 0);
    if (!place) return;
    place.requests++;
    place.traces += Number(left !== undefined);
    place.unclaimed += Number(unclaimed);
    place.handoffs += handoffs.length;
  }

  private placeAt(store: string, prefix: string, isExchange: boolean): Place | undefined {
    const { exchanged, other } = this.places;
    const key = keyOf(store, prefix);
    const place = exchanged.get(key) ?? other.get(key);
    const row = place ?? { store, prefix, requests: 0, traces: 0, unclaimed: 0, handoffs: 0 };
    if (!isExchange) return place ?? this.rowIn(other, key, MAX_PLACES, 'places where it only made requests', row);
    if (!this.rowIn(exchanged, key, MAX_PLACES, 'places where it left or picked up a trace', row)) return place;
    other.delete(key);
    return row;
  }

  /** Returns the row for a key, and adds `empty` first if the key is new. A map that is full gives a note. */
  private rowIn<Row>(rows: Map<string, Row>, key: string, max: number, what: string, empty: Row): Row | undefined {
    if (rows.has(key)) return rows.get(key);
    if (rows.size < max) rows.set(key, empty);
    else
      this.notes.add(`Only the first ${max.toLocaleString('en-US')} ${what} are listed. A shorter time shows others.`);
    return rows.get(key);
  }
}
