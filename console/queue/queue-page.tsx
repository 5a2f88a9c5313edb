import type { VNode } from 'preact';
import { counted, formatSpan } from '../../model/wording.js';
import type { IncidentPage, ListedIncident } from '../../src/server/api/schemas/incidents.js';
import { useList, useRight } from '../api.js';
import { ShadowNotice } from '../components/shadow-notice.js';
import { AwaitList, Empty, PageHead } from '../components/states.js';
import { StatusBadges } from '../components/status.js';
import { SeverityBadge, Time } from '../components/text.js';
import { useKeys } from '../hooks.js';
import { hrefOf, toQueryString } from '../route.js';
import { BulkBar } from './bulk-bar.js';
import { rowLinks, useLastQueue } from './last-queue.js';
import { QueueFilters } from './queue-filters.js';
import { type Selection, useSelection } from './selection.js';
import { apiQueryOf, filtersOf, viewOf } from './views.js';

const focusedRow = (): Element | null | undefined => document.activeElement?.closest('.queue li');

function moveFocus(by: number): void {
  const links = rowLinks();
  const next = links.findIndex((link) => focusedRow()?.contains(link)) + by;
  links[Math.max(0, Math.min(links.length - 1, next))]?.focus();
}

function IncidentRow({ incident, selection }: { incident: ListedIncident; selection?: Selection }): VNode {
  const { id, title, severity, reasons, actors, findings, since, lastAt, assignee, confidence } = incident;
  return (
    <li class={severity}>
      {selection && (
        <label class="pick">
          <input
            type="checkbox"
            aria-label={`Select ${title}`}
            checked={selection.has(id)}
            onClick={({ shiftKey }) => selection.toggle(id, shiftKey)}
          />
        </label>
      )}
      <SeverityBadge severity={severity} />
      <div class="gist">
        <h2>
          <a href={hrefOf('incidents', id)} data-id={id}>
            {title}
          </a>
        </h2>
        <p>{reasons[0]}</p>
        <p class="quiet">
          {counted(actors.length, 'actor')} · {counted(findings.length, 'finding')} · {confidence.level} confidence ·
          over {formatSpan(Date.parse(lastAt) - Date.parse(since))}
        </p>
      </div>
      <div class="standing">
        <span>
          <StatusBadges incident={incident} />
        </span>
        <span class="quiet">{assignee ?? 'Unassigned'}</span>
        <span class="quiet">
          Last seen <Time at={lastAt} zone />
        </span>
      </div>
    </li>
  );
}

export function QueuePage({ query }: { query: URLSearchParams }): VNode {
  const view = viewOf(query);
  const mayTriage = useRight('triage');
  const asked = apiQueryOf(query);
  const list = useList<ListedIncident, IncidentPage>('/incidents', asked);
  const selection = useSelection(toQueryString({ ...asked, sort: undefined }), list.data?.items ?? []);
  useLastQueue(list.data?.refs);
  useKeys({ j: () => moveFocus(1), k: () => moveFocus(-1), x: () => focusedRow()?.querySelector('input')?.click() });

  const empty = Object.values(filtersOf(query)).some(Boolean) ? (
    <Empty title="No incident matches">
      <a href={hrefOf('incidents', undefined, { view })}>Clear the filters</a>
    </Empty>
  ) : (
    <Empty title={view === '' ? 'Nothing needs you' : 'There are none'} icon="check">
      <span>
        Incidents appear here as they are raised. Quiet means little where a log hides things, so see{' '}
        <a href="#/stores">what each store shows</a>.
      </span>
    </Empty>
  );
  return (
    <>
      <PageHead title="Incidents" about="Signs that separate runs are coordinating through a shared store." />
      <ShadowNotice />
      <QueueFilters query={query} total={list.data?.total} />
      {mayTriage && list.data && <BulkBar page={list.data} view={view} selection={selection} />}
      <AwaitList list={list} what="the incidents" empty={empty}>
        {(incidents) => (
          <ul class="queue">
            {incidents.map((incident) => (
              <IncidentRow key={incident.id} incident={incident} selection={mayTriage ? selection : undefined} />
            ))}
          </ul>
        )}
      </AwaitList>
    </>
  );
}
