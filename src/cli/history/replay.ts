import { DETECTORS } from '../../../detectors/detectors.js';
import { UserError } from '../../../model/errors.js';
import { parseIso } from '../../../model/time.js';
import { counted, formatSpan } from '../../../model/wording.js';
import type { TimeWindow } from '../../archive/query/history.js';
import type { ChangeRecord } from '../../archive/query/replay/compare.js';
import { isoWindow, parseWindow } from '../../archive/query/window.js';
import {
  describeWindow,
  type ReplayReport,
  type ReplayRequest,
  replayReport,
} from '../../investigate/replay-report.js';
import { jsonLines } from '../../util/json-lines.js';
import { readableTime, TextPage } from '../../util/text-page.js';
import { jsonReport, writeReport } from '../report/report.js';
import { warn } from '../shared/warn.js';
import { daemonToAsk, type HistoryFlags, withHistory } from './with-history.js';

const MAX_CHANGES = 40;

interface ReplayFlags extends HistoryFlags {
  with?: string;
}

export async function replay(id: string | undefined, flags: ReplayFlags): Promise<void> {
  const given = parseWindow(flags);
  if (id === undefined && flags.bundle === undefined && Object.keys(given).length === 0) {
    throw new UserError('name an incident, or give a window with --from TIME and --to TIME');
  }
  const report = await fetchReport(id, given, flags);
  const { window, detectorsVersion, judgedBy, notes, warnings, changes } = report;
  const result = { ...report, formats: new Map() };
  warn(...warnings);
  if (flags.json) {
    const about = notes.length > 0 ? [{ type: 'detectors', detectorsVersion, judgedBy, note: notes.join(' ') }] : [];
    return void process.stdout.write(jsonLines([...about, ...(changes ?? [])]) + jsonReport(result));
  }
  if (!changes && report.events === 0 && report.findings.length === 0) return;

  const page = new TextPage(process.stdout);
  const what = changes
    ? `${counted(report.events, 'event')} ${describeWindow(window)}, as they were and with ${flags.with}`
    : `${describeWindow(window)}, under the config of the time`;
  page.paragraph(`Replayed ${what}.`, 'dim');
  for (const note of notes) page.paragraph(note);
  if (changes) {
    const changesTo = (kind: ChangeRecord['of']): ChangeRecord[] => changes.filter(({ of }) => of === kind);
    writeChanges(page, 'Alerts', changesTo('incident'));
    writeChanges(page, 'Findings', changesTo('finding'));
  } else writeReport(page, result);
  process.stdout.write(page.toString());
}

async function fetchReport(
  id: string | undefined,
  given: Partial<TimeWindow>,
  flags: ReplayFlags,
): Promise<ReplayReport> {
  const daemon = daemonToAsk(flags);
  if (daemon) {
    const query = { incident: id, ...isoWindow(given) };
    if (flags.with === undefined) return daemon.get('/replay', query);
    const { settingsAsWritten } = await import('../../config/config.js');
    return daemon.post('/replay', { settings: settingsAsWritten(flags.with) }, query);
  }
  return withHistory(flags, async (history, bundled) => {
    const found = id === undefined ? undefined : await history.incident(id);
    return replayReport(history, {
      window: { ...(bundled ?? found)?.window, ...given },
      incident: found?.incident,
      expected: found?.incident.id ?? bundled?.incident,
      ...(flags.with !== undefined && (await loadOtherConfig(flags.with))),
    });
  });
}

async function loadOtherConfig(file: string): Promise<Pick<ReplayRequest, 'settings' | 'detectors'>> {
  // Taken before the other config is loaded, because its plugins add detectors that did not run at the time.
  const detectors = [...DETECTORS];
  const { loadConfig, settingsOf } = await import('../../config/config.js');
  return { detectors, settings: settingsOf(loadConfig(file)) };
}

function describeChange({ was, now }: ChangeRecord): string {
  if (!was || !now) return [was, now].map((one) => (one ? `${one.severity}, at ${readableTime(one.at)}` : '')).join('');
  const ms = parseIso(now.at) - parseIso(was.at);
  const severity = was.severity === now.severity ? now.severity : `${now.severity} instead of ${was.severity}`;
  return ms === 0 ? severity : `by ${formatSpan(Math.abs(ms))}, at ${readableTime(now.at)}; ${severity}`;
}

function writeChanges(page: TextPage, subject: string, changes: readonly ChangeRecord[]): void {
  page.heading(`${subject}: ${changes.length === 0 ? 'no change' : counted(changes.length, 'change')}`);
  for (const each of changes.slice(0, MAX_CHANGES))
    page.field(each.change, [`${each.title} (${describeChange(each)})`]);
  if (changes.length > MAX_CHANGES) page.field('', [`and ${changes.length - MAX_CHANGES} more; --json has them all`]);
}
