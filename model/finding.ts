import type { Actor } from './actor.js';
import type { DetectorName } from './detector-settings.js';
import type { Event } from './event.js';
import { memo } from './memo.js';
import { higherOf, isAtLeast, oneAbove, rankOf, type Severity } from './severity.js';

const MAX_REMEMBERED_TRAITS = 10_000;

/** What a sign rests on. Signs of one kind count as one fact, however many detectors report them. */
export const EVIDENCE_KINDS = [
  'claims',
  'credentials',
  'names',
  'form',
  'growth',
  'timing',
  'return',
  'relay',
  'protocol',
] as const;
export type EvidenceKind = (typeof EVIDENCE_KINDS)[number];

/** One thing that a detector can observe, with the words that explain it in an alert. */
export interface Sign {
  detector: DetectorName;
  name: string;
  kind: EvidenceKind;
  /** Begins an incident's title: "Message board". */
  headline: string;
  /** What ordinary traffic does instead. */
  usual: string;
  /** The innocent explanation to rule out first. */
  innocent: string;
}

/** An event that a finding rests on. */
export interface Evidence {
  event: Event;
  actor: Actor;
  folder: string;
}

/** How a run picked up an entry. A copy counts as a read. The last two imply a read that the log does not show. */
export const PICKUP_WAYS = ['read', 'moved', 'added-to', 'removed'] as const;
export type PickupWay = (typeof PICKUP_WAYS)[number];

/** One step of a relay: a run left an entry, and another took it. The taker left the next step's entry. */
export interface Hop {
  left: Evidence;
  taken: Evidence;
  how: PickupWay;
}

/** A feature by which a board is recognised later. A `mention` is any token of its first names; it may be a handle. */
export type Trait = `${'run' | 'actor' | 'handle' | 'mention' | 'mark' | 'credential'}:${string}`;

/** A detector's report on a surface. The first one raises a finding, and later ones add to it. */
export interface Verdict<Cited extends Evidence = Evidence> {
  severity: Severity;
  /** What was observed, as a sentence with its figures. */
  observed: string;
  witnesses: Cited[];
  traits?: Trait[];
  /** Decoded text, with secrets masked. */
  preview?: string;
  /** The steps of a relay, oldest first. */
  chain?: Hop[];
  /** The known tool whose own protocol this is. */
  tool?: string;
}

/** A verdict without its words. A finding keeps those only from a verdict that is more severe or has a longer chain. */
export interface Citation extends Pick<Verdict, 'severity' | 'witnesses'> {
  /** The most steps that the verdict's chain could have. */
  hops: number;
}

export interface Place {
  store: string;
  space: string;
  prefix: string;
}

export interface Finding extends Place {
  id: string;
  sign: Sign;
  isShadow: boolean;
  /** When it left shadow. It counts towards an alert only from then. */
  liveAt?: number;
  /** The time of its first event. */
  since: number;
  lastAt: number;
  /** When it reached each severity, from the time that it was raised. */
  steps: [Step, ...Step[]];
  observed: string;
  /** How many events it rested on when `observed` was written, and how many it does now. */
  observedActs: number;
  acts: number;
  /** Its evidence: those that raised it, then the most telling. */
  witnesses: Evidence[];
  /** Each with the time from which it was known. */
  traits: Record<Trait, number>;
  /** The folders of its events. */
  folders: string[];
  preview?: string;
  /** The longest chain of its verdicts. */
  chain?: Hop[];
  tool?: string;
  /** When its surface was wiped or stopped. */
  endedAt?: number;
  /** The id of a finding about the earlier board that has come back here. */
  returnOf?: string;
}

interface Step {
  at: number;
  severity: Severity;
}

export function raisedAt(finding: Finding): number {
  return finding.steps[0].at;
}

/** The finding's severity at a time, or undefined before it was raised. */
export function severityAt(finding: Finding, time: number): Severity | undefined {
  return finding.steps.findLast((step) => step.at <= time)?.severity;
}

export function severityOf(finding: Finding): Severity {
  return (finding.steps.at(-1) ?? finding.steps[0]).severity;
}

/** When the finding first had a severity, or Infinity if it has not. */
export function reachedAt(finding: Finding, severity: Severity): number {
  return finding.steps.find((step) => isAtLeast(step.severity, severity))?.at ?? Number.POSITIVE_INFINITY;
}

/** The severity of the strongest finding. A second kind of evidence raises it to one above that kind's severity. */
export function jointSeverity(findings: readonly Finding[], time = Number.POSITIVE_INFINITY): Severity | undefined {
  const byKind = new Map<EvidenceKind, Severity>();
  for (const finding of findings) {
    const severity = severityAt(finding, time);
    if (severity) byKind.set(finding.sign.kind, higherOf(severity, byKind.get(finding.sign.kind) ?? severity));
  }
  const [first, second] = [...byKind.values()].sort((a, b) => rankOf(b) - rankOf(a));
  return first && second && isAtLeast(second, 'low') ? higherOf(first, oneAbove(second)) : first;
}

/** Makes traits of one kind, and remembers them, since a text that is built anew is slow to look up as a key. */
export function traitMaker(kind: 'run' | 'actor' | 'credential'): (value: string) => Trait {
  return memo(MAX_REMEMBERED_TRAITS, (value): Trait => `${kind}:${value}`);
}

const runTrait = traitMaker('run');
const actorTrait = traitMaker('actor');

export function traitOf(actor: Actor): Trait {
  return actor.certainty === 'run' ? runTrait(actor.id) : actorTrait(actor.id);
}

/** A finding's traits of some kinds, each with the time from which it was known. */
export function traitsOf(finding: Finding, ...kinds: string[]): [Trait, number][] {
  const traits: [Trait, number][] = [];
  for (const trait of Object.keys(finding.traits) as Trait[]) {
    if (kinds.some((kind) => trait.startsWith(kind))) traits.push([trait, finding.traits[trait] as number]);
  }
  return traits;
}

export function actorsOf(finding: Finding): string[] {
  return traitsOf(finding, 'run', 'actor').map(([trait]) => trait.slice(trait.indexOf(':') + 1));
}

/** Whether the sign says that the entries themselves are messages, so that removing them is a teardown. */
export function isAboutTraces(sign: Sign): boolean {
  return sign.kind === 'names' || sign.kind === 'form' || sign.kind === 'claims' || sign.kind === 'relay';
}

/** Copies only the fields of evidence, out of an act or any other object that has more. */
export function toEvidence({ event, actor, folder }: Evidence): Evidence {
  return { event, actor, folder };
}
