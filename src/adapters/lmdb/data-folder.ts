import { existsSync, statSync } from 'node:fs';
import { access, constants, mkdir, readFile } from 'node:fs/promises';
import { dirname, join, sep } from 'node:path';
import { z } from 'zod';
import { messageOf, UserError } from '../../../model/errors.js';
import { assertFreeSpace, cannotWrite, writeDurably } from '../../util/durable-file.js';
import type { StateStore } from '../state-store.js';
import { assertReadable, damagedFileError, LmdbStateStore } from './lmdb-state-store.js';
import { tryLock, type Unlock } from './lock.js';

/** The format version of the data folder and its rows. Raise it when an earlier release would misread either. */
export const DATA_FORMAT = 2;

/** What spoor keeps in a data folder, which may hold other things too. */
export const DATA_FILES = {
  marker: 'format.json',
  state: 'state.mdb',
  /** The files of the engine's last snapshot. Format 1 has none, as it keeps every row in `state`. */
  snapshots: 'state-snapshots',
  journal: 'journal',
  lock: 'lock.mdb',
  /** Exists only while a restore is putting its files in place. */
  restoring: 'restoring',
} as const;

/** Enough for two empty databases with their locks. */
const INITIAL_BYTES = 48 * 2 ** 10;

const markerSchema = z.object({ format: z.int().positive() });

/** Another process holds the folder. */
export class FolderInUse extends UserError {}

export interface DataFolder {
  state: StateStore;
  journalPath: string;
  /** Call it before a commit that an earlier release would misread. That release then refuses the folder. */
  raiseFormat(): Promise<void>;
  close(): Promise<void>;
}

export function dataPaths(folder: string): Record<keyof typeof DATA_FILES, string> {
  const paths = Object.entries(DATA_FILES).map(([role, name]) => [role, join(folder, name)]);
  return Object.fromEntries(paths);
}

function sizeOf(file: string): number {
  return statSync(file, { throwIfNoEntry: false })?.size ?? 0;
}

function unusableFor(folder: string): (error: unknown) => never {
  return (error) => {
    if (error instanceof UserError) throw error;
    throw new UserError(`cannot use ${folder}: ${messageOf(error)}. Set dataDir to a folder that this user can write.`);
  };
}

/** Throws unless this version can open the folder, or make it. It is safe beside a running daemon. */
export async function checkDataFolder(folder: string): Promise<void> {
  await Promise.all([checkWritable(folder), checkContent(folder)]).catch(unusableFor(folder));
}

async function checkWritable(folder: string): Promise<void> {
  if (existsSync(folder)) await access(`${folder}${sep}`, constants.W_OK);
  else await checkWritable(dirname(folder));
}

async function checkContent(folder: string): Promise<void> {
  const paths = dataPaths(folder);
  if (existsSync(paths.restoring)) {
    throw new UserError(`a restore into ${folder} has not finished. Run "spoor restore --replace" again.`);
  }
  // The marker is written after the database and before the journal, so each implies the one before it.
  if (existsSync(paths.marker)) {
    const format = await formatOf(paths.marker);
    if (format > DATA_FORMAT) {
      throw new UserError(
        `${folder} was written by a newer spoor (format ${format}; this one reads up to ${DATA_FORMAT}). ` +
          'Nothing was changed. Upgrade spoor, or set another dataDir.',
      );
    }
    if (sizeOf(paths.state) === 0) throw damagedFileError(paths.state, 'it is missing or empty');
  } else if (existsSync(paths.journal)) throw damagedFileError(paths.marker, 'it is missing');
  if (sizeOf(paths.state) > 0) await assertReadable(paths.state);
}

export async function formatOf(marker: string): Promise<number> {
  const text = await readFile(marker, 'utf8');
  try {
    return markerSchema.parse(JSON.parse(text)).format;
  } catch {
    throw damagedFileError(marker, 'it does not give a format version');
  }
}

/** Locks the folder for this process, creating it if needed. Throws FolderInUse, or another UserError. */
export async function lockDataFolder(folder: string): Promise<Unlock> {
  const unusable = unusableFor(folder);
  // Only the owner may look inside, because the folder holds names and addresses from the logs.
  await mkdir(folder, { recursive: true, mode: 0o700 }).catch(unusable);
  await checkWritable(folder).catch(unusable);
  const { lock, state } = dataPaths(folder);
  // On a full disk LMDB leaves half a file, or kills the process when it touches a page that is mapped but not there.
  if ([lock, `${lock}-lock`, state, `${state}-lock`].some((file) => sizeOf(file) === 0)) {
    await assertFreeSpace(folder, INITIAL_BYTES);
  }
  const release = await tryLock(lock).catch(unusable);
  if (!release) throw new FolderInUse(`another spoor is running on ${folder}. Stop it, or set another dataDir.`);
  return release;
}

export async function openDataFolder(folder: string): Promise<DataFolder> {
  const paths = dataPaths(folder);
  const release = await lockDataFolder(folder);
  try {
    await checkContent(folder);
    const state = new LmdbStateStore(paths.state);
    const raiseFormat = async (): Promise<void> => {
      if (existsSync(paths.marker) && (await formatOf(paths.marker)) === DATA_FORMAT) return;
      await writeDurably(paths.marker, `${JSON.stringify({ format: DATA_FORMAT })}\n`).catch((error: unknown) => {
        throw cannotWrite(paths.marker, error);
      });
    };
    if (!existsSync(paths.marker)) await raiseFormat();
    return { state, journalPath: paths.journal, raiseFormat, close: () => state.close().finally(release) };
  } catch (error) {
    await release();
    return unusableFor(folder)(error);
  }
}
