import type { Act, ClaimState, Entry, Handoff, Pickup, Trace } from '../../../model/act.js';
import type { Actor } from '../../../model/actor.js';
import { type Event, type Op, targetOf } from '../../../model/event.js';
import { type Hash, hashText } from '../../../model/hash.js';
import { type LedgerPath, locate } from './ledger/ledger-path.js';
import { chosenEntryOf } from './places.js';
import { type EventSite, locateTarget, newSite } from './sites.js';

const NO_HANDOFFS: readonly Handoff[] = [];

/** Its keys are behind getters, so that a copy with another actor or folder does not take them along. */
export class EventAct implements Act {
  readonly space: string;
  readonly folder: string;
  left?: Trace;
  replaced?: Trace;
  looked?: Pickup;
  via?: Op;
  sourceHandoffs?: readonly Handoff[];
  isRevised?: boolean;
  claim: ClaimState = 'unknown';
  handoffs: readonly Handoff[] = NO_HANDOFFS;
  readonly #site: EventSite;
  #actorKey: Hash | undefined;
  #target: LedgerPath | undefined;

  constructor(
    readonly event: Event,
    readonly actor: Actor,
    site: EventSite,
    readonly surface: string,
    readonly isSuspect: boolean,
    readonly isSanctioned: boolean,
    private read?: Entry,
  ) {
    this.space = site.space;
    this.folder = site.folder;
    this.#site = site;
  }

  get site(): EventSite {
    return this.#site;
  }

  get actorKey(): Hash {
    this.#actorKey ??= hashText(this.actor.id, this.#site.spaceKey);
    return this.#actorKey;
  }

  /** Where the ledger has a path of the act's space. */
  locate(path: string): LedgerPath {
    if (path !== targetOf(this.event)) return locate(this.event, this.space, path);
    this.#target ??= locateTarget(this.event, this.#site);
    return this.#target;
  }

  get entry(): Entry {
    this.read ??= chosenEntryOf(this.event, this.folder);
    return this.read;
  }
}

/** An act as plain JSON. It has no listing's handoffs, since those may be a hundred. */
export type SavedAct = Omit<Act, 'entry'>;

export function savedActOf(act: Act): SavedAct {
  const { event, actor, space, folder, surface, isSuspect, isSanctioned } = act;
  const { left, replaced, via, isRevised, claim, looked } = act;
  const handoffs = event.op === 'list' ? NO_HANDOFFS : act.handoffs;
  const effects = { left, replaced, via, isRevised, claim, looked, handoffs };
  return { event, actor, space, folder, surface, isSuspect, isSanctioned, ...effects };
}

export function actFrom(saved: SavedAct): Act {
  const { event, actor, space, folder, surface, isSuspect, isSanctioned } = saved;
  const site = newSite(event.store, space, folder);
  return Object.assign(new EventAct(event, actor, site, surface, isSuspect, isSanctioned), saved);
}
