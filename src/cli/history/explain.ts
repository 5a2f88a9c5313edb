import { otherDetectorsNotes } from '../../../model/detectors-version.js';
import type { DetectorExplanation, Explanation } from '../../archive/query/explain/explain.js';
import { isoWindow, parseWindow } from '../../archive/query/window.js';
import { type ExplainReport, explainReport } from '../../investigate/explain-report.js';
import { readableTime, type TextPage } from '../../util/text-page.js';
import { print } from '../shared/print.js';
import { warn } from '../shared/warn.js';
import { daemonToAsk, type HistoryFlags, withHistory } from './with-history.js';

const BULLETS = { bullet: '- ' };
const MAX_FINDINGS = 8;

const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

function writeDetector(
  page: TextPage,
  { detector, mode, saw, needs, score, findings, nearMisses, blindSpots }: DetectorExplanation,
): void {
  const stance = mode === 'on' ? '' : mode === 'off' ? ' (switched off)' : ' (in shadow: it records, and never alerts)';
  page.heading(`${detector}${stance}`);
  const found = findings
    .slice(0, MAX_FINDINGS)
    .map(({ sign, severity, raisedAt, summary, shadow, silencedBy, citesEvent }) => {
      const notes = [severity, shadow && 'in shadow', silencedBy && 'silenced', citesEvent && 'rests on this event'];
      return `${sign} (${notes.filter(Boolean).join(', ')}), ${readableTime(raisedAt)}: ${summary}`;
    });
  if (findings.length > MAX_FINDINGS) found.push(`and ${findings.length - MAX_FINDINGS} more; --json has them all`);
  page.field('Found', found.length > 0 ? found : ['Nothing.'], found.length > 1 ? BULLETS : {});
  page.field('Saw', saw ? [capitalised(saw)] : []);
  if (score) {
    page.field('Score', [`In ${score.prefix} at ${readableTime(score.at)}: ${score.summary}`]);
    const features = score.features.map(({ summary }) => summary);
    page.field('Features', features, BULLETS);
  }
  page.field('Needs', needs ? [needs] : []);
  page.field(
    'Nearly',
    nearMisses.map(
      ({ sign, severity, observed }) => `At its lowest thresholds, ${sign} would be ${severity}: ${observed}`,
    ),
  );
  page.field(
    'Blind',
    blindSpots.map(({ extent, why, fix }) => `${extent === 'blind' ? 'Wholly' : 'Partly'}: ${why}. ${fix}`),
  );
}

function writeExplanation(page: TextPage, explanation: Explanation): void {
  const { store, prefix, from, to, event, facts, hasAlerted, outcomes, detectors } = explanation;
  if (event) {
    page.heading(`${event.source}:${event.line}  ${event.op} ${store}:${event.path}`);
    page.field('When', [readableTime(event.time)]);
    page.field('Logged', event.logged?.split('\n') ?? []);
    page.field('Known', facts, BULLETS);
  }
  page.heading(`${store}:${prefix} ${hasAlerted ? 'has reached' : 'has not reached'} the alerting severity`);
  page.field('Why', outcomes, outcomes.length > 1 ? BULLETS : {});
  page.field('Counted', [`From ${readableTime(from)} to ${readableTime(to)}. --from and --to change that.`]);
  for (const detector of detectors) writeDetector(page, detector);
}

export async function explain(subject: string, flags: HistoryFlags): Promise<void> {
  const window = parseWindow(flags);
  const report = await (daemonToAsk(flags)?.get<ExplainReport>('/explain', { subject, ...isoWindow(window) }) ??
    withHistory(flags, (history) => explainReport(history, { subject, window })));
  warn(...report.gaps, ...otherDetectorsNotes(report.judgedBy));
  print(flags, [report], (page) => writeExplanation(page, report));
}
