import type { DrillMarks } from '../../model/drill.js';
import type { IncidentRecord } from '../../model/records.js';
import { rankOf, SEVERITIES, type Severity } from '../../model/severity.js';

/** An alert on its way to the outputs. It is about an incident or a health problem, which is called its subject. */
export interface Message {
  /** The same on every attempt, and after a restart. */
  id: string;
  type: string;
  timestamp: string;
  data: { severity: Severity; [field: string]: unknown };
}

export type IncidentData = IncidentRecord & { historical?: true } & Partial<DrillMarks>;

export interface HealthData {
  severity: Severity;
  summary: string;
  problem?: string;
  /** The id of the alert that opened the problem. */
  alert?: string;
  store?: string;
  source?: string;
  since?: string;
  test?: true;
}

export function incidentDataOf({ data }: Message): IncidentData | undefined {
  return data.type === 'incident' ? (data as unknown as IncidentData) : undefined;
}

/** Only for a message that is not about an incident. */
export function healthDataOf({ data }: Message): HealthData {
  return data as unknown as HealthData;
}

/** The id of the incident or health problem. It is the same in every message from the opening to the ending. */
export function subjectIdOf(message: Message): string {
  return incidentDataOf(message)?.id ?? healthDataOf(message).alert ?? message.id;
}

export function isEnding({ type }: Message): boolean {
  return type === 'incident.resolved' || type === 'health.recovered';
}

/** A notice reports a single moment, so no ending follows it. */
export function isNotice({ type }: Message): boolean {
  return type === 'health.rebuilt' || type === 'health.test' || isDigest({ type });
}

export function isDigest({ type }: Pick<Message, 'type'>): boolean {
  return type === 'health.digest';
}

/** Whether it is about a drill that was not asked to page anyone. */
export function isQuietDrill({ data }: Message): boolean {
  return data.drill !== undefined && data.page === undefined;
}

export function storesOf(message: Message): string[] {
  const stores = incidentDataOf(message)?.places.map(({ store }) => store) ?? [healthDataOf(message).store];
  return [...new Set(stores)].filter((store) => store !== undefined);
}

export function headlineOf(message: Message): string {
  return incidentDataOf(message)?.title ?? healthDataOf(message).summary;
}

/** Higher priorities are kept when a queue is full. An ending ranks highest, or the receiver's page would stay open. */
export function priorityOf(message: Message): number {
  return isEnding(message) ? SEVERITIES.length : rankOf(message.data.severity);
}

/** The URL of the console's page about a message's subject. Undefined if the console's address is not known. */
export function consoleUrlOf(message: Message, publicUrl: string | undefined): string | undefined {
  if (publicUrl === undefined) return undefined;
  const home = `${publicUrl.replace(/\/+$/, '')}/`;
  if (message.data.test) return home;
  if (isDigest(message)) {
    const { since } = healthDataOf(message);
    return `${home}#/changes${since === undefined ? '' : `?from=${since}&to=${message.timestamp}`}`;
  }
  const incident = incidentDataOf(message);
  return `${home}#/${incident ? `incidents/${incident.id}` : 'stores'}`;
}
