import { DETECTORS } from '../../../detectors/detectors.js';
import type { DrillMarks, DrillVerdict } from '../../../model/drill.js';
import { jointSeverity, severityOf } from '../../../model/finding.js';
import type { Alert, IncidentRecord } from '../../../model/records.js';
import type { Settings } from '../../../model/settings.js';
import type { DrillSignal } from '../../../model/signal.js';
import type { Table, Tables } from '../../../model/state.js';
import { parseIso } from '../../../model/time.js';
import { type SilenceRecord, SYSTEM_AUTHOR } from '../../../model/triage.js';
import { CorrelationState } from '../correlate/correlation-state.js';
import { LiveSettings } from '../state/live-settings.js';
import { StateTables } from '../state/tables.js';
import { DRILLS_TABLE, keepDrill } from './drill-table.js';

export interface VerdictRow {
  id: string;
  verdict: DrillVerdict;
}

/** The opening and the ending. They are raised together, so the incident closes whatever becomes of the drill. */
function alertsOf({ id: drill, page }: DrillSignal, real: IncidentRecord): Alert[] {
  const id = `drill_${drill}`;
  const marks: DrillMarks = { test: true, drill, ...(page && { page }) };
  const nextSteps = ['Nothing. The drill removes its notes, and this incident closes itself.'];
  const data = { ...real, ...marks, id, title: `Drill: ${real.title}`, nextSteps };
  const timestamp = real.lastAt;
  const resolution = { by: SYSTEM_AUTHOR, at: timestamp, benign: false, note: 'It was a drill.' };
  return [
    { id: `${id}_opened`, type: 'incident.opened', timestamp, data },
    { id: `${id}_resolved`, type: 'incident.resolved', timestamp, data: { ...data, status: 'resolved', resolution } },
  ];
}

/** Makes an incident of each drill's signals, apart from the real incidents, and keeps what came of it. */
export class DrillVerdicts {
  private readonly rows: Table<VerdictRow>;

  constructor(tables: Tables) {
    this.rows = tables.open(DRILLS_TABLE, Number.POSITIVE_INFINITY);
  }

  get(id: string): DrillVerdict | undefined {
    return this.rows.get(id)?.verdict;
  }

  /** Returns the drill's alerts, if these settings and silences let a real board alert. */
  take(signal: DrillSignal, settings: Settings, silences: readonly SilenceRecord[]): Alert[] {
    const { id, store, batches, sanctioned, fault } = signal;
    const tables = new StateTables('drill');
    const config = new LiveSettings(tables, settings);
    const state = new CorrelationState(tables, config, DETECTORS);
    for (const { id, match, author, reason: note, since, until, endedAt } of silences) {
      const entry = { kind: 'triage', id, time: parseIso(since), author, note } as const;
      if (!endedAt) state.triage({ ...entry, action: 'silence', silence: id, match, until: parseIso(until) });
    }
    const alert = batches.flatMap((signals) => state.take(signals)).at(-1);
    const findings = state.all();
    const verdict: DrillVerdict = {
      findings: findings.map((each) => ({
        detector: each.sign.detector,
        severity: severityOf(each),
        shadow: each.isShadow,
      })),
      off: DETECTORS.map(({ name }) => name).filter((name) => config.tuningOf(store, name).mode === 'off'),
      sanctioned,
      fault,
      severity: jointSeverity(findings.filter(({ isShadow }) => !isShadow)),
      alertAt: settings.alertAt,
      silencedBy: [...new Set(state.incidents().flatMap(({ silencedBy = [] }) => silencedBy))],
      alerted: alert !== undefined,
    };
    keepDrill(this.rows, { id, verdict });
    return alert ? alertsOf(signal, state.incident(alert.data.id) ?? alert.data) : [];
  }
}
