import type { VNode } from 'preact';
import { DAY_MS, toIso } from '../../model/time.js';
import type { AuditRecord } from '../../model/triage.js';
import { useList } from '../api.js';
import { AuditList } from '../components/audit-list.js';
import { Filter, Search, usePeople } from '../components/filters.js';
import { AwaitList, Empty, PageHead } from '../components/states.js';
import { hrefOf, setQuery, timeParam, type UrlQuery } from '../route.js';

const ACTIONS: Record<AuditRecord['action'], string> = {
  acknowledge: 'Acknowledged',
  assign: 'Assigned',
  comment: 'Commented',
  resolve: 'Resolved',
  benign: 'Marked as benign',
  reopen: 'Reopened',
  refused: 'Came too late',
  export: 'Bundle exported',
  'content.fetch': 'Content fetched',
  'content.read': 'Content read',
  silence: 'Silence made',
  unsilence: 'Silence ended',
  expire: 'Silence expired',
  sanction: 'Sanction filed',
  'sanction.end': 'Sanction ended',
  stop: 'Stop filed',
  'stop.end': 'Stop ended',
  claim: 'Claim filed',
  'run.claim': 'Claim of a run filed',
  config: 'Config changed',
  'session.end': 'Session ended',
  'token.create': 'Token made',
  'token.revoke': 'Token revoked',
  'delivery.resend': 'Delivery resent',
  'delivery.discard': 'Delivery discarded',
};

function DayFilter({ name, label, query }: { name: string; label: string; query: URLSearchParams }): VNode {
  return (
    <label>
      {label}
      <input
        type="date"
        max="9999-12-31"
        value={query.get(name) ?? ''}
        onChange={(event) => setQuery({ [name]: event.currentTarget.value })}
      />
    </label>
  );
}

/** The URL holds whole days in UTC, and both ends count. */
function filtersOf(query: URLSearchParams): UrlQuery {
  const [from, to] = [timeParam(query, 'from'), timeParam(query, 'to')];
  return {
    ...Object.fromEntries(['q', 'author', 'action', 'incident'].map((name) => [name, query.get(name) ?? undefined])),
    from: from === undefined ? undefined : toIso(from),
    to: to === undefined ? undefined : toIso(to + DAY_MS),
  };
}

export function AuditPage({ query }: { query: URLSearchParams }): VNode {
  const filters = filtersOf(query);
  const authors = usePeople().authors.map((name): [string, string] => [name, name]);
  const empty = Object.values(filters).some(Boolean) ? (
    <Empty title="No change matches">
      <a href={hrefOf('audit')}>Clear the filters</a>
    </Empty>
  ) : (
    <Empty title="Nothing has been changed yet">
      Each acknowledgement, comment, silence and token will be listed here.
    </Empty>
  );
  return (
    <>
      <PageHead title="Audit trail" about="Every change, and who made it. Times are in UTC." />
      <div class="filters choices">
        <Search name="q" label="Search notes, names, incident ids" query={query} />
        <Filter name="author" label="Author" query={query} choices={[['', 'Any author'], ...authors]} />
        <Filter name="action" label="Action" query={query} choices={[['', 'Any action'], ...Object.entries(ACTIONS)]} />
        {filters.incident && <Filter name="incident" label="Incident" query={query} choices={[['', 'Any incident']]} />}
        <DayFilter name="from" label="From" query={query} />
        <DayFilter name="to" label="To" query={query} />
      </div>
      <AwaitList list={useList<AuditRecord>('/audit', filters)} what="the audit trail" empty={empty}>
        {(entries) => (
          <div class="card">
            <AuditList entries={entries} linksIncidents />
          </div>
        )}
      </AwaitList>
    </>
  );
}
