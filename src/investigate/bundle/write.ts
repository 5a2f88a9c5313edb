import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { UserError } from '../../../model/errors.js';
import { digestOfFile, TAR_END, tarEntry, tarHeader, tarPadding } from '../../util/plain-tar.js';
import { BUNDLE_FORMAT, checksumsEntry, MANIFEST_FILE, type Manifest, manifestSchema } from './manifest.js';
import { writeNewFile } from './new-file.js';

// A bundle is a gzipped tar of: the manifest, the files that it lists, and SHA256SUMS. The manifest fixes every byte.

/** Packs these files of a folder into a new bundle that only its owner can read. It never overwrites a file. */
export async function writeBundle(
  folder: string,
  paths: readonly string[],
  about: Omit<Manifest, 'format' | 'files'>,
  file: string,
): Promise<Manifest> {
  const files: Manifest['files'] = [];
  for (const path of paths) files.push({ path, ...(await digestOfFile(join(folder, path))) });
  const { data: manifest, error } = manifestSchema.safeParse({ format: BUNDLE_FORMAT, ...about, files });
  if (!manifest) {
    throw new UserError(`cannot bundle these files: ${error.issues[0]?.message}. Narrow it with --from and --to.`);
  }

  await writeNewFile(file, (output) => pipeline(encodeBundle(folder, manifest), createGzip(), output));
  return manifest;
}

async function* encodeBundle(folder: string, manifest: Manifest): AsyncIterable<Buffer> {
  const text = Buffer.from(`${JSON.stringify(manifest, null, 2)}\n`);
  yield tarEntry(MANIFEST_FILE, text);
  for (const { path, bytes } of manifest.files) {
    yield tarHeader(path, bytes);
    yield* createReadStream(join(folder, path));
    yield tarPadding(bytes);
  }
  yield checksumsEntry(text, manifest.files);
  yield TAR_END;
}
