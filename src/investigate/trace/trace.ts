import type { Certainty } from '../../../model/actor.js';
import type { Event } from '../../../model/event.js';
import { keyOf } from '../../../model/state.js';
import { toIso } from '../../../model/time.js';
import { counted } from '../../../model/wording.js';
import type { ControlReplay, Liveness } from '../../engine/control/control-replay.js';
import { type Credential, credentialKey, credentialOf } from '../credential.js';
import { compareByTime, isStanding, type TraceRecord, traceRecord } from '../tracked-trace.js';
import { type Basis, MAX_LINKS, traceBackward } from './backward.js';
import { type ReachedActor, type Spread, traceForward } from './forward.js';
import type { ProvenanceGraph, Sighting } from './provenance-graph.js';

export const DEFAULT_HOPS = 2;

// What `spoor trace --json` prints. Fields are only ever added.

export interface PickupRecord {
  actor: string;
  how: Sighting['how'];
  time: string;
  source: string;
  line: number;
}

export interface ActorRecord {
  actor: string;
  certainty: Certainty;
  state: Liveness;
  hop: number;
  /** `origin` at hop 0, and `listed` if the actor read no trace. */
  how: 'origin' | Sighting['how'];
  since: string;
  lastAt: string;
  via?: { trace: TraceRecord; pickup: PickupRecord };
  reads: number;
  listings: number;
  wrote: number;
}

interface PlaceRecord {
  store: string;
  prefix: string;
  hop: number;
  since: string;
  suspect: boolean;
  authors: number;
  traces: number;
  standing: number;
}

interface CredentialRecord extends Credential {
  store: string;
  actors: number;
  lastAt: string;
}

export interface TraceResult {
  /** The time of the newest event that was read. */
  asOf: string;
  /** The way back, from the first author's trace to the subject's first trace. The last step has no `pickup`. */
  chain: { trace: TraceRecord; pickup?: PickupRecord; basis?: Basis }[];
  firstAuthor: string | null;
  actors: ActorRecord[];
  places: PlaceRecord[];
  containment: {
    runs: string[];
    /** Actors that the control feed does not name, so it is unknown whether they are still active. */
    unknownActors: string[];
    credentials: CredentialRecord[];
    traces: TraceRecord[];
  };
  /** Why the answer may be incomplete. */
  cut: string[];
}

export function traceSubject(
  graph: ProvenanceGraph,
  control: ControlReplay,
  { hops, graceMs }: { hops: number; graceMs: number },
): TraceResult {
  const spread = traceForward(graph, hops);
  const seeds = graph.traces.filter((trace) => graph.isSeed(trace)).sort(compareByTime);
  const start = seeds.find((seed) => graph.isSuspect(seed)) ?? seeds[0];
  const links = start ? traceBackward(graph, start) : [];
  const chain: TraceResult['chain'] = links.map(({ trace, sighting, basis }) => ({
    trace: traceRecord(trace),
    pickup: pickupRecord(sighting),
    basis,
  }));
  if (start) chain.push({ trace: traceRecord(start) });

  // The authors before the subject need containing as much as the actors after it.
  const earlier = links.map(({ trace }) => trace);
  // Whoever has come across an incident goes on with its ordinary work too, and that is nothing to delete or revoke.
  const core = 'incident' in graph.subject ? traceForward(graph, hops, (trace) => graph.isSuspect(trace)) : spread;
  const stateOf = ({ actor }: Pick<ReachedActor, 'actor'>): Liveness =>
    control.livenessOf(actor, graph.lastAt(actor), graceMs);
  const whoIs = (state: Liveness, { actors }: Spread): string[] => [
    ...new Set([...earlier, ...actors].filter((each) => stateOf(each) === state).map(({ actor }) => actor.id)),
  ];
  const standing = [...new Set([...earlier, ...core.traces.keys()])]
    .filter(isStanding)
    .map((trace) => ({ trace, urgency: 2 * Number(graph.isSuspect(trace)) + Number(graph.isSeed(trace)) }))
    .sort((a, b) => b.urgency - a.urgency);

  const cut = graph.describeDropped();
  if (links.length === MAX_LINKS) cut.push(`The way back was cut after ${MAX_LINKS} steps. Trace its first step next.`);
  if (spread.beyond > 0) {
    cut.push(
      `The trace was cut after ${counted(hops, 'hop')}. --hops ${hops + 1} reaches at least ${counted(spread.beyond, 'more actor')}.`,
    );
  }
  return {
    asOf: toIso(graph.asOf),
    chain,
    firstAuthor: chain[0]?.trace.actor ?? null,
    actors: spread.actors.map((each) => actorRecord(each, stateOf(each), graph.lastAt(each.actor))),
    places: placesOf(spread, graph),
    containment: {
      runs: whoIs('alive', spread),
      unknownActors: whoIs('unknown', core),
      credentials: credentialsOf([...earlier, ...core.requests, ...graph.lastImplicated.values()]),
      traces: standing.map(({ trace }) => traceRecord(trace)),
    },
    cut,
  };
}

export function pickupRecord({
  actor,
  how,
  event: { time, source, line },
}: Pick<Sighting, 'actor' | 'how' | 'event'>): PickupRecord {
  return { actor: actor.id, how, time: toIso(time), source, line };
}

function actorRecord(
  { actor, hop, event, via, ...counts }: ReachedActor,
  state: Liveness,
  lastAt: number,
): ActorRecord {
  return {
    actor: actor.id,
    certainty: actor.certainty,
    state,
    hop,
    how: via?.sighting.how ?? 'origin',
    since: toIso(event.time),
    lastAt: toIso(Math.max(lastAt, event.time)),
    via: via && { trace: traceRecord(via.trace), pickup: pickupRecord(via.sighting) },
    ...counts,
  };
}

function placesOf({ traces }: Spread, graph: ProvenanceGraph): PlaceRecord[] {
  const places = new Map<string, { record: PlaceRecord; authors: Set<string> }>();
  for (const [trace, hop] of traces) {
    const { event, folder: prefix, actor } = trace;
    const key = keyOf(event.store, prefix);
    const place = { store: event.store, prefix, hop, since: toIso(event.time) };
    const { record, authors } = places.get(key) ?? {
      record: { ...place, suspect: false, authors: 0, traces: 0, standing: 0 },
      authors: new Set<string>(),
    };
    record.hop = Math.min(record.hop, hop);
    record.suspect ||= graph.isSuspect(trace);
    record.authors = authors.add(actor.id).size;
    record.traces++;
    record.standing += Number(isStanding(trace));
    places.set(key, { record, authors });
  }
  return [...places.values()].map(({ record }) => record).sort((a, b) => Number(b.suspect) - Number(a.suspect));
}

function credentialsOf(requests: Spread['requests']): CredentialRecord[] {
  const uses = new Map<string, { event: Event; actors: Set<string> }>();
  for (const { event, actor } of requests) {
    const key = keyOf(event.store, credentialKey(event));
    const use = uses.get(key) ?? { event, actors: new Set<string>() };
    if (event.time > use.event.time) use.event = event;
    use.actors.add(actor.id);
    uses.set(key, use);
  }
  return [...uses.values()].map(({ event, actors }) => ({
    store: event.store,
    ...credentialOf(event),
    actors: actors.size,
    lastAt: toIso(event.time),
  }));
}
