import { existsSync } from 'node:fs';
import { chown, mkdir, mkdtemp, readdir, rename, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Readable } from 'node:stream';
import { z } from 'zod';
import { UserError } from '../../../model/errors.js';
import { DATA_FILES, dataPaths, lockDataFolder } from '../../adapters/lmdb/data-folder.js';
import { LmdbStateStore } from '../../adapters/lmdb/lmdb-state-store.js';
import type { Commit, StateSection } from '../../adapters/state-store.js';
import { cannotWrite, syncFolder, writeDurably } from '../../util/durable-file.js';
import { type BackupLabel, InvalidBackupError, ROWS_FOLDER, readBackup } from './backup-file.js';

const CONTENT = [DATA_FILES.marker, DATA_FILES.state, DATA_FILES.snapshots, DATA_FILES.journal];
const UNPACKED = 'unpacked.new';

const rowSchema = z.tuple([z.string(), z.string(), z.string(), z.unknown()]);

export interface RestoredBackup {
  label: BackupLabel;
  /** The folder to which the previous data was moved, if there was any. */
  setAside?: string;
}

/**
 * Restores a backup into a data folder. It unpacks and checks the whole backup before it touches the old data, and
 * deletes none of that. It works inside the folder only, because the folder may be a mount point.
 */
export async function restoreDataFolder(
  open: () => Readable,
  folder: string,
  mayReplace: boolean,
): Promise<RestoredBackup> {
  const release = await lockDataFolder(folder);
  const unpacked = join(folder, UNPACKED);
  try {
    const present = CONTENT.filter((name) => existsSync(join(folder, name)));
    if (present.length > 0 && !mayReplace) {
      throw new UserError(`${folder} holds data already. Add --replace to move that aside, or set another dataDir.`);
    }
    await rm(unpacked, { recursive: true, force: true });
    const label = await unpack(open, unpacked);
    await chownToFolderOwner(folder, unpacked);
    return { label, setAside: await swapIn(folder, unpacked, present) };
  } catch (error) {
    throw error instanceof UserError ? error : cannotWrite(folder, error);
  } finally {
    await rm(unpacked, { recursive: true, force: true });
    await release();
  }
}

async function unpack(open: () => Readable, folder: string): Promise<BackupLabel> {
  const paths = dataPaths(folder);
  for (const each of [paths.snapshots, paths.journal]) await mkdir(each, { recursive: true, mode: 0o700 });
  const state = new LmdbStateStore(paths.state);
  const label = await readBackup(open, async ([path, content]) => {
    if (path.startsWith(`${ROWS_FOLDER}/`)) return state.commit(parseRows(content));
    await mkdir(dirname(join(folder, path)), { recursive: true, mode: 0o700 });
    await writeDurably(join(folder, path), content);
  }).finally(() => state.close());
  if (!existsSync(paths.marker)) throw new InvalidBackupError(`it lacks ${DATA_FILES.marker}`);
  await syncFolder(paths.journal);
  return label;
}

function parseRows(lines: Buffer): Commit {
  const commit: Commit = {};
  try {
    for (const line of lines.toString().split('\n').slice(0, -1)) {
      const [section, table, key, value] = rowSchema.parse(JSON.parse(line));
      commit[section as StateSection] ??= [];
      commit[section as StateSection]?.push({ table, key, value });
    }
  } catch {
    throw new InvalidBackupError('its state is damaged');
  }
  return commit;
}

/** When root runs the restore, the files must still belong to the daemon's user, who owns the folder. */
async function chownToFolderOwner(folder: string, unpacked: string): Promise<void> {
  if (process.getuid?.() !== 0) return;
  const { uid, gid } = await stat(folder);
  const { lock } = dataPaths(folder);
  const files = (await readdir(unpacked, { recursive: true })).map((path) => join(unpacked, path));
  for (const file of [...files, lock, `${lock}-lock`]) await chown(file, uid, gid);
}

/** The renames are not atomic together, so a flag file keeps the daemon from starting on a mix of old and new. */
async function swapIn(folder: string, unpacked: string, present: string[]): Promise<string | undefined> {
  const { restoring } = dataPaths(folder);
  await writeDurably(restoring, '');
  const aside = present.length > 0 ? await mkdtemp(join(folder, 'replaced-')) : undefined;
  if (aside) for (const name of present) await rename(join(folder, name), join(aside, name));
  for (const name of [...CONTENT, `${DATA_FILES.state}-lock`]) await rename(join(unpacked, name), join(folder, name));
  await syncFolder(folder);
  await rm(restoring);
  await syncFolder(folder);
  return aside;
}
