import type { KnownWay, WayChange } from '../../../model/probe-report.js';
import { DAY_MS, parseIso } from '../../../model/time.js';
import type { AccessConfig } from '../../access/config.js';
import { isAccepted } from '../../access/probe/config.js';
import { longestPauseMs } from '../../util/cron.js';
import type { Backend } from '../api/backend.js';
import { type Records, type StoredWay, waysTable } from './tables.js';

const RESULT_LIFE_MS = 7 * DAY_MS;

/** A result holds for a week. On a slower schedule it holds until a whole probe has been missed. */
function resultLifeMs(schedule: string | undefined): number {
  return Math.max(RESULT_LIFE_MS, schedule === undefined ? 0 : 2 * longestPauseMs(schedule));
}

/** Reads stored results by the config in force, so that a change of `accept` or `url` counts without a new probe. */
export function wayReader(access: AccessConfig | undefined, now: number): (stored: StoredWay) => KnownWay {
  const oldest = now - resultLifeMs(access?.schedule.probe);
  return ({ url, settled, openedAt = null, isDropped, ...way }) => {
    const hasMoved = access !== undefined && url !== undefined && url !== access.url;
    const outdated = hasMoved || parseIso(way.probedAt) < oldest;
    const why = hasMoved ? 'access.url has changed since' : 'that is too long ago to rely on';
    const doubt = { state: 'inconclusive', detail: `closed when it was last probed, but ${why}` } as const;
    return {
      ...way,
      ...(outdated && way.state === 'closed' && doubt),
      accepted: access ? isAccepted(access, way) : way.accepted,
      outdated,
      openSince: settled === 'open' ? openedAt : null,
    };
  };
}

/** The last result for each store, place, credential and way. */
export async function knownWays(backend: Pick<Backend, 'records' | 'accessOf'>, now: number): Promise<KnownWay[]> {
  return (await waysTable(backend).load()).flatMap(({ id, ways }) => ways.map(wayReader(backend.accessOf?.(id), now)));
}

/** The ways that were found opened or closed from `from` on and before `to`, oldest first. */
export async function wayChanges(
  backend: Records,
  { from = 0, to = Number.POSITIVE_INFINITY }: { from?: number; to?: number } = {},
): Promise<WayChange[]> {
  return (await waysTable(backend).load())
    .flatMap(({ changes }) => changes)
    .filter(({ at }) => parseIso(at) >= from && parseIso(at) < to)
    .sort((a, b) => parseIso(a.at) - parseIso(b.at));
}
