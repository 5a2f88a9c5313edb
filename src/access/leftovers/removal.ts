import { asEntry, nameOf } from '../../../model/path.js';
import { registrationIdIn } from '../../../model/synthetic.js';
import { HOUR_MS } from '../../../model/time.js';
import { clientOf } from '../config.js';
import { isSuccess, type StoreRequest, type StoreResponse } from '../http.js';
import { newRegistrationKeys } from '../registration.js';
import type { StoreWork } from './ledger.js';
import type { Note } from './notes.js';

type Noted = Note['registrations'][number];

export interface Removal {
  /** As the log shows it. */
  path: string;
  url: string;
  /** Why it is, or may be, still there. Left out if it is gone. */
  reason?: string;
  /** Another try would tell no more. */
  isFinal: boolean;
}

/** Only an entry that has the registration's random id in its name is ours. A drill also registers its folder. */
export function entriesOf({ id, paths }: Noted): string[] {
  return paths.filter((path) => registrationIdIn(nameOf(path)) === id);
}

export async function removeEntries(work: StoreWork, noted: Noted, signal?: AbortSignal): Promise<Removal[]> {
  const { store, access, register } = work;
  const client = clientOf(access);
  const entries = entriesOf(noted).filter((path) => client.locate(path));
  const paths = entries.map((path) => ({ path, changes: 100 }));
  const registration = { ...newRegistrationKeys(), store, purpose: 'probe', durationMs: HOUR_MS, paths } as const;
  if (paths.length > 0) await register?.(registration);
  const send = (request: StoreRequest): Promise<StoreResponse> =>
    client.send(request, { credential: access.owner, registration });
  const removals: Removal[] = [];
  for (const path of entries) {
    if (signal?.aborted) break;
    const located = client.locate(asEntry(path)) as string;
    const response = await send({ method: 'DELETE', path: located });
    const isGone = isSuccess(response) || response.status === 404;
    const reason = isGone ? undefined : `its delete got HTTP ${response.status}`;
    removals.push({ path, url: client.options.url.origin + located, reason, isFinal: isGone });
  }
  return removals;
}
