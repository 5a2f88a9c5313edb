import { StreamMoved } from '../../../model/source.js';
import { MINUTE_MS } from '../../../model/time.js';
import {
  beginsWith,
  type ContentSamples,
  grownFrom,
  isUnchangedSince,
  sampleContent,
  samplesAgree,
} from './content-samples.js';
import type { KnownFile, KnownFiles } from './known-files.js';
import type { LogFile } from './log-file.js';
import { isNamedAfter, uncompressedName } from './names.js';

/** How long a file may look shorter than it is. NFS clients keep a file's size for up to a minute. */
const STALE_SIZE_MS = MINUTE_MS;
/** Content this short may be one line, which a server can write again after a truncation. */
const MAX_REPEATABLE_BYTES = 128;
/** A compressed file that has given nothing, and has not changed for this long, is no longer being written. */
const STALLED_MS = MINUTE_MS;
/** New files are sampled this many at a time, since a first listing of thousands mostly waits for the thread pool. */
const SAMPLED_AT_ONCE = 16;

export interface IdentifiedFile {
  file: LogFile;
  known: KnownFile;
}

interface UnknownFile {
  file: LogFile;
  print: ContentSamples;
}

export interface IdentityContext {
  knownFiles: KnownFiles;
  now: number;
  /** An id that no other file or stream of any source has had, made from something that tells this file apart. */
  newId(seed: string): string;
  /** The file is left out of this poll, and looked at again in the next. */
  failed(file: LogFile, error: unknown): void;
}

/**
 * Says which stream each file holds. Content decides; an inode only says where to look first, because inodes are
 * reused, copied from and truncated. In order, a file is:
 *
 * 1. the known file with its inode, if it still begins with what that held;
 * 2. a file that has gone, if it begins with all that one held (renamed, compressed, replaced by a longer copy, or
 *    back at its full size);
 * 3. a truncated file's copy, or a compressed file in the making, if it is alike as far as it goes;
 * 4. left for later, if it has just become shorter and is alike as far as it goes, as happens on NFS and SMB;
 * 5. a copy of a present file, if it repeats that one's start and is named after it;
 * 6. new.
 */
export async function identify(files: LogFile[], context: IdentityContext): Promise<IdentifiedFile[]> {
  const matcher = new FileMatcher(context);
  let unknowns = await matcher.matchInodes(files);
  // Oldest first, as rotation goes. An original is never newer than its copy, and never has a longer name.
  const byName = (a: UnknownFile, b: UnknownFile): number => a.file.path.length - b.file.path.length;
  unknowns.sort((a, b) => a.file.modifiedAt - b.file.modifiedAt || byName(a, b));
  unknowns = await matcher.unmatchedAfter(unknowns, (unknown) => matcher.matchGone(unknown));
  unknowns = await matcher.unmatchedAfter(unknowns, (unknown) => matcher.matchPartialCopy(unknown, unknowns));
  unknowns = unknowns.filter((unknown) => !matcher.mayGrowBack(unknown));
  await matcher.unmatchedAfter(unknowns.sort(byName), (unknown) => matcher.addAsCopyOrNew(unknown));
  context.knownFiles.prune(context.now);
  return matcher.present;
}

/** Applies the rules of `identify` to the files of one poll. */
class FileMatcher {
  readonly present: IdentifiedFile[] = [];
  private readonly gone = new Set<KnownFile>();
  /** The first `indexedCount` of `present`, by their first sample. */
  private readonly presentByStart = new Map<string | undefined, IdentifiedFile[]>();
  private indexedCount = 0;
  private hasFileMoved = false;

  constructor(private readonly context: IdentityContext) {}

  /** Rule 1. Returns the files that it does not match. */
  async matchInodes(files: LogFile[]): Promise<UnknownFile[]> {
    const { knownFiles } = this.context;
    const unclaimed = new Map(files.map((file) => [file.inode, file]));
    // Where several files hold one stream, the largest is matched first, so it is the one that continues the stream.
    for (const known of knownFiles.all().sort((a, b) => b.print.size - a.print.size || a.path.length - b.path.length)) {
      const file = unclaimed.get(known.inode);
      if (!file || known.goneAt !== undefined) this.markGone(known, known.wasTruncated);
      else if (await this.attempt(file, () => this.matchInode(file, known))) unclaimed.delete(known.inode);
    }
    return this.sample([...unclaimed.values()].filter((file) => file.storedBytes > 0));
  }

  async unmatchedAfter(
    unknowns: UnknownFile[],
    rule: (unknown: UnknownFile) => Promise<boolean>,
  ): Promise<UnknownFile[]> {
    const left: UnknownFile[] = [];
    for (const unknown of unknowns) {
      if (!(await this.attempt(unknown.file, () => rule(unknown)))) left.push(unknown);
    }
    return left;
  }

  /** Rule 2. A file that was deleted and is only held open counts as gone. */
  async matchGone(unknown: UnknownFile): Promise<boolean> {
    const { file, print } = unknown;
    const deleted = this.present.filter((other) => other.file.isDeleted).map((other) => other.known);
    const candidates = [...this.gone, ...deleted]
      .filter((known) => known.print.size > 0 && known.print.size <= print.size && samplesAgree(print, known.print))
      .filter((known) => !(known.wasTruncated && known.path === file.path && known.print.size <= MAX_REPEATABLE_BYTES))
      .sort((a, b) => b.print.size - a.print.size);
    for (const known of candidates) {
      if (!(await beginsWith(file, print, known.print))) continue;
      if (known.print.size === print.size) return this.takeOver(unknown, known);
      // A stream that held only a banner fits many files. Only one may continue it, and that one must not be a copy.
      const isOutgrown = this.context.knownFiles.othersOf(known).some((other) => other.print.size > known.print.size);
      if (!isOutgrown) return !(await this.originalOf(unknown)) && this.takeOver(unknown, known);
    }
    return false;
  }

  /** Rule 3. Lines written between the copy and the truncation are in no file, though they may have been read. */
  async matchPartialCopy(unknown: UnknownFile, others: UnknownFile[]): Promise<boolean> {
    const { file, print } = unknown;
    const known = [...this.gone].find(
      (gone) =>
        (gone.wasTruncated || print.gzip === 'cut') &&
        print.ladder.length > 0 &&
        print.size < gone.print.size &&
        samplesAgree(print, gone.print) &&
        isNamedAfter(file.path, gone.path),
    );
    if (!known) return false;
    // If another file begins the same way, the match may be only a banner. Reading twice is better than not reading.
    const unrelated = [
      ...this.context.knownFiles.all().filter((other) => other.stream !== known.stream),
      ...others.filter((other) => uncompressedName(other.file.path) !== uncompressedName(file.path)),
    ];
    const isCommon = unrelated.some(
      (other) => other.print.ladder.length >= print.ladder.length && samplesAgree(print, other.print),
    );
    return !isCommon && this.takeOver(unknown, known);
  }

  /** Rule 4. A real truncation ends the wait as soon as a copy is found, or the new content differs. */
  mayGrowBack({ file, print }: UnknownFile): boolean {
    return [...this.gone].some(
      (known) =>
        known.inode === file.inode &&
        Math.abs(this.context.now - (known.goneAt ?? 0)) < STALE_SIZE_MS &&
        print.size < known.print.size &&
        samplesAgree(print, known.print),
    );
  }

  /** Rules 5 and 6. */
  async addAsCopyOrNew(unknown: UnknownFile): Promise<boolean> {
    const { file, print } = unknown;
    if (print.size === 0 && print.gzip === 'cut' && this.context.now - file.modifiedAt >= STALLED_MS) {
      throw new Error('it is compressed, and nothing of it can be read; `spoor parse` on it says why');
    }
    // Wait for the next poll: a file with no content could be any stream, and so could any after one has just moved.
    if (print.size === 0 || this.hasFileMoved) return true;
    const original = await this.originalOf(unknown);
    return this.add(unknown, original ? { stream: original.stream, isRotated: true } : {});
  }

  private async sample(files: LogFile[]): Promise<UnknownFile[]> {
    const prints = new Map<LogFile, ContentSamples>();
    const sampleOne = (file: LogFile): Promise<boolean> =>
      this.attempt(file, async () => {
        prints.set(file, await file.whileOpen(() => sampleContent(file)));
        return true;
      });
    for (let at = 0; at < files.length; at += SAMPLED_AT_ONCE) {
      await Promise.all(files.slice(at, at + SAMPLED_AT_ONCE).map(sampleOne));
    }
    return files.flatMap((file) => {
      const print = prints.get(file);
      return print ? { file, print } : [];
    });
  }

  /** The present files that may begin as this content does. Comparing each new file with all would take minutes. */
  private presentLike({ ladder: [start] }: ContentSamples): readonly IdentifiedFile[] {
    if (start === undefined) return this.present;
    for (const each of this.present.slice(this.indexedCount)) {
      const [key] = each.known.print.ladder;
      const alike = this.presentByStart.get(key) ?? [];
      alike.push(each);
      this.presentByStart.set(key, alike);
    }
    this.indexedCount = this.present.length;
    return [...(this.presentByStart.get(start) ?? []), ...(this.presentByStart.get(undefined) ?? [])];
  }

  private async originalOf({ file, print }: UnknownFile): Promise<KnownFile | undefined> {
    for (const { file: original, known } of this.presentLike(print)) {
      if (!samplesAgree(print, known.print) || !isNamedAfter(file.path, original.path)) continue;
      if (await beginsWith(original, known.print, print)) return known;
      if (!(await isUnchangedSince(original, known.print)))
        throw new StreamMoved('its original was truncated just now');
    }
    return undefined;
  }

  private async matchInode(file: LogFile, known: KnownFile): Promise<boolean> {
    const { knownFiles, now } = this.context;
    // The stamp can miss a change in a held file, which is being written, and in one that ends in NULs.
    const mayHaveChanged = !known.print.gzip && (file.isHeld || known.print.size < file.storedBytes);
    const isSuspect = file.stamp !== known.stamp || mayHaveChanged;
    const print = isSuspect ? await grownFrom(file, known.print, now) : known.print;
    if (!print) {
      this.markGone(known, file.path === known.path);
      return false;
    }
    if (print.size > known.print.size && !(await this.mayContinueStream({ file, print }, known))) {
      knownFiles.forget(known);
      return false;
    }
    const isRotated = known.isRotated || isNamedAfter(file.path, known.path);
    this.present.push({
      file,
      known: knownFiles.save(known, { path: file.path, stamp: file.stamp, print, isRotated }),
    });
    return true;
  }

  /** False for a copy still being made, and for a file that only began like the stream. Both are matched anew. */
  private async mayContinueStream({ file, print }: UnknownFile, known: KnownFile): Promise<boolean> {
    for (const other of this.context.knownFiles.othersOf(known)) {
      if (other.print.size < known.print.size) continue;
      if (isNamedAfter(file.path, other.path) || !(await beginsWith(file, print, other.print))) return false;
    }
    return true;
  }

  private markGone(known: KnownFile, wasTruncated: boolean | undefined): void {
    this.gone.add(this.context.knownFiles.save(known, { goneAt: known.goneAt ?? this.context.now, wasTruncated }));
  }

  private takeOver(unknown: UnknownFile, known: KnownFile): true {
    this.gone.delete(known);
    const isRotated = unknown.file.path === known.path ? known.isRotated : isNamedAfter(unknown.file.path, known.path);
    return this.add(unknown, { stream: known.stream, isRotated });
  }

  private add({ file, print }: UnknownFile, inherited: Partial<KnownFile>): true {
    const { path, inode, stamp } = file;
    const key = this.context.newId(`${inode} ${print.ladder[0]}`);
    const known = this.context.knownFiles.save({ key, stream: key, path, inode, stamp, print, ...inherited });
    this.present.push({ file, known });
    return true;
  }

  /** Runs a step, and returns whether the file needs no further rule. After a failure, it waits for the next poll. */
  private async attempt(file: LogFile, step: () => Promise<boolean>): Promise<boolean> {
    try {
      return await step();
    } catch (error) {
      if (error instanceof StreamMoved) this.hasFileMoved = true;
      else this.context.failed(file, error);
      return true;
    }
  }
}
