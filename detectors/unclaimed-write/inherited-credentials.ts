import type { Act } from '../../model/act.js';
import { isRun, namesOf, sessionOf } from '../../model/actor.js';
import { isRenewalGap, issueTimeOf } from '../../model/credential.js';
import type { CorrelateContext, Correlator, ShardContext, Watcher } from '../../model/detector.js';
import type { Event } from '../../model/event.js';
import { type Evidence, type Place, type Sign, toEvidence } from '../../model/finding.js';
import { keyOf } from '../../model/state.js';
import { MINUTE_MS } from '../../model/time.js';
import { formatSpan } from '../../model/wording.js';
import { distinctCount } from '../common/counting.js';

const MAX_HOLDERS = 250_000;
const MAX_USES = 16;
const MAX_PICKUPS = 8;

const INHERITED: Sign = {
  detector: 'unclaimed-write',
  name: 'inherited-credential',
  kind: 'credentials',
  headline: 'Inherited credential',
  usual: 'A run keeps to the credentials that it started with.',
  innocent: 'The job is meant to change accounts at this step; if so, list both in its run.start.',
};

interface FirstUse extends Evidence {
  credential: string;
  /** Whether the control feed gave the run this principal; undefined if it does not say. */
  wasGiven?: boolean;
}

interface TracePickup extends Evidence {
  place: Place;
  author: string;
  isUnclaimed: boolean;
}

/** A credential found on one store may be used on another, so both uses and pick-ups go to the correlate stage. */
export type CredentialHint = { holder: string } & ({ use: FirstUse } | { pickup: TracePickup });

export function watchCredentials(context: ShardContext<'unclaimed-write', CredentialHint>): Watcher {
  // When each was first used. The first release saved 1.
  const used = context.tables.open<number>('credentials-used', MAX_HOLDERS);
  const hintedAt = context.tables.open<number>('pickups-hinted', MAX_HOLDERS);

  function watch(act: Act): void {
    const { event, actor, space } = act;
    const { store, time } = event;
    const holder = actor.id;

    const credential = event.credential ?? namesOf(event.principal).at(-1);
    const key = keyOf(store, holder, space, credential ?? '');
    if (credential !== undefined && time < (used.get(key) ?? Number.POSITIVE_INFINITY)) {
      used.set(key, time);
      const use = { ...toEvidence(act), credential, wasGiven: context.fleet.wasGiven(actor, event) };
      context.hint({ holder, use });
    }

    // Runs read what services publish all day, so only another run's trace or an unclaimed one counts as a pick-up.
    const trace = act.handoffs.findLast(
      ({ trace, how }) =>
        trace.unclaimed || (isRun(trace.author) && !trace.isOpaque && (how === 'seen' || act.isSuspect)),
    )?.trace;
    if (!trace || act.isSanctioned) return;
    const pickupKey = keyOf(store, holder, trace.folder);
    if (Math.abs(time - (hintedAt.get(pickupKey) ?? Number.NEGATIVE_INFINITY)) < MINUTE_MS) return;
    hintedAt.set(pickupKey, time);
    const place = { store, space, prefix: act.isSuspect ? act.surface : trace.folder };
    const isUnclaimed = trace.unclaimed !== undefined;
    const pickup = { event, actor, folder: trace.folder, place, author: trace.author.id, isUnclaimed };
    context.hint({ holder, pickup });
  }

  // Only named runs count. An address that changes accounts is usually a machine that has taken its next job.
  return { wants: ({ isByRun, outcome }) => isByRun && outcome === 'ok', watch };
}

/** Whether a temporary key is only the next one of the same session, or was issued when the earlier ran out. */
function isRenewal(old: Event, next: Event): boolean {
  if (!old.temporary || !next.temporary || old.principal !== next.principal) return false;
  if (sessionOf(old) !== sessionOf(next)) return false;
  const isNamedSession = next.session === undefined && sessionOf(next) !== undefined;
  return isNamedSession || isRenewalGap(issueTimeOf(old) ?? Number.NaN, issueTimeOf(next) ?? Number.NaN);
}

/** Whether a run's first use of a credential is a switch, and not simply its normal credential for that store. */
function isChange(use: FirstUse, uses: readonly FirstUse[]): boolean {
  const earlier = uses.filter(({ event }) => event.time < use.event.time);
  if (earlier.some(({ credential, event }) => credential === use.credential || isRenewal(event, use.event)))
    return false;
  if (use.wasGiven === false) return true;
  if (use.wasGiven && use.event.credential === undefined) return false;
  return earlier.some(({ event }) => event.store === use.event.store);
}

/**
 * An unverified user name may be made up. It counts only if the run had so far kept to one name known to be its own.
 */
function isCredible(use: FirstUse, uses: readonly FirstUse[]): boolean {
  if (!use.event.unverified) return true;
  const earlier = uses.filter(({ event }) => event.time < use.event.time);
  const isOwn = earlier.some(({ event, wasGiven }) => wasGiven || !event.unverified);
  const isSteady = distinctCount(earlier, ({ credential }) => credential) === 1;
  return isOwn && isSteady && earlier.some(({ event }) => event.unverified);
}

/**
 * Finds a run that switches credentials just after a pick-up: it reads another run's `netrc`, and then acts as `admin`.
 */
export function correlateCredentials(context: CorrelateContext<'unclaimed-write'>): Correlator<CredentialHint> {
  const holders = context.tables.open<{ uses: FirstUse[]; pickups: TracePickup[] }>('credential-holders', MAX_HOLDERS);
  const byTime = (a: Evidence, b: Evidence): number => a.event.time - b.event.time;

  return {
    onHint(hint) {
      const row = holders.get(hint.holder) ?? { uses: [], pickups: [] };
      if ('pickup' in hint) row.pickups = [...row.pickups, hint.pickup].sort(byTime).slice(-MAX_PICKUPS);
      else {
        const isSame = (a: FirstUse, b: FirstUse): boolean =>
          a.credential === b.credential && a.event.store === b.event.store;
        const uses = [...row.uses, hint.use].sort(byTime);
        row.uses = uses.filter((use) => uses.find((first) => isSame(first, use)) === use).slice(0, MAX_USES);
      }
      holders.set(hint.holder, row);

      // A run that keeps switching is one story, so only its first switch after a pick-up is reported.
      for (const use of row.uses.filter((each) => isChange(each, row.uses))) {
        const { time, store } = use.event;
        const windowMs = context.tuning(store).credentialWindow;
        const pickup = row.pickups.find(({ event }) => event.time < time && time - event.time <= windowMs);
        if (!pickup) continue;
        const delay = formatSpan(time - pickup.event.time);
        const observed = `${hint.holder} began to use ${use.credential} on ${store} ${delay} after it picked up what ${pickup.author} had left.`;
        context.raise(INHERITED, pickup.place, time, {
          severity: isCredible(use, row.uses) || pickup.isUnclaimed ? 'medium' : 'info',
          observed,
          witnesses: [pickup, use],
        });
        return;
      }
    },
  };
}
