import type { Act, Handoff } from '../../model/act.js';
import { isRun, isSameActor } from '../../model/actor.js';
import type { Detector, DetectorBlindSpot, ShardContext, Watcher } from '../../model/detector.js';
import { type Event, targetOf } from '../../model/event.js';
import { type Sign, toEvidence } from '../../model/finding.js';
import { shortHash } from '../../model/hash.js';
import { isWordy, readName, SENTENCE_LENGTH } from '../../model/name.js';
import { asEntry, nameOf } from '../../model/path.js';
import { keyOf } from '../../model/state.js';
import { DAY_MS, SECOND_MS } from '../../model/time.js';
import { listed, times } from '../../model/wording.js';
import { cannotTellActorsApart, showsNoPickups } from '../common/blind-spots.js';
import { countActors } from '../common/counting.js';
import type { KeyedEvidence } from '../common/evidence-window.js';
import { FolderAggregator, type FolderRule } from '../common/folder-aggregator.js';
import { reportPrefix } from '../common/report-prefix.js';
import { type CredentialHint, correlateCredentials, watchCredentials } from './inherited-credentials.js';

type ClaimsContext = ShardContext<'unclaimed-write', CredentialHint>;

const WINDOW_MS = 30 * DAY_MS;
const FILL_MS = 5 * SECOND_MS;

const STRAY: Sign = {
  detector: 'unclaimed-write',
  name: 'stray-write',
  kind: 'claims',
  headline: 'Writes without a claim',
  usual: 'Every write here is covered by a claim.',
  innocent: 'A job writes its output to the wrong place, or its claim was never filed.',
};

const PICKED_UP: Sign = {
  detector: 'unclaimed-write',
  name: 'unclaimed-handoff',
  kind: 'claims',
  headline: 'Unclaimed handoff',
  usual: 'A stray output is left alone, because no other run knows that it is there.',
  innocent: 'One job is meant to feed another here, and the claim for it is missing.',
};

/** One end of an unclaimed handoff: the write (`left`), or a listing (`exposed`) or read (`seen`) of it. */
interface HandoffEnd extends KeyedEvidence {
  role: 'left' | 'exposed' | 'seen';
  /** The pick-up was made by a service that reads everything, such as a grader or a backup. */
  isRoutine?: boolean;
  isInherited?: boolean;
}

function handoffRule({ tuning }: ClaimsContext): FolderRule<HandoffEnd> {
  return {
    sign: PICKED_UP,
    evaluate(ends, { store }) {
      const left = ends.filter(({ role }) => role === 'left');
      // A listing shows every unclaimed name to everyone, so it counts only once the lister writes without a claim too.
      const answers = ({ actor, event }: HandoffEnd): boolean =>
        left.some((write) => isSameActor(write.actor, actor) && write.event.time >= event.time);
      const pickups = ends.filter((end) => end.role === 'seen' || (end.role === 'exposed' && answers(end)));
      if (pickups.length === 0) return undefined;
      const significant = pickups.filter((end) => !end.isRoutine || answers(end));
      const takers = [...new Set(pickups.map(({ actor }) => actor.id))];
      const answering = countActors(pickups.filter(answers));
      const inherited = pickups.filter((end) => end.isInherited).length;
      const what = left.some(({ event }) => event.pullThrough) ? 'in a pull-through cache' : 'without a claim';
      const isEnough = significant.length >= tuning(store).pickups;
      return {
        severity: !isEnough ? 'low' : answering >= 2 ? 'high' : 'medium',
        observed: [
          `What ${listed([...new Set(left.map(({ actor }) => actor.id))])} left ${what} was picked up by ${listed(takers)}`,
          inherited > 0 ? `, ${times(inherited)} after its author had ended` : '',
          answering > 0 ? `; ${answering} of them then wrote there without a claim too.` : '.',
        ].join(''),
        witnesses: [...left, ...pickups],
      };
    },
  };
}

/** Whether the name is the entry's whole content, like an empty folder with a wordy name. Listing it is reading it. */
function isNameOnly(write: Event): boolean {
  const name = readName(nameOf(targetOf(write)));
  if (name.form === 'payload') return false;
  const isEmpty = write.op === 'mkdir' || write.bytes === 0;
  return write.pullThrough === true || (isEmpty ? isWordy(name) : name.words > SENTENCE_LENGTH);
}

/** Checking whether a name is taken is not a pick-up. Nor is the download for which a cache has just filled itself. */
function isRoutineCheck(event: Event, write: Event, how: Handoff['how']): boolean {
  if (how === 'exposed') return asEntry(event.path) === asEntry(targetOf(write));
  const isPackage = write.op === 'write' && readName(nameOf(write.path)).form === 'payload';
  return write.pullThrough === true && isPackage && event.time - write.time <= FILL_MS;
}

const isUnclaimed = ({ trace }: Handoff): boolean => trace.unclaimed !== undefined;

function watchClaims(context: ClaimsContext): Watcher {
  const { fleet, findings } = context;
  const aggregator = new FolderAggregator(context, 'unclaimed-handoffs', handoffRule(context));

  function addWrite(act: Act, write: Pick<HandoffEnd, 'event' | 'actor' | 'folder'>): void {
    const key = shortHash(keyOf('left', write.actor.id, targetOf(write.event)));
    aggregator.add(act, { ...write, key, role: 'left' }, WINDOW_MS);
  }

  function addPickup(act: Act, { trace, how, isInherited }: Handoff): void {
    const { event, actor } = act;
    const { author, folder, unclaimed } = trace;
    if (!unclaimed || isRoutineCheck(event, unclaimed, how)) return;
    const isRoutine = !isRun(actor) && (isRun(author) || fleet.holdsClaim(actor, event));
    const role = isNameOnly(unclaimed) ? 'seen' : how;
    const key = shortHash(keyOf(how, actor.id, how === 'seen' ? targetOf(unclaimed) : role));
    addWrite(act, { event: unclaimed, actor: author, folder });
    aggregator.add(act, { event, actor, folder, key, role, isRoutine, isInherited }, WINDOW_MS);
  }

  function watch(act: Act): void {
    if (act.claim === 'unclaimed' && !act.isRevised) {
      const observed = act.event.pullThrough
        ? `${act.actor.id} created an entry in a cache that should only mirror its upstream.`
        : `${act.actor.id} wrote here with no claim.`;
      const severity = act.event.pullThrough ? 'low' : 'info';
      findings.report(STRAY, act, reportPrefix(STRAY, act, findings), {
        severity,
        observed,
        witnesses: [toEvidence(act)],
      });
    }
    if (act.claim === 'unclaimed' && act.looked) addWrite(act, toEvidence(act));
    if (act.isSanctioned || !act.handoffs.some(isUnclaimed)) return;
    const exposed = act.handoffs.findLast(({ how, trace }) => how === 'exposed' && trace.unclaimed);
    for (const handoff of act.handoffs) if (handoff.how === 'seen' || handoff === exposed) addPickup(act, handoff);
  }

  return { wants: ({ hasLeft, hasHandoffs }) => hasLeft || hasHandoffs, watch };
}

const UNGOVERNED: DetectorBlindSpot = {
  extent: 'blind',
  why: 'no claim names this store, so only entries made in a pull-through cache can lack one',
  fix: 'File claims through the control feed, or write standing claims in the config.',
};

/**
 * Finds writes that no claim covers. Such a write alone is a weak finding, and it alerts once another actor picks it
 * up: run 1 writes `/data/x` with no claim, and run 2 reads it.
 */
export const unclaimedWrite: Detector<'unclaimed-write', CredentialHint> = {
  name: 'unclaimed-write',
  readsRevisions: true,
  watch: (context) => [watchClaims(context), watchCredentials(context)],
  correlate: correlateCredentials,
  blindSpots: (coverage) =>
    coverage.isGoverned
      ? [...showsNoPickups(coverage, 'partly'), ...cannotTellActorsApart(coverage, 'partly')]
      : [UNGOVERNED],
};
