import { settingsSchema } from '../../model/settings.js';
import { isAtLeast } from '../../model/severity.js';
import { buildInMemoryHistory } from '../../src/archive/query/open-history.js';
import { Engine } from '../../src/engine/engine.js';
import { exposureReport } from '../../src/investigate/exposure/exposure-report.js';
import { taints } from '../../src/investigate/exposure/incident-set.js';
import { journalOf } from '../../src/simulator/journal.js';
import type { World } from '../../src/simulator/world.js';

/** The record of a daemon that has read these logs to their ends, and lost nothing. */
export const soundLogs = (stores: string[], more = {}) => ({
  id: 'log-health' as const,
  checkedAt: 0,
  stores: stores.map((store) => ({
    ...{ store, readUntil: Date.UTC(2100, 0), lastEventAt: null, latenessMs: 0, silenceMs: null, hides: [] },
    ...{ events: 0, rejected: 0, missedBytes: 0, faults: [], ...more },
  })),
});

/** What spoor says of a world's runs, beside the truth about the episodes that alerted. Other alerts count as benign. */
export async function exposureBesideTruth(world: World) {
  const engine = new Engine(settingsSchema.parse(world.config ?? {}), []);
  const history = await buildInMemoryHistory(engine, [journalOf(world)]);
  const { incidents, findings } = await history.verdicts();
  const episodesOf = (incident) =>
    world.episodes.filter(({ lines }) =>
      findings.some(
        ({ id, severity, evidence }) =>
          incident.findings.includes(id) &&
          isAtLeast(severity, 'medium') &&
          evidence.some(({ source, line }) => lines[source]?.includes(line)),
      ),
    );
  const real = incidents.filter((incident) => taints(incident) && episodesOf(incident).length > 0);
  if (real.length === 0) return undefined;
  const health = soundLogs(world.logs.map(({ store }) => store));
  const report = await exposureReport(history, { health, incidents: real.map(({ id }) => id), outputs: 10_000 });
  return { report, real, truth: world.exposure(real.flatMap(episodesOf).map(({ id }) => id)) };
}
