import type { IncidentRecord, IncidentStatus } from '../../../model/records.js';
import type { IncidentView } from './backend.js';
import type { TriageAction } from './schemas/triage.js';

/** The statuses of an incident in which an action is refused. */
const NOT_WHILE: Partial<Record<TriageAction, IncidentStatus[]>> = {
  acknowledge: ['resolved', 'benign'],
  resolve: ['resolved'],
  reopen: ['open'],
};

export function statusConflict(action: TriageAction, { status }: IncidentRecord): string | undefined {
  return NOT_WHILE[action]?.includes(status) ? `cannot ${action} an incident that is ${status}` : undefined;
}

/** Whether the incident has changed since the caller read it. A caller that gives no revision does not ask. */
export function isStale(view: IncidentView, id: string, revision: string | undefined): boolean {
  return revision !== undefined && revision !== view.revisionOf(id);
}

/** Says how an incident stands to someone whose change rested on an older revision. */
export function staleMessage({ status, severity, resolution, assignee }: IncidentRecord): string {
  const standing = resolution ? `${benignOrResolved(resolution.benign)} by ${resolution.by}` : status;
  const holder = assignee === null ? 'unassigned' : `assigned to ${assignee}`;
  return `it has changed since you looked, and is now ${standing}, ${holder}, with ${severity} severity`;
}

const benignOrResolved = (isBenign: boolean): string => (isBenign ? 'marked as benign' : 'resolved');
