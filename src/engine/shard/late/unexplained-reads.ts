import type { Act } from '../../../../model/act.js';
import { type Hash, placeHash } from '../../../../model/hash.js';
import { isOpaque } from '../../../../model/name.js';
import type { Table, Tables } from '../../../../model/state.js';
import { HOUR_MS } from '../../../../model/time.js';

const MAX_FOLDERS = 10_000;
/** So that a busy folder costs one look-up for each read. */
const MAX_READS_AN_HOUR = 32;

/**
 * Picks the few reads that a store keeps before it is known to be late. A note that is read and has no known writer
 * may be the first sign of a write whose record is still to come.
 */
export class UnexplainedReads {
  private readonly folders: Table<[hour: number, reads: number], Hash>;

  constructor(tables: Tables) {
    this.folders = tables.openByHash('unexplained-reads', MAX_FOLDERS);
    this.folders.setAgeRule({});
  }

  /** Counts a read that had no handoff. Returns whether its folder has room for it, and its name could be a note's. */
  admits(read: Act): boolean {
    const { store, time } = read.event;
    const key = placeHash(store, read.folder);
    const hour = Math.floor(time / HOUR_MS);
    const row = this.folders.get(key);
    const reads = row?.[0] === hour ? row[1] : 0;
    if (reads === MAX_READS_AN_HOUR) return false;
    this.folders.set(key, [hour, reads + 1]);
    const { name } = read.entry;
    return name.form !== 'payload' && !isOpaque(name);
  }
}
