import type { Act } from '../../model/act.js';
import type { History, HistoryQuery } from '../archive/query/history.js';
import { ControlReplay } from '../engine/control/control-replay.js';

export interface InvestigationContext {
  control: ControlReplay;
  /** How long after a stop requests may still be in flight. */
  graceMs: number;
  gaps: string[];
}

/** Shows `taker` every act in a window, and reads the control feed from its start, since runs begin before windows. */
export async function replayActs(
  history: History,
  window: HistoryQuery,
  taker: { take(act: Act): void },
): Promise<InvestigationContext> {
  const control = new ControlReplay();
  const feed = await history.control({ to: window.to, signal: window.signal }, (record) => control.take(record));
  const acts = await history.acts(window, (act) => {
    control.takeAct(act);
    taker.take(act);
  });
  // From the archive, as a bundle comes without a config.
  const { settings } = await history.verdicts(window.signal);
  return { control, graceMs: settings.stopGrace, gaps: [...new Set([...acts.gaps, ...feed.gaps])] };
}
