import type { Listing } from '../../../model/source.js';
import { HOUR_MS, MINUTE_MS, SECOND_MS } from '../../../model/time.js';
import type { IdentifiedFile } from './identity.js';
import type { LogFile } from './log-file.js';
import { areLocal, PathSnapshot, SETTLE_MS, stateOf } from './path-snapshot.js';

/** Even with no sign of a change, there is a full poll this often. */
const MAX_AGE_MS = 10 * MINUTE_MS;
/** A compressed file of this age is not written to again. If it is renamed or replaced, its folder shows that at once. */
const ARCHIVED_AFTER_MS = HOUR_MS;
const ARCHIVED_CHECK_MS = 5 * SECOND_MS;
/** Past the newest this many, a plain file of that age counts as archived too. */
const MAX_LIVE_FILES = 1000;
/** So that checking them takes under 1% of a core, however many there are. */
const CHECK_MS_PER_ARCHIVED_FILE = 2;

/** What a full poll saw. */
interface FullPoll {
  listing: Listing;
  /** When it began, by the source's clock and by that of the file systems. */
  at: number;
  systemTime: number;
  /** When the next of its streams becomes complete. */
  expiresAt: number;
  /** The last written first. */
  files: LogFile[];
  present: IdentifiedFile[];
  /** Every folder, link and name that decided which files match. */
  searched: Set<string>;
}

/** Whether no file waits for anything, such as its identity, the rest of its gzip, or bytes in place of its NULs. */
function isFullyKnown({ files, present }: FullPoll): boolean {
  const known = new Set(
    present
      .filter(({ file, known: { print } }) => (print.gzip ? print.gzip === 'whole' : print.size === file.storedBytes))
      .map(({ file }) => file),
  );
  return files.every((file) => file.storedBytes === 0 || known.has(file));
}

/** A listing that can be given again, for as long as a cheap check shows that a full poll would find the same. */
export class IdleListing {
  private archivedCheckedAt: number;

  /** Undefined if something had only just changed, or a change might not show. */
  static async of(poll: FullPoll): Promise<IdleListing | undefined> {
    const { listing, at, systemTime, files, present, searched } = poll;
    const isSettled = (stats?: LogFile['stats']): boolean => !stats || Number(stats.ctimeMs) < systemTime - SETTLE_MS;
    if (!files.every(({ stats }) => isSettled(stats)) || !isFullyKnown(poll)) return undefined;
    // These are read after the poll, so only their age proves that they did not change during it.
    const folders = await Promise.all(Array.from(searched, stateOf)).catch(() => undefined);
    if (!folders?.every(({ stats }) => isSettled(stats)) || !(await areLocal([...folders, ...files]))) return undefined;

    const newest = new Set(files.slice(0, MAX_LIVE_FILES));
    const archived = new Set(
      present
        .filter(
          ({ file, known }) => (known.print.gzip || !newest.has(file)) && at - file.modifiedAt > ARCHIVED_AFTER_MS,
        )
        .map(({ file }) => file),
    );
    const filePaths = new Set(files.map(({ path }) => path));
    const live = new PathSnapshot([
      ...folders.filter(({ path }) => !filePaths.has(path)),
      ...files.filter((file) => !archived.has(file)),
    ]);
    const expiresAt = Math.min(poll.expiresAt, at + MAX_AGE_MS);
    return new IdleListing(listing, at, expiresAt, live, new PathSnapshot([...archived]));
  }

  private constructor(
    readonly listing: Listing,
    private readonly madeAt: number,
    private readonly expiresAt: number,
    private readonly live: PathSnapshot,
    private readonly archived: PathSnapshot,
  ) {
    this.archivedCheckedAt = madeAt;
  }

  isCurrent(now: number): boolean {
    if (now < this.madeAt || now >= this.expiresAt || !this.live.isCurrent()) return false;
    const everyMs = Math.max(ARCHIVED_CHECK_MS, CHECK_MS_PER_ARCHIVED_FILE * this.archived.size);
    if (Math.abs(now - this.archivedCheckedAt) < everyMs) return true;
    this.archivedCheckedAt = now;
    return this.archived.isCurrent();
  }
}
