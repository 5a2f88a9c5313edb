import type { Act, ClaimState, Entry, Handoff, Pickup, Trace } from '../../../model/act.js';
import type { Actor } from '../../../model/actor.js';
import type { Event, Op } from '../../../model/event.js';
import { chosenEntryOf } from './places.js';

const NO_HANDOFFS: readonly Handoff[] = [];

export class EventAct implements Act {
  left?: Trace;
  replaced?: Trace;
  looked?: Pickup;
  via?: Op;
  sourceHandoffs?: readonly Handoff[];
  isRevised?: boolean;
  claim: ClaimState = 'unknown';
  handoffs: readonly Handoff[] = NO_HANDOFFS;

  constructor(
    readonly event: Event,
    readonly actor: Actor,
    readonly space: string,
    readonly folder: string,
    readonly surface: string,
    readonly isSuspect: boolean,
    readonly isSanctioned: boolean,
    private read?: Entry,
  ) {}

  get entry(): Entry {
    this.read ??= chosenEntryOf(this.event, this.folder);
    return this.read;
  }
}

/** An act as plain JSON. It has no listing's handoffs, since those may be a hundred. */
export type SavedAct = Omit<Act, 'entry'>;

export function savedActOf(act: Act): SavedAct {
  const {
    event,
    actor,
    space,
    folder,
    surface,
    isSuspect,
    isSanctioned,
    left,
    replaced,
    via,
    isRevised,
    claim,
    looked,
  } = act;
  const handoffs = event.op === 'list' ? NO_HANDOFFS : act.handoffs;
  return {
    event,
    actor,
    space,
    folder,
    surface,
    isSuspect,
    isSanctioned,
    left,
    replaced,
    via,
    isRevised,
    claim,
    looked,
    handoffs,
  };
}

export function actFrom(saved: SavedAct): Act {
  const { event, actor, space, folder, surface, isSuspect, isSanctioned } = saved;
  return Object.assign(new EventAct(event, actor, space, folder, surface, isSuspect, isSanctioned), saved);
}
