import { type Finding, raisedAt } from '../../../model/finding.js';
import type { Alert } from '../../../model/records.js';
import { rankOf, type Severity } from '../../../model/severity.js';
import type { Table, Tables } from '../../../model/state.js';
import { byRaisedAt, type FindingLink, groupFindings, liveSeverity, momentsOf } from './grouping.js';
import { isStrong } from './records/key-findings.js';

const MAX_INCIDENTS = 20_000;
const MAX_FINDINGS_PER_INCIDENT = 1024;

export interface Incident {
  id: string;
  findings: string[];
  links: FindingLink[];
  alertedAt: number | null;
  mergedInto?: string;
  /** What the alerts so far have reported: the severity, and each finding that said the board had returned. */
  told?: { severity: Severity; returns: string[] };
}

/** An alert that does not have its incident's record attached yet. */
export interface PendingAlert {
  id: string;
  type: Alert['type'];
  at: number;
  incident: string;
}

/** Keeps the incidents, merges them as findings are linked, and decides which changes deserve an alert. */
export class Incidents {
  private readonly incidents: Table<Incident>;
  private readonly incidentOf: Table<{ incident: string; hasAlerted: boolean }>;

  constructor(
    tables: Tables,
    private readonly findings: Table<Finding>,
  ) {
    this.incidents = tables.open('incidents', MAX_INCIDENTS, ({ alertedAt }) => Number(alertedAt !== null));
    this.incidentOf = tables.open('incident-of', 2 * MAX_INCIDENTS, ({ hasAlerted }) => Number(hasAlerted));
  }

  /** Lets an incident and its findings go if it stayed weak, never alerted, and no person has acted on it. */
  ageOut(triaged: () => Set<string>, onAged: () => void): void {
    this.incidents.setAgeRule({
      isForReports: true,
      stays: (incident, _, horizon) =>
        incident.alertedAt !== null ||
        incident.mergedInto !== undefined ||
        this.findingsOf(incident).some((finding) => finding.lastAt >= horizon || isStrong(finding)),
      spared: triaged,
      onAged: (rows) => {
        for (const id of rows.flatMap(([, { findings }]) => findings)) {
          this.findings.delete(id);
          this.incidentOf.delete(id);
        }
        onAged();
      },
    });
  }

  all(): Incident[] {
    return [...this.incidents.values()];
  }

  get(id: string): Incident | undefined {
    return this.incidents.get(id);
  }

  /** The incident itself or, if it was merged, the one that it is part of now, after any number of merges. */
  survivorOf(id: string): Incident | undefined {
    const incident = this.get(id);
    return incident?.mergedInto
      ? (this.containing(incident.findings[0] ?? '') ?? this.get(incident.mergedInto))
      : incident;
  }

  containing(finding: string): Incident | undefined {
    return this.incidents.get(this.incidentOf.get(finding)?.incident ?? '');
  }

  findingsOf(incident: Incident): Finding[] {
    return incident.findings.flatMap((id) => this.findings.get(id) ?? []);
  }

  /**
   * Updates the incident of a changed finding, and merges it with those of the findings that it now links to.
   * Returns the surviving incident, and the ids of those that it has replaced.
   */
  update(
    finding: Finding,
    newLinks: readonly FindingLink[],
    alertAt: Severity,
  ): { survivor: Incident; replaced: string[] } {
    const joined = new Set<Incident>();
    const ids = new Set<string>();
    for (const id of [finding.id, ...newLinks.map((link) => link.b)]) {
      const incident = this.containing(id);
      const members = incident?.findings ?? [id];
      if (ids.has(id) || (ids.size > 0 && ids.size + members.length > MAX_FINDINGS_PER_INCIDENT)) continue;
      if (incident) joined.add(incident);
      for (const member of members) ids.add(member);
    }
    const links = earliestLinks([
      ...[...joined].flatMap((each) => each.links),
      ...newLinks.filter(({ b }) => ids.has(b)),
    ]);
    const findings = [...ids].flatMap((id) => this.findings.get(id) ?? []);
    const { main, merged } = groupFindings(findings, links, alertAt);

    // An incident that has alerted keeps its id and alert time, whatever a late report or a new setting would give.
    const told = [...joined].filter((each) => each.told).sort((a, b) => (a.alertedAt ?? 0) - (b.alertedAt ?? 0));
    const kept = told.find((each) => each.id === main.id) ?? told[0];
    const id = kept?.id ?? main.id;
    const alertedAt = kept?.alertedAt ?? main.alertedAt;
    for (const each of joined) {
      if (each.told) this.incidents.set(each.id, { ...each, links: [], mergedInto: id });
      else this.incidents.delete(each.id);
    }
    for (const { id: mergedId, findings: members, alertedAt } of merged) {
      if (this.incidents.get(mergedId)) continue;
      const own = members.toSorted(byRaisedAt).map((each) => each.id);
      this.incidents.set(mergedId, { id: mergedId, findings: own, links: [], alertedAt, mergedInto: id });
    }
    const survivor = { id, findings: main.findings.map((each) => each.id), links, alertedAt, told: kept?.told };
    this.incidents.set(id, survivor);
    for (const each of findings) this.incidentOf.set(each.id, { incident: id, hasAlerted: alertedAt !== null });
    return { survivor, replaced: [...joined].map((each) => each.id).filter((each) => each !== id) };
  }

  /** The alert for what has changed since the incident's last one, if any. Marks that change as reported. */
  takeAlert(incident: Incident): PendingAlert | undefined {
    const { id, alertedAt, told } = incident;
    const live = this.findingsOf(incident).filter((finding) => !finding.isShadow);
    const severity = liveSeverity(live);
    if (alertedAt === null || severity === undefined) return undefined;
    const returns = live.filter((finding) => finding.returnOf !== undefined);
    const unreported = returns.find((finding) => !told?.returns.includes(finding.id));
    if (told && !unreported && rankOf(severity) <= rankOf(told.severity)) return undefined;

    incident.told = { severity, returns: returns.map((finding) => finding.id) };
    this.incidents.set(id, incident);
    const alert = (type: Alert['type'], tag: string, at: number): PendingAlert => ({
      id: `${id}_${tag}`,
      type,
      at,
      incident: id,
    });
    if (!told) return alert('incident.opened', 'opened', alertedAt);
    if (unreported)
      return alert(
        'incident.returned',
        `returned_${unreported.id}`,
        Math.max(raisedAt(unreported), unreported.liveAt ?? 0),
      );
    const at = Math.max(...live.flatMap(momentsOf));
    return alert('incident.escalated', `escalated_${severity}`, at);
  }
}

function earliestLinks(links: FindingLink[]): FindingLink[] {
  const byPair = new Map<string, FindingLink>();
  for (const link of links) {
    const pair = [link.a, link.b].sort().join();
    if (link.at < (byPair.get(pair)?.at ?? Number.POSITIVE_INFINITY)) byPair.set(pair, link);
  }
  return [...byPair.values()];
}
