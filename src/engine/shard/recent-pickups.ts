import type { Handoff, Pickup } from '../../../model/act.js';
import type { Actor } from '../../../model/actor.js';
import type { Event } from '../../../model/event.js';
import { type Hash, hashText, placeHash, shortHash } from '../../../model/hash.js';
import { parentOf } from '../../../model/path.js';
import type { Table, Tables } from '../../../model/state.js';
import { HOUR_MS } from '../../../model/time.js';

const MAX_ACTORS = 250_000;
const MAX_FOLDERS_PER_ACTOR = 4;
/** A write that comes later than this after a pick-up is not taken for an answer to it. */
const MEMORY_MS = 6 * HOUR_MS;

/** The short hashes of a folder and its parent, so that comparing two folders reads no text. */
interface FolderHashes {
  here: number;
  above: number;
}

/** In a log that is out of order, `since` is the first of the actor's pick-ups here with no long gap between them. */
type PickupRow = (Pickup & FolderHashes & { since?: number })[];

const isNextTo = (a: FolderHashes, b: FolderHashes): boolean =>
  a.above === b.above || a.above === b.here || a.here === b.above;

function sinceWith({ time: latest, since = latest }: PickupRow[number], time: number): number {
  if (time - latest > MEMORY_MS) return time;
  return since - time > MEMORY_MS ? since : Math.min(since, time);
}

const isRecentAt = ({ time: latest, since }: PickupRow[number], time: number): boolean =>
  time - latest <= MEMORY_MS && (since === undefined || since <= time);

const keyFor = ({ store }: Event, space: string, actor: Actor): Hash => hashText(actor.id, placeHash(store, space));

/** Remembers where each actor last picked something up, so that its next write there can count as an answer. */
export class RecentPickups {
  private readonly latest: Table<PickupRow, Hash>;

  constructor(tables: Tables) {
    this.latest = tables.openByHash('pickups', MAX_ACTORS);
    this.latest.setAgeRule({});
  }

  record(event: Event, space: string, actor: Actor, { trace }: Handoff, keepsOrder: boolean): void {
    const key = keyFor(event, space, actor);
    const pickups = this.latest.get(key) ?? [];
    const here = shortHash(trace.folder);
    let at = 0;
    while (at < pickups.length && pickups[at]?.here !== here) at++;
    if (at === MAX_FOLDERS_PER_ACTOR) at = 0;
    // Nearly every read comes here, so the evicted object is reused to save an allocation.
    const pickup = pickups[at] ?? { folder: '', time: Number.NaN, author: '', here: 0, above: 0 };
    for (; at < pickups.length - 1; at++) pickups[at] = pickups[at + 1] as PickupRow[number];
    const isKnown = pickup.here === here;
    if (!keepsOrder) pickup.since = isKnown ? sinceWith(pickup, event.time) : event.time;
    if (!isKnown) pickup.above = shortHash(parentOf(trace.folder));
    if (keepsOrder || !isKnown || event.time >= pickup.time) {
      pickup.here = here;
      pickup.folder = trace.folder;
      pickup.time = event.time;
      pickup.author = trace.author.id;
    }
    pickups[at] = pickup;
    this.latest.set(key, pickups);
  }

  near(event: Event, space: string, actor: Actor, folder: string): Pickup | undefined {
    const place = { here: shortHash(folder), above: shortHash(parentOf(folder)) };
    const pickup = this.latest
      .get(keyFor(event, space, actor))
      ?.findLast((each) => isNextTo(each, place) && isRecentAt(each, event.time));
    if (!pickup) return undefined;
    const time = pickup.time > event.time ? (pickup.since ?? pickup.time) : pickup.time;
    return { folder: pickup.folder, time, author: pickup.author };
  }
}
