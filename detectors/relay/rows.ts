import { type Evidence, type Hop, toEvidence } from '../../model/finding.js';
import type { Hash } from '../../model/hash.js';

/**
 * The keys of the links that a run's next write continues. Pick-ups within a known tool's protocol are kept apart in
 * `tool`, so that a tool's long chains do not make an ordinary note look like a relay.
 */
export interface LastPickups {
  plain?: Hash;
  tool?: Hash;
}

/** An entry that a run of the fleet left. It is stored, like the links and the runs' states below. */
export interface RelayNote {
  left: Evidence;
  /** The pick-ups that its writer had made before. */
  after: LastPickups;
  /** The link by which its writer picked up the version that this one replaced. */
  rewrites?: Hash;
  /** Its writer had just asked for this name and missed, as when filling a cache. */
  isFill?: true;
  /** It is named like a document, program or archive. */
  isBulk?: true;
  /** How many runs have picked it up. */
  takers: number;
  isCited?: true;
}

/** One step of a chain: a run picked up `note`, whose writer had made the pick-up `previous` before. */
export interface RelayLink extends Hop {
  note: Hash;
  previous?: Hash;
  /** The chain's length up to this link. A pick-up inferred from a file's growth, or in doubtful order, adds half. */
  depth: number;
  /** The name of the tool protocol that the note belongs to. */
  tool?: string;
  /** The note was a cache fill or a probe file, so its taker learned nothing from it. */
  isIdle?: true;
}

/** What one run has picked up in one space. */
export interface RunState extends LastPickups {
  /** Short hashes of the first few runs whose entries it picked up. */
  authors: number[];
}

/** Sets every field, so that all notes share one hidden class in V8 and the code that reads them stays fast. */
export function newNote(write: Evidence): RelayNote {
  return {
    left: toEvidence(write),
    after: { plain: undefined, tool: undefined },
    rewrites: undefined,
    isFill: undefined,
    isBulk: undefined,
    takers: 0,
    isCited: undefined,
  };
}

/** A full table first evicts the notes that nobody took and that continue nothing, such as a flood of outputs. */
export function notePriority({
  isBulk,
  after,
  rewrites,
  takers,
}: Pick<RelayNote, 'isBulk' | 'after' | 'rewrites' | 'takers'>): number {
  return Number(!isBulk) + 2 * Number(takers > 0) + 2 * Number((after.plain ?? rewrites) !== undefined);
}

export function linkPriority({ depth, tool }: Pick<RelayLink, 'depth' | 'tool'>): number {
  return tool ? 0 : Math.min(2, depth);
}
