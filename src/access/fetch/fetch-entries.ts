import type { Bodies, ContentEntry } from '../../../model/content.js';
import { isFetched } from '../../../model/content-state.js';
import { parentOf } from '../../../model/path.js';
import type { Registration } from '../../../model/synthetic.js';
import { HOUR_MS, SECOND_MS, toIso } from '../../../model/time.js';
import { counted } from '../../../model/wording.js';
import { sha256Of } from '../../util/plain-tar.js';
import { type AccessConfig, clientOf } from '../config.js';
import type { StoreResponse } from '../http.js';
import { newRegistrationKeys, type Register } from '../registration.js';
import type { AccessLookup } from './plan.js';
import { type Outcome, requestFor } from './request.js';

/** A batch is registered, sent and kept as one. It is short, so that a kill loses little. */
const BATCH_SECONDS = 2;
const MAX_BATCH_ENTRIES = 40;
/** Other work shares the store's rate, so a batch may take this many times as long as it would alone. */
const RATE_SHARERS = 16;
/** The API takes a registration of 64 KiB. */
const MAX_BATCH_NAME_BYTES = 40_000;
const OVER_TOTAL: Outcome = { state: 'over-limit', detail: 'content.maxTotalSize is used up' };

export interface FetchedBatch {
  entries: ContentEntry[];
  bodies: Bodies;
}

interface FetchOptions {
  accessOf: AccessLookup;
  /** If it rejects, the requests are not sent. */
  register: Register;
  signal?: AbortSignal;
}

/** Fetches the pending entries of a plan. It gives each of them once, with its new state. */
export async function* fetchEntries(plan: readonly ContentEntry[], options: FetchOptions): AsyncIterable<FetchedBatch> {
  for (const store of new Set(plan.map((entry) => entry.store))) {
    const access = options.accessOf(store);
    if (access) yield* fetchFrom(store, access, plan, options);
  }
}

async function* fetchFrom(
  store: string,
  access: AccessConfig,
  plan: readonly ContentEntry[],
  { register, signal }: FetchOptions,
): AsyncIterable<FetchedBatch> {
  const own = plan.filter((entry) => entry.store === store);
  const waiting = own.filter(({ state }) => state === 'pending');
  let room = own.filter(isFetched).reduce((left, { bytes = 0 }) => left - bytes, access.content.maxTotalSize);
  let stopped: Outcome | undefined;
  while (waiting.length > 0) {
    signal?.throwIfAborted();
    if (room <= 0) stopped = OVER_TOTAL;
    if (stopped) return yield { entries: waiting.map((entry) => ({ ...entry, ...stopped })), bodies: new Map() };
    const batch = takeBatch(waiting, access.rate);
    const responses = await sendBatch(store, access, batch, register);
    const bodies: Bodies = new Map();
    const entries = batch.map((entry, index): ContentEntry => {
      const response = responses[index] as StoreResponse;
      const { body } = response;
      const failure = failureOf(response, access) ?? (body.length > room ? OVER_TOTAL : undefined);
      if (failure) return { ...entry, ...failure };
      const sha256 = sha256Of(body);
      bodies.set(sha256, body);
      room -= body.length;
      const fetchedAt = toIso(Date.now());
      return { ...entry, state: 'fetched', detail: undefined, fetchedAt, bytes: body.length, sha256 };
    });
    // Without this, a store that is down would cost a timeout for every batch.
    if (responses.every(({ status }) => status === 0)) stopped = { state: 'failed', detail: entries[0]?.detail };
    else if (entries.some(({ state }) => state === 'over-limit')) stopped = OVER_TOTAL;
    yield { entries, bodies };
  }
}

function takeBatch(waiting: ContentEntry[], rate: number): ContentEntry[] {
  let nameBytes = 0;
  const most = waiting.slice(0, Math.min(MAX_BATCH_ENTRIES, Math.ceil(rate * BATCH_SECONDS)));
  const fitting = most.filter(({ path }) => {
    nameBytes += Buffer.byteLength(JSON.stringify(path));
    return nameBytes <= MAX_BATCH_NAME_BYTES;
  });
  return waiting.splice(0, Math.max(1, fitting.length));
}

async function sendBatch(
  store: string,
  access: AccessConfig,
  batch: readonly ContentEntry[],
  register: Register,
): Promise<StoreResponse[]> {
  const client = clientOf(access);
  const keys = newRegistrationKeys();
  const marker = `${parentOf(batch[0]?.path ?? '/')}spoor-fetch-${keys.id}`;
  const sendingMs = Math.ceil(((batch.length + 1) * RATE_SHARERS * SECOND_MS) / access.rate);
  const registration: Registration = {
    ...keys,
    store,
    purpose: 'fetch',
    durationMs: Math.min(HOUR_MS, sendingMs + 2 * access.timeout),
    paths: [marker, ...batch.map(({ path }) => path)].map((path) => ({ path, changes: 0 })),
  };
  await register(registration);
  const sender = { credential: access.owner, registration };
  // Where the log shows no User-Agent, the first use of a random name tells the engine which client we are.
  const markerPath = client.locate(marker);
  if (markerPath !== undefined) await client.send({ method: 'HEAD', path: markerPath }, sender);
  return Promise.all(
    batch.map((entry) => {
      const request = requestFor(client, entry);
      if ('state' in request) throw new Error('an entry was planned that cannot be requested');
      return client.send({ ...request, maxBytes: access.content.maxEntrySize }, sender);
    }),
  );
}

/** Why a response is not the entry's content. It quotes nothing that the store sent, which a run may have chosen. */
function failureOf({ status, text, body, isWhole }: StoreResponse, { content }: AccessConfig): Outcome | undefined {
  const detail = `HTTP ${status}`;
  if (status === 0) return { state: 'failed', detail: `no answer (${text})` };
  if (status === 404 || status === 410) return { state: 'gone', detail };
  if (status >= 300 && status < 400) return { state: 'refused', detail: `${detail}, and no redirect is followed` };
  if ([401, 403, 405].includes(status)) return { state: 'refused', detail };
  if (![200, 204, 207].includes(status)) return { state: 'failed', detail };
  if (isWhole) return undefined;
  if (body.length < content.maxEntrySize) return { state: 'failed', detail: 'the answer broke off' };
  return { state: 'too-large', detail: `content.maxEntrySize allows ${counted(content.maxEntrySize, 'byte')}` };
}
