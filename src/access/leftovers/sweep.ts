import { messageOf } from '../../../model/errors.js';
import { nameOf } from '../../../model/path.js';
import type { LeftoverReport } from '../../../model/probe-report.js';
import { DAY_MS } from '../../../model/time.js';
import { listed } from '../../../model/wording.js';
import type { AccessConfig } from '../config.js';
import type { Register } from '../registration.js';
import type { Intent, IntentStore } from './intent.js';
import { entriesOf, type Removal, removeEntries } from './removal.js';

/** A store that never allows a delete gains an intent with each probe. The oldest beyond this many are given up. */
const MAX_INTENTS_PER_STORE = 100;
/** No try can show that entries at a URL outside the config are gone, so they are named only for this long. */
const NAME_UNREACHABLE_MS = 7 * DAY_MS;

export interface SweepOptions {
  stores: Record<string, { access?: AccessConfig }>;
  /** Tells the daemon of the deletes. Left out if there is none. */
  register?: Register;
  /** Leaves alone the intents that were tried since then. By default all are tried. */
  triedBefore?: number;
  signal?: AbortSignal;
}

export interface SweepResult {
  /** For each store that had leftovers. */
  stores: Map<string, LeftoverReport>;
  /** Why intents could not be worked on. They stay for the next sweep. */
  errors: string[];
}

/** Removes what earlier probes and drills left. It passes over the intents of work that is still going on. */
export async function sweep(intents: IntentStore, options: SweepOptions): Promise<SweepResult> {
  const { triedBefore = Number.POSITIVE_INFINITY, signal } = options;
  const result: SweepResult = { stores: new Map(), errors: [] };
  const fail = (error: unknown): undefined => void result.errors.push(messageOf(error));
  const found: Intent[] = [];
  for (const id of await intents.ids()) {
    const intent = await intents.read(id).catch(fail);
    if (intent) found.push(intent);
  }
  const counts = new Map<string, number>();
  for (const { id, store, triedAt = 0 } of found.sort((a, b) => b.notedAt - a.notedAt)) {
    const isLastTry = (counts.get(store) ?? 0) >= MAX_INTENTS_PER_STORE;
    counts.set(store, (counts.get(store) ?? 0) + 1);
    if (signal?.aborted || (triedAt >= triedBefore && !isLastTry)) continue;
    for (const { url, reason } of (await sweepIntent(intents, id, options, isLastTry).catch(fail)) ?? []) {
      const report = result.stores.get(store) ?? { leftBehind: [], removed: [] };
      if (reason === undefined) report.removed.push(url);
      else report.leftBehind.push({ url, reason });
      result.stores.set(store, report);
    }
  }
  return result;
}

async function sweepIntent(
  intents: IntentStore,
  id: string,
  options: SweepOptions,
  isLastTry: boolean,
): Promise<Removal[]> {
  const release = await intents.hold(id);
  if (!release) return [];
  try {
    // Its work may have ended since it was first read.
    const intent = await intents.read(id);
    if (!intent) return [];
    const removals: Removal[] = [];
    const registrations: Intent['registrations'] = [];
    for (const registration of intent.registrations) {
      const tried = options.signal?.aborted ? undefined : await removeOrName(intent, registration, options);
      removals.push(...(tried ?? []));
      const done = new Set(tried?.filter(({ isFinal }) => isFinal).map(({ path }) => path));
      const rest = { ...registration, paths: registration.paths.filter((path) => !done.has(path)) };
      if (entriesOf(rest).length > 0) registrations.push(rest);
    }
    if (registrations.length === 0 || isLastTry) await intents.delete(id);
    else await intents.write({ ...intent, registrations, triedAt: Date.now() });
    return removals;
  } finally {
    await release();
  }
}

/** Only the config says where a request may go, so the entries of an intent with another URL are only named. */
async function removeOrName(
  { store, url, notedAt }: Intent,
  registration: Intent['registrations'][number],
  { stores, register, signal }: SweepOptions,
): Promise<Removal[]> {
  const access = Object.hasOwn(stores, store) ? stores[store]?.access : undefined;
  if (access && new URL(access.url).href === new URL(url).href) {
    return removeEntries({ store, access, register }, registration, signal);
  }
  const reason = `it may be left, and the config no longer has this URL as stores.${store}.access.url`;
  const isFinal = Date.now() - notedAt > NAME_UNREACHABLE_MS;
  return entriesOf(registration).map((path) => ({ path, url: url.replace(/\/$/, '') + path, reason, isFinal }));
}

/** What a sweep did, as sentences for a command to print. */
export function describeSweep({ stores, errors }: SweepResult): string[] {
  const lines = [...stores].flatMap(([store, { removed, leftBehind }]) => [
    ...(removed.length > 0 ? [`an earlier probe or drill of ${store} did not clean up. ${goneIn(removed)}`] : []),
    ...leftBehind.map(({ url, reason }) => `an earlier probe or drill left ${url}: ${reason}.`),
  ]);
  return [...lines, ...errors];
}

function goneIn(removed: readonly string[]): string {
  return `These are gone now, or were never made: ${listed(removed.map(nameOf))}.`;
}
