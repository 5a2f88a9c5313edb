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
