import { createHash } from 'node:crypto';
import { type FileHandle, mkdir, open, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { ContentList } from '../../../model/content.js';
import { messageOf, UserError } from '../../../model/errors.js';
import { parseIso } from '../../../model/time.js';
import type { TimeWindow } from '../../archive/query/history.js';
import { SUMS_FILE, sizeInTarHeader, TAR_BLOCK_BYTES, TAR_END, tarHeader, tarPadding } from '../../util/plain-tar.js';
import { describeReadError } from '../../util/text-file.js';
import { readContentList } from './content.js';
import { GunzipReader, InvalidBundleError } from './gunzip-reader.js';
import {
  CONTENT_FOLDER,
  checksumsEntry,
  MANIFEST_FILE,
  type Manifest,
  parseManifest,
  SLICE_FOLDER,
} from './manifest.js';
import { withTemporaryFolder } from './temporary-folder.js';

const MAX_MANIFEST_BYTES = 16 * 1024 * 1024;

export interface Bundle {
  manifest: Manifest;
  window: TimeWindow;
  /** The bundled part of the archive, for `openSlice`. */
  sliceFolder: string;
  /** Left out unless it was exported with content. */
  content?: ContentList;
  /** Where it is unpacked. */
  folder: string;
}

/** Checks every byte of a bundle against its manifest, and unpacks its slice and content into a temporary folder for `use`. */
export function withBundle<Result>(file: string, use: (bundle: Bundle) => Promise<Result>): Promise<Result> {
  return withTemporaryFolder(async (folder) => {
    const { manifest, content } = await unpack(file, folder);
    const window = { from: parseIso(manifest.window.from), to: parseIso(manifest.window.to) };
    return use({ manifest, window, content, folder, sliceFolder: join(folder, SLICE_FOLDER) });
  });
}

export async function openBundleFile(file: string): Promise<FileHandle> {
  try {
    if (!(await stat(file)).isFile()) throw new Error('a bundle is one .tar.gz file');
    return await open(file);
  } catch (error) {
    throw new UserError(`cannot read ${file}: ${describeReadError(error)}`);
  }
}

async function unpack(file: string, folder: string): Promise<Pick<Bundle, 'manifest' | 'content'>> {
  const handle = await openBundleFile(file);
  let input: GunzipReader | undefined;
  try {
    input = await GunzipReader.open(handle);
    const manifest = await readBundle(input, folder);
    return { manifest, content: await readContentList(folder, manifest) };
  } catch (error) {
    if (error instanceof InvalidBundleError)
      throw new InvalidBundleError(`${file} fails verification: ${error.message}.`, { cause: error });
    throw error instanceof UserError ? error : new UserError(`cannot unpack ${file}: ${messageOf(error)}`);
  } finally {
    input?.close();
    await handle.close();
  }
}

async function readBundle(input: GunzipReader, folder: string): Promise<Manifest> {
  const header = await input.read(TAR_BLOCK_BYTES);
  const size = sizeInTarHeader(header) ?? -1;
  if (size < 0 || size > MAX_MANIFEST_BYTES || !header.equals(tarHeader(MANIFEST_FILE, size))) {
    throw new InvalidBundleError('it is not a bundle, or it has been packed again');
  }
  const text = await input.read(size);
  const manifest = parseManifest(text);
  await expect(input, tarPadding(size), `${MANIFEST_FILE} has been altered`);
  for (const file of manifest.files) await readFile(input, file, folder);

  const sums = checksumsEntry(text, manifest.files);
  await expect(input, sums, `${MANIFEST_FILE} and ${SUMS_FILE} disagree, or a file has been added`);
  await expect(input, TAR_END, 'a file has been added');
  if (!(await input.isAtEnd())) throw new InvalidBundleError('something has been added after its end');
  return manifest;
}

/** Only the slice and the content are written to the disk. The rest is hashed as it passes. */
async function readFile(input: GunzipReader, file: Manifest['files'][number], folder: string): Promise<void> {
  const { path, bytes, sha256 } = file;
  await expect(input, tarHeader(path, bytes), `${path} is missing, has another size, or has a file put before it`);
  const hash = createHash('sha256');
  async function* hashed(): AsyncIterable<Buffer> {
    for await (const piece of input.pieces(bytes)) {
      hash.update(piece);
      yield piece;
    }
  }
  if ([SLICE_FOLDER, CONTENT_FOLDER].some((name) => path.startsWith(`${name}/`))) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), hashed(), { flag: 'wx' });
  } else for await (const _ of hashed());
  if (hash.digest('hex') !== sha256) throw new InvalidBundleError(`${path} has been altered`);
  await expect(input, tarPadding(bytes), `${path} has been altered`);
}

async function expect(input: GunzipReader, bytes: Buffer, otherwise: string): Promise<void> {
  if (!(await input.read(bytes.length)).equals(bytes)) throw new InvalidBundleError(otherwise);
}
