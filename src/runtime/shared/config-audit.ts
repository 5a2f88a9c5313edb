import { createHash } from 'node:crypto';
import type { TriageEntry } from '../../../model/triage.js';
import type { Config } from '../../config/config.js';
import { configSchema } from '../../config/schema.js';

const MAX_KEYS = 200;
/** Enough to notice a change, and too little to confirm a guess at a secret. */
const DIGEST_CHARS = 6;
/** These differ between the processes of one cluster, and change nothing that is watched. */
const PER_PROCESS = ['listen', 'dataDir'];

/** A digest for each value, in a tree shaped like the config. A list counts as one value. */
type Digests = string | { [key: string]: Digests };

/** What is kept of the last config, so that a change shows also when it comes with a restart. */
export interface ConfigDigest {
  at: number;
  keys: Digests;
}

const hashOf = (value: unknown): string =>
  createHash('sha256')
    .update(JSON.stringify([value]))
    .digest('hex');

function digestsOf(value: unknown): Digests {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return hashOf(value).slice(0, DIGEST_CHARS);
  const entries = Object.entries(value).filter(([, each]) => each !== undefined);
  return Object.fromEntries(entries.map(([key, each]) => [key, digestsOf(each)]));
}

function changedKeys(before: Digests | undefined, after: Digests | undefined, path: string[] = []): string[] {
  if (typeof before !== 'object' || typeof after !== 'object') return before === after ? [] : [path.join('.')];
  return Object.keys({ ...before, ...after }).flatMap((key) => changedKeys(before[key], after[key], [...path, key]));
}

/** The digest to keep, and the audit entry if the config differs from the last. Undefined if there is nothing to do. */
export function configChange(
  config: Config,
  last: ConfigDigest | undefined,
  now: number,
): { digest: ConfigDigest; entry?: TriageEntry & { action: 'config' } } | undefined {
  const shared = Object.entries(config).filter(
    ([key]) => Object.hasOwn(configSchema.shape, key) && !PER_PROCESS.includes(key),
  );
  const digest = { at: now, keys: digestsOf(Object.fromEntries(shared)) };
  if (!last) return { digest };
  const keys = changedKeys(last.keys, digest.keys).sort().slice(0, MAX_KEYS);
  if (keys.length === 0) return undefined;
  // Processes that make the same change give it the same id, so it is audited once.
  const id = `cfg_${hashOf([last, digest.keys]).slice(0, 16)}`;
  return { digest, entry: { kind: 'triage', id, time: now, author: 'config', action: 'config', keys } };
}
