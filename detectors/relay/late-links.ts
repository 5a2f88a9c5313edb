import type { Act } from '../../model/act.js';
import type { ShardContext } from '../../model/detector.js';
import { type Hash, hashText } from '../../model/hash.js';
import { actorKeyOf } from '../../model/site.js';
import type { Table } from '../../model/state.js';
import type { ChainStore } from './chains.js';
import type { RelayLink, RelayNote } from './rows.js';

const MAX_ROWS = 100_000;
const MAX_KEYS = 16;

type ListName = 'notes' | 'links';

const runKey = (act: Act, list: ListName): Hash => hashText(list, actorKeyOf(act));

/**
 * In a log that is out of order, a run's pick-up may be heard of after the write that followed it, or the other way
 * round. This keeps each run's latest notes and links, and each note's first links, so that chains can be joined later.
 */
export class LateLinks {
  private readonly keys: Table<Hash[], Hash>;

  constructor(
    private readonly context: Pick<ShardContext<'relay'>, 'tables' | 'mayBeLate'>,
    private readonly chains: ChainStore,
  ) {
    this.keys = context.tables.openByHash('relay-late-keys', MAX_ROWS);
  }

  onNote(act: Act, note: Hash): void {
    if (this.context.mayBeLate(act.event.store)) this.append(runKey(act, 'notes'), note);
  }

  onLink(act: Act, key: Hash, { note }: RelayLink): void {
    if (!this.context.mayBeLate(act.event.store)) return;
    this.append(runKey(act, 'links'), key);
    if ((this.keys.get(note)?.length ?? 0) < MAX_KEYS) this.append(note, key);
  }

  /** The link that a write continues: `held`, unless that was made after the write. Then the deepest one before it. */
  linkBefore(write: Act, held: Hash | undefined, isTool: boolean): Hash | undefined {
    const { store, time } = write.event;
    if (!this.context.mayBeLate(store) || (this.chains.link(held)?.taken.event.time ?? time) <= time) return held;
    const earlier = this.linksIn(runKey(write, 'links')).filter(
      ([, { taken, tool }]) => taken.event.time <= time && (tool !== undefined) === isTool,
    );
    return earlier.sort(([, a], [, b]) => a.depth - b.depth || a.taken.event.time - b.taken.event.time).at(-1)?.[0];
  }

  /** The notes that the act's run left after it. */
  notesAfter(act: Act): [key: Hash, note: RelayNote][] {
    if (!this.context.mayBeLate(act.event.store)) return [];
    return (this.keys.get(runKey(act, 'notes')) ?? []).flatMap((key): [Hash, RelayNote][] => {
      const note = this.chains.notes.get(key);
      return note && note.left.event.time > act.event.time ? [[key, note]] : [];
    });
  }

  /** The links by which a note was picked up. */
  linksFrom(note: Hash): RelayLink[] {
    return this.linksIn(note).map(([, link]) => link);
  }

  private linksIn(list: Hash): [key: Hash, link: RelayLink][] {
    return (this.keys.get(list) ?? []).flatMap((key): [Hash, RelayLink][] => {
      const link = this.chains.link(key);
      return link ? [[key, link]] : [];
    });
  }

  private append(list: Hash, key: Hash): void {
    const others = this.keys.get(list)?.filter((each) => each !== key) ?? [];
    this.keys.set(list, [...others.slice(1 - MAX_KEYS), key]);
  }
}
