import { namesOf } from '../../../model/actor.js';
import { targetOf } from '../../../model/event.js';
import { actorsOf, type Evidence, type Finding, severityOf, type Trait, traitOf } from '../../../model/finding.js';
import { readName, termsOf } from '../../../model/name.js';
import { rankOf } from '../../../model/severity.js';
import type { VerdictSignal } from '../../../model/signal.js';

/** Actors have a limit of their own, so that a flood of handles or mentions cannot keep an actor out. */
const MAX_TRAITS = { actors: 4096, others: 4096 };
const MAX_FOLDERS = 256;
const SAME_TEXT_CHARS = 4;
/**
 * A finding keeps its first 24 events, then up to 38 for actors not seen before, then up to 44 for events that made it
 * more severe. These are never evicted, so a flood cannot push them out.
 */
const MAX_EVIDENCE = { ofAnyKind: 24, ofNewActors: 38, ofEscalations: 44, inAll: 50 };
/** The remaining slots hold the most recent events. */
const MAX_RECENT = MAX_EVIDENCE.inAll - MAX_EVIDENCE.ofEscalations;

interface KeptEvidence extends Evidence {
  /** Later events will evict it. */
  isRecent?: true;
}

/** A cache, because counting a finding's traits takes time in proportion to their number. */
const traitCounts = new WeakMap<Finding, typeof MAX_TRAITS>();

export function newFinding(signal: VerdictSignal): Finding {
  const { finding: id, sign, store, space, prefix, isShadow, at, returnOf, verdict } = signal;
  return {
    ...{ id, sign, store, space, prefix, isShadow, returnOf },
    since: Math.min(...verdict.witnesses.map(({ event }) => event.time)),
    lastAt: at,
    steps: [{ at, severity: verdict.severity }],
    observed: verdict.observed,
    observedActs: verdict.witnesses.length,
    acts: 0,
    witnesses: [],
    traits: {},
    folders: [],
  };
}

/** A change of a finding that can affect its incident. */
export type FindingChange = 'severity' | 'traits';

export function applyVerdict(finding: Finding, { at, verdict, isShadow }: VerdictSignal): FindingChange | undefined {
  const isEscalation = rankOf(verdict.severity) > rankOf(severityOf(finding));
  const leftShadow = finding.isShadow && !isShadow;
  const traits = [...(verdict.traits ?? [])];
  for (const cited of verdict.witnesses) {
    const isNewActor = finding.traits[traitOf(cited.actor)] === undefined;
    const room = isEscalation ? 'ofEscalations' : isNewActor ? 'ofNewActors' : 'ofAnyKind';
    if (addEvidence(finding.witnesses, cited, MAX_EVIDENCE[room])) traits.push(...mentionsOf(cited));
    if (finding.folders.length < MAX_FOLDERS && !finding.folders.includes(cited.folder)) {
      finding.folders.push(cited.folder);
    }
    traits.push(...traitsOfEvidence(cited));
  }
  finding.acts += verdict.witnesses.length;
  finding.lastAt = Math.max(finding.lastAt, at);
  if (leftShadow) Object.assign(finding, { isShadow: false, liveAt: at });
  // The preview follows the first encoded text as its pieces arrive, so a secret that spans two pieces is masked.
  const { preview } = verdict;
  if (preview?.startsWith(finding.preview?.slice(0, SAME_TEXT_CHARS) ?? '')) finding.preview = preview;
  if (verdict.chain && verdict.chain.length > (finding.chain?.length ?? 0)) finding.chain = verdict.chain;
  finding.tool ??= verdict.tool;
  if (isEscalation) {
    finding.steps.push({ at, severity: verdict.severity });
    finding.observed = verdict.observed;
    finding.observedActs = finding.acts;
  }
  const hasNewTraits = addTraits(finding, traits, at);
  if (isEscalation || leftShadow) return 'severity';
  return hasNewTraits ? 'traits' : undefined;
}

/** Returns whether the event is kept for good. Among recent events, an actor's older one is evicted first. */
function addEvidence(evidence: KeptEvidence[], cited: Evidence, room: number): boolean {
  const recent = evidence.filter(({ isRecent }) => isRecent);
  const isKept = evidence.length - recent.length < room;
  const added: KeptEvidence = isKept ? cited : { ...cited, isRecent: true };
  evidence.push(added);
  if (!isKept) recent.push(added);
  if (recent.length > MAX_RECENT || evidence.length > MAX_EVIDENCE.inAll) {
    const hasNewer = (one: KeptEvidence): boolean => recent.findLast(({ actor }) => actor.id === one.actor.id) !== one;
    evidence.splice(evidence.indexOf(recent.find(hasNewer) ?? recent[0] ?? added), 1);
  }
  return isKept;
}

/** Returns whether any was new. */
function addTraits(finding: Finding, traits: readonly Trait[], at: number): boolean {
  let counts = traitCounts.get(finding);
  if (!counts) {
    const actors = actorsOf(finding).length;
    counts = { actors, others: Object.keys(finding.traits).length - actors };
    traitCounts.set(finding, counts);
  }
  const before = counts.actors + counts.others;
  for (const trait of traits) {
    const room = trait.startsWith('run:') || trait.startsWith('actor:') ? 'actors' : 'others';
    if (finding.traits[trait] !== undefined || counts[room] >= MAX_TRAITS[room]) continue;
    finding.traits[trait] = at;
    counts[room]++;
  }
  return counts.actors + counts.others > before;
}

/** Differs whenever the finding has changed in a way that people can see. */
export function versionOf({ acts, steps, lastAt, endedAt, isShadow }: Finding): string {
  return `${acts} ${steps.length} ${lastAt} ${endedAt} ${isShadow}`;
}

function traitsOfEvidence({ actor, event }: Evidence): Trait[] {
  const credential = event.credential ?? namesOf(event.principal).at(-1);
  return credential === undefined ? [traitOf(actor)] : [traitOf(actor), `credential:${credential}`];
}

/** Each id and word of the name, and each two words in a row, since a handle may be two words. */
function mentionsOf({ event, folder }: Evidence): Trait[] {
  const text = `${targetOf(event).slice(folder.length)} ${event.text ?? ''}`;
  const { tokens } = readName(text);
  const pairs = tokens.map((_, index) => tokens.slice(index, index + 2).join(' '));
  return [...tokens, ...pairs, ...termsOf(text)].map((mention): Trait => `mention:${mention}`);
}
