import type { Act } from '../../../model/act.js';
import { type Actor, isSameActor, namesOf } from '../../../model/actor.js';
import type { Event } from '../../../model/event.js';
import { keyOf } from '../../../model/state.js';
import { counted } from '../../../model/wording.js';
import type { PlaceFilter } from '../../archive/query/place-filter.js';
import { credentialKey } from '../credential.js';
import { isInPlace } from '../place.js';
import { StoreTree } from '../store-tree.js';
import { namingEvent, type TrackedTrace } from '../tracked-trace.js';
import type { IncidentScope } from './incident-scope.js';
import { SuspectFolders } from './suspect-folders.js';

const MAX_TRACES = 300_000;
const MAX_SIGHTINGS = 600_000;
const MAX_ACTORS = 500_000;

/** Where `spoor trace` begins: at the traces in some places, at an actor, or at an incident's own traces. */
export type TraceSubject = { places: PlaceFilter[] } | { actor: string } | { incident: IncidentScope };

/** The act from which an actor belongs to the subject, whether or not it leaves anything. */
export type Entrance = Pick<Sighting, 'event' | 'actor' | 'sequence'>;

/** One request by which an actor came across traces: those in `among` from index `from` up to `to`. */
export interface Sighting {
  event: Event;
  actor: Actor;
  sequence: number;
  how: 'read' | 'listed';
  among: readonly TrackedTrace[];
  from: number;
  to: number;
}

/** The traces of other actors that a sighting showed, which are those that existed at its time. */
export function* shownBy({ event, actor, sequence, among, from, to }: Sighting): Iterable<TrackedTrace> {
  for (let index = from; index < to; index++) {
    const trace = among[index] as TrackedTrace;
    const wasThere = trace.event.time <= event.time && (trace.ended?.sequence ?? sequence) >= sequence;
    if (wasThere && !isSameActor(trace.actor, actor)) yield trace;
  }
}

/** Records every trace and every sighting of one, within a budget, for `spoor trace` to follow. */
export class ProvenanceGraph {
  readonly traces: TrackedTrace[] = [];
  readonly sightings: Sighting[] = [];
  /** The actors that the subject names. An account or address may stand for several. */
  readonly named = new Map<string, Entrance>();
  /** Of the acts for which an incident names its actors, each actor's last with each credential. */
  readonly lastImplicated = new Map<string, Entrance>();
  /** The time of the newest event. */
  asOf = 0;
  private readonly lastSeen = new Map<string, number>();
  private readonly suspectFolders = new SuspectFolders();
  /** For each folder, how many of its traces each actor has been shown, so that repeated listings cost nothing. */
  private readonly cursors = new WeakMap<object, Map<string, number>>();
  private readonly tree = new StoreTree((trace) => this.admits(trace));
  private readonly dropped = { traces: 0, sightings: 0 };

  constructor(
    readonly subject: TraceSubject,
    private readonly limits = { traces: MAX_TRACES, sightings: MAX_SIGHTINGS },
  ) {}

  take(act: Act): void {
    const { event, actor } = act;
    this.asOf = Math.max(this.asOf, event.time);
    if (this.lastSeen.size < MAX_ACTORS || this.lastSeen.has(actor.id)) {
      this.lastSeen.set(actor.id, Math.max(event.time, this.lastAt(actor)));
    }
    this.suspectFolders.take(act);

    const { sequence, left, read, noticed, listed } = this.tree.take(act);
    if (!this.named.has(actor.id) && this.named.size < MAX_ACTORS && this.isNamed(act)) {
      this.named.set(actor.id, { event, actor, sequence });
    }
    this.keepIfImplicated({ event, actor, sequence });
    for (const trace of left) this.traces.push(trace);
    const record = (how: Sighting['how'], among: readonly TrackedTrace[], from = 0): boolean =>
      from < among.length && this.addSighting({ event, actor, sequence, how, among, from, to: among.length });
    record('read', read);
    record('listed', noticed);
    if (!listed) return;
    const cursors = this.cursors.get(listed) ?? new Map<string, number>();
    if (record('listed', listed, cursors.get(actor.id))) this.cursors.set(listed, cursors.set(actor.id, listed.length));
  }

  lastAt(actor: Actor): number {
    return this.lastSeen.get(actor.id) ?? 0;
  }

  /** Whether the trace belongs to the subject, so that the search starts from it. */
  isSeed(trace: TrackedTrace): boolean {
    const { subject } = this;
    if ('actor' in subject) return this.isNamed(trace);
    if ('incident' in subject) return subject.incident.owns(trace);
    return subject.places.some((place) => isInPlace(place, namingEvent(trace), trace.path));
  }

  /** No claim covered it, or a finding about its folder was open at some time. An incident's findings say more. */
  isSuspect(trace: TrackedTrace): boolean {
    const { subject } = this;
    if ('incident' in subject) {
      const isOwn = subject.incident.owns(trace);
      if (isOwn || subject.incident.surrounds(trace)) return isOwn;
    }
    const { claim, event, folder } = trace;
    return claim === 'unclaimed' || this.suspectFolders.has(event.store, folder);
  }

  describeDropped(): string[] {
    const advice = 'did not fit in memory and were left out. Narrow the window with --from and --to.';
    const { traces, sightings } = this.dropped;
    return [
      ...(traces > 0 ? [`${counted(traces, 'write')} ${advice}`] : []),
      ...(sightings > 0 ? [`${counted(sightings, 'read or listing', 'reads and listings')} ${advice}`] : []),
    ];
  }

  private keepIfImplicated(act: Entrance): void {
    if (!('incident' in this.subject && this.subject.incident.implicates(act))) return;
    const { event, actor } = act;
    const key = keyOf(actor.id, event.store, credentialKey(event));
    const last = this.lastImplicated.get(key);
    if (last ? event.time > last.event.time : this.lastImplicated.size < MAX_ACTORS) this.lastImplicated.set(key, act);
  }

  private isNamed({ actor, event }: Pick<Act, 'actor' | 'event'>): boolean {
    const { subject } = this;
    if ('incident' in subject) return subject.incident.implicates({ actor, event });
    return 'actor' in subject && [actor.id, actor.address, ...namesOf(event.principal)].includes(subject.actor);
  }

  /** Keeps room for the subject: hash names may fill a third of the budget, and other names two thirds. */
  private budgetShareOf(trace: TrackedTrace): number {
    if (this.isSeed(trace) || this.isSuspect(trace)) return 1;
    return trace.isOpaque ? 1 / 3 : 2 / 3;
  }

  private admits(trace: TrackedTrace): boolean {
    const fits = this.traces.length < this.limits.traces * this.budgetShareOf(trace);
    if (!fits) this.dropped.traces++;
    return fits;
  }

  private addSighting(sighting: Sighting): boolean {
    const newest = sighting.among[sighting.to - 1] as TrackedTrace;
    if (sighting.to - sighting.from === 1 && isSameActor(newest.actor, sighting.actor)) return false;
    const fits = this.sightings.length < this.limits.sightings * this.budgetShareOf(newest);
    if (fits) this.sightings.push(sighting);
    else this.dropped.sightings++;
    return fits;
  }
}
