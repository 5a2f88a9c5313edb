import type { Table, Tables } from '../../../../model/state.js';
import { toIso } from '../../../../model/time.js';
import { type AuditRecord, isControlDecision, matchInWords, type TriageEntry } from '../../../../model/triage.js';
import { counted, listed } from '../../../../model/wording.js';

const MAX_ENTRIES = 50_000;
const MAX_CONTROL_ENTRIES = 10_000;
const MAX_CLAIM_ENTRIES = 2000;
const MAX_LISTED_KEYS = 12;

const untilInWords = (until?: number): string => (until === undefined ? ', with no end' : ` until ${toIso(until)}`);

function summaryOf(entry: TriageEntry): string {
  switch (entry.action) {
    case 'acknowledge':
      return 'acknowledged it';
    case 'assign':
      return `assigned it to ${entry.assignee ?? 'nobody'}`;
    case 'comment':
      return 'commented';
    case 'refused':
      return `was too late with "${entry.subject}": someone else had just changed it`;
    case 'resolve':
      return 'resolved it';
    case 'benign':
      return `marked it as benign${entry.sanctions?.length ? ` and filed ${counted(entry.sanctions.length, 'sanction')}` : ''}`;
    case 'reopen':
      return `reopened it${entry.endSanctions ? ' and ended its sanctions' : ''}`;
    case 'export':
      return `exported its bundle, with the SHA-256 ${entry.subject}`;
    case 'content.fetch':
      return 'had its entries fetched';
    case 'content.read':
      return `read the content of ${entry.subject}`;
    case 'silence':
      return `silenced ${matchInWords(entry.match)} until ${toIso(entry.until)}`;
    case 'unsilence':
      return `ended the silence ${entry.silence}`;
    case 'expire':
      return `let the silence ${entry.silence} expire`;
    case 'sanction':
      return `sanctioned ${entry.words}${untilInWords(entry.until)}`;
    case 'sanction.end':
      return `ended the sanction of ${entry.words}`;
    case 'stop':
      return `stopped ${entry.words}`;
    case 'stop.end':
      return `ended the stop of ${entry.words}`;
    case 'claim':
    case 'run.claim':
      return `claimed ${entry.words}${entry.until === undefined ? '' : untilInWords(entry.until)}`;
    case 'config':
      return `changed ${listed(entry.keys, MAX_LISTED_KEYS)}`;
    case 'token.create':
      return `made the token ${entry.subject}`;
    case 'token.revoke':
      return `revoked the token ${entry.subject}`;
    case 'session.end':
      return `ended ${entry.subject}`;
    case 'delivery.resend':
      return `sent ${entry.subject} again`;
    case 'delivery.discard':
      return `discarded ${entry.subject}`;
  }
}

/** The latest entries of one kind. The oldest leaves for each new one, which is routine and so counts as no eviction. */
class LatestEntries {
  readonly table: Table<AuditRecord>;
  /** Oldest first. */
  private readonly ids: Set<string>;

  constructor(
    tables: Tables,
    name: string,
    private readonly max: number,
  ) {
    this.table = tables.open(name, max + 1);
    this.ids = new Set([...this.table.values()].sort((a, b) => a.number - b.number).map(({ id }) => id));
  }

  add(record: AuditRecord): void {
    this.table.set(record.id, record);
    this.ids.add(record.id);
    for (const id of this.ids) {
      if (this.ids.size <= this.max) break;
      this.ids.delete(id);
      this.table.delete(id);
    }
  }
}

/**
 * The latest decisions, in the order in which they were taken. Older ones are still in the journal. Control records
 * have budgets of their own, so that no flood of them pushes out what people did, nor claims a sanction.
 */
export class AuditTrail {
  private readonly table: Table<AuditRecord>;
  private readonly control: LatestEntries;
  private readonly claims: LatestEntries;
  private last = 0;

  constructor(tables: Tables) {
    this.table = tables.open('audit', MAX_ENTRIES);
    this.control = new LatestEntries(tables, 'audit-control', MAX_CONTROL_ENTRIES);
    this.claims = new LatestEntries(tables, 'audit-claims', MAX_CLAIM_ENTRIES);
    for (const { number } of this.all()) this.last = Math.max(this.last, number);
  }

  get(id: string): AuditRecord | undefined {
    return this.table.get(id) ?? this.control.table.get(id) ?? this.claims.table.get(id);
  }

  has(id: string): boolean {
    return this.get(id) !== undefined;
  }

  /** `incident` is the id that the entry applies to after merges, which may differ from the one that it names. */
  add(entry: TriageEntry, incident: string | undefined): void {
    const {
      kind: _kind,
      match: _match,
      until: _until,
      words: _words,
      ...kept
    } = { words: undefined, match: undefined, until: undefined, ...entry };
    const [number, time, summary] = [++this.last, toIso(entry.time), summaryOf(entry)];
    const record: AuditRecord = { type: 'audit', ...kept, number, time, summary, ...(incident && { incident }) };
    if (entry.action === 'claim' || entry.action === 'run.claim') this.claims.add(record);
    else if (isControlDecision(entry) && entry.action !== 'config') this.control.add(record);
    else this.table.set(entry.id, record);
  }

  /** All entries, or only those about these incidents. */
  records(incidents?: readonly string[]): AuditRecord[] {
    return (incidents ? [...this.table.values()] : this.all())
      .filter(({ incident = '' }) => incidents?.includes(incident) ?? true)
      .sort((a, b) => a.number - b.number);
  }

  private all(): AuditRecord[] {
    return [...this.table.values(), ...this.control.table.values(), ...this.claims.table.values()];
  }
}
