import type { IncidentRecord, IncidentStatus } from '../../../../model/records.js';
import type { Table, Tables } from '../../../../model/state.js';
import type { Incidents, PendingAlert } from '../incidents.js';

const MAX_CASES = 40_000;

/** The triage state of one incident. */
export interface TriageCase {
  incident: string;
  status: IncidentStatus;
  assignee: string | null;
  resolution?: IncidentRecord['resolution'];
  /** How many times a person has set its status or assignee. */
  decisions?: number;
  /** The id of the entry that last closed it. */
  closedBy?: string;
  /** The strong findings that the incident had when it was closed. */
  judged?: string[];
  /** The outputs have had an alert about it, and none yet that it is resolved. */
  isRaised?: true;
  /** An alert that a silence holds back. It is sent when no silence covers the incident any more. */
  held?: PendingAlert;
  /** The incidents with a case of their own that were merged into this one. */
  joined: string[];
}

export const isClosed = ({ status }: { status: IncidentStatus }): boolean =>
  status === 'resolved' || status === 'benign';

/** The cases by incident. An incident gets one at its first alert or decision; until then it is open and unassigned. */
export class Cases {
  private readonly table: Table<TriageCase>;

  constructor(tables: Tables, incidents: Incidents) {
    this.table = tables.open('cases', MAX_CASES, ({ incident }) => Number(incidents.get(incident) !== undefined));
  }

  find(incident: string): TriageCase | undefined {
    return this.table.get(incident);
  }

  of(incident: string): TriageCase {
    return this.find(incident) ?? { incident, status: 'open', assignee: null, joined: [] };
  }

  change(incident: string, change: Partial<TriageCase>): void {
    this.table.set(incident, { ...this.of(incident), ...change });
  }

  delete(incident: string): void {
    this.table.delete(incident);
  }

  /** The ids of the incidents, the one with the oldest held alert first. */
  withHeldAlerts(): string[] {
    return [...this.table.values()]
      .flatMap(({ incident, held }) => (held ? { incident, at: held.at } : []))
      .sort((a, b) => a.at - b.at || a.incident.localeCompare(b.incident))
      .map(({ incident }) => incident);
  }
}
