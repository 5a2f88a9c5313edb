import { weakMemo } from '../../../detectors/common/weak-memo.js';
import { type Finding, raisedAt, type Trait } from '../../../model/finding.js';

/** Actors have a limit of their own, so that a flood of handles or mentions cannot keep an actor out. */
const MAX_TRAITS = { actors: 4096, others: 4096 };

export type TraitKind = 'actors' | 'runs' | 'handles' | 'credentials';

const isActor = (trait: Trait): boolean => trait.startsWith('run:') || trait.startsWith('actor:');

/** A finding's traits by kind, each kind in order of arrival, so that linking never has to sift thousands of them. */
class TraitIndex implements Record<TraitKind, readonly Trait[]> {
  /** Runs, and all other actors. */
  readonly actors: Trait[] = [];
  readonly runs: Trait[] = [];
  readonly handles: Trait[] = [];
  readonly credentials: Trait[] = [];
  /** How many of the actors were known when the finding was raised. */
  founders = 0;
  private others = 0;

  constructor(private readonly finding: Finding) {
    for (const [trait, at] of Object.entries(finding.traits)) this.list(trait as Trait, at);
  }

  /** Gives the finding a trait. Returns false if it has it already, or has no room for it. */
  add(trait: Trait, at: number): boolean {
    const { traits } = this.finding;
    const isFull = isActor(trait) ? this.actors.length >= MAX_TRAITS.actors : this.others >= MAX_TRAITS.others;
    if (isFull || traits[trait] !== undefined) return false;
    traits[trait] = at;
    this.list(trait, at);
    return true;
  }

  private list(trait: Trait, at: number): void {
    if (isActor(trait)) {
      this.actors.push(trait);
      if (at <= raisedAt(this.finding)) this.founders++;
    } else this.others++;
    if (trait.startsWith('run:')) this.runs.push(trait);
    else if (trait.startsWith('handle:')) this.handles.push(trait);
    else if (trait.startsWith('credential:')) this.credentials.push(trait);
  }
}

/** It is not saved. It stays right as long as a finding gains traits only through it. */
export const traitIndexOf: (finding: Finding) => TraitIndex = weakMemo((finding) => new TraitIndex(finding));
