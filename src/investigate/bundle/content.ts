import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { tryJson } from '../../../collectors/util/json.js';
import { type Bodies, type Content, type ContentList, contentListSchema } from '../../../model/content.js';
import { isFetched } from '../../../model/content-state.js';
import { jsonLine } from '../../util/json-lines.js';
import { InvalidBundleError } from './gunzip-reader.js';
import { CONTENT_FOLDER, type Manifest } from './manifest.js';

const INDEX_FILE = `${CONTENT_FOLDER}/index.json`;
const MAX_INDEX_BYTES = 256 * 2 ** 20;

/** A body is named by its hash. So no name from a log becomes a file's, and no program takes it for one of its own. */
const fileOf = (sha256: string): string => `${CONTENT_FOLDER}/${sha256}.bin`;

/** Writes the list and the bodies into a bundle's folder, and returns their paths. */
export async function writeContent(folder: string, { entries, gaps, bodies }: Content): Promise<string[]> {
  await mkdir(join(folder, CONTENT_FOLDER));
  await writeFile(join(folder, INDEX_FILE), jsonLine({ entries, gaps }));
  const hashes = [...new Set(entries.flatMap(({ sha256 }) => sha256 ?? []))];
  for (const sha256 of hashes) await writeFile(join(folder, fileOf(sha256)), bodies.get(sha256) as Buffer);
  return [INDEX_FILE, ...hashes.map(fileOf)];
}

/** The list of an unpacked bundle, if it has one. Throws unless each fetched entry has its file, and each file an entry. */
export async function readContentList(folder: string, { files }: Manifest): Promise<ContentList | undefined> {
  const own = new Map(
    files.filter(({ path }) => path.startsWith(`${CONTENT_FOLDER}/`)).map((file) => [file.path, file]),
  );
  if (own.size === 0) return undefined;
  const isReadable = (own.get(INDEX_FILE)?.bytes ?? Number.POSITIVE_INFINITY) <= MAX_INDEX_BYTES;
  const text = isReadable ? await readFile(join(folder, INDEX_FILE), 'utf8') : '';
  const list = contentListSchema.safeParse(tryJson(text)).data;
  if (!list) throw new InvalidBundleError(`${INDEX_FILE} is missing, or is no list of entries`);
  const unlisted = new Set(own.keys());
  unlisted.delete(INDEX_FILE);
  for (const { sha256 = '', bytes } of list.entries.filter((entry) => isFetched(entry) || entry.sha256)) {
    const file = own.get(fileOf(sha256));
    if (file?.sha256 !== sha256 || file.bytes !== bytes) {
      throw new InvalidBundleError(`${fileOf(sha256)} is missing, or is not what ${INDEX_FILE} says was fetched`);
    }
    unlisted.delete(file.path);
  }
  for (const path of unlisted) throw new InvalidBundleError(`${path} is the content of no entry`);
  return list;
}

export async function readBodies(folder: string, { entries }: ContentList): Promise<Bodies> {
  const bodies: Bodies = new Map();
  for (const { sha256 } of entries) {
    if (sha256 && !bodies.has(sha256)) bodies.set(sha256, await readFile(join(folder, fileOf(sha256))));
  }
  return bodies;
}
