import type { VNode } from 'preact';
import { useContext } from 'preact/hooks';
import { SEVERITIES } from '../../model/severity.js';
import { CallerContext } from '../api.js';
import { DETECTOR_CHOICES, Filter, Search, StoreFilter, usePeople } from '../components/filters.js';
import { Options } from '../components/form.js';
import { capitalised, formatCount } from '../format.js';
import { hrefOf, setQuery } from '../route.js';
import { filtersOf, VIEWS, viewOf } from './views.js';

/** No assignee has this name, since names are trimmed. */
const NOBODY = ' ';

const SEVERITY_CHOICES = SEVERITIES.map((each): [string, string] =>
  each === 'info' ? ['', 'Any severity'] : [each, `${capitalised(each)} or above`],
);
const SHADOW_CHOICES = Object.entries({ '': 'In shadow or not', true: 'In shadow', false: 'Not in shadow' });
const SILENCED_CHOICES = Object.entries({ '': 'Silenced or not', true: 'Silenced', false: 'Not silenced' });
const ORDERS = Object.entries({ '': 'Most severe first', lastAt: 'Last seen first', since: 'Newest first' });

function AssigneeFilter({ query }: { query: URLSearchParams }): VNode {
  const { name: me } = useContext(CallerContext);
  const assignee = query.get('assignee') ?? '';
  const colleagues = [...new Set([...usePeople().assignees, assignee])].filter((name) => name && name !== me);
  const choose = (name: string): void =>
    setQuery(name === NOBODY ? { assignee: undefined, assigned: 'false' } : { assignee: name, assigned: undefined });
  return (
    <select
      aria-label="Assignee"
      value={query.get('assigned') === 'false' ? NOBODY : assignee}
      onChange={(event) => choose(event.currentTarget.value)}
    >
      <option value="">Anyone’s</option>
      <option value={me}>Mine</option>
      <option value={NOBODY}>Unassigned</option>
      <Options of={colleagues.map((name) => [name, name])} />
    </select>
  );
}

export function QueueFilters({ query, total }: { query: URLSearchParams; total: number | undefined }): VNode {
  const view = viewOf(query);
  const kept = { ...filtersOf(query), sort: query.get('sort') ?? undefined };
  return (
    <>
      <div class="filters">
        <nav class="tabs" aria-label="Views">
          {Object.entries(VIEWS).map(([each, { name }]) => (
            <a key={each} href={hrefOf('incidents', undefined, { view: each, ...kept })} aria-current={each === view}>
              {name}
              {each === view && total !== undefined && <span class="quiet"> {formatCount(total)}</span>}
            </a>
          ))}
        </nav>
        <Search name="q" label="Search places, actors, names" query={query} />
      </div>
      <div class="filters choices">
        <Filter name="severity" label="Severity" query={query} choices={SEVERITY_CHOICES} />
        <StoreFilter query={query} />
        <Filter name="detector" label="Detector" query={query} choices={DETECTOR_CHOICES} />
        <AssigneeFilter query={query} />
        <Filter name="silenced" label="Silenced" query={query} choices={SILENCED_CHOICES} />
        {query.has('shadow') && <Filter name="shadow" label="Shadow mode" query={query} choices={SHADOW_CHOICES} />}
        <Filter name="sort" label="Order" query={query} choices={ORDERS} />
      </div>
    </>
  );
}
