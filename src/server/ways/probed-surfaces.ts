import type { KnownWay } from '../../../model/probe-report.js';
import type { SurfaceRecord } from '../../../model/records.js';
import { keyOf } from '../../../model/state.js';
import { waysInWords } from '../../../model/way-wording.js';
import { surfaceId } from '../../engine/ids.js';
import type { Backend } from '../api/backend.js';
import { knownWays } from './known-ways.js';

/**
 * The least risk of a place, by what a probe found. Traffic without findings comes to 34 at most, and a surface that
 * alerted to 45 at least.
 */
const LEAST_RISK = { tornDown: 44, listable: 40, open: 20, accepted: 10, inconclusive: 5, closed: 0 };

type ProbeSummary = NonNullable<SurfaceRecord['probe']>;

/** A way counts as open until a probe finds it closed. */
const isOpen = ({ openSince }: KnownWay): boolean => openSince !== null;

function riskOf(way: KnownWay): number {
  const { accepted, tornDown, listable, credential, foundWith, state } = way;
  if (!isOpen(way)) return state === 'closed' ? LEAST_RISK.closed : LEAST_RISK.inconclusive;
  if (accepted) return LEAST_RISK.accepted;
  if (tornDown !== undefined) return LEAST_RISK.tornDown;
  return (
    (listable ? LEAST_RISK.listable : LEAST_RISK.open) + Number(credential === null) + Number(foundWith.length > 0)
  );
}

function summaryOf(ways: readonly KnownWay[]): ProbeSummary {
  const open = ways.filter(isOpen);
  const doubtful = ways.filter(({ state }) => state !== 'closed');
  const telling = [open, doubtful].find(({ length }) => length > 0) ?? ways;
  const dates = telling.map(({ probedAt }) => probedAt).sort();
  const isClosed = doubtful.length === 0;
  return {
    state: open.some(({ state }) => state === 'open') ? 'open' : isClosed ? 'closed' : 'inconclusive',
    // A place is known to be closed only as of its oldest result.
    probedAt: dates.at(isClosed ? 0 : -1) as string,
    outdated: telling.every(({ outdated }) => outdated),
    openWays: [...new Set(open.map(({ way }) => way))],
    listable: open.some(({ listable }) => listable),
    accepted: open.length > 0 && open.every(({ accepted }) => accepted),
    tornDown: open.some(({ tornDown }) => tornDown !== undefined),
  };
}

function reasonOf(ways: readonly KnownWay[], { state, probedAt, outdated, accepted }: ProbeSummary): string {
  const probe = `${outdated ? 'an outdated' : 'a'} probe on ${probedAt.slice(0, 10)}`;
  if (state === 'closed') return `${probe} found every way that it tried closed`;
  const open = ways.filter((way) => isOpen(way) && way.accepted === accepted);
  if (open.length === 0) {
    return `${probe} left it unknown whether it is open (${waysInWords(ways.filter((way) => way.state !== 'closed'))})`;
  }
  const how = `open${open.some(({ listable }) => listable) ? ' and listable' : ''}`;
  const tornDown = open.some((way) => way.tornDown !== undefined) ? ' after a teardown' : '';
  const found =
    state === 'open' ? `found it ${how}${tornDown}` : `could not tell whether it is still ${how}${tornDown}`;
  return `${probe} ${found} (${waysInWords(open)})${accepted ? ', which the config accepts' : ''}`;
}

function unseenSurface({ store, prefix }: KnownWay): SurfaceRecord {
  return {
    type: 'surface',
    id: surfaceId(store, prefix),
    ...{ store, prefix, writers: 0, readers: 0, handoffs: 0, inherited: 0, principals: [], anonymousWrites: 0 },
    ...{ verbs: [], listings: 0, traces: 0, standing: 0, lifetimeSeconds: null },
    ...{ claimed: 0, unclaimed: 0, sanctioned: 0, risk: 0 },
    reasons: ['no log has shown actors meeting at exactly this place'],
  };
}

function withProbe(surface: SurfaceRecord, ways: readonly KnownWay[]): SurfaceRecord {
  const probe = summaryOf(ways);
  const risk = ways.reduce((most, way) => Math.max(most, riskOf(way)), 0);
  const reason = reasonOf(ways, probe);
  const reasons = risk >= surface.risk ? [reason, ...surface.reasons] : [...surface.reasons, reason];
  return { ...surface, risk: Math.max(risk, surface.risk), reasons, probe };
}

/** The inventory with what probes found, including places that no log has shown. The riskiest come first. */
export async function probedSurfaces(backend: Backend, now: number): Promise<SurfaceRecord[]> {
  const [seen, ways] = await Promise.all([backend.surfaces(), knownWays(backend, now)]);
  if (ways.length === 0) return seen;
  const surfaces = new Map(seen.map((surface) => [surface.id, surface]));
  const places = new Map<string, [KnownWay, ...KnownWay[]]>();
  for (const way of ways) {
    const key = keyOf(way.store, way.prefix);
    if (!places.get(key)?.push(way)) places.set(key, [way]);
  }
  for (const here of places.values()) {
    const unseen = unseenSurface(here[0]);
    surfaces.set(unseen.id, withProbe(surfaces.get(unseen.id) ?? unseen, here));
  }
  return [...surfaces.values()].sort((a, b) => b.risk - a.risk || b.handoffs - a.handoffs || a.id.localeCompare(b.id));
}
