import { namesOf } from '../../../model/actor.js';
import { prefixSchema } from '../../../model/control.js';
import { filedRecordSchema } from '../../../model/filed-record.js';
import { type GrantType, touchesPlace } from '../../../model/grant.js';
import type { GrantRecord } from '../../../model/grant-schema.js';
import { escapePattern, matchesName } from '../../../model/pattern.js';
import type { IncidentRecord } from '../../../model/records.js';
import { SECOND_MS, toIso } from '../../../model/time.js';
import type { AuditRecord, Sanction } from '../../../model/triage.js';
import { subjectsOf } from '../../engine/control/grant-subjects.js';
import { grantId } from '../../engine/ids.js';
import { pause } from '../../util/timeout.js';
import { HttpError } from './http/http-error.js';
import type { RouteContext } from './plugin.js';

const END_TIMEOUT_MS = 20 * SECOND_MS;
const POLL_MS = 50;

/** The grants in force. A sanction that was filed by marking an incident as benign names that incident. */
export async function grantsInForce({ backend, now }: RouteContext, type: GrantType): Promise<GrantRecord[]> {
  const grants = await backend.grants(type, now());
  if (type !== 'sanction' || grants.length === 0) return grants;
  const view = await backend.incidentView();
  const decisions = new Map(view.audit().flatMap(filedBy));
  return grants.map((grant) => {
    const decision = grant.starts.map((start) => decisions.get(`${grant.id} ${start}`)).find(Boolean);
    if (decision?.incident === undefined) return grant;
    const incident = view.incident(decision.incident)?.mergedInto ?? decision.incident;
    // The first release recorded the author only in the audit trail.
    return { ...grant, incident, author: grant.author ?? decision.author };
  });
}

/** Keyed by the id and the start of each sanction that the decision filed. */
function filedBy(decision: AuditRecord): [string, AuditRecord][] {
  return (decision.action === 'benign' ? (decision.sanctions ?? []) : [])
    .flatMap(({ until: _until, prefix, ...named }) =>
      subjectsOf({ type: 'sanction', time: 0, ...named, prefix: prefixSchema.parse(prefix) }),
    )
    .map((subject) => [`${grantId(subject)} ${decision.time}`, decision]);
}

export function concerns(grant: GrantRecord, incident: IncidentRecord): boolean {
  const { id, places, actors, runs = [], principals = [] } = incident;
  const { store, run, group, principal } = grant;
  if (store !== undefined) return grant.incident === id || places.some((place) => touchesPlace(grant, place));
  if (principal !== undefined) return principals.flatMap(namesOf).some((name) => matchesName(principal, name));
  return run === undefined ? runs.some((each) => each.group === group) : actors.includes(run);
}

/** The control records that end a sanction or a stop: one for all that has begun, and one for each later start. */
function endsOf({ type, store, prefix, run, group, principal, starts }: GrantRecord, time: string): object[] {
  const place = { store, prefix: type === 'stop' && prefix !== undefined ? escapePattern(prefix) : prefix };
  const later = starts.filter((start) => start > time);
  return (later.length > 0 ? later : [undefined]).map((since) => ({
    type: `${type}.end`,
    time,
    ...place,
    run,
    group,
    principal,
    since,
  }));
}

/** Ends sanctions or stops through the journal. Resolves, with each one's new `until`, once they are no longer listed. */
export async function endGrants(
  context: RouteContext,
  grants: readonly GrantRecord[],
  author: string,
): Promise<GrantRecord[]> {
  const { backend, ingestHandler, now } = context;
  const [first] = grants;
  if (!first) return [];
  const fixed = grants.find(({ inConfig }) => inConfig);
  if (fixed) {
    const key = `stores.${fixed.store}.sanctions`;
    throw new HttpError(409, `this sanction stands in the config; take ${fixed.prefix} out of ${key}, and reload`);
  }
  if (!ingestHandler)
    throw new HttpError(409, 'these logs are finished; take it out of the control feed, and scan again');
  // Most logs round down to the second, and no request that follows the end may fall before it.
  const time = toIso(Math.floor(now() / SECOND_MS) * SECOND_MS);
  const lines = grants.flatMap((grant) => endsOf(grant, time)).map((record) => JSON.stringify(record));
  await ingestHandler.ingestControl({ kind: 'lines', content: Buffer.from(lines.join('\n')), author });

  const isUnended = ({ id, starts }: GrantRecord): boolean =>
    grants.some((ended) => ended.id === id && ended.starts.some((start) => starts.includes(start)));
  const signal = AbortSignal.timeout(END_TIMEOUT_MS);
  while ((await backend.grants(first.type, now())).some(isUnended)) {
    if (signal.aborted) throw new HttpError(504, 'the end is filed, and no worker has taken it yet; look again later');
    await pause(POLL_MS, [signal]);
  }
  return grants.map((grant) => ({ ...grant, until: time }));
}

/** Ends the sanctions that were filed from an incident before this decision. */
export async function endSanctionsOf(
  context: RouteContext,
  incident: string,
  { author, time }: AuditRecord,
): Promise<void> {
  const sanctions = await grantsInForce(context, 'sanction');
  const own = sanctions.filter((each) => each.incident === incident && (each.since ?? time) <= time);
  await endGrants(context, own, author);
}

/** Refuses what the control feed would refuse, before any decision rests on it. */
export function assertFileable({ until: _until, ...sanction }: Sanction): void {
  const [issue] = filedRecordSchema.safeParse({ type: 'sanction', time: toIso(0), ...sanction }).error?.issues ?? [];
  if (issue) throw new HttpError(400, `sanctions.${issue.path.join('.')}: ${issue.message}`);
}
