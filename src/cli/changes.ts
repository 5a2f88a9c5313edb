import { CHANGE_HEADINGS, changeSections, periodInWords } from '../../model/change-wording.js';
import type { Changes } from '../../model/changes.js';
import { UserError } from '../../model/errors.js';
import { isoWindow, parseWindow } from '../archive/query/window.js';
import { changesReport, DEFAULT_LIMIT, MAX_LIMIT } from '../investigate/changes/changes-report.js';
import type { HistoryFlags } from './history/with-history.js';
import { daemonFor, withRecord } from './history/with-record.js';
import type { ScanFlags } from './scan-with-progress.js';
import { print } from './shared/print.js';

interface ChangesFlags extends ScanFlags, HistoryFlags {
  earlierFrom?: string;
  earlierTo?: string;
  limit?: string;
}

export async function changes(logs: string[], flags: ChangesFlags): Promise<void> {
  const limit = Number(flags.limit ?? DEFAULT_LIMIT);
  if (!Number.isInteger(limit) || limit < 1 || limit > MAX_LIMIT)
    throw new UserError(`--limit: expected a whole number from 1 to ${MAX_LIMIT}.`);
  const now = Date.now();
  const window = parseWindow(flags, now);
  const earlier = parseWindow({ from: flags.earlierFrom, to: flags.earlierTo }, now, '--earlier-');
  const daemon = daemonFor(logs, flags);
  const { from: earlierFrom, to: earlierTo } = isoWindow(earlier);
  const report = await (daemon?.get<Changes>('/changes', {
    ...isoWindow(window),
    earlierFrom,
    earlierTo,
    limit: `${limit}`,
  }) ??
    withRecord(logs, flags, (history, facts) =>
      changesReport(history, { ...facts, ...window, earlierFrom: earlier.from, earlierTo: earlier.to, limit }),
    ));
  print(flags, [report], (page) => {
    page.heading(report.summary);
    page.field('Period', [periodInWords(report.period)]);
    page.field('Against', [periodInWords(report.earlier)]);
    for (const { heading, lines } of changeSections(report)) {
      page.heading(heading, heading === CHANGE_HEADINGS.gaps ? 'yellow' : undefined);
      page.field('', lines, { bullet: '- ', labelWidth: 0 });
    }
  });
}
