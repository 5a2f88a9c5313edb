import type { Act } from '../../../../model/act.js';
import { targetOf } from '../../../../model/event.js';
import type { Hash } from '../../../../model/hash.js';
import { formOfName, isOpaque } from '../../../../model/name.js';
import { folderKeyOf } from '../../../../model/site.js';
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
    const key = folderKeyOf(read);
    const hour = Math.floor(read.event.time / HOUR_MS);
    const row = this.folders.get(key);
    const reads = row?.[0] === hour ? row[1] : 0;
    if (reads === MAX_READS_AN_HOUR) return false;
    this.folders.set(key, [hour, reads + 1]);
    return mayBeNote(read);
  }
}

function mayBeNote(read: Act): boolean {
  // Most entries lie right in their folder, and then the extension may settle it without taking the name apart.
  const below = targetOf(read.event).slice(read.folder.length);
  if (!below.includes('/') && formOfName(below) === 'payload') return false;
  const { name } = read.entry;
  return name.form !== 'payload' && !isOpaque(name);
}
