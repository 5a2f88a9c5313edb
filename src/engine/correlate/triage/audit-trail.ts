import type { Table, Tables } from '../../../../model/state.js';
import { toIso } from '../../../../model/time.js';
import { type AuditRecord, matchInWords, type TriageEntry } from '../../../../model/triage.js';
import { counted } from '../../../../model/wording.js';

const MAX_ENTRIES = 50_000;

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
      return 'reopened it';
    case 'export':
      return `exported its bundle, with the SHA-256 ${entry.subject}`;
    case 'silence':
      return `silenced ${matchInWords(entry.match)} until ${toIso(entry.until)}`;
    case 'unsilence':
      return `ended the silence ${entry.silence}`;
    case 'expire':
      return `let the silence ${entry.silence} expire`;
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

/** The latest decisions, in the order in which they were taken. Older ones are still in the journal. */
export class AuditTrail {
  private readonly table: Table<AuditRecord>;
  private last = 0;

  constructor(tables: Tables) {
    this.table = tables.open('audit', MAX_ENTRIES);
    for (const { number } of this.table.values()) this.last = Math.max(this.last, number);
  }

  get(id: string): AuditRecord | undefined {
    return this.table.get(id);
  }

  has(id: string): boolean {
    return this.table.get(id) !== undefined;
  }

  /** `incident` is the id that the entry applies to after merges, which may differ from the one that it names. */
  add(entry: TriageEntry, incident: string | undefined): void {
    const { kind: _kind, match: _match, until: _until, ...kept } = { match: undefined, until: undefined, ...entry };
    const [number, time, summary] = [++this.last, toIso(entry.time), summaryOf(entry)];
    this.table.set(entry.id, { type: 'audit', ...kept, number, time, summary, ...(incident && { incident }) });
  }

  /** All entries, or only those about these incidents. */
  records(incidents?: readonly string[]): AuditRecord[] {
    return [...this.table.values()]
      .filter(({ incident = '' }) => incidents?.includes(incident) ?? true)
      .sort((a, b) => a.number - b.number);
  }
}
