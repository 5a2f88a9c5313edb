import type { Act, Trace } from '../../model/act.js';
import type { ShardContext } from '../../model/detector.js';
import { type Evidence, toEvidence } from '../../model/finding.js';
import type { Hash } from '../../model/hash.js';
import { spaceKeyOf } from '../../model/site.js';
import type { Table } from '../../model/state.js';
import { DAY_MS, HOUR_MS } from '../../model/time.js';

const MAX_SPACES = 20_000;
const MAX_WAITING_SPACES = 500;
const MAX_WAITING = 64;
const MAX_WAIT_MS = 6 * HOUR_MS;
/** The next record may be somewhat later than the latest so far. */
const MARGIN = 1.5;

/** A space's newest event, and the longest that a record has lately been behind that. */
interface Disorder {
  newest: number;
  delayMs: number;
  delayedAt: number;
}

interface WaitingPickup {
  taken: Evidence;
  trace: Trace;
}

const NONE: readonly WaitingPickup[] = [];

/**
 * A write in a cache looks like a note until its writer's miss is heard of. So while a space's records come late, a
 * read of such a write waits for as long as they have been late. No other pick-up waits.
 */
export class DoubtfulPickups {
  private readonly disorder: Table<Disorder, Hash>;
  private readonly waiting: Table<WaitingPickup[], Hash>;

  constructor(private readonly context: Pick<ShardContext<'relay'>, 'tables' | 'mayBeLate'>) {
    this.disorder = context.tables.openByHash('relay-disorder', MAX_SPACES);
    this.waiting = context.tables.openByHash('relay-waiting-pickups', MAX_WAITING_SPACES);
  }

  /** Takes every act, and returns the pick-ups in its space that have waited long enough. */
  takeDue(act: Act): readonly WaitingPickup[] {
    const { store, time } = act.event;
    if (act.isRevised || !this.context.mayBeLate(store)) return NONE;
    const key = spaceKeyOf(act);
    const known = this.disorder.get(key);
    const row =
      known && Math.abs(known.newest - time) <= DAY_MS ? known : { newest: time, delayMs: 0, delayedAt: time };
    row.newest = Math.max(row.newest, time);
    if (row.newest - time >= row.delayMs || row.newest - row.delayedAt > DAY_MS)
      Object.assign(row, { delayMs: row.newest - time, delayedAt: row.newest });
    this.disorder.set(key, row);

    const all = this.waiting.get(key) ?? NONE;
    const due = all.filter(({ trace }) => !this.mayStillCome(act, trace));
    const rest = all.filter((each) => !due.includes(each));
    if (rest.length === 0) this.waiting.delete(key);
    else if (due.length > 0) this.waiting.set(key, rest);
    return due;
  }

  /** Makes a pick-up wait if its note's miss may still come, and returns whether it does. */
  defer(act: Act, trace: Trace): boolean {
    if (!this.mayStillCome(act, trace)) return false;
    const all = this.waiting.get(spaceKeyOf(act)) ?? [];
    if (all.length === MAX_WAITING) return false;
    const { author, time, folder } = trace;
    this.waiting.set(spaceKeyOf(act), [...all, { taken: toEvidence(act), trace: { author, time, folder } }]);
    return true;
  }

  private mayStillCome(act: Act, { time }: Trace): boolean {
    const row = this.disorder.get(spaceKeyOf(act));
    return row !== undefined && Math.abs(row.newest - time) < Math.min(MAX_WAIT_MS, MARGIN * row.delayMs);
  }
}
