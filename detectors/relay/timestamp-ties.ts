import type { Act } from '../../model/act.js';
import type { ShardContext } from '../../model/detector.js';
import type { Hash } from '../../model/hash.js';
import { actorKeyOf, spaceKeyOf } from '../../model/site.js';
import type { Table } from '../../model/state.js';
import { DAY_MS, SECOND_MS } from '../../model/time.js';
import type { RelayLink, RelayNote } from './rows.js';

const MAX_ROWS = 100_000;
/** A read this soon after a write could just as well have been logged in the same second. */
const CLOSE_MS = 10 * SECOND_MS;
/** Once a space's runs were seen to write before they read, that is assumed for this long. */
const MEMORY_MS = 7 * DAY_MS;

/**
 * Decides whether a run's read came before its write, when both are logged in the same second and the log, like S3's,
 * does not keep their order. A write continues a chain only if the read came first.
 */
export class TimestampTies {
  /** When each run wrote without a pick-up before, and when each space last had such a run read right afterwards. */
  private readonly times: Table<number, Hash>;

  constructor(private readonly context: Pick<ShardContext<'relay'>, 'tables' | 'keepsOrder'>) {
    this.times = context.tables.openByHash('relay-ties', MAX_ROWS);
  }

  onWriteWithoutPickup(act: Act): void {
    if (!this.context.keepsOrder(act.event.store)) this.times.set(actorKeyOf(act), act.event.time);
  }

  /** Notes a run that wrote and then at once read an entry that was there before: in this space, runs write first. */
  onPickup(act: Act, { left }: RelayNote): void {
    const wroteAt = this.times.get(actorKeyOf(act));
    if (wroteAt === undefined || left.event.time >= wroteAt) return;
    const gap = act.event.time - wroteAt;
    if (gap > 0 && gap <= CLOSE_MS) this.times.set(spaceKeyOf(act), act.event.time);
  }

  /**
   * Whether the read logged before an overwrite may really be a check after it, since it has the new version's size.
   */
  mayBeReadBack({ event }: Act, { taken }: RelayLink): boolean {
    const isAlike = taken.event.time === event.time && event.bytes !== undefined && taken.event.bytes === event.bytes;
    return isAlike && !this.context.keepsOrder(event.store);
  }

  /**
   * The depth of the chain that a note continues. If the pick-up and the note may be in the wrong order, it is half a
   * step less, or 0 in a space whose runs are known to write first.
   */
  depthBefore(act: Act, { left }: RelayNote, { taken, depth }: RelayLink): number {
    if (taken.event.time !== left.event.time || this.context.keepsOrder(act.event.store)) return depth;
    const seenAt = this.times.get(spaceKeyOf(act));
    return seenAt !== undefined && act.event.time - seenAt <= MEMORY_MS ? 0 : depth - 0.5;
  }
}
