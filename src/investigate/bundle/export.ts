import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Act } from '../../../model/act.js';
import type { Content } from '../../../model/content.js';
import { hasOtherDetectors } from '../../../model/detectors-version.js';
import { UserError } from '../../../model/errors.js';
import { type Event, targetOf } from '../../../model/event.js';
import { eventRecord, type FindingRecord, type IncidentRecord } from '../../../model/records.js';
import { keyOf } from '../../../model/state.js';
import { parseIso, toIso } from '../../../model/time.js';
import { counted } from '../../../model/wording.js';
import project from '../../../package.json' with { type: 'json' };
import type { ArchivedIncident, History, LoggedEvent, TimeWindow } from '../../archive/query/history.js';
import { isWithin } from '../../archive/query/window.js';
import { jsonLine } from '../../util/json-lines.js';
import { isInPlace } from '../place.js';
import { replayActs } from '../replay-acts.js';
import { htmlReport } from '../report/report.js';
import { IncidentScope } from '../trace/incident-scope.js';
import { ProvenanceGraph } from '../trace/provenance-graph.js';
import { DEFAULT_HOPS, type TraceResult, traceSubject } from '../trace/trace.js';
import { writeContent } from './content.js';
import { type Manifest, SLICE_FOLDER } from './manifest.js';
import { alertRows, asCsv, asJsonLines, controlRow, eventRow, findingRow, type TimesketchRow } from './timesketch.js';
import { writeBundle } from './write.js';

const MAX_EVENTS = 200_000;

/**
 * `spoor export`: writes one incident's bundle. Its verdicts come from replaying the bundled slice, so `verify` agrees.
 * If other detectors judged that time, they are the stored verdicts, which people were alerted to and triaged.
 * Its parts are gathered in `folder`, which the caller removes.
 */
export async function exportBundle(
  history: History,
  found: ArchivedIncident,
  ends: Partial<TimeWindow>,
  folder: string,
  file: string,
  content?: Content,
): Promise<Manifest> {
  const window = { ...found.window, ...ends };
  await mkdir(join(folder, SLICE_FOLDER));
  const { files, replay } = await history.copySlice(window, join(folder, SLICE_FOLDER));
  const judgedBy = await history.judgedBy(window);
  const isStored =
    hasOtherDetectors(judgedBy) && found.findings.some(({ raisedAt }) => isWithin(window, parseIso(raisedAt)));
  const verdicts = isStored ? { incidents: [found.incident], findings: found.findings } : replay;
  const incident = verdicts.incidents.find((each) => each.id === found.incident.id);
  if (!incident) {
    throw new UserError([`a replay of this window does not give ${found.incident.id}.`, ...replay.gaps].join('\n'));
  }
  const findings = verdicts.findings.filter((finding) => incident.findings.includes(finding.id));
  const { events, rows, traced, ...read } = await collectEvidence(history, window, incident, findings);
  const gaps = [...new Set([...replay.gaps, ...read.gaps])];
  const createdAt = toIso(Date.now());
  const { version } = project;

  const documents: Record<string, string | Iterable<string>> = {
    'report.html': htmlReport({ incident, findings, events, trace: traced, gaps, createdAt, version }),
    'incident.json': jsonLine({ incident, findings }),
    'trace.json': jsonLine(traced),
    'config.json': `${JSON.stringify(replay.settings, null, 2)}\n`,
    'events.jsonl': asJsonLines(events.map(eventRecord)),
    'timesketch.jsonl': asJsonLines(rows),
    'timesketch.csv': asCsv(rows),
  };
  for (const [name, text] of Object.entries(documents)) await writeFile(join(folder, name), text);
  const contentFiles = content ? await writeContent(folder, content) : [];
  const about = {
    spoor: version,
    judgedBy,
    createdAt,
    incident: incident.id,
    title: incident.title,
    window: { from: toIso(window.from), to: toIso(window.to) },
    findings: incident.findings,
    gaps,
  };
  return writeBundle(
    folder,
    [...Object.keys(documents), ...contentFiles, ...files.map((name) => `${SLICE_FOLDER}/${name}`)],
    about,
    file,
  );
}

/** The bundle's report alone. Nobody will replay it, so it tells of the stored verdicts. */
export async function exportReport(
  history: History,
  found: ArchivedIncident,
  ends: Partial<TimeWindow>,
): Promise<string> {
  const { incident, findings } = found;
  const { events, traced, gaps } = await collectEvidence(history, { ...found.window, ...ends }, incident, findings);
  const createdAt = toIso(Date.now());
  return htmlReport({ incident, findings, events, trace: traced, gaps, createdAt, version: project.version });
}

interface BundleEvidence {
  events: LoggedEvent[];
  rows: TimesketchRow[];
  traced: TraceResult;
  gaps: string[];
}

/** The incident's own events are those in its places, and those that its findings cite. */
async function collectEvidence(
  history: History,
  window: TimeWindow,
  incident: IncidentRecord,
  findings: FindingRecord[],
): Promise<BundleEvidence> {
  const { places } = incident;
  const cited = new Set(
    findings.flatMap(({ evidence }) => evidence.map((each) => keyOf(each.time, each.line, each.path))),
  );
  const isOwn = (event: Event, kept: number): boolean =>
    cited.has(keyOf(toIso(event.time), event.line, event.path)) ||
    (kept < MAX_EVENTS &&
      places.some((place) => isInPlace(place, event, event.path) || isInPlace(place, event, targetOf(event))));

  const events: LoggedEvent[] = [];
  await history.events(window, (event) => void (isOwn(event, events.length) && events.push(event)));

  const rows: TimesketchRow[] = [];
  const graph = new ProvenanceGraph({ incident: new IncidentScope({ incident, findings }) });
  const take = (act: Act): void => {
    graph.take(act);
    if (isOwn(act.event, rows.length)) rows.push(eventRow(act.event, act.actor.id));
  };
  const { control, graceMs, gaps } = await replayActs(history, window, { take });

  const actors = new Set(incident.actors);
  await history.control(window, (record) => {
    const isLife = (record.type === 'run.start' || record.type === 'run.end') && actors.has(record.run);
    if ((isLife || record.type === 'stop') && rows.length < 2 * MAX_EVENTS) rows.push(controlRow(record));
  });
  if (events.length >= MAX_EVENTS) {
    gaps.push(
      `The event files and the chart end after ${counted(MAX_EVENTS, 'event')}. "spoor events --bundle" has all.`,
    );
  }
  return {
    events: events.sort((a, b) => a.time - b.time),
    rows: [...rows, ...findings.map(findingRow), ...alertRows(incident)].sort((a, b) => a.timestamp - b.timestamp),
    traced: traceSubject(graph, control, { hops: DEFAULT_HOPS, graceMs }),
    gaps,
  };
}
