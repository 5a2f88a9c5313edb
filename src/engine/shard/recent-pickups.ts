import type { Handoff, Pickup } from '../../../model/act.js';
import { type Hash, shortHash } from '../../../model/hash.js';
import { NO_ROW, withRoom } from '../../../model/hash-index.js';
import { parentOf } from '../../../model/path.js';
import type { Site } from '../../../model/site.js';
import { HOUR_MS } from '../../../model/time.js';
import type { BoundedRows, Columns } from '../state/bounded-rows.js';
import type { StateTables } from '../state/tables.js';
import type { EventAct } from './event-act.js';

const MAX_ACTORS = 250_000;
const MAX_FOLDERS_PER_ACTOR = 4;
/** A write that comes later than this after a pick-up is not taken for an answer to it. */
const MEMORY_MS = 6 * HOUR_MS;

type KeyedAct = Pick<EventAct, 'event' | 'site' | 'actorKey'>;
type FolderHashes = Pick<Site, 'here' | 'above'>;

/**
 * An actor's pick-ups, the latest last. In a log that is out of order, `since` is the first of its pick-ups in the
 * folder with no long gap between them.
 */
type PickupRow = (Pickup & FolderHashes & { since?: number })[];

/** A row has a slot for each folder, and a slot has these numbers. `TURN` counts up in a row, and is 0 for a free slot. */
const [TURN, HERE, ABOVE, TIME, SINCE, NUMBERS] = [0, 1, 2, 3, 4, 5];
const [FOLDER, AUTHOR, TEXTS] = [0, 1, 2];

const firstSlotOf = (row: number): number => row * MAX_FOLDERS_PER_ACTOR;

function hashesOf(folder: string, site: Site): FolderHashes {
  return folder === site.folder ? site : { here: shortHash(folder), above: shortHash(parentOf(folder)) };
}

/** Remembers where each actor last picked something up, so that its next write there can count as an answer. */
export class RecentPickups implements Columns<PickupRow> {
  private readonly rows: BoundedRows<PickupRow, Hash>;
  /** Nearly every read comes here, and these take a pick-up without allocating. */
  private numbers: Float64Array = new Float64Array(0);
  private readonly texts: string[] = [];

  constructor(tables: StateTables) {
    this.rows = tables.openRows('pickups', MAX_ACTORS, this);
    this.rows.setAgeRule({});
  }

  record({ event: { time }, site, actorKey }: KeyedAct, { trace }: Handoff, keepsOrder: boolean): void {
    const row = this.rows.change(actorKey);
    const { here, above } = hashesOf(trace.folder, site);
    this.makeRoom(row);
    const slot = this.takeSlot(row, here);
    const { numbers, texts } = this;
    const at = slot * NUMBERS;
    const isKnown = numbers[at + HERE] === here;
    if (!keepsOrder) numbers[at + SINCE] = isKnown ? this.sinceWith(slot, time) : time;
    if (!keepsOrder && isKnown && time < this.numberIn(slot, TIME)) return;
    numbers[at + HERE] = here;
    numbers[at + ABOVE] = above;
    numbers[at + TIME] = time;
    texts[slot * TEXTS + FOLDER] = trace.folder;
    texts[slot * TEXTS + AUTHOR] = trace.author.id;
  }

  /** The latest pick-up of the act's actor in its folder or next to it. */
  near({ event: { time }, site, actorKey }: KeyedAct): Pickup | undefined {
    const row = this.rows.find(actorKey);
    if (row === NO_ROW) return undefined;
    let latest: number | undefined;
    for (let slot = firstSlotOf(row), turn = 0; slot < firstSlotOf(row + 1); slot++) {
      if (this.numberIn(slot, TURN) <= turn || !this.isNextTo(slot, site) || !this.isRecentAt(slot, time)) continue;
      latest = slot;
      turn = this.numberIn(slot, TURN);
    }
    if (latest === undefined) return undefined;
    const pickup = this.pickupIn(latest);
    if (pickup.time > time) pickup.time = this.sinceOf(latest) ?? pickup.time;
    return pickup;
  }

  read(row: number): PickupRow {
    return Array.from({ length: MAX_FOLDERS_PER_ACTOR }, (_, index) => firstSlotOf(row) + index)
      .filter((slot) => this.numberIn(slot, TURN) > 0)
      .sort((a, b) => this.numberIn(a, TURN) - this.numberIn(b, TURN))
      .map((slot) => {
        const { folder, time, author } = this.pickupIn(slot);
        const [here, above] = [this.numberIn(slot, HERE), this.numberIn(slot, ABOVE)];
        return { folder, time, author, here, above, since: this.sinceOf(slot) };
      });
  }

  save(row: number): PickupRow {
    return this.read(row);
  }

  restore(row: number, saved: unknown): void {
    this.makeRoom(row);
    (saved as PickupRow).forEach(({ folder, time, author, here, above, since = Number.NaN }, index) => {
      const slot = firstSlotOf(row) + index;
      this.numbers.set([index + 1, here, above, time, since], slot * NUMBERS);
      this.texts[slot * TEXTS + FOLDER] = folder;
      this.texts[slot * TEXTS + AUTHOR] = author;
    });
  }

  clear(row: number): void {
    const [first, end] = [firstSlotOf(row), firstSlotOf(row + 1)];
    this.numbers.fill(0, first * NUMBERS, end * NUMBERS);
    this.texts.fill('', first * TEXTS, end * TEXTS);
  }

  private makeRoom(row: number): void {
    const slots = firstSlotOf(row + 1);
    this.numbers = withRoom(this.numbers, slots * NUMBERS);
    while (this.texts.length < slots * TEXTS) this.texts.push('');
  }

  /** Gives the next turn to the folder's slot, else to a free one, else to the one that has waited longest. */
  private takeSlot(row: number, here: number): number {
    let own: number | undefined;
    let oldest = firstSlotOf(row);
    let lastTurn = 0;
    for (let slot = oldest; slot < firstSlotOf(row + 1); slot++) {
      const turn = this.numberIn(slot, TURN);
      if (this.numberIn(slot, HERE) === here) own = slot;
      if (turn < this.numberIn(oldest, TURN)) oldest = slot;
      if (turn > lastTurn) lastTurn = turn;
    }
    const slot = own ?? oldest;
    if (this.numberIn(slot, TURN) === 0) this.numbers[slot * NUMBERS + SINCE] = Number.NaN;
    this.numbers[slot * NUMBERS + TURN] = lastTurn + 1;
    return slot;
  }

  private numberIn(slot: number, field: number): number {
    return this.numbers[slot * NUMBERS + field] as number;
  }

  private pickupIn(slot: number): Pickup {
    const folder = this.texts[slot * TEXTS + FOLDER] as string;
    return { folder, time: this.numberIn(slot, TIME), author: this.texts[slot * TEXTS + AUTHOR] as string };
  }

  private sinceOf(slot: number): number | undefined {
    const since = this.numberIn(slot, SINCE);
    return Number.isNaN(since) ? undefined : since;
  }

  private sinceWith(slot: number, time: number): number {
    const latest = this.numberIn(slot, TIME);
    if (time - latest > MEMORY_MS) return time;
    const since = this.sinceOf(slot) ?? latest;
    return since - time > MEMORY_MS ? since : Math.min(since, time);
  }

  private isNextTo(slot: number, { here, above }: FolderHashes): boolean {
    const itsAbove = this.numberIn(slot, ABOVE);
    return itsAbove === above || itsAbove === here || this.numberIn(slot, HERE) === above;
  }

  private isRecentAt(slot: number, time: number): boolean {
    return time - this.numberIn(slot, TIME) <= MEMORY_MS && (this.sinceOf(slot) ?? time) <= time;
  }
}
