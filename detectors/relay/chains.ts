import type { Act, Trace } from '../../model/act.js';
import type { Evidence } from '../../model/finding.js';
import { type Hash, hashText } from '../../model/hash.js';
import { actorKeyOf, spaceKeyOf } from '../../model/site.js';
import type { Table, Tables } from '../../model/state.js';
import { LINK_PACKING, NOTE_PACKING } from './packing.js';
import { linkPriority, notePriority, type RelayLink, type RelayNote, type RunState } from './rows.js';

const MAX_NOTES = 100_000;
const MAX_LINKS = 100_000;
const MAX_RUNS = 100_000;
export const MAX_HOPS = 8;

/** Stand-ins for a note's name: for an entry's properties, and for a move whose destination was not logged. */
export const PROPERTIES = '/properties';
export const UNNAMED = '/';

/** A note is keyed by its author, time and name, not its path, so it is still found after its folder is renamed. */
export function noteKey(act: Act, { author, time }: Trace, name: string): Hash {
  return hashText(`${time} ${name}`, hashText(author.id, spaceKeyOf(act)));
}

export const linkKey = (note: Hash, { actor }: Evidence): Hash => hashText(actor.id, note);

/** The relay's tables: the notes that runs left, the links by which others took them, and each run's last pick-ups. */
export class ChainStore {
  readonly notes: Table<RelayNote, Hash>;
  readonly links: Table<RelayLink, Hash>;
  private readonly runStates: Table<RunState, Hash>;

  constructor(tables: Tables) {
    this.notes = tables.openByHash('relay-notes', MAX_NOTES, notePriority, NOTE_PACKING);
    this.links = tables.openByHash('relay-links', MAX_LINKS, linkPriority, LINK_PACKING);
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
