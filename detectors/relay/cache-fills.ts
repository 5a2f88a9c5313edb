import type { Act } from '../../model/act.js';
import { targetOf } from '../../model/event.js';
import type { Evidence } from '../../model/finding.js';
import { type Hash, hashText, placeHash, shortHash } from '../../model/hash.js';
import { formOfName } from '../../model/name.js';
import { asEntry, nameOf, parentOf } from '../../model/path.js';
import type { Table, Tables } from '../../model/state.js';
import { DAY_MS, HOUR_MS } from '../../model/time.js';

const MAX_ROWS = 100_000;
/** A write this long after a miss is still a fill, since the missing entry may take long to compute. */
const FILL_MS = DAY_MS;
/** The other files of a cached folder are written within this time of the one that was missed. */
const BATCH_MS = HOUR_MS;
/** A folder counts as a cache for this long after a client read a fill there without listing it first. */
const CACHE_MS = 7 * DAY_MS;
/** A checksum, description or partial upload has its entry's name plus up to two extensions: `a.jar.sha1.tmp`. */
const MAX_SUFFIXES = 2;
const SUFFIX = /\.[\w-]{1,16}$/;
const LAST_NUMBER = /\d{1,15}(?=\D*$)/;

type Fact = 'missed' | 'filled' | 'filled-in' | 'listed' | 'counted-to';

const isPayload = (path: string): boolean => formOfName(nameOf(path)) === 'payload';
const stemOf = (path: string): string => parentOf(path) + nameOf(path).replace(/(?<=.)\..*/s, '');

/** The next name in a numbered series of text files: `note-8.md` after `note-7.md`. */
function nextInSeries(path: string): string | undefined {
  const name = nameOf(path);
  if (formOfName(name) !== 'plain') return undefined;
  const next = name.replace(LAST_NUMBER, (digits) => String(Number(digits) + 1).padStart(digits.length, '0'));
  return next !== name ? parentOf(path) + next : undefined;
}

/** Tells a cache fill from a note. A run fills a cache when it asks for a name, misses, and then writes that name. */
export class CacheFills {
  /**
   * When each client last did each `Fact` at a path, and when a fill in each folder was last read without a listing.
   */
  private readonly times: Table<number, Hash>;
  /** Each folder's first fill, and whether another client has since filled another name there. */
  private readonly fillers: Table<{ client: number; name: number; isShared?: true }, Hash>;

  constructor(tables: Tables) {
    this.times = tables.openByHash('relay-fills', MAX_ROWS);
    this.fillers = tables.openByHash('relay-fillers', MAX_ROWS);
    this.fillers.setAgeRule({ isRenewedByReads: true });
  }

  onMiss(act: Act): void {
    if (!this.happened('counted-to', act, act.event.path, BATCH_MS)) this.record('missed', act, act.event.path);
  }

  /**
   * A run that reads numbered notes until one is missing is looking for the next free number. That is no cache miss.
   */
  onPickup(act: Act): void {
    const next = nextInSeries(act.event.path);
    if (next !== undefined) this.record('counted-to', act, next);
  }

  onList(act: Act): void {
    this.record('listed', act, act.event.path);
  }

  /** Records a write, and returns whether it fills the writer's own miss. */
  recordWrite(act: Evidence): boolean {
    let path = asEntry(targetOf(act.event));
    for (let suffixes = 0; suffixes <= MAX_SUFFIXES; suffixes++, path = path.replace(SUFFIX, '')) {
      if (!this.happened('missed', act, path, FILL_MS)) continue;
      this.record('filled', act, stemOf(path));
      this.record('filled-in', act, parentOf(path));
      this.countFiller(act, path);
      return true;
    }
    return false;
  }

  /** Whether a read is in a folder that has had a fill, and its reader has not listed that. */
  isInCache(read: Act): boolean {
    const folder = parentOf(read.event.path);
    const hasFills = this.fillers.get(placeHash(read.event.store, folder)) !== undefined;
    return hasFills && !this.happened('listed', read, folder, BATCH_MS);
  }

  /** Whether a rename whose destination was not logged, but turned out to be `path`, filled the writer's own miss. */
  isFillByRename(write: Evidence, path: string): boolean {
    const { op, to } = write.event;
    return op === 'move' && to === undefined && this.happened('missed', write, path, FILL_MS);
  }

  /** Whether the writer filled a name in the write's folder at about that time. */
  hasFilledThere(write: Evidence): boolean {
    return this.happened('filled-in', write, parentOf(targetOf(write.event)), BATCH_MS);
  }

  /**
   * Whether the write is part of a cached folder: its writer filled another name there at about the same time. If
   * several clients fill the folder, it is not cached as a whole, and a text file counts only beside a fill with the
   * same stem, as `lib.json` beside `lib.tar.gz`.
   */
  isBesideFill(write: Evidence): boolean {
    if (!this.hasFilledThere(write)) return false;
    const path = targetOf(write.event);
    const isShared = this.fillers.get(placeHash(write.event.store, parentOf(path)))?.isShared;
    return !isShared || isPayload(path) || this.happened('filled', write, stemOf(path), BATCH_MS);
  }

  /**
   * Records the read of a fill, and returns whether the reader found it by listing, which makes it a note after all. A
   * cache's clients know the names that they want, so once one has asked without listing, a listing proves nothing.
   */
  wasDiscovered(read: Act): boolean {
    const { store, path, time } = read.event;
    const folder = placeHash(store, read.folder);
    if (!this.happened('listed', read, parentOf(path), BATCH_MS)) {
      this.times.set(folder, time);
      return false;
    }
    const askedAt = this.times.get(folder) ?? Number.NEGATIVE_INFINITY;
    return time - askedAt > CACHE_MS && !isPayload(path);
  }

  private countFiller(fill: Evidence, path: string): void {
    const key = placeHash(fill.event.store, parentOf(path));
    const [client, name] = [shortHash(clientOf(fill)), shortHash(path)];
    const first = this.fillers.get(key);
    if (!first) this.fillers.set(key, { client, name });
    else if (!first.isShared && first.client !== client && first.name !== name)
      this.fillers.set(key, { ...first, isShared: true });
  }

  private record(fact: Fact, evidence: Evidence, path: string): void {
    this.times.set(keyOf(fact, evidence, path), evidence.event.time);
  }

  private happened(fact: Fact, evidence: Evidence, path: string, withinMs: number): boolean {
    const time = this.times.get(keyOf(fact, evidence, path));
    return time !== undefined && Math.abs(evidence.event.time - time) <= withinMs;
  }
}

/** A client may ask without its credentials and write with them, so its address identifies it, unless it is a run. */
const clientOf = ({ actor }: Evidence): string => (actor.certainty === 'run' ? actor.id : (actor.address ?? actor.id));

function keyOf(fact: Fact, evidence: Evidence, path: string): Hash {
  return hashText(fact, hashText(clientOf(evidence), placeHash(evidence.event.store, asEntry(path))));
}
