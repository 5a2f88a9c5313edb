import type { Act } from '../../../model/act.js';
import { isRun, namesOf, runNameOf } from '../../../model/actor.js';
import type { ControlRecord } from '../../../model/control.js';
import type { Event } from '../../../model/event.js';
import type { Labels } from '../../../model/labels.js';
import { lastSegmentOf } from '../../../model/path.js';
import { HOUR_MS } from '../../../model/time.js';
import type { TimeWindow } from '../../archive/query/history.js';
import { ControlReplay } from '../../engine/control/control-replay.js';
import { actorIdOf } from '../../engine/control/run-life.js';
import { NEVER } from './gap.js';

const MAX_ACTORS = 500_000;
/** A run whose start or end no feed has told may have lived this long before its first request, or after its last. */
const UNTOLD_MS = HOUR_MS;

/** A run, or a client that is not known as one. */
export interface RosterEntry {
  /** Its id as an actor. */
  id: string;
  /** The run's name. Undefined for a client. */
  run?: string;
  isOfFleet: boolean;
  group?: string;
  labels?: Labels;
  /** By the control feed. */
  start?: number;
  end?: number;
  /** What the feed gave a run, its machine's addresses included, or what a client used. */
  addresses: string[];
  principals: string[];
  /** The times of its first and last request. */
  firstAt?: number;
  lastAt?: number;
  /** The stores whose logs name it. */
  stores: string[];
}

/** The time in which it may have made requests. */
export function lifetimeOf({ start, end, firstAt, lastAt = -NEVER }: RosterEntry): TimeWindow {
  return {
    from: start === undefined ? (firstAt ?? -NEVER) - UNTOLD_MS : Math.min(start, firstAt ?? start),
    to: end === undefined ? (start === undefined ? lastAt + UNTOLD_MS : NEVER) : Math.max(end, lastAt),
  };
}

/** The time in which it is known to have been there. */
export function knownTimeOf({
  start = NEVER,
  end = -NEVER,
  firstAt = NEVER,
  lastAt = -NEVER,
}: RosterEntry): TimeWindow {
  const from = Math.min(start, firstAt, end === -NEVER ? NEVER : end);
  return { from, to: Math.max(from, end, lastAt) };
}

/** The names by which it can be asked for. */
export function namesFor({ id, run, addresses, principals }: RosterEntry): string[] {
  return run === undefined ? [id, ...addresses, ...principals] : [id, run, lastSegmentOf(run)];
}

/** Everyone whom the control feed or the logs have told of. */
export class Roster {
  readonly entries = new Map<string, RosterEntry>();
  /** The oldest and newest record of the feed. */
  readonly feedSpan: TimeWindow = { from: NEVER, to: -NEVER };
  /** Some were left out for lack of room. */
  isFull = false;
  private readonly control = new ControlReplay();
  /** The stores in whose logs the feed's addresses or accounts have identified a run. */
  private readonly identifying = new Set<string>();

  constructor(private readonly isOfFleet: (event: Event) => boolean) {}

  takeRecord(record: ControlRecord): void {
    const { feedSpan, control } = this;
    [feedSpan.from, feedSpan.to] = [Math.min(feedSpan.from, record.time), Math.max(feedSpan.to, record.time)];
    if (record.type !== 'run.start' && record.type !== 'run.end') return;
    control.take(record);
    const life = control.lifeOf(record.run, record.time);
    const entry = life && this.entryOf(actorIdOf(life), life.run);
    if (!entry) return;
    entry.end = life.end;
    if (record.type === 'run.end') return;
    const { addresses = [], hosts = [], principals = [], aliases = [] } = record;
    entry.start = Math.min(entry.start ?? record.time, record.time);
    entry.group = life.group ?? entry.group;
    entry.labels = life.labels ?? entry.labels;
    entry.addresses = [...new Set([...entry.addresses, ...addresses, ...hosts])];
    entry.principals = [...new Set([...entry.principals, ...principals, ...aliases])];
  }

  takeAct({ actor, event }: Pick<Act, 'actor' | 'event'>): void {
    const entry = this.entryOf(actor.id, runNameOf(actor));
    if (!entry) return;
    if (entry.firstAt === undefined && !isRun(actor)) {
      entry.addresses = actor.address === undefined ? [] : [actor.address];
      entry.principals = namesOf(event.principal);
      entry.isOfFleet = this.isOfFleet(event);
    }
    entry.firstAt = Math.min(entry.firstAt ?? event.time, event.time);
    entry.lastAt = Math.max(entry.lastAt ?? event.time, event.time);
    if (entry.stores.includes(event.store)) return;
    entry.stores.push(event.store);
    if (isRun(actor) && !actor.namedBy) this.identifying.add(event.store);
    // A run that only a log names may make other requests from the same address without its name.
    if (actor.namedBy && actor.address && !entry.addresses.includes(actor.address)) entry.addresses.push(actor.address);
  }

  /** The id of the run that a record of the feed means. */
  idOf(run: string, time: number): string {
    const life = this.control.lifeOf(run, time);
    return life ? actorIdOf(life) : run;
  }

  /** Whether a client for which the logs name no run may be this one, if it is alive then. */
  mayBe(entry: RosterEntry, { actor, event: { store, principal } }: Pick<Act, 'actor' | 'event'>): boolean {
    if (entry.id === actor.id) return false;
    if (actor.address !== undefined && entry.addresses.includes(actor.address)) return true;
    if (entry.run === undefined) return false;
    const isPlaced = entry.stores.includes(store) || (entry.addresses.length > 0 && this.identifying.has(store));
    if (isPlaced && actor.address !== undefined) return false;
    if (actor.certainty !== 'account') return true;
    const isGiven = namesOf(principal).some((name) => entry.principals.includes(name));
    return isGiven || (entry.principals.length === 0 && !isPlaced);
  }

  private entryOf(id: string, run: string | undefined): RosterEntry | undefined {
    if (!this.entries.has(id)) {
      if (this.entries.size >= MAX_ACTORS) this.isFull = true;
      else this.entries.set(id, { id, run, isOfFleet: run !== undefined, addresses: [], principals: [], stores: [] });
    }
    return this.entries.get(id);
  }
}
