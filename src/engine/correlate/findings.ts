import { namesOf } from '../../../model/actor.js';
import { type Event, targetOf } from '../../../model/event.js';
import { type Evidence, type Finding, severityOf, type Trait, traitMaker, traitOf } from '../../../model/finding.js';
import { readName, termsOf } from '../../../model/name.js';
import { rankOf } from '../../../model/severity.js';
import type { VerdictSignal } from '../../../model/signal.js';
import { traitIndexOf } from './trait-index.js';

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

const credentialTrait = traitMaker('credential');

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
  const traits = verdict.traits?.slice() ?? [];
  for (const cited of verdict.witnesses) {
    const actor = traitOf(cited.actor);
    const isNewActor = finding.traits[actor] === undefined;
    const room = isEscalation ? 'ofEscalations' : isNewActor ? 'ofNewActors' : 'ofAnyKind';
    if (addEvidence(finding.witnesses, cited, MAX_EVIDENCE[room])) traits.push(...mentionsOf(cited));
    if (finding.folders.length < MAX_FOLDERS && !finding.folders.includes(cited.folder)) {
      finding.folders.push(cited.folder);
    }
    if (isNewActor) traits.push(actor);
    const credential = credentialOf(cited.event);
    if (credential && finding.traits[credential] === undefined) traits.push(credential);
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
  let hasNewTraits = false;
  for (const trait of traits) if (traitIndexOf(finding).add(trait, at)) hasNewTraits = true;
  if (isEscalation || leftShadow) return 'severity';
  return hasNewTraits ? 'traits' : undefined;
}

/** Returns whether the event is kept for good. */
function addEvidence(evidence: KeptEvidence[], cited: Evidence, room: number): boolean {
  let recent = 0;
  let first = evidence.length;
  for (let at = evidence.length - 1; at >= 0 && recent < MAX_RECENT; at--) {
    if (!evidence[at]?.isRecent) continue;
    recent++;
    first = at;
  }
  const isKept = evidence.length - recent < room;
  evidence.push(isKept ? cited : { event: cited.event, actor: cited.actor, folder: cited.folder, isRecent: true });
  if (!isKept) recent++;
  if (recent > MAX_RECENT || evidence.length > MAX_EVIDENCE.inAll) evidence.splice(nextToGo(evidence, first), 1);
  return isKept;
}

/** The index of the first recent event whose actor has a newer one, or else `first`, that of the first recent event. */
function nextToGo(evidence: readonly KeptEvidence[], first: number): number {
  for (let at = first; at < evidence.length; at++) {
    const { isRecent, actor } = evidence[at] as KeptEvidence;
    for (let later = at + 1; isRecent && later < evidence.length; later++) {
      const other = evidence[later] as KeptEvidence;
      if (other.isRecent && other.actor.id === actor.id) return at;
    }
  }
  return first;
}

/** Differs whenever the finding has changed in a way that people can see. */
export function versionOf({ acts, steps, lastAt, endedAt, isShadow }: Finding): string {
  return `${acts} ${steps.length} ${lastAt} ${endedAt} ${isShadow}`;
}

function credentialOf({ credential, principal }: Event): Trait | undefined {
  const name = credential ?? namesOf(principal).at(-1);
  return name === undefined ? undefined : credentialTrait(name);
}

/** Each id and word of the name, and each two words in a row, since a handle may be two words. */
function mentionsOf({ event, folder }: Evidence): Trait[] {
  const text = `${targetOf(event).slice(folder.length)} ${event.text ?? ''}`;
  const { tokens } = readName(text);
  const pairs = tokens.map((_, index) => tokens.slice(index, index + 2).join(' '));
  return [...tokens, ...pairs, ...termsOf(text)].map((mention): Trait => `mention:${mention}`);
}
