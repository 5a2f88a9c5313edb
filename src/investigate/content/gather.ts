import { type Content, type ContentEntry, type ContentList, entryKey } from '../../../model/content.js';
import { isFetched } from '../../../model/content-state.js';
import type { IncidentRecord } from '../../../model/records.js';
import { keyOf } from '../../../model/state.js';
import { type FetchedBatch, fetchEntries } from '../../access/fetch/fetch-entries.js';
import { type AccessLookup, planFetch, type Retry } from '../../access/fetch/plan.js';
import type { Register } from '../../access/registration.js';

const REWRITTEN = 'it was written again before the fetch, so this may be the later content';

export interface GatherRequest {
  logged: ContentList;
  kept: Content;
  accessOf: AccessLookup;
  retry: Retry;
  /** Left out, nothing is sent, and what would be fetched stays `pending`. */
  register?: Register;
  /** Gets the results that differ from those that were kept. */
  keep?(batch: FetchedBatch): Promise<void>;
  signal?: AbortSignal;
}

/** Content is kept under the id that an incident had at the time, which may since have been merged into another. */
export function idsOf({ id }: IncidentRecord, all: readonly IncidentRecord[]): string[] {
  return [id, ...all.filter(({ mergedInto }) => mergedInto === id).map((merged) => merged.id)];
}

/** Joins what the log shows with what was kept, and fetches what is missing. */
export async function gatherContent(request: GatherRequest): Promise<Content> {
  const { logged, kept, accessOf, retry, register, keep, signal } = request;
  const plan = planFetch({ logged: logged.entries, kept: kept.entries, accessOf, retry });
  const entries = new Map(plan.map((entry) => [entryKey(entry), entry]));
  const earlier = new Map(kept.entries.map((entry) => [entryKey(entry), entry.state]));
  const bodies = new Map(kept.bodies);
  for await (const batch of register ? fetchEntries(plan, { accessOf, register, signal }) : []) {
    for (const entry of batch.entries) entries.set(entryKey(entry), entry);
    for (const [sha256, body] of batch.bodies) bodies.set(sha256, body);
    const changed = batch.entries.filter((entry) => earlier.get(entryKey(entry)) !== entry.state);
    if (changed.length > 0) await keep?.({ ...batch, entries: changed });
  }
  const inOrder = [...entries.values()].sort((a, b) => a.writtenAt.localeCompare(b.writtenAt) || a.line - b.line);
  return { entries: withRewritesNoted(inOrder), bodies, gaps: [...logged.gaps, ...kept.gaps] };
}

/** A fetch gets what stands at its own time, which must not pass for the words of an earlier writer. */
function withRewritesNoted(inOrder: readonly ContentEntry[]): ContentEntry[] {
  const nextWrites = new Map<string, string>();
  return inOrder
    .toReversed()
    .map((entry) => {
      const place = keyOf(entry.store, entry.path, entry.kind);
      const next = nextWrites.get(place);
      nextWrites.set(place, entry.writtenAt);
      const isDoubtful = isFetched(entry) && next !== undefined && next <= (entry.fetchedAt ?? '');
      return isDoubtful ? { ...entry, detail: REWRITTEN } : entry;
    })
    .reverse();
}
