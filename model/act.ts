import type { Actor } from './actor.js';
import type { Event, Op } from './event.js';
import type { Name } from './name.js';

/** `unknown` where the place is not governed, or the feed was silent. */
export type ClaimState = 'claimed' | 'unclaimed' | 'unknown';

/** Something that an actor left. */
export interface Trace {
  author: Actor;
  time: number;
  /** The folder that it is counted under. */
  folder: string;
  /** Its name is a hash or the like, and says nothing. */
  isOpaque?: true;
  /** Its size, where the log has it. */
  bytes?: number;
  /** The event that left it, kept only if no claim covered it. */
  unclaimed?: Event;
}

/** An actor picked up another's trace. */
export interface Handoff {
  trace: Trace;
  /** `seen` if the trace was read, `exposed` if only its folder was listed. */
  how: 'seen' | 'exposed';
  /** The first time that this actor came across this trace. */
  isFirst: boolean;
  /** Its author had already ended. */
  isInherited: boolean;
}

/** An actor's latest handoff in one folder. */
export interface Pickup {
  folder: string;
  time: number;
  author: string;
}

/** The name that an actor chose: of the path's segments below its folder, the one with the most words. */
export interface Entry {
  /** The path down to that segment. */
  path: string;
  text: string;
  name: Name;
}

/** An event, with all that the shard stage knows about it. This is what detectors see. */
export interface Act {
  event: Event;
  actor: Actor;
  /** State is keyed by store and space: no verdict in the shard stage depends on another space. */
  space: string;
  /** The entry's folder, or the folder that was listed. A generated name is skipped: `/out/` for `/out/3fa9c1d2/a`. */
  folder: string;
  /** The folder, or the wider surface that findings have shown it to be part of. */
  surface: string;
  /** A finding about names or claims is open on the surface. */
  isSuspect: boolean;
  /** Coordination here is intended for this actor. */
  isSanctioned: boolean;
  /** The trace that the event left. A read has one too if it shows where a move with no logged destination went. */
  left?: Trace;
  /** The trace that the event overwrote or deleted. For a folder it is the folder's own trace, not its contents. */
  replaced?: Trace;
  /** Set if this act is only the read that a move or copy makes of its source. */
  via?: Op;
  /**
   * The event was judged before, and a late record has changed what is known of it. A read, stat or listing then has
   * only the handoffs that are new or that came earlier than was thought, and a write has gained its `looked`.
   */
  isRevised?: boolean;
  claim: ClaimState;
  handoffs: readonly Handoff[];
  /** For a move or copy within one space, what it picked up at its source. Detectors get that as an act with `via`. */
  sourceHandoffs?: readonly Handoff[];
  /** The actor's latest earlier pick-up in this folder or next to it. */
  looked?: Pickup;
  /** Computed on first use, since most events need no name. */
  readonly entry: Entry;
}
