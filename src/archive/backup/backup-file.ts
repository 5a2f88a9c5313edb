import { pipeline, type Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { Parser, type ReadEntry } from 'tar';
import { z } from 'zod';
import { messageOf, UserError } from '../../../model/errors.js';
import { DATA_FILES, DATA_FORMAT } from '../../adapters/lmdb/data-folder.js';
import { checksumLine, SUMS_FILE, sha256Of, TAR_END, tarEntry } from '../../util/plain-tar.js';
import { describeReadError } from '../../util/text-file.js';

// A backup is a gzipped tar of: backup.json, the state as JSON lines, the data folder's other files, and SHA256SUMS.

const LABEL_FILE = 'backup.json';
export const ROWS_FOLDER = 'state';
/** zlib's message for input that is not gzip. It has no error code of its own. */
const NOT_GZIP = 'incorrect header check';
const MAX_FILE_BYTES = 2 ** 31 - 1;
/** No segment begins with a dot, so no path leads out of the folder. */
const KNOWN_PATH = new RegExp(`^(?:${ROWS_FOLDER}|${DATA_FILES.snapshots}|${DATA_FILES.journal})(?:/\\w[\\w.-]*)+$`);

const labelSchema = z.object({ format: z.int().positive(), createdAt: z.string(), version: z.string() });
export type BackupLabel = z.output<typeof labelSchema>;

export type BackedUpFile = [path: string, content: Buffer];

/** The file is not a complete backup. The message is the end of a sentence, such as "it is cut short". */
export class InvalidBackupError extends UserError {}

export async function* encodeBackup(label: BackupLabel, files: AsyncIterable<BackedUpFile>): AsyncIterable<Buffer> {
  const text = Buffer.from(`${JSON.stringify(label)}\n`);
  let sums = checksumLine(LABEL_FILE, sha256Of(text));
  yield tarEntry(LABEL_FILE, text);
  for await (const [path, content] of files) {
    sums += checksumLine(path, sha256Of(content));
    yield tarEntry(path, content);
  }
  yield tarEntry(SUMS_FILE, Buffer.from(sums));
  yield TAR_END;
}

/** Passes each file to `take` as it is read. The checksums come last, so trust none until this resolves. */
export async function readBackup(
  open: () => Readable,
  take: (file: BackedUpFile) => Promise<void>,
): Promise<BackupLabel> {
  let label: BackupLabel | undefined;
  let sums = '';
  let isComplete = false;
  for await (const file of untar(open)) {
    const [path, content] = file;
    isComplete = path === SUMS_FILE && content.toString() === sums;
    sums += checksumLine(path, sha256Of(content));
    if (!label) label = parseLabel(file);
    else if (path === DATA_FILES.marker || KNOWN_PATH.test(path)) await take(file);
    else if (path !== SUMS_FILE) throw new InvalidBackupError(`it holds ${path}, which no backup does`);
  }
  if (!label || !isComplete) throw new InvalidBackupError('it is cut short, or its files do not match their checksums');
  return label;
}

function parseLabel([path, content]: BackedUpFile): BackupLabel {
  let label: BackupLabel;
  try {
    label = labelSchema.parse(path === LABEL_FILE && JSON.parse(content.toString()));
  } catch {
    throw new InvalidBackupError('it was not made by "spoor backup"');
  }
  if (label.format <= DATA_FORMAT) return label;
  throw new InvalidBackupError(`it was made by a newer spoor (${label.version}), so upgrade first`);
}

async function* untar(open: () => Readable): AsyncIterable<BackedUpFile> {
  const files: BackedUpFile[] = [];
  let failure: unknown;
  const onReadEntry = (entry: ReadEntry): void => {
    if (entry.type !== 'File' || entry.size > MAX_FILE_BYTES) failure ??= `${entry.path} is no file of a backup`;
    const pieces: Buffer[] = [];
    entry.on('end', () => files.push([entry.path, Buffer.concat(pieces)])).on('data', (piece) => pieces.push(piece));
  };
  const parser = new Parser({ strict: true, onReadEntry }).on('error', (error) => {
    failure ??= error;
  });
  try {
    // `pipeline` passes an error of either stream on to the last one, so its callback has nothing to do.
    for await (const chunk of pipeline(open(), createGunzip(), () => {})) {
      parser.write(chunk);
      if (failure) throw failure;
      yield* files.splice(0);
    }
  } catch (error) {
    const { code, syscall } = error as NodeJS.ErrnoException;
    if (syscall) throw new InvalidBackupError(describeReadError(error));
    if (messageOf(error) === NOT_GZIP) {
      throw new InvalidBackupError(
        'it is not gzipped, so it is no backup or has been unpacked. Gzip an unpacked one again',
      );
    }
    throw new InvalidBackupError(
      code === 'Z_BUF_ERROR' ? 'it is cut short' : `it is damaged or no backup (${messageOf(error)})`,
    );
  }
}
