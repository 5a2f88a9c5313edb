import { shareWhere } from '../../../detectors/common/counting.js';
import { targetOf } from '../../../model/event.js';
import { type Evidence, type Finding, isAboutTraces, raisedAt, reachedAt, type Trait } from '../../../model/finding.js';
import { covers, parentOf } from '../../../model/path.js';
import { MAX_IDLE_MS, MAX_PAUSE_MS } from '../finding-timeouts.js';
import { type TraitKind, traitIndexOf } from './trait-index.js';

/** Only a finding's first actors are compared, because one that goes on for days comes to include everybody. */
const MAX_FIRST_ACTORS = 12;
const NEVER = Number.POSITIVE_INFINITY;

/** When both findings first had `count` of these traits. */
function knownToBothAt(a: Finding, b: Finding, count: number, traits: readonly Trait[]): number {
  const times = traits.map((trait) => Math.max(a.traits[trait] ?? NEVER, b.traits[trait] ?? NEVER));
  return times.filter(Number.isFinite).sort((x, y) => x - y)[count - 1] ?? NEVER;
}

/** When both findings first had `count` traits of a kind in common. */
function traitsSharedAt(a: Finding, b: Finding, count: number, kind: TraitKind): number {
  const [ofA, ofB] = [traitIndexOf(a)[kind], traitIndexOf(b)[kind]];
  return knownToBothAt(a, b, count, ofA.length < ofB.length ? ofA : ofB);
}

/** When half of the actors that raised `a` were known to take part in `b`. */
function actorsSharedAt(a: Finding, b: Finding): number {
  const { actors, founders } = traitIndexOf(a);
  const count = Math.min(founders, MAX_FIRST_ACTORS);
  return knownToBothAt(a, b, Math.ceil(count / 2), actors.slice(0, count));
}

const isSameSpace = (a: Finding, b: Finding): boolean => a.store === b.store && a.space === b.space;

/** Whether a long gap or a teardown lies between them. Teardowns count only within a space, where order is sure. */
function areApart(a: Finding, b: Finding, maxGapMs: number): boolean {
  const precedes = (first: Finding, second: Finding): boolean =>
    second.since - first.lastAt > maxGapMs || (isSameSpace(a, b) && (first.endedAt ?? NEVER) < raisedAt(second));
  return precedes(a, b) || precedes(b, a);
}

const initialEvidenceOf = (finding: Finding): Evidence[] =>
  finding.witnesses.filter(({ event }) => event.time <= raisedAt(finding));

/**
 * When a finding and one in a folder below it were known to be about the same entries. Either most of the wide one's
 * first evidence lies in that folder, or it is strong and has cited half of the narrow one's. So a weak finding cannot
 * join a board that it merely covers, or tie two boards together.
 */
function overlapAt(wide: Finding, narrow: Finding): number {
  const isMostlyThere = shareWhere(initialEvidenceOf(wide), ({ folder }) => covers(narrow.prefix, folder)) > 0.5;
  if (wide.prefix === narrow.prefix || isMostlyThere) return raisedAt(wide);
  const citedAt = initialEvidenceOf(narrow)
    .map(({ event }) => wide.witnesses.find((other) => targetOf(other.event) === targetOf(event))?.event.time ?? NEVER)
    .sort((x, y) => x - y);
  return Math.max(reachedAt(wide, 'medium'), citedAt[citedAt.length >> 1] ?? NEVER);
}

/** When findings of the same week were linked: by one surface and its actors or, if strong, by runs or handles. */
function concurrentAt(a: Finding, b: Finding, bothStrong: number): number {
  const [wide, narrow] = a.prefix.length <= b.prefix.length ? [a, b] : [b, a];
  if (isSameSpace(a, b) && covers(wide.prefix, narrow.prefix)) {
    const sharedAt = Math.min(actorsSharedAt(a, b), actorsSharedAt(b, a));
    return sharedAt < bothStrong ? Math.min(bothStrong, Math.max(overlapAt(wide, narrow), sharedAt)) : bothStrong;
  }
  const areSiblings = isSameSpace(a, b) && parentOf(a.prefix) === parentOf(b.prefix) && a.sign.name === b.sign.name;
  if (areSiblings || bothStrong === NEVER) return bothStrong;

  // In different places they must share runs or handles. Addresses are reused too often to link findings by.
  const isAboutActors = a.sign.name === b.sign.name && a.sign.kind === 'return';
  return Math.max(
    bothStrong,
    Math.min(traitsSharedAt(a, b, isAboutActors ? 1 : 2, 'runs'), traitsSharedAt(a, b, 2, 'handles')),
  );
}

/**
 * When two boards were known to be one that has paused, spread or moved. The same folder is enough, since runs come and
 * go while the notes stay. The same space needs two writers in common, and different spaces need two runs.
 */
function continuedAt(a: Finding, b: Finding): number {
  if (!isSameSpace(a, b)) return traitsSharedAt(a, b, 2, 'runs');
  if (a.prefix === b.prefix) return raisedAt(a);
  return Math.min(...(['actors', 'credentials', 'handles'] as const).map((kind) => traitsSharedAt(a, b, 2, kind)));
}

/**
 * The event time from which two findings belong to one incident, or Infinity. It is computed from the times at which
 * each fact was known, so it does not depend on which finding was reported first.
 */
export function linkedAt(a: Finding, b: Finding): number {
  const bothRaised = Math.max(raisedAt(a), raisedAt(b));
  if (a.returnOf === b.id || b.returnOf === a.id) return bothRaised;
  const bothStrong = Math.max(reachedAt(a, 'medium'), reachedAt(b, 'medium'));
  const areBoards = bothStrong < NEVER && isAboutTraces(a.sign) && isAboutTraces(b.sign);
  const concurrent = areApart(a, b, MAX_IDLE_MS) ? NEVER : concurrentAt(a, b, bothStrong);
  const continued = !areBoards || areApart(a, b, MAX_PAUSE_MS) ? NEVER : Math.max(bothStrong, continuedAt(a, b));
  return Math.max(bothRaised, Math.min(concurrent, continued));
}
