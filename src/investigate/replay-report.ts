import type { AnyDetector } from '../../model/detector.js';
import { DETECTORS_VERSION, otherDetectorsNotes } from '../../model/detectors-version.js';
import { UserError } from '../../model/errors.js';
import type { IncidentRecord } from '../../model/records.js';
import type { Settings } from '../../model/settings.js';
import { counted } from '../../model/wording.js';
import type { History, ReplayResult, TimeWindow } from '../archive/query/history.js';
import { type ChangeRecord, compareReplays } from '../archive/query/replay/compare.js';
import { isoWindow, throughAlert } from '../archive/query/window.js';
import { readableTime } from '../util/text-page.js';

export interface ReplayRequest {
  window: Partial<TimeWindow>;
  /** Narrows the verdicts to this incident's. */
  incident?: IncidentRecord;
  /** The id of an incident that the window is known to have had, as a bundle's is. */
  expected?: string;
  /** Compares a replay under these settings with one under those of the time. */
  settings?: Settings;
  /** The detectors of the time, if plugins have added others since. */
  detectors?: readonly AnyDetector[];
}

type Verdicts = Pick<
  ReplayResult,
  'events' | 'rejected' | 'incidents' | 'findings' | 'surfaces' | 'stores' | 'dropped'
>;

/** All that `spoor replay` prints. */
export interface ReplayReport extends Verdicts {
  window: { from?: string; to?: string };
  detectorsVersion: number;
  judgedBy: number[];
  /** Say that other detectors judged this window, and what follows from that. */
  notes: string[];
  /** What the replay could not read. */
  warnings: string[];
  /** What the other settings changed. The verdicts are then those under the other settings. */
  changes?: ChangeRecord[];
}

/** Throws a UserError if gaps left the replay with no event at all. */
export async function replayReport(history: History, request: ReplayRequest): Promise<ReplayReport> {
  const { incident, expected = incident?.id, settings, detectors } = request;
  const window = throughAlert(request.window, incident);
  const asThen = await history.replay(settings ? { ...window, detectors, neverResyncs: true } : window);
  const warnings = await warningsOf(history, asThen);
  const judgedBy = await history.judgedBy(window);
  const notes = otherDetectorsNotes(judgedBy);
  const about = { window: isoWindow(window), detectorsVersion: DETECTORS_VERSION, judgedBy, warnings };
  if (settings) {
    const other = await history.replay({ ...window, settings });
    const bothNotes = notes.map((note) => `${note} Both sides of this comparison run today's.`);
    return { ...about, notes: bothNotes, changes: compareReplays(asThen, other), ...verdictsOf(other) };
  }
  if (notes.length > 0 && expected !== undefined && !asThen.incidents.some(({ id }) => id === expected)) {
    notes.push(`These detectors do not raise ${expected} under that id. Below is all that they make of its time.`);
  }
  return { ...about, notes, ...verdictsOf(incident ? onlyIncident(asThen, incident) : asThen) };
}

export function describeWindow({ from, to }: ReplayReport['window']): string {
  return `from ${from ? readableTime(from) : "the archive's beginning"} to ${to ? readableTime(to) : 'its end'}`;
}

function verdictsOf({ events, rejected, incidents, findings, surfaces, stores, dropped }: Verdicts): Verdicts {
  return { events, rejected, incidents, findings, surfaces, stores, dropped };
}

async function warningsOf(history: History, { events, gaps, settled }: ReplayResult): Promise<string[]> {
  const span = events === 0 ? await history.span() : undefined;
  const warnings = [...gaps];
  if (span) warnings.push(`The window holds no event. The archive goes ${describeWindow(isoWindow(span))}.`);
  if (events === 0 && gaps.length > 0) throw new UserError(warnings.join('\n'));
  if (settled > 0) {
    warnings.push(
      `Judged ${counted(settled, 'event')} that the daemon was still holding back, as a scan would at its end.`,
    );
  }
  return warnings;
}

/** Narrows a replay to one incident with its findings and surfaces. If it did not recur, the whole replay is kept. */
function onlyIncident(result: Verdicts, incident: IncidentRecord): Verdicts {
  const wanted = new Set(incident.findings);
  const incidents = result.incidents.filter(({ findings }) => findings.some((id) => wanted.has(id)));
  if (incidents.length === 0) return result;
  const ids = new Set(incidents.flatMap(({ findings, surfaces }) => [...findings, ...surfaces]));
  const isCited = ({ id }: { id: string }): boolean => ids.has(id);
  return { ...result, incidents, findings: result.findings.filter(isCited), surfaces: result.surfaces.filter(isCited) };
}
