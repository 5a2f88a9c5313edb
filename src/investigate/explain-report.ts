import { DETECTORS_VERSION } from '../../model/detectors-version.js';
import { type Explanation, explainSubject } from '../archive/query/explain/explain.js';
import type { History, TimeWindow } from '../archive/query/history.js';
import { parseWindow } from '../archive/query/window.js';

export interface ExplainRequest {
  subject: string;
  window: Partial<TimeWindow>;
}

/** What `spoor explain --json` prints. */
export interface ExplainReport extends Explanation {
  detectorsVersion: number;
  judgedBy: number[];
}

export async function explainReport(history: History, { subject, window }: ExplainRequest): Promise<ExplainReport> {
  const explanation = await explainSubject(history, subject, window);
  const judgedBy = await history.judgedBy(parseWindow(explanation));
  return { ...explanation, detectorsVersion: DETECTORS_VERSION, judgedBy };
}
