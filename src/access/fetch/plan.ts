import { type ContentEntry, entryKey } from '../../../model/content.js';
import { isFetched } from '../../../model/content-state.js';
import { counted } from '../../../model/wording.js';
import { type AccessConfig, clientOf } from '../config.js';
import { requestTarget } from '../http.js';
import { type Outcome, requestFor } from './request.js';

export type AccessLookup = (store: string) => AccessConfig | undefined;

/** Which of the entries that were tried before, without success, are tried again. */
export type Retry = 'none' | 'failed' | 'all';

export interface FetchPlanRequest {
  /** What the log shows, the most telling first. Those that stand are `pending`. */
  logged: readonly ContentEntry[];
  /** The results of earlier fetches. */
  kept: readonly ContentEntry[];
  accessOf: AccessLookup;
  retry: Retry;
}

/** Gives every entry its state. Those that are `pending` afterwards are to be fetched. Nothing is sent. */
export function planFetch({ logged, kept, accessOf, retry }: FetchPlanRequest): ContentEntry[] {
  const earlier = new Map(kept.map((entry) => [entryKey(entry), entry]));
  const planned = new Map(kept.filter(isFetched).map((entry) => [entryKey(entry), entry]));
  const counts = new Map<string, number>();
  const count = (store: string): number => counts.set(store, (counts.get(store) ?? 0) + 1).get(store) ?? 0;
  for (const { store } of planned.values()) count(store);

  function outcomeOf(entry: ContentEntry): Outcome {
    const access = accessOf(entry.store);
    if (!access) return { state: 'no-access', detail: 'the config has no "access" for this store' };
    const request = requestFor(clientOf(access), entry);
    if ('state' in request) return request;
    const { maxEntries } = access.content;
    if (count(entry.store) > maxEntries) {
      return { state: 'over-limit', detail: `content.maxEntries allows ${counted(maxEntries, 'entry', 'entries')}` };
    }
    return { state: 'pending', detail: `${request.method} ${new URL(access.url).origin}${requestTarget(request)}` };
  }

  // What was never tried goes first, so that entries which always fail cannot use up the limit.
  const wasTried = (entry: ContentEntry): number => Number(earlier.has(entryKey(entry)));
  for (const entry of logged.toSorted((a, b) => wasTried(a) - wasTried(b))) {
    const key = entryKey(entry);
    if (planned.has(key)) continue;
    const last = earlier.get(key);
    if (entry.state !== 'pending') planned.set(key, entry);
    else if (last && retry !== 'all' && last.state !== retry) planned.set(key, last);
    else planned.set(key, { ...entry, ...outcomeOf(entry) });
  }
  return [...planned.values()];
}
