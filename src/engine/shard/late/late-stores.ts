import type { Table, Tables } from '../../../../model/state.js';
import { DAY_MS, HOUR_MS } from '../../../../model/time.js';

const MAX_STORES = 1000;
/** A store is treated as late for this long after its last late record. */
const MEMORY_MS = 30 * DAY_MS;
const MAX_WAIT_MS = 6 * HOUR_MS;
/** The next record may be somewhat later than the latest so far. */
const MARGIN = 1.5;

/** All times are on the store's clock. */
interface LateStore {
  firstAt: number;
  lastAt: number;
  /** The longest delay in the day that began at `dayFrom`, and in the day before. */
  delays: [today: number, yesterday: number];
  dayFrom: number;
}

/** Learns which stores' records come late, and by how much. */
export class LateStores {
  private readonly rows: Table<LateStore>;

  constructor(tables: Tables) {
    this.rows = tables.open('late-stores', MAX_STORES);
  }

  takeLate(store: string, time: number, now: number): void {
    this.advance(store, now);
    const row = this.rows.get(store) ?? { firstAt: now, lastAt: now, delays: [0, 0], dayFrom: now };
    row.lastAt = now;
    // No wait would help a record that is older, and its date may be wrong.
    if (now - time <= DAY_MS) row.delays[0] = Math.max(row.delays[0], now - time);
    this.rows.set(store, row);
  }

  /** Call this when the store's clock has moved. */
  advance(store: string, now: number): void {
    const row = this.rows.get(store);
    if (!row || Math.abs(now - row.dayFrom) < DAY_MS) return;
    const yesterday = Math.abs(now - row.lastAt) < DAY_MS ? row.delays[0] : 0;
    if (Math.abs(now - row.lastAt) >= MEMORY_MS) this.rows.delete(store);
    else this.rows.set(store, { ...row, delays: [0, yesterday], dayFrom: now });
  }

  has(store: string): boolean {
    return this.rows.get(store) !== undefined;
  }

  /** Whether its first late record came within the last day. */
  isNew(store: string, now: number): boolean {
    return Math.abs(now - (this.rows.get(store)?.firstAt ?? Number.NaN)) < DAY_MS;
  }

  /** How long after a time the store's records for it can be taken to be complete. */
  waitOf(store: string): number {
    const row = this.rows.get(store);
    return row ? Math.min(MAX_WAIT_MS, MARGIN * Math.max(...row.delays)) : 0;
  }
}
