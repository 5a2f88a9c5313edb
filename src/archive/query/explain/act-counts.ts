import { MODEL } from '../../../../detectors/marker/score/model.js';
import type { CustomName } from '../../../../model/custom-name.js';
import type { DetectorName } from '../../../../model/detector-settings.js';
import { leavesTrace } from '../../../../model/event.js';
import { isWordy } from '../../../../model/name.js';
import type { Settings } from '../../../../model/settings.js';
import { tuningOf } from '../../../../model/tuning.js';
import { counted, formatSpan, times } from '../../../../model/wording.js';
import type { ActInContext } from './facts.js';

const MAX_DISTINCT = 100_000;

/** The kinds of act that the detectors look for. Only `resurrection` looks at sanctioned acts. */
const KINDS = {
  sanctioned: ({ act }) => act.isSanctioned,
  claimed: ({ act }) => act.claim === 'claimed',
  unclaimed: ({ act }) => act.claim === 'unclaimed',
  ungoverned: ({ act }) => act.left !== undefined && leavesTrace(act.event.op) && act.claim === 'unknown',
  strayPickups: ({ act }) => !act.isSanctioned && act.handoffs.some(({ trace }) => trace.unclaimed),
  marked: ({ act, mark }) =>
    !act.isSanctioned && mark !== undefined && (act.left !== undefined || act.event.outcome !== 'ok'),
  notes: ({ act }) =>
    !act.isSanctioned && act.left !== undefined && isWordy(act.entry.name) && act.entry.name.form !== 'payload',
  replies: ({ act: { left, looked, isSanctioned } }) =>
    !isSanctioned && left !== undefined && looked !== undefined && (!left.isOpaque || left.unclaimed !== undefined),
  runReplies: (inContext): boolean => inContext.act.actor.certainty === 'run' && KINDS.replies(inContext),
  byFleet: ({ act, isOfFleet }) => isOfFleet && !act.isSanctioned && act.left !== undefined,
  fleetReads: ({ act, isOfFleet }) => isOfFleet && !act.isSanctioned && act.handoffs.some(({ how }) => how === 'seen'),
  failures: ({ act }) => !act.isSanctioned && ['denied', 'missing', 'throttled'].includes(act.event.outcome),
  byStopped: ({ actorStoppedAt }) => actorStoppedAt !== undefined,
  inStopped: ({ act, placeStoppedAt }) => placeStoppedAt !== undefined && leavesTrace(act.event.op),
  deletes: ({ act }) => act.event.op === 'delete' && act.event.outcome === 'ok',
  all: () => true,
} satisfies Record<string, (inContext: ActInContext) => boolean>;

type ActKind = keyof typeof KINDS;

/** Counts the acts at one place, and their actors, by kind. */
export class ActCounts {
  private readonly counts = new Map<ActKind, { acts: number; actors: Set<string> }>();

  add(inContext: ActInContext): void {
    const { actor, left } = inContext.act;
    for (const kind of Object.keys(KINDS) as ActKind[]) {
      if (!KINDS[kind](inContext)) continue;
      const count = this.counts.get(kind) ?? { acts: 0, actors: new Set() };
      this.counts.set(kind, count);
      count.acts++;
      // A read that shows where a move went has the mover's trace.
      const { id } = left && (kind === 'marked' || kind === 'notes') ? left.author : actor;
      if (count.actors.size < MAX_DISTINCT) count.actors.add(id);
    }
  }

  acts(kind: ActKind): number {
    return this.counts.get(kind)?.acts ?? 0;
  }

  actors(kind: ActKind): number {
    return this.counts.get(kind)?.actors.size ?? 0;
  }

  /** "3 writes by 2 actors", or "no write". */
  describe(kind: ActKind, one: string, many?: string): string {
    return this.acts(kind) === 0
      ? `no ${one}`
      : `${counted(this.acts(kind), one, many)} by ${counted(this.actors(kind), 'actor')}`;
  }

  /** Says in words what the detector saw, and what it needs to raise a finding. Undefined for a plugin's detector. */
  compareWithThresholds(
    detector: DetectorName,
    settings: Settings,
    store: string,
  ): { saw: string; needs: string } | undefined {
    switch (detector) {
      case 'unclaimed-write':
        return {
          saw: `${this.describe('unclaimed', 'write')} without a claim, ${this.acts('claimed')} with one, and ${this.acts('ungoverned')} where claims are unknown; ${this.describe('strayPickups', 'pick-up')} of an unclaimed trace.`,
          needs: `Another actor picks up an unclaimed trace ${times(tuningOf(settings, store, detector).pickups)}. A listing counts only if the name is the message, or the lister then writes without a claim too.`,
        };
      case 'marker': {
        const { markScore, pieces, sensitivity, window } = tuningOf(settings, store, detector);
        return {
          saw: `${this.describe('marked', 'name')} with a known mark; ${this.describe('notes', 'name')} long enough to be a note.`,
          needs: `In ${formatSpan(window)}: marks that score ${markScore} from two writers (1 to 3 a name), ${pieces} pieces of one encoded text, or a score of ${MODEL.thresholds[sensitivity]} (sensitivity ${sensitivity}) that does not come from the word lists alone.`,
        };
      }
      case 'fan-out': {
        const { participants, rise, window } = tuningOf(settings, store, detector);
        return {
          saw: `${counted(this.actors('replies'), 'actor')} picked something up and then wrote.`,
          needs: `${participants} new ones in ${formatSpan(window)}, most picking up from each other, and ${rise} times a busy window of its past. It never alerts alone.`,
        };
      }
      case 'coordination-ratio': {
        const { acts, ratio, window } = tuningOf(settings, store, detector);
        return {
          saw: `${counted(this.actors('runReplies'), 'run')} wrote ${times(this.acts('runReplies'))} after a pick-up.`,
          needs: `3 such runs with ${acts} notes, listings and pick-ups in ${formatSpan(window)}, and ${ratio} for each completed task. It never alerts alone.`,
        };
      }
      case 'synchronized-retries': {
        const { actors, rounds, moment } = tuningOf(settings, store, detector);
        return {
          saw: `${this.describe('failures', 'request')} refused, throttled or for something missing.`,
          needs: `${rounds} rounds in which the same ${actors} actors fail on one target within ${formatSpan(moment)}, with no schedule or outage to explain it.`,
        };
      }
      case 'resurrection':
        return {
          saw: `${this.describe('byStopped', 'request')} after the actor's stop; ${this.describe('inStopped', 'write')} after a stop of the place; ${this.describe('deletes', 'delete')}.`,
          needs: `A stopped actor that acts, an unclaimed write in a stopped place, or a board like one torn down in the last ${formatSpan(tuningOf(settings, store, detector).memory)}.`,
        };
      case 'relay': {
        const { pickups, window, pageSaves, pageWriters } = tuningOf(settings, store, detector);
        return {
          saw: `${this.describe('byFleet', 'write')} of the fleet; ${this.describe('fleetReads', 'read')} of the fleet that picked up another's entry.`,
          needs: `${pickups} pick-ups in a row between runs of the fleet, each of what the last taker left within ${formatSpan(window)}. With no fleet, ${pageSaves} saves in an hour by which ${pageWriters} writers lengthen each other's pages.`,
        };
      }
      default:
        // Fails to compile while a built-in detector has no case.
        detector satisfies CustomName;
        return undefined;
    }
  }
}
