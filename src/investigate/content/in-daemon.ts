import type { Content, ContentList } from '../../../model/content.js';
import type { ArchivedIncident } from '../../archive/query/history.js';
import type { Backend } from '../../server/api/backend.js';
import { type GatherRequest, gatherContent, idsOf } from './gather.js';

interface DaemonGathering extends Pick<GatherRequest, 'retry' | 'signal'>, Partial<Pick<GatherRequest, 'accessOf'>> {
  /** Whether to contact the stores. */
  fetches: boolean;
  /** Whether the caller needs the bytes that were kept. */
  withBodies: boolean;
}

/** Gathers an incident's content in a daemon, which registers its own requests and keeps what it fetches. */
export async function gatherInDaemon(
  backend: Backend,
  { incident }: ArchivedIncident,
  logged: ContentList,
  { fetches, withBodies, accessOf = (store) => backend.accessOf?.(store), ...rest }: DaemonGathering,
): Promise<Content> {
  const ids = idsOf(incident, (await backend.incidentView()).incidents());
  const kept = (await backend.content?.read(ids, { withBodies })) ?? { entries: [], bodies: new Map(), gaps: [] };
  return gatherContent({
    ...rest,
    logged,
    kept,
    accessOf,
    register: fetches ? backend.register?.bind(backend) : undefined,
    keep: async (batch) => backend.content?.add(incident.id, batch),
  });
}
