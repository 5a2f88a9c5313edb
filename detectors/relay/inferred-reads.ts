import type { Act } from '../../model/act.js';
import { isSameActor } from '../../model/actor.js';
import type { PickupWay } from '../../model/finding.js';
import { type Hash, hashText } from '../../model/hash.js';
import { spaceKeyOf } from '../../model/site.js';
import type { Table, Tables } from '../../model/state.js';

const MAX_SPACES = 100_000;
const MAX_FOLDERS = 50_000;
/** Blind overwrites grow a file half of the time at most. Runs that add to files grow them far more often. */
const MIN_GROWING_SHARE = 2 / 3;
/** The counts are halved at this total, so that they describe a folder as it is now. */
const MAX_OVERWRITES = 64;

/** Whether a space's log has shown reads, or only listings. */
type LoggedLook = 'read' | 'list';

/** How many bytes a write added to another actor's entry; undefined if it replaced none, or the log has no sizes. */
export function bytesAdded({ event, actor, replaced }: Act): number | undefined {
  if (event.op !== 'write' || event.bytes === undefined || replaced?.bytes === undefined) return undefined;
  return isSameActor(replaced.author, actor) ? undefined : event.bytes - replaced.bytes;
}

/**
 * Infers pick-ups in a space whose log shows no reads, such as a Git history. There, a run that lengthens or deletes
 * another run's file has presumably read it.
 */
export class InferredReads {
  private readonly loggedLooks: Table<LoggedLook, Hash>;
  private readonly overwrites: Table<{ all: number; growing: number }, Hash>;

  constructor(tables: Tables) {
    this.loggedLooks = tables.openByHash('relay-shown-reads', MAX_SPACES);
    this.loggedLooks.setAgeRule({ isRenewedByReads: true });
    this.overwrites = tables.openByHash('relay-overwrites', MAX_FOLDERS);
  }

  /** Notes whether the log shows reads or listings, by any actor. */
  observe(act: Act): void {
    const { event, space, via } = act;
    const { op, path } = event;
    // A clone names only the repository, so it does not show that entries' reads are logged.
    if (op !== 'list' && (op !== 'read' || via || path.length <= space.length)) return;
    const key = spaceKeyOf(act);
    const shown = this.loggedLooks.get(key);
    if (shown !== 'read' && shown !== op) this.loggedLooks.set(key, op);
  }

  /** The pick-up that a write or delete of another run's entry stands for, if any. */
  inferPickup(act: Act): PickupWay | undefined {
    const space = spaceKeyOf(act);
    const shown = this.loggedLooks.get(space);
    if (shown === 'read') return undefined;
    // A log that shows listings would show reads too, so a run that deletes entries unread is only tidying up.
    if (act.event.op === 'delete') return shown === 'list' ? undefined : 'removed';
    const growth = bytesAdded(act);
    if (growth === undefined) return undefined;

    const key = hashText(act.folder, space);
    const { all, growing } = this.overwrites.get(key) ?? { all: 0, growing: 0 };
    const kept = all < MAX_OVERWRITES ? 1 : 0.5;
    const counts = { all: all * kept + 1, growing: growing * kept + Number(growth > 0) };
    this.overwrites.set(key, counts);
    return growth > 0 && counts.growing >= MIN_GROWING_SHARE * counts.all ? 'added-to' : undefined;
  }
}
