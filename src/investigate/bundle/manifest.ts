import { z } from 'zod';
import { UNRECORDED_VERSION } from '../../../model/detectors-version.js';
import { UserError } from '../../../model/errors.js';
import { parseIso } from '../../../model/time.js';
import { checksumLine, SUMS_FILE, sha256Of, tarEntry } from '../../util/plain-tar.js';
import { InvalidBundleError } from './gunzip-reader.js';

export const BUNDLE_FORMAT = 1;
export const MANIFEST_FILE = 'manifest.json';
export const SLICE_FOLDER = 'archive';
export const CONTENT_FOLDER = 'content';

const MAX_BUNDLE_BYTES = 4 * 1024 ** 3;
const MAX_FILES = 50_000;

/** No segment begins with a dot, so no path can leave the folder that it is unpacked in. */
const PLAIN_PATH = /^\w[\w.-]{0,98}(?:\/\w[\w.-]{0,98}){0,4}$/;

const time = z.string().refine((text) => !Number.isNaN(parseIso(text)), 'expected an ISO 8601 time');

const fileSchema = z.object({
  path: z.string().regex(PLAIN_PATH, 'expected a plain relative path'),
  bytes: z.int().nonnegative(),
  sha256: z.string().regex(/^[0-9a-f]{64}$/),
});
type BundledFile = z.output<typeof fileSchema>;

/** Unknown fields are ignored, so that later releases can add some without a new format. */
export const manifestSchema = z.object({
  format: z.literal(BUNDLE_FORMAT),
  spoor: z.string().max(100),
  /** The versions of the detectors that gave its verdicts. */
  judgedBy: z.array(z.int().min(1)).max(100).default([UNRECORDED_VERSION]),
  createdAt: time,
  incident: z.string().max(100),
  title: z.string(),
  window: z.object({ from: time, to: time }),
  /** The ids of the incident's findings, which a replay under the same detectors must give again. */
  findings: z.array(z.string()),
  gaps: z.array(z.string()),
  files: z
    .array(fileSchema)
    .max(MAX_FILES)
    .refine((files) => {
      const paths = [MANIFEST_FILE, SUMS_FILE, ...files.map(({ path }) => path)];
      return new Set(paths.map((path) => path.toLowerCase())).size === paths.length;
    }, 'a path is listed twice')
    .refine((files) => files.reduce((sum, { bytes }) => sum + bytes, 0) <= MAX_BUNDLE_BYTES, 'they hold over 4 GiB'),
});
export type Manifest = z.output<typeof manifestSchema>;

export function parseManifest(text: Buffer): Manifest {
  let json: { format?: unknown } | null;
  try {
    json = JSON.parse(text.toString());
  } catch {
    throw new InvalidBundleError(`${MANIFEST_FILE} is not JSON`);
  }
  if (typeof json?.format === 'number' && json.format > BUNDLE_FORMAT) {
    throw new UserError(`this bundle has format ${json.format}, and needs a newer release of spoor.`);
  }
  const { data, error } = manifestSchema.safeParse(json);
  if (data) return data;
  const [issue] = error.issues;
  throw new InvalidBundleError(`${MANIFEST_FILE} is wrong at ${issue?.path.join('.') || 'its top'}: ${issue?.message}`);
}

/** A bundle's last tar entry, with the checksums of the manifest's text and of the files that it lists. */
export function checksumsEntry(manifestText: Buffer, files: readonly BundledFile[]): Buffer {
  const lines = files.map(({ path, sha256 }) => checksumLine(path, sha256));
  return tarEntry(SUMS_FILE, Buffer.from(checksumLine(MANIFEST_FILE, sha256Of(manifestText)) + lines.join('')));
}
