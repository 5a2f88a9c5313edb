import { type Finding, severityOf } from '../../../../model/finding.js';
import type { IncidentRecord } from '../../../../model/records.js';
import { isAtLeast } from '../../../../model/severity.js';
import type { Tables } from '../../../../model/state.js';
import { parseIso, toIso } from '../../../../model/time.js';
import { type IncidentDecision, isControlDecision, SYSTEM_AUTHOR, type TriageEntry } from '../../../../model/triage.js';
import type { LiveSettings } from '../../state/live-settings.js';
import { liveSeverity } from '../grouping.js';
import type { Incident, Incidents, PendingAlert } from '../incidents.js';
import { AuditTrail } from './audit-trail.js';
import { Cases, isClosed, type TriageCase } from './cases.js';
import { decisionsIn, revisionOf } from './revision.js';
import { Silences } from './silences.js';

const REOPEN_REASONS: Partial<Record<PendingAlert['type'], string>> = {
  'incident.opened': 'It reached the alerting severity.',
  'incident.escalated': 'It became more severe.',
  'incident.returned': 'The board came back.',
};

const CASE_ACTIONS: TriageEntry['action'][] = ['acknowledge', 'assign', 'resolve', 'benign', 'reopen'];

const isLiveAndStrong = (finding: Finding): boolean => !finding.isShadow && isAtLeast(severityOf(finding), 'medium');

export type TriageStatus = Pick<IncidentRecord, 'status' | 'assignee' | 'resolution' | 'silencedBy'>;

/**
 * Applies people's decisions, and decides which alerts are sent, held back or reopen a case. It only reads findings and
 * incidents, so no decision can change one of them, or an id.
 */
export class Triage {
  readonly silences: Silences;
  readonly trail: AuditTrail;
  private readonly cases: Cases;

  constructor(
    tables: Tables,
    private readonly incidents: Incidents,
    private readonly config: LiveSettings,
  ) {
    this.silences = new Silences(tables, incidents);
    this.trail = new AuditTrail(tables);
    this.cases = new Cases(tables, incidents);
  }

  /** Applies a decision once, and returns the alerts that follow. One that no longer applies is only audited. */
  take(entry: TriageEntry): PendingAlert[] {
    if (this.trail.has(entry.id)) return [];
    if ('incident' in entry) return this.takeDecision(entry);
    if ('silence' in entry) this.silences.take(entry);
    this.trail.add(entry, 'silence' in entry ? this.silences.get(entry.silence)?.match.incident : undefined);
    // These release nothing, and may come by the hundred.
    if (isControlDecision(entry) || entry.action === 'silence') return [];
    return this.cases.withHeldAlerts().flatMap((id) => this.release(id));
  }

  /** Takes an incident's new alert, if any, and its findings that have just changed. Returns the alerts to send. */
  review(incident: Incident, alert: PendingAlert | undefined, changed: readonly Finding[]): PendingAlert[] {
    const known = this.cases.find(incident.id);
    if (alert) {
      if (known && known.status !== 'open')
        this.reopen(known, `${alert.id}_reopened`, alert.at, REOPEN_REASONS[alert.type]);
      this.hold(alert);
    } else if (known?.resolution) this.reopenOnNewEvidence(incident, known, parseIso(known.resolution.at), changed);
    return this.release(incident.id);
  }

  /** Moves the cases of merged incidents to the survivor, which reopens if one of them had an open alert. */
  merge(survivor: Incident, joined: readonly string[], at: number): void {
    for (const lost of joined.flatMap((id) => this.cases.find(id) ?? [])) {
      const kept = this.cases.find(survivor.id);
      // With no case of its own the survivor takes the other's status: it may be the same incident under a new id.
      const { status, resolution, closedBy } = kept ?? lost;
      const judged = [...new Set([...(kept?.judged ?? []), ...(lost.judged ?? [])])];
      const all = new Set([...(kept?.joined ?? []), lost.incident, ...lost.joined]);
      all.delete(survivor.id);
      const assignee = kept?.assignee ?? lost.assignee;
      const decisions = Math.max(kept?.decisions ?? 0, lost.decisions ?? 0) || undefined;
      this.cases.change(survivor.id, { status, resolution, closedBy, assignee, decisions, judged, joined: [...all] });
      const isOwed = lost.isRaised || lost.held;
      if (kept && isClosed(kept) && isOwed)
        this.reopenAsReturn(survivor, kept, at, `${lost.incident} joined it, and was open.`);
      if (this.incidents.get(lost.incident)) this.cases.change(lost.incident, { held: undefined });
      else this.cases.delete(lost.incident);
    }
  }

  statusOf(incident: Incident): TriageStatus {
    const survivor = this.incidents.survivorOf(incident.id) ?? incident;
    const { status, assignee, resolution } = this.cases.of(survivor.id);
    return { status, assignee, resolution, silencedBy: this.silencesOf(survivor) };
  }

  revisionOf(incident: Incident): string {
    return revisionOf(incident, this.cases.of(incident.id));
  }

  /** All ids under which an incident has been triaged, before and after merges. */
  aliasesOf(id: string): string[] {
    const survivor = this.incidents.survivorOf(id)?.id ?? id;
    return [id, survivor, ...this.cases.of(survivor).joined];
  }

  /** Two servers may each accept a change to the same revision. The order of the journal settles which one holds. */
  private takeDecision({ revision, ...entry }: TriageEntry & IncidentDecision): PendingAlert[] {
    const incident = this.incidents.survivorOf(entry.incident);
    const decisions = this.cases.find(incident?.id ?? '')?.decisions ?? 0;
    const seen = decisionsIn(revision) ?? decisions;
    if (seen < decisions) {
      const { kind, id, time, author, note, action: subject } = entry;
      const refusal = { kind, id, time, author, note, subject, incident: entry.incident };
      this.trail.add({ ...refusal, action: 'refused' }, incident?.id);
      return [];
    }
    this.trail.add(entry, incident?.id);
    if (!incident) return [];
    if (CASE_ACTIONS.includes(entry.action)) this.cases.change(incident.id, { decisions: seen + 1 });
    return this.decide(incident, entry);
  }

  private decide(incident: Incident, entry: TriageEntry & IncidentDecision): PendingAlert[] {
    const { id } = incident;
    const known = this.cases.of(id);
    if (entry.action === 'resolve' || entry.action === 'benign') return this.close(incident, entry);
    if (entry.action === 'assign') this.cases.change(id, { assignee: entry.assignee });
    else if (entry.action === 'acknowledge' && !isClosed(known)) this.cases.change(id, { status: 'acknowledged' });
    else if (entry.action === 'comment') this.cases.change(id, {});
    else if (entry.action === 'reopen') {
      this.cases.change(id, { status: 'open', resolution: undefined });
      if (isClosed(known) && incident.told) {
        this.hold({ id: `${id}_reopened_${entry.id}`, type: 'incident.opened', at: entry.time, incident: id });
      }
    }
    return this.release(id);
  }

  /** Sends `incident.resolved` under each id that has alerted, even during a silence. */
  private close(closed: Incident, entry: TriageEntry & IncidentDecision): PendingAlert[] {
    const { id, author: by, time: at, note } = entry;
    const { incident, joined } = this.cases.of(closed.id);
    const judged = this.incidents
      .findingsOf(closed)
      .filter(isLiveAndStrong)
      .map((finding) => finding.id);
    const benign = entry.action === 'benign';
    const resolution = { by, at: toIso(at), benign, note };
    const status = benign ? 'benign' : 'resolved';
    this.cases.change(incident, { status, resolution, closedBy: id, judged, held: undefined });
    const raised = [incident, ...joined].filter((each) => this.cases.find(each)?.isRaised);
    for (const each of raised) this.cases.change(each, { isRaised: undefined });
    return raised.map((each) => ({ id: `${each}_resolved_${id}`, type: 'incident.resolved', at, incident: each }));
  }

  /**
   * Closing an incident covers only the evidence that it had then. Otherwise a new board could hide in a benign
   * incident that is already too severe to escalate.
   */
  private reopenOnNewEvidence(
    incident: Incident,
    closed: TriageCase,
    closedAt: number,
    changed: readonly Finding[],
  ): void {
    const live = changed.filter((finding) => !finding.isShadow);
    const unseen = live.find((finding) => isLiveAndStrong(finding) && !closed.judged?.includes(finding.id));
    const later = closed.status === 'resolved' ? live.find(({ lastAt }) => lastAt > closedAt) : undefined;
    if (unseen) this.reopenAsReturn(incident, closed, unseen.lastAt, `It has a new strong finding, ${unseen.id}.`);
    else if (later)
      this.reopenAsReturn(incident, closed, later.lastAt, 'There is evidence from after it was resolved.');
  }

  /** Reopens a closed case. If the incident has alerted before, `incident.returned` is sent. */
  private reopenAsReturn(incident: Incident, closed: TriageCase, at: number, why: string): void {
    const id = `${incident.id}_returned_${closed.closedBy}`;
    this.reopen(closed, id, at, why);
    if (incident.told) this.hold({ id, type: 'incident.returned', at, incident: incident.id });
  }

  private reopen({ incident }: TriageCase, id: string, time: number, note: string | undefined): void {
    this.cases.change(incident, { status: 'open', resolution: undefined });
    this.trail.add({ kind: 'triage', id, time, author: SYSTEM_AUTHOR, action: 'reopen', incident, note }, incident);
  }

  /** Holds at most one alert. That is enough, because an alert carries the incident as it is when sent. */
  private hold(alert: PendingAlert): void {
    const { held } = this.cases.of(alert.incident);
    if (!held || held.type === 'incident.escalated') this.cases.change(alert.incident, { held: alert });
  }

  private release(id: string): PendingAlert[] {
    const held = this.cases.find(id)?.held;
    const incident = held && this.incidents.get(id);
    if (!held || !incident || this.silencesOf(incident)) return [];
    this.cases.change(id, { held: undefined, isRaised: true });
    return [held];
  }

  /** An incident is silenced if the findings that no silence covers would not alert by themselves. */
  private silencesOf(incident: Incident): string[] | undefined {
    const silences = new Set<string>();
    const uncovered: Finding[] = [];
    for (const finding of this.incidents.findingsOf(incident)) {
      const silence = this.silences.covering(finding);
      if (silence === undefined) uncovered.push(finding);
      else silences.add(silence);
    }
    const rest = silences.size > 0 ? liveSeverity(uncovered) : undefined;
    return silences.size === 0 || (rest && isAtLeast(rest, this.config.settings.alertAt)) ? undefined : [...silences];
  }
}
