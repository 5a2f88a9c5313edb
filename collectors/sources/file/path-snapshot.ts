import { type BigIntStats, type Stats, statSync } from 'node:fs';
import { stat, statfs } from 'node:fs/promises';
import { dirname } from 'node:path';
import { SECOND_MS } from '../../../model/time.js';
import { isMissing } from './log-file.js';

/** Linux's numbers for ext2 to ext4, XFS, Btrfs, ZFS, F2FS, tmpfs and overlayfs. */
const LOCAL_FILE_SYSTEMS = new Set([0xef53, 0x58465342, 0x9123683e, 0x2fc12fc1, 0xf2f52010, 0x01021994, 0x794c7630]);
/** Two changes within one tick of a file system's clock have the same time. The coarsest tick here is a second. */
export const SETTLE_MS = 2 * SECOND_MS;

export interface PathState {
  path: string;
  /** Undefined if nothing is there. */
  stats?: BigIntStats;
}

interface Stamp {
  path: string;
  stats?: Pick<Stats, 'dev' | 'ino' | 'size' | 'ctimeMs'>;
}

export async function stateOf(path: string): Promise<PathState> {
  const stats = await stat(path, { bigint: true }).catch((error) => {
    if (!isMissing(error)) throw error;
    return undefined;
  });
  return { path, stats };
}

/** A path that is missing is judged by the nearest folder above it. */
async function isLocal(path: string): Promise<boolean> {
  return statfs(path).then(
    ({ type }) => LOCAL_FILE_SYSTEMS.has(type),
    (error) => isMissing(error) && dirname(path) !== path && isLocal(dirname(path)),
  );
}

/** Whether a blocking `stat` of these paths is safe. On a network mount it can hang, and give old figures too. */
export async function areLocal(states: PathState[]): Promise<boolean> {
  const byDevice = new Map(states.map(({ path, stats }) => [stats?.dev ?? path, path]));
  return process.platform === 'linux' && (await Promise.all(Array.from(byDevice.values(), isLocal))).every(Boolean);
}

function stampOf({ path, stats }: PathState): Stamp {
  if (!stats) return { path };
  const { dev, ino, size, ctimeMs } = stats;
  return { path, stats: { dev: Number(dev), ino: Number(ino), size: Number(size), ctimeMs: Number(ctimeMs) } };
}

/** It blocks, because that takes a tenth of the CPU time of a call through the thread pool. */
function isAsStamped({ path, stats: was }: Stamp): boolean {
  try {
    const now = statSync(path, { throwIfNoEntry: false });
    if (!now || !was) return now === was;
    return (
      now.ino === was.ino && now.dev === was.dev && now.size === was.size && Math.abs(now.ctimeMs - was.ctimeMs) <= 1
    );
  } catch {
    return false;
  }
}

/**
 * Some local files and folders as they once were. Any write, truncation, rename or change of rights shows in a file's
 * ctime, and any new or removed name in its folder's. Unlike inotify, this sees through links and swapped mounts.
 */
export class PathSnapshot {
  private readonly stamps: Stamp[];

  /** Each path must have been unchanged for `SETTLE_MS` when its state was read. */
  constructor(states: PathState[]) {
    this.stamps = states.map(stampOf);
  }

  get size(): number {
    return this.stamps.length;
  }

  isCurrent(): boolean {
    return this.stamps.every(isAsStamped);
  }
}
