import type { DrillTrail } from '../../../model/drill.js';
import type { GrantType } from '../../../model/grant.js';
import type { GrantRecord } from '../../../model/grant-schema.js';
import type { FindingHead, FindingRecord, IncidentRecord, SurfaceRecord } from '../../../model/records.js';
import type { Registration } from '../../../model/synthetic.js';
import type { AuditRecord, SilenceRecord, TriageEntry } from '../../../model/triage.js';
import type { AccessConfig } from '../../access/config.js';
import type { KeptContent } from '../../archive/kept-content.js';
import type { SilenceLimits } from '../../archive/query/period/period-gaps.js';
import type { StoreCoverage } from '../../engine/coverage.js';
import type { FailedDelivery, FailedSelection, ResendResult } from '../../outputs/failed.js';
import type { Message } from '../../outputs/message.js';
import type { PendingDelivery } from '../../outputs/pending.js';
import type { QueryRunner } from '../queries/queries.js';
import type { SessionRecord } from './schemas/sessions.js';
import type { Status } from './schemas/status.js';
import type { TokenRecord } from './schemas/tokens.js';

/** A read-only view of the correlate stage's state: incidents, findings, silences and the audit trail. */
export interface IncidentView {
  /** Ordered by the time at which they began. */
  incidents(): IncidentRecord[];
  incident(id: string): IncidentRecord | undefined;
  /** All findings, or those with these ids, in the order in which they were raised. */
  findings(ids?: readonly string[]): FindingRecord[];
  /** All findings without their evidence, which is much cheaper than `findings()`. */
  findingHeads(): FindingHead[];
  /** The active silences and the most recently ended ones, oldest first. */
  silences(): SilenceRecord[];
  /** The whole audit trail, or that of one incident and those merged into it, oldest first. */
  audit(incident?: string): AuditRecord[];
  /** Whether the triage entry with this id has already been applied. */
  hasTaken(entry: string): boolean;
  /** What the audit trail has of the triage entry with this id. */
  auditEntry(id: string): AuditRecord | undefined;
  /** The revision of an incident, or of the one that it was merged into. */
  revisionOf(incident: string): string;
  /** For each of these findings, the names in its evidence, in lower case. */
  evidenceTexts(findings: readonly string[]): string[];
}

export interface StoredToken extends TokenRecord {
  /** The token's SHA-256. The token itself is never stored. */
  hash: string;
}

/** A few small records, such as tokens, by id. Whoever writes them bounds them.  `put` and `delete` resolve once the change is durable. */
export interface RecordTable<Row extends { id: string }> {
  load(): Promise<Row[]>;
  get(id: string): Promise<Row | undefined>;
  put(row: Row): Promise<void>;
  delete(id: string): Promise<void>;
}

/** The tokens that spoor created. */
export type TokenTable = RecordTable<StoredToken>;

/** Its id is a hash of its secret. Its rights are not stored, since they follow the config. */
export type StoredSession = Omit<SessionRecord, 'rights'>;
export type SessionTable = RecordTable<StoredSession>;

/** The alerts that have not arrived: those that wait, and those that were given up. */
export interface Deliveries {
  pending(): Promise<PendingDelivery[]>;
  /** Newest first. */
  failed(): Promise<FailedDelivery[]>;
  /** Queues a notice for the outputs whose routes take it. Resolves once that is durable. */
  send(notice: Message): Promise<void>;
  resend(selection: FailedSelection): Promise<ResendResult>;
  /** Returns the ids of the discarded deliveries. */
  discard(selection: FailedSelection): Promise<string[]>;
}

/** The API's only interface to the system behind it: a single daemon, a cluster, or an engine in memory. */
export interface Backend {
  /** Called for each request and every few seconds, so it must be cheap while nothing changes. */
  incidentView(): Promise<IncidentView>;
  /** The riskiest first. */
  surfaces(): Promise<SurfaceRecord[]>;
  coverage(): Promise<StoreCoverage[]>;
  /** The sanctions, stops or claims that are in force at `now`, or will come into force. */
  grants(type: GrantType, now: number): Promise<GrantRecord[]>;
  status(): Promise<Status>;
  /** Resolves once the entries are durable and `incidentView` reflects them. Submitting one twice is harmless. */
  submit(...entries: TriageEntry[]): Promise<void>;
  readonly tokens: TokenTable;
  readonly sessions: SessionTable;
  /** The records of one kind that are no part of the engine's state, such as the results of probes. */
  records<Row extends { id: string }>(kind: string): RecordTable<Row>;
  /** Resolves once every event that is read later will be compared with it. Absent if the logs are finished. */
  register?(registration: Registration): Promise<void>;
  /** A store's `access` in the config in force. Absent if the logs are finished. */
  accessOf?(store: string): AccessConfig | undefined;
  /** How far a registered drill has got. Absent if the logs are finished. */
  drillTrail?(id: string): Promise<DrillTrail>;
  /** By the config in force. Absent if the logs are finished. */
  silenceLimits?(): SilenceLimits;
  /** What was fetched of incidents' entries. Absent if the logs are finished. */
  readonly content?: KeptContent;
  /** Absent if this backend sends no alerts. */
  readonly deliveries?: Deliveries;
  readonly queries: QueryRunner;
}
