import { UserError } from '../../../model/errors.js';
import { isoWindow, parseWindow } from '../../archive/query/window.js';
import { printGaps } from '../../investigate/tables.js';
import { describeTrace } from '../../investigate/trace/describe.js';
import { DEFAULT_HOPS } from '../../investigate/trace/trace.js';
import { type TraceReport, traceReport } from '../../investigate/trace/trace-report.js';
import { daemonToAsk, type HistoryFlags, withHistory } from '../history/with-history.js';
import { print } from '../shared/print.js';

export async function traceCommand(subject: string, flags: HistoryFlags & { hops?: string }): Promise<void> {
  const { hops = `${DEFAULT_HOPS}` } = flags;
  if (!/^[1-9]\d{0,2}$/.test(hops)) throw new UserError('--hops: expected a whole number from 1 to 999.');
  const window = parseWindow(flags);
  const report = await (daemonToAsk(flags)?.get<TraceReport>('/trace', { subject, hops, ...isoWindow(window) }) ??
    withHistory(flags, (history) => traceReport(history, { subject, hops: Number(hops), ...window })));

  print(flags, [report], (page) => {
    describeTrace(page, report);
    printGaps(page, [...report.cut, ...report.gaps]);
  });
}
