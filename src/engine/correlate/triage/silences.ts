import type { Finding } from '../../../../model/finding.js';
import type { Table, Tables } from '../../../../model/state.js';
import { parseIso, toIso } from '../../../../model/time.js';
import { matchCovers, type SilenceDecision, type SilenceRecord, type TriageEntry } from '../../../../model/triage.js';
import type { Incidents } from '../incidents.js';

const MAX_SILENCES = 2000;

/** Keeps the silences. One is in force from the journal entry that creates it to the entry that ends it. */
export class Silences {
  private readonly table: Table<SilenceRecord>;
  private inForce: SilenceRecord[];

  constructor(
    tables: Tables,
    private readonly incidents: Incidents,
  ) {
    this.table = tables.open('silences', MAX_SILENCES, ({ endedAt }) => Number(endedAt === undefined));
    this.inForce = this.findInForce();
  }

  all(): SilenceRecord[] {
    return [...this.table.values()].sort((a, b) => a.since.localeCompare(b.since) || a.id.localeCompare(b.id));
  }

  get(id: string): SilenceRecord | undefined {
    return this.table.get(id);
  }

  take(entry: TriageEntry & SilenceDecision): void {
    const { silence: id, author } = entry;
    const time = toIso(entry.time);
    const known = this.table.get(id);
    if (entry.action === 'silence') {
      const { match, note: reason, until } = entry;
      this.table.set(id, known ?? { type: 'silence', id, match, author, reason, since: time, until: toIso(until) });
    } else if (known && known.endedAt === undefined) {
      this.table.set(id, { ...known, endedAt: time, ...(entry.action === 'unsilence' && { endedBy: author }) });
    }
    this.inForce = this.findInForce();
  }

  /** The id of a silence that covers the finding. None covers evidence after its `until`, even if no entry ended it. */
  covering(finding: Finding): string | undefined {
    const { id, store, prefix, sign, lastAt } = finding;
    const incidentHas = (incident: string): boolean => this.incidents.get(incident)?.findings.includes(id) ?? false;
    return this.inForce.find(
      ({ match, until }) =>
        matchCovers(match, { store, prefix, detector: sign.detector }, incidentHas) && lastAt < parseIso(until),
    )?.id;
  }

  private findInForce(): SilenceRecord[] {
    return this.all().filter(({ endedAt }) => endedAt === undefined);
  }
}
