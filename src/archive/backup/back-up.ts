import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { UserError } from '../../../model/errors.js';
import { toIso } from '../../../model/time.js';
import manifest from '../../../package.json' with { type: 'json' };
import { checkDataFolder, DATA_FILES, dataPaths, formatOf } from '../../adapters/lmdb/data-folder.js';
import { damagedSnapshotError, isWholeSnapshot, SNAPSHOT_CHAIN } from '../write/recovery-log.js';
import { type BackedUpFile, encodeBackup, ROWS_FOLDER } from './backup-file.js';
import { DataFolderSnapshot } from './data-folder-snapshot.js';

/** The state is cut into files of about this size, so that neither a backup nor a restore holds all of it. */
const PART_CHARS = 4 * 2 ** 20;

/** Writes a backup of a data folder, whether or not a daemon runs on it. Throws a UserError for damaged state. */
export async function backUp(folder: string, openOutput: () => Writable): Promise<void> {
  await checkDataFolder(folder);
  const { marker } = dataPaths(folder);
  if (!existsSync(marker)) throw new UserError(`there is nothing to back up: ${folder} holds no state.`);
  const label = { format: await formatOf(marker), createdAt: toIso(Date.now()), version: manifest.version };
  const moment = await DataFolderSnapshot.open(folder);
  // Most of a backup is the journal, which is compressed already, so the fastest level is enough.
  await pipeline(encodeBackup(label, filesOf(folder, moment)), createGzip({ level: 1 }), openOutput()).finally(() =>
    moment.close(),
  );
}

async function* filesOf(folder: string, moment: DataFolderSnapshot): AsyncIterable<BackedUpFile> {
  let parts = 0;
  let lines = '';
  const needed = new Set<string>();
  const part = (): BackedUpFile => [`${ROWS_FOLDER}/${String(++parts).padStart(6, '0')}.jsonl`, Buffer.from(lines)];
  for (const [section, { table, key, value }] of moment.rows()) {
    if (table === SNAPSHOT_CHAIN.table && key === SNAPSHOT_CHAIN.key) {
      for (const name of value as string[]) needed.add(`${DATA_FILES.snapshots}/${name}`);
    }
    lines += `${JSON.stringify([section, table, key, value])}\n`;
    if (lines.length < PART_CHARS) continue;
    yield part();
    lines = '';
  }
  yield part();
  for await (const [path, content] of moment.files()) {
    if (needed.has(path) && isWholeSnapshot(content)) needed.delete(path);
    yield [path, content];
  }
  const [lacking] = needed;
  if (lacking) throw damagedSnapshotError(folder, basename(lacking));
}
