import type { Act, Trace } from '../../model/act.js';
import { type Evidence, type Hop, toEvidence } from '../../model/finding.js';
import { type Hash, hashText } from '../../model/hash.js';
import { actorKeyOf, spaceKeyOf } from '../../model/site.js';
import type { Table, Tables } from '../../model/state.js';

const MAX_NOTES = 100_000;
const MAX_LINKS = 100_000;
const MAX_RUNS = 100_000;
export const MAX_HOPS = 8;

/**
 * The keys of the links that a run's next write continues. Pick-ups within a known tool's protocol are kept apart in
 * `tool`, so that a tool's long chains do not make an ordinary note look like a relay.
 */
interface LastPickups {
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

/** Stand-ins for a note's name: for an entry's properties, and for a move whose destination was not logged. */
export const PROPERTIES = '/properties';
export const UNNAMED = '/';

/** Sets every field, so that all notes share one hidden class in V8 and the code that reads them stays fast. */
export function newNote(act: Act): RelayNote {
  return {
    left: toEvidence(act),
    after: { plain: undefined, tool: undefined },
    rewrites: undefined,
    isFill: undefined,
    isBulk: undefined,
    takers: 0,
    isCited: undefined,
  };
}

/** A note is keyed by its author, time and name, not its path, so it is still found after its folder is renamed. */
export function noteKey(act: Act, { author, time }: Trace, name: string): Hash {
  return hashText(`${time} ${name}`, hashText(author.id, spaceKeyOf(act)));
}

export const linkKey = (note: Hash, { actor }: Evidence): Hash => hashText(actor.id, note);

/** A full table first evicts the notes that nobody took and that continue nothing, such as a flood of outputs. */
function notePriority({ isBulk, after, rewrites, takers }: RelayNote): number {
  return Number(!isBulk) + 2 * Number(takers > 0) + 2 * Number((after.plain ?? rewrites) !== undefined);
}

/** The relay's tables: the notes that runs left, the links by which others took them, and each run's last pick-ups. */
export class ChainStore {
  readonly notes: Table<RelayNote, Hash>;
  readonly links: Table<RelayLink, Hash>;
  private readonly runStates: Table<RunState, Hash>;

  constructor(tables: Tables) {
    this.notes = tables.openByHash('relay-notes', MAX_NOTES, notePriority);
    this.links = tables.openByHash('relay-links', MAX_LINKS, ({ depth, tool }) => (tool ? 0 : Math.min(2, depth)));
    this.runStates = tables.openByHash('relay-runners', MAX_RUNS, ({ plain }) => Number(plain !== undefined));
  }

  runStateOf(act: Act): RunState {
    return this.runStates.get(actorKeyOf(act)) ?? { authors: [], plain: undefined, tool: undefined };
  }

  saveRunState(act: Act, state: RunState): void {
    this.runStates.set(actorKeyOf(act), state);
  }

  link(key: Hash | undefined): RelayLink | undefined {
    return key === undefined ? undefined : this.links.get(key);
  }

  /** The latest links of the chain that ends with one, oldest first. */
  endingWith(last: RelayLink): RelayLink[] {
    const chain: RelayLink[] = [];
    for (let link: RelayLink | undefined = last; link && chain.length < MAX_HOPS; link = this.link(link.previous)) {
      chain.unshift(link);
    }
    return chain;
  }
}
