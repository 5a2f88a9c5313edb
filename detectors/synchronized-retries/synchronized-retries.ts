import type { Act } from '../../model/act.js';
import type { Detector, DetectorBlindSpot } from '../../model/detector.js';
import type { Sign } from '../../model/finding.js';
import { hashText, placeHash } from '../../model/hash.js';
import { commonFolder, covers } from '../../model/path.js';
import { HOUR_MS, MINUTE_MS } from '../../model/time.js';
import { counted, formatSpan } from '../../model/wording.js';
import { cannotTellActorsApart } from '../common/blind-spots.js';
import { countActors } from '../common/counting.js';
import {
  countIfAmidWork,
  type FailureCounts,
  isBeyondChance,
  isLockstep,
  memberOf,
  type Round,
  roundsOfCohort,
} from './rounds.js';
import { SharedFailures } from './shared-failures.js';

const LOCKSTEP: Sign = {
  detector: 'synchronized-retries',
  name: 'lockstep',
  kind: 'timing',
  headline: 'Retries in lockstep',
  usual: 'Independent clients retry on their own timers, so they drift apart or keep a fixed beat.',
  innocent: 'One controller drives all these clients, and tells them when to try again.',
};

const MAX_TARGETS = 20_000;
const MAX_SPACES = 2000;
const MAX_ACTORS = 100_000;
const MAX_ROUNDS = 32;
const MAX_MEMBERS = 24;
const MEMORY_MS = 24 * HOUR_MS;
const MAX_STORES = 1000;
const SWEEP_MS = 5 * MINUTE_MS;

const NO_FAILURES: DetectorBlindSpot = {
  extent: 'blind',
  why: 'the log shows no failed request',
  fix: 'Add a log that records refusals and their status.',
};

/** Server errors and lock conflicts make independent clients fail together, so such failures are ignored. */
const isRetryable = ({ event: { outcome }, isSanctioned }: Act): boolean =>
  outcome !== 'conflict' && outcome !== 'error' && !isSanctioned;

/**
 * Finds actors that retry in lockstep: the same three are refused on one target within five seconds, six times over, at
 * gaps such as 47, 22, 71 and 35 seconds. No timer explains such gaps, so something must be telling them when to try.
 */
export const synchronizedRetries: Detector<'synchronized-retries'> = {
  name: 'synchronized-retries',

  watch({ tables, tuning, fleet, findings, inOrder }) {
    const openRounds = tables.openByHash<Round>('gathering-rounds', MAX_TARGETS);
    const spaces = tables.openByHash<Round[]>('rounds', MAX_SPACES);
    const efforts = tables.openByHash<FailureCounts>('efforts', MAX_ACTORS);
    const shared = new SharedFailures(tables);

    const sweptAt = tables.open<number>('rounds-swept', MAX_STORES);

    /** Deletes finished rounds. Most failures never get company, and their rounds would soon be much of the state. */
    function sweep(store: string, time: number, momentMs: number): void {
      if (Math.abs(time - (sweptAt.get(store) ?? 0)) < SWEEP_MS) return;
      sweptAt.set(store, time);
      for (const { target, at, members } of openRounds.values()) {
        const isOver = members[0]?.event.store === store && time - at > momentMs + SWEEP_MS;
        if (isOver) openRounds.delete(placeHash(store, target));
      }
    }

    /** Forgets the rounds on a target that somebody reached: it was only down, locked or asking for a login. */
    function succeed({ event, actor, space }: Act): void {
      if (spaces.size === 0) return;
      const key = placeHash(event.store, space);
      const rounds = spaces.get(key);
      if (!rounds) return;
      const others = rounds.filter(({ target }) => target !== event.path);
      if (others.length < rounds.length) spaces.set(key, others);
      const effortKey = hashText(actor.id, key);
      const effort = efforts.get(effortKey);
      if (!effort || event.op === 'list') return;
      effort.workedAt = event.time;
      efforts.set(effortKey, countIfAmidWork(effort, tuning(event.store).moment));
    }

    function fail(act: Act): void {
      const { event, actor, space } = act;
      const { store, time, path } = event;
      const settings = tuning(store);
      const key = placeHash(store, space);
      const [effortKey, targetKey] = [hashText(actor.id, key), placeHash(store, path)];
      let effort = efforts.get(effortKey) ?? { failures: 1, failedAt: time, amidWork: 0, isAmidWork: false };
      if (time - effort.failedAt > settings.moment) {
        const next = { ...effort, failures: effort.failures + 1, failedAt: time, isAmidWork: false };
        effort = countIfAmidWork(next, settings.moment);
      }
      efforts.set(effortKey, effort);

      sweep(store, time, settings.moment);
      const open = openRounds.get(targetKey);
      const round =
        open && Math.abs(time - open.at) <= settings.moment ? open : { target: path, at: time, members: [] };
      if (round.members.length === MAX_MEMBERS || memberOf(round, actor.id)) return;
      const member = { event, actor, folder: act.folder, effort: { ...effort } };
      round.members.push(member);
      openRounds.set(targetKey, round);
      if (round.members.length < settings.actors) return;

      // The space keeps its own copy of the round, because only that copy records which members have been cited.
      const rounds = (spaces.get(key) ?? []).filter(({ at }) => Math.abs(time - at) <= MEMORY_MS).slice(-MAX_ROUNDS);
      let last = rounds.find(({ target, at }) => target === path && at === round.at);
      // A round that came too late even for the delay line would put the gaps out of order.
      if (!last && round.at < (rounds.at(-1)?.at ?? round.at) - settings.moment) return;
      if (last) last.members.push({ ...member });
      else {
        last = { ...round, members: round.members.map((each) => ({ ...each })) };
        rounds.push(last);
      }
      spaces.set(key, rounds);
      const own = roundsOfCohort(rounds, last, settings);
      if (isBeyondChance(own, rounds, settings.moment)) judge(act, own);
    }

    function judge(act: Act, rounds: Round[]): void {
      const [first, last] = [rounds[0], rounds.at(-1)];
      if (!first || !last || !isLockstep(rounds, tuning(act.event.store), fleet)) return;
      const witnesses = rounds.flatMap(({ members }) => members).filter(({ isCited }) => !isCited);
      if (witnesses.length === 0) return;
      for (const member of witnesses) member.isCited = true;
      const folder = commonFolder(rounds.flatMap(({ members }) => members[0]?.folder ?? []));
      const prefix = findings.prefixesOf(LOCKSTEP, act).find((open) => covers(open, folder)) ?? folder;
      const actors = countActors(witnesses);
      const observed = `${counted(actors, 'actor')} failed on the same targets within seconds of each other, ${counted(rounds.length, 'time')} in ${formatSpan(last.at - first.at)}, at intervals that no timer explains.`;
      findings.report(LOCKSTEP, act, prefix, { severity: 'medium', observed, witnesses });
    }

    function watch(act: Act): void {
      if (act.event.outcome === 'ok') succeed(act);
      else if (isRetryable(act)) fail(act);
    }

    return inOrder(watch, (act) => {
      if (act.event.outcome === 'ok') return shared.involves(act);
      if (isRetryable(act)) shared.takeFailure(act);
      return isRetryable(act);
    });
  },

  blindSpots: (coverage) => (coverage.failures === 0 ? [NO_FAILURES] : cannotTellActorsApart(coverage, 'blind')),
};
