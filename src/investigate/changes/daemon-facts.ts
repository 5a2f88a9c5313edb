import type { WayChange } from '../../../model/probe-report.js';
import type { SilenceLimits } from '../../archive/query/period/period-gaps.js';
import type { Backend } from '../../server/api/backend.js';
import { wayChanges } from '../../server/ways/known-ways.js';
import { probesTable } from '../../server/ways/tables.js';

/** What a comparison needs that is not in the archive. */
export interface DaemonFacts {
  silenceLimits?: SilenceLimits;
  /** Left out if they cannot be read from here. */
  ways?: { changes: WayChange[]; lastProbes: { store: string; at: string; failure?: string }[] };
  /** The stores that the config lets a probe reach. */
  probed?: string[];
  /** The health problems that are open. */
  problems?: { problem: string; since: string; summary: string }[];
}

export async function daemonFacts(backend: Backend): Promise<DaemonFacts> {
  const [status, changes, probes] = await Promise.all([
    backend.status(),
    wayChanges(backend),
    probesTable(backend).load(),
  ]);
  return {
    silenceLimits: backend.silenceLimits?.(),
    ways: { changes, lastProbes: probes.map(({ id, at, failure }) => ({ store: id, at, failure })) },
    probed: Object.keys(status.stores).filter((store) => backend.accessOf?.(store)?.schedule.probe !== undefined),
    problems: status.problems,
  };
}
