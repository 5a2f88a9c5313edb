import type { Actor } from '../../../model/actor.js';
import type { Event } from '../../../model/event.js';
import { compareByTime, type TrackedTrace } from '../tracked-trace.js';
import { type Entrance, type ProvenanceGraph, type Sighting, shownBy } from './provenance-graph.js';

/** An actor that the subject's traces have reached, directly or through others. */
export interface ReachedActor {
  actor: Actor;
  /** The fewest handoffs between the subject and this actor; 0 for the subject's own authors. */
  hop: number;
  /** The event by which it was first reached. */
  event: Event;
  /** The first trace that it read or, if it read none, the first that it listed. Unset at hop 0. */
  via?: { trace: TrackedTrace; sighting: Sighting };
  reads: number;
  listings: number;
  wrote: number;
}

export interface Spread {
  actors: ReachedActor[];
  /** The subject's traces and what the reached actors wrote afterwards, oldest first, each with its author's hop. */
  traces: Map<TrackedTrace, number>;
  /** Every request by which a reached actor wrote, read or listed one of these traces. */
  requests: { event: Event; actor: Actor }[];
  /** How many more actors one more hop would reach. */
  beyond: number;
}

/**
 * Finds whom the subject reached. It goes in order of time, so an actor's writes count only once it is reached. Of
 * those, it follows the ones that `carries` accepts.
 */
export function traceForward(
  graph: ProvenanceGraph,
  maxHops: number,
  carries: (trace: TrackedTrace) => boolean = () => true,
): Spread {
  const reached = new Map<string, ReachedActor>();
  const traces = new Map<TrackedTrace, number>();
  const requests: Spread['requests'] = [];
  const beyond = new Set<string>();

  function reach({ actor, event }: Pick<ReachedActor, 'actor' | 'event'>, hop: number): ReachedActor {
    const known = reached.get(actor.id) ?? { actor, event, hop, reads: 0, listings: 0, wrote: 0 };
    known.hop = Math.min(known.hop, hop);
    reached.set(actor.id, known);
    requests.push({ actor, event });
    return known;
  }

  function write(trace: TrackedTrace): void {
    const earlier = reached.get(trace.actor.id)?.hop;
    const isSeed = graph.isSeed(trace);
    if (!isSeed && (earlier === undefined || !carries(trace))) return;
    const hopBefore = trace.renamed && traces.get(trace.renamed.from);
    traces.set(trace, isSeed ? 0 : (hopBefore ?? earlier ?? 0));
    if (hopBefore === undefined) reach(trace, earlier ?? 0).wrote++;
  }

  function look(sighting: Sighting): void {
    let nearest: { trace: TrackedTrace; hop: number } | undefined;
    for (const trace of shownBy(sighting)) {
      const hop = traces.get(trace);
      if (hop !== undefined && (!nearest || hop < nearest.hop)) nearest = { trace, hop };
      if (hop === 0) break;
    }
    if (!nearest) return;
    if (nearest.hop >= maxHops) return void beyond.add(sighting.actor.id);
    const actor = reach(sighting, nearest.hop + 1);
    const isRead = sighting.how === 'read';
    const isBetter = actor.hop > 0 && (!actor.via || (isRead && actor.reads === 0));
    if (isBetter) actor.via = { trace: nearest.trace, sighting };
    actor[isRead ? 'reads' : 'listings']++;
  }

  const steps: (Entrance | Sighting | TrackedTrace)[] = [...graph.named.values(), ...graph.sightings, ...graph.traces];
  // The sort is stable, so a copy reads its source before it leaves its destination.
  for (const step of steps.sort(compareByTime)) {
    if ('how' in step) look(step);
    else if ('path' in step) write(step);
    else reach(step, 0);
  }
  const unreached = [...beyond].filter((id) => !reached.has(id));
  return { actors: [...reached.values()], traces, requests, beyond: unreached.length };
}
