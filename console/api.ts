import { createContext } from 'preact';
import { useContext, useEffect, useRef, useState } from 'preact/hooks';
import { SECOND_MS } from '../model/time.js';
import type { Page } from '../src/server/api/schemas/common.js';
import type { Caller, Right } from '../src/server/api/schemas/tokens.js';
import { useKept } from './place.js';
import { markAnswered, retryKeyOf } from './retry-keys.js';
import { toQueryString, type UrlQuery } from './route.js';
import { currentToken, signOutRefused } from './session.js';

const POLL_MS = 5 * SECOND_MS;
export const SLOW_POLL_MS = 30 * SECOND_MS;
const MAX_PAGE_ITEMS = 500;
const CHANGED = 'spoor:changed';

/** A failed API request. `status` is 0 if the server did not answer. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

function noAnswer(): never {
  throw new ApiError(0, 'spoor does not answer. It may be restarting, or the network may be down.');
}

/** Fetches an address relative to the console's own, with no token. Throws an ApiError. */
export async function fetchJson<Body>(address: string, init: RequestInit = {}): Promise<Body> {
  return jsonOf(await fetch(address, { ...init, cache: 'no-store' }).catch(noAnswer));
}

/** Fetches a file of the API, to save it. Throws an ApiError. */
export async function apiFile(path: string): Promise<{ content: Blob; headers: Headers }> {
  const headers = { authorization: `Bearer ${currentToken()}` };
  const response = await fetch(`api/v1${path}`, { headers, cache: 'no-store' }).catch(noAnswer);
  if (!response.ok) return jsonOf(response);
  return { content: await response.blob().catch(noAnswer), headers: response.headers };
}

async function jsonOf<Body>(response: Response): Promise<Body> {
  const body = await response.json().catch(() => undefined);
  if (response.ok && (body !== undefined || response.status === 204)) return body;
  throw new ApiError(response.status, body?.message ?? `The server gave no usable answer (status ${response.status}).`);
}

export function apiRequest<Body>(path: string, init: RequestInit = {}, bearer = currentToken()): Promise<Body> {
  const headers = { authorization: `Bearer ${bearer}`, ...init.headers };
  return fetchJson<Body>(`api/v1${path}`, { ...init, headers }).catch((failure: ApiError) => {
    // A request that was under way at sign-out says nothing about the token.
    if (failure.status === 401 && bearer !== null && bearer === currentToken()) signOutRefused();
    throw failure;
  });
}

/** Sends a change, and then makes everything that the page polls reload at once. A retry counts once. */
export async function mutate<Result = void>(method: 'POST' | 'DELETE', path: string, body?: object): Promise<Result> {
  const change = JSON.stringify([method, path, body]);
  const headers = { 'idempotency-key': retryKeyOf(change), ...(body && { 'content-type': 'application/json' }) };
  try {
    const answer = await apiRequest<Result>(path, { method, headers, body: JSON.stringify(body) });
    markAnswered(change);
    return answer;
  } catch (error) {
    const { status, message } = error as ApiError;
    if (status >= 400 && status < 500) throw error;
    throw new ApiError(
      status,
      `${message.replace(/\.$/, '')}. The change may have been saved. Sent again, it counts once.`,
    );
  } finally {
    dispatchEvent(new Event(CHANGED));
  }
}

export interface LoadState<Data> {
  data?: Data;
  /** The last load failed. If `data` is set too, it is stale. */
  failure?: ApiError;
  reload(): void;
}

interface LoadOptions {
  /** Reloads this often while the tab is visible. Without it, only a new `version` reloads. */
  pollMs?: number;
  /** A new value triggers a reload, during which the old data stays in view. */
  version?: string;
}

function useLoader<Data>(
  key: string,
  load: (signal: AbortSignal) => Promise<Data | undefined>,
  options: LoadOptions,
): LoadState<Data> {
  const { pollMs, version } = options;
  const [state, setState] = useState<{ key: string; data?: Data; failure?: ApiError }>({ key });
  const reload = useRef(() => {});
  useEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    let reading = new AbortController();
    const listening = new AbortController();
    const stop = (): void => {
      clearTimeout(timer);
      reading.abort();
    };
    const read = async (): Promise<void> => {
      if (listening.signal.aborted) return;
      stop();
      reading = new AbortController();
      const { signal } = reading;
      const news = await load(signal).then(
        (data) => ({ data, failure: undefined }),
        (failure: ApiError) => ({ failure }),
      );
      if (signal.aborted) return;
      setState((old) => ({ ...(old.key === key ? old : { key }), ...news }));
      if (pollMs) timer = setTimeout(readIfSeen, pollMs);
    };
    const readIfSeen = (): void => void (document.hidden || read());
    if (pollMs) {
      addEventListener(CHANGED, read, { signal: listening.signal });
      document.addEventListener('visibilitychange', readIfSeen, { signal: listening.signal });
    }
    reload.current = read;
    read();
    return () => {
      stop();
      listening.abort();
    };
  }, [key, version, pollMs]);
  return { ...(state.key === key && state), reload: () => reload.current() };
}

/** Loads an API path, and by default keeps polling it. Loads nothing while `path` is undefined. */
export function useApi<Data>(path: string | undefined, options: LoadOptions = { pollMs: POLL_MS }): LoadState<Data> {
  return useLoader(path ?? '', async (signal) => (path ? apiRequest<Data>(path, { signal }) : undefined), options);
}

export interface ListState<Item, Answer = Page<Item>> extends LoadState<Answer> {
  /** Loads more items. Absent once the list is complete. */
  more?(): void;
}

/** Loads a paged list, and keeps polling all the items that are shown so far. */
export function useList<Item, Answer extends Page<Item> = Page<Item>>(
  path: string,
  query: UrlQuery = {},
  pollMs = POLL_MS,
  step = 100,
): ListState<Item, Answer> {
  const key = path + toQueryString(query);
  const [wanted, setWanted] = useKept(key, '', step);
  const load = async (signal: AbortSignal): Promise<Answer> => {
    const items: Item[] = [];
    let page: Answer | undefined;
    do {
      const limit = String(Math.min(MAX_PAGE_ITEMS, wanted - items.length));
      const search = toQueryString({ ...query, limit, cursor: page?.next ?? undefined });
      page = await apiRequest<Answer>(path + search, { signal });
      items.push(...page.items);
    } while (page.next && items.length < wanted);
    return { ...page, items };
  };
  const loaded = useLoader(key, load, { pollMs, version: String(wanted) });
  return { ...loaded, more: loaded.data?.next ? () => setWanted(wanted + step) : undefined };
}

export const CallerContext = createContext<Caller>({ name: '', rights: [] });

export function useRight(right: Right): boolean {
  const { rights } = useContext(CallerContext);
  return rights.includes(right) || rights.includes('admin');
}
