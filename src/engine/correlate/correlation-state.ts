import type { AnyDetector, Correlator } from '../../../model/detector.js';
import type { DetectorName } from '../../../model/detector-settings.js';
import { type Finding, type Place, type Sign, severityOf, toEvidence, type Verdict } from '../../../model/finding.js';
import type { Alert, FindingHead, FindingRecord, IncidentRecord } from '../../../model/records.js';
import type { Settings } from '../../../model/settings.js';
import { rankOf } from '../../../model/severity.js';
import type { Signal, Teardown, VerdictSignal } from '../../../model/signal.js';
import type { Table, Tables } from '../../../model/state.js';
import { toIso } from '../../../model/time.js';
import type { AuditRecord, SilenceRecord, TriageEntry } from '../../../model/triage.js';
import { findingId } from '../ids.js';
import { ageingTables } from '../state/ageing-tables.js';
import type { LiveSettings } from '../state/live-settings.js';
import { evidenceText } from './evidence-text.js';
import { applyVerdict, type FindingChange, newFinding, versionOf } from './findings.js';
import { byRaisedAt, type FindingLink } from './grouping.js';
import { type Incident, Incidents, type PendingAlert } from './incidents.js';
import { LinkIndex } from './link-index.js';
import { linkedAt } from './links.js';
import { findingHead, findingRecord } from './records/finding-record.js';
import { describeIncident, type IncidentDescription } from './records/incident-record.js';
import { Shadow } from './shadow.js';
import { isClosed } from './triage/cases.js';
import { Triage } from './triage/triage.js';

const MAX_FINDINGS = 20_000;
/** A finding keeps only its earliest links to one incident. More would not change the grouping. */
const MAX_LINKS_PER_INCIDENT = 8;

/** Shared by all states, since a cluster's server builds a new one over the same rows after each decision. */
const descriptions = new WeakMap<Incident, { version: string; description: IncidentDescription }>();

/** Keeps the findings of all spaces and stores, groups them into incidents, and decides when to alert. */
export class CorrelationState {
  private readonly findingTable: Table<Finding>;
  private readonly linkIndex: LinkIndex;
  private readonly incidentTable: Incidents;
  private readonly triageState: Triage;
  private readonly shadow: Shadow;
  private readonly correlators = new Map<DetectorName, Correlator<unknown>>();
  /** Findings whose links have to be checked again. Empty between calls. */
  private readonly changed = new Map<Finding, FindingChange>();
  /** Findings that have gained evidence. Empty between calls. */
  private grown: Finding[] = [];

  constructor(
    tables: Tables,
    private readonly config: LiveSettings,
    detectors: readonly AnyDetector[],
  ) {
    this.findingTable = tables.open('findings', MAX_FINDINGS, (finding) => rankOf(severityOf(finding)));
    this.linkIndex = new LinkIndex(this.findingTable);
    this.incidentTable = new Incidents(tables, this.findingTable);
    this.triageState = new Triage(tables, this.incidentTable, config);
    this.shadow = new Shadow(
      tables,
      config,
      detectors.map(({ name }) => name),
    );
    this.incidentTable.ageOut(
      () => new Set(this.audit().flatMap(({ incident }) => (incident && this.triageState.aliasesOf(incident)) || [])),
      () => this.linkIndex.rebuild(),
    );
    for (const { name, correlate } of detectors) {
      const correlator = correlate?.({
        tables: ageingTables(tables),
        settings: () => config.settings,
        tuning: (store) => config.tuningOf(store, name),
        finding: (id) => this.findingTable.get(id),
        findings: () => this.findingTable.values(),
        raise: (...raised) => this.raise(...raised),
      });
      if (correlator) this.correlators.set(name, correlator);
    }
  }

  /** Takes the signals of one event, and returns the alerts that they give rise to. */
  take(signals: readonly Signal[]): Alert[] {
    for (const signal of signals) {
      if (signal.type === 'verdict') this.takeVerdict(signal);
      else if (signal.type === 'teardown') this.takeTeardown(signal);
      else if (signal.type === 'hint') this.correlators.get(signal.detector)?.onHint?.(signal.hint);
    }
    const alerts = this.review(this.changed.size > 0 ? this.regroup() : []);
    this.grown = [];
    return alerts.length > 0 ? this.alertsOf(alerts) : [];
  }

  /** Takes a person's decision, and returns the alerts that it gives rise to. Taking one again does nothing. */
  triage(entry: TriageEntry): Alert[] {
    const isReopening = entry.action === 'reopen' && !this.hasTaken(entry.id);
    const alerts = this.alertsOf(this.triageState.take(entry));
    return isReopening ? [...alerts, ...this.leaveShadow(entry.time)] : alerts;
  }

  /** Applies new settings, and returns the alerts of what they take out of shadow. Without a time, the last finding's. */
  configure(settings: Settings, time = this.all().reduce((last, { lastAt }) => Math.max(last, lastAt), 0)): Alert[] {
    const before = this.config.settings;
    this.config.replace(settings);
    this.shadow.noteChange(before, time);
    return this.leaveShadow(time);
  }

  all(): Finding[] {
    return [...this.findingTable.values()].sort(byRaisedAt);
  }

  findings(ids?: readonly string[]): FindingRecord[] {
    const findings = ids?.flatMap((id) => this.findingTable.get(id) ?? []).sort(byRaisedAt) ?? this.all();
    return findings.map((finding) => findingRecord(finding, this.triageState.silences.covering(finding)));
  }

  findingHeads(): FindingHead[] {
    return this.all().map((finding) => findingHead(finding, this.triageState.silences.covering(finding)));
  }

  /** Clients poll this every few seconds while few incidents change, so each description is cached until it changes. */
  incidents(): IncidentRecord[] {
    return this.incidentTable
      .all()
      .flatMap((incident) => this.recordOf(incident, descriptions) ?? [])
      .sort((a, b) => a.since.localeCompare(b.since) || a.id.localeCompare(b.id));
  }

  incident(id: string): IncidentRecord | undefined {
    const incident = this.incidentTable.get(id);
    return incident && this.recordOf(incident);
  }

  silences(): SilenceRecord[] {
    return this.triageState.silences.all();
  }

  audit(incident?: string): AuditRecord[] {
    return this.triageState.trail.records(incident === undefined ? undefined : this.triageState.aliasesOf(incident));
  }

  hasTaken(entry: string): boolean {
    return this.triageState.trail.has(entry);
  }

  auditEntry(id: string): AuditRecord | undefined {
    return this.triageState.trail.get(id);
  }

  revisionOf(id: string): string {
    const incident = this.incidentTable.survivorOf(id);
    return incident ? this.triageState.revisionOf(incident) : '';
  }

  evidenceTexts(findings: readonly string[]): string[] {
    return findings.flatMap((id) => this.findingTable.get(id) ?? []).map(evidenceText);
  }

  /** An incident that someone closed while it was in shadow is not waiting, so it stays there. */
  private leaveShadow(time: number): Alert[] {
    for (const finding of this.all().filter(({ isShadow }) => isShadow)) {
      const incident = this.incidentTable.containing(finding.id);
      if ((incident && isClosed(this.triageState.statusOf(incident))) || !this.shadow.lift(finding, time)) continue;
      this.findingTable.set(finding.id, finding);
      this.changed.set(finding, 'severity');
    }
    return this.take([]);
  }

  private recordOf(incident: Incident, accounts?: typeof descriptions): IncidentRecord | undefined {
    const findings = this.incidentTable.findingsOf(incident);
    if (findings.length === 0) return undefined;
    const { alertAt } = this.config.settings;
    const version = `${alertAt} ${findings.map(versionOf)}`;
    let known = accounts?.get(incident);
    if (known?.version !== version) known = { version, description: describeIncident(incident, findings, alertAt) };
    accounts?.set(incident, known);
    const mergedInto = incident.mergedInto && (this.incidentTable.survivorOf(incident.id)?.id ?? incident.mergedInto);
    return { ...known.description, mergedInto, ...this.triageState.statusOf(incident) };
  }

  /** Links the findings that have changed, and returns those whose incident was updated. */
  private regroup(): Finding[] {
    // Iterating a Map also visits entries added meanwhile, so findings that a correlator raises here are seen too.
    for (const [finding] of this.changed) for (const each of this.correlators.values()) each.onFinding?.(finding);
    const updated: Finding[] = [];
    for (const [finding, change] of this.changed) {
      const links = this.newLinksOf(finding);
      if (links.length === 0 && change !== 'severity') continue;
      const { survivor, replaced } = this.incidentTable.update(finding, links, this.config.settings.alertAt);
      this.triageState.merge(survivor, replaced, finding.lastAt);
      updated.push(finding);
    }
    this.changed.clear();
    return updated;
  }

  /** The alerts due for the incidents that were updated, and for those that only gained evidence. */
  private review(updated: readonly Finding[]): PendingAlert[] {
    if (updated.length === 0 && this.grown.length <= 1) {
      // Nearly every signal only adds evidence to one finding, and then there is nothing to group.
      const incident = this.grown[0] && this.incidentTable.containing(this.grown[0].id);
      return incident ? this.triageState.review(incident, undefined, this.grown) : [];
    }
    const changed = new Map<Incident, Finding[]>();
    for (const finding of new Set([...updated, ...this.grown])) {
      const incident = this.incidentTable.containing(finding.id);
      if (incident) changed.set(incident, [...(changed.get(incident) ?? []), finding]);
    }
    const mayAlert = new Set(updated.map((finding) => this.incidentTable.containing(finding.id)));
    return [...changed].flatMap(([incident, findings]) =>
      this.triageState.review(
        incident,
        mayAlert.has(incident) ? this.incidentTable.takeAlert(incident) : undefined,
        findings,
      ),
    );
  }

  private alertsOf(alert: readonly PendingAlert[]): Alert[] {
    return alert.flatMap(({ id, type, at, incident }) => {
      const data = this.incident(incident);
      return data ? { id, type, timestamp: toIso(at), data } : [];
    });
  }

  private takeVerdict(signal: VerdictSignal): void {
    const known = this.findingTable.get(signal.finding);
    const finding = known ?? newFinding(signal);
    const applied = applyVerdict(finding, signal);
    const change = this.shadow.liftLate(finding) ? 'severity' : applied;
    if (!known || change === 'severity') this.changed.set(finding, 'severity');
    else if (change && !this.changed.has(finding)) this.changed.set(finding, change);
    this.findingTable.set(finding.id, finding);
    if (!known || change) this.linkIndex.add(finding);
    this.grown.push(finding);
  }

  private takeTeardown({ store, prefix, at, findings, event }: Teardown): void {
    for (const finding of findings.flatMap((id) => this.findingTable.get(id) ?? [])) {
      finding.endedAt = Math.max(at, finding.lastAt);
      this.findingTable.set(finding.id, finding);
    }
    for (const each of this.correlators.values()) each.onTeardown?.({ store, prefix, at, findings, event });
  }

  private raise(sign: Sign, place: Place, at: number, verdict: Verdict, returnOf?: string): void {
    const { mode } = this.config.tuningOf(place.store, sign.detector);
    const finding = findingId(sign, place, Math.min(...verdict.witnesses.map(({ event }) => event.time)));
    if (mode === 'off' || this.findingTable.get(finding)) return;
    const { store, space, prefix } = place;
    const isShadow = mode === 'shadow';
    const sent = { ...verdict, witnesses: verdict.witnesses.map(toEvidence) };
    this.takeVerdict({ type: 'verdict', finding, store, space, prefix, sign, isShadow, at, verdict: sent, returnOf });
  }

  private newLinksOf(finding: Finding): FindingLink[] {
    // Pairs that are linked already are skipped, since later facts cannot make a link earlier.
    const known = this.incidentTable
      .containing(finding.id)
      ?.links.filter(({ a, b }) => a === finding.id || b === finding.id);
    const linked = new Set(known?.flatMap(({ a, b }) => [a, b]));
    const links: FindingLink[] = [];
    for (const other of this.linkIndex.candidatesFor(finding)) {
      const at = other === finding || linked.has(other.id) ? Number.POSITIVE_INFINITY : linkedAt(finding, other);
      if (Number.isFinite(at)) links.push({ a: finding.id, b: other.id, at });
    }
    links.sort((x, y) => x.at - y.at || (x.b < y.b ? -1 : 1));
    const taken = new Map<string | undefined, number>();
    return links.filter(({ b }) => {
      const incident = this.incidentTable.containing(b)?.id ?? b;
      taken.set(incident, (taken.get(incident) ?? 0) + 1);
      return (taken.get(incident) ?? 0) <= MAX_LINKS_PER_INCIDENT;
    });
  }
}
