import { UserError } from '../../../../model/errors.js';
import type { FindingRecord, IncidentRecord } from '../../../../model/records.js';
import { parseIso, toIso } from '../../../../model/time.js';
import type { History, TimeWindow } from '../../../archive/query/history.js';
import { citedWindow, isWithin } from '../../../archive/query/window.js';
import { ControlReplay } from '../../../engine/control/control-replay.js';
import { visitActs } from '../acts.js';
import { readLives } from '../lives.js';
import type { ActorActivity } from '../schemas.js';
import type { ActorCursor } from './cursor.js';
import { ActorSummary } from './summary.js';

export interface ActivityRequest {
  id: string;
  window: TimeWindow;
  /** The incidents that name the actor. `findings` are those of these incidents. */
  incidents: readonly IncidentRecord[];
  findings: readonly FindingRecord[];
  cursor?: ActorCursor;
  signal?: AbortSignal;
}

const isoWindow = ({ from, to }: TimeWindow): { from: string; to: string } => ({ from: toIso(from), to: toIso(to) });

/** What one actor did in a window, on every store, and whom it exchanged traces with. */
export async function buildActorActivity(
  { id, window, incidents, findings, cursor, signal }: ActivityRequest,
  history: History | undefined,
): Promise<ActorActivity> {
  const summary = new ActorSummary(id, cursor);
  const control = new ControlReplay();
  const inWindow = findings.map((finding) => {
    return { ...finding, evidence: finding.evidence.filter(({ time }) => isWithin(window, parseIso(time))) };
  });
  const { source, notes } = await visitActs(history, { ...window, signal }, inWindow, (act) => {
    control.takeAct(act);
    summary.add(act);
  });
  const lives = await readLives(history, { ...window, signal }, control, (run) => run === id);
  // `visitActs` has already reported an archive that cannot be read.
  const recorded = await history?.span().catch((error) => {
    if (!(error instanceof UserError)) throw error;
  });
  return {
    id,
    source,
    notes: [...notes, ...summary.notes],
    ...isoWindow(window),
    recorded: recorded ? isoWindow(recorded) : undefined,
    ...lives.of.get(id),
    certainty: source === 'history' ? summary.certainty : undefined,
    unverified: summary.isUnverified || undefined,
    work: lives.hasWork ? lives.work.reduce((sum, { count }) => sum + count, 0) : null,
    incidents: incidents.map((incident) => {
      const { id, title, severity, since } = incident;
      return { id, title, severity, since, ...isoWindow(citedWindow(incident)) };
    }),
    ...summary.finish(),
  };
}
