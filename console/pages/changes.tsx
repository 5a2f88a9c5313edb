import type { VNode } from 'preact';
import {
  blindSpotInWords,
  CHANGE_HEADINGS,
  contactInWords,
  gapsOf,
  newWritersInWords,
  periodInWords,
  wayChangeInWords,
} from '../../model/change-wording.js';
import type { Changes, NewSurface } from '../../model/changes.js';
import { counted } from '../../model/wording.js';
import { useApi } from '../api.js';
import { Card } from '../components/card.js';
import { Gaps, PeriodChoice, periodIn } from '../components/period-choice.js';
import { Await, PageHead } from '../components/states.js';
import { type Column, numberColumn, Table } from '../components/table.js';
import { SeverityBadge, Time, UntrustedText } from '../components/text.js';
import { capitalised, formatCount, placeName } from '../format.js';
import { hrefOf, toQueryString } from '../route.js';

const LIMIT = '200';
const FIRST_ROWS = 10;

type ListName = Exclude<keyof typeof CHANGE_HEADINGS, 'gaps' | 'notes'>;
type Item<Name extends ListName> = Changes[Name]['items'][number];

const timeColumn = <Row,>(title: string, of: (row: Row) => string): Column<Row> => ({
  title,
  kind: 'tight',
  cell: (row) => <Time at={of(row)} />,
});

function SurfaceCell({ surface }: { surface: NewSurface }): VNode {
  const { places, examples, reasons } = surface;
  return (
    <>
      {places > 1 && `${counted(places, 'folder')} in `}
      <UntrustedText>{placeName(surface)}</UntrustedText>
      <p>{capitalised(contactInWords(surface))}.</p>
      <p class="quiet">
        {capitalised(reasons.slice(0, 2).join('; '))}.
        {examples.length > 0 && (
          <>
            {' Such as '}
            <UntrustedText>{examples.join(', ')}</UntrustedText>
          </>
        )}
      </p>
    </>
  );
}

const SURFACE_COLUMNS: Column<NewSurface>[] = [
  numberColumn('Risk', ({ risk }) => risk),
  { title: 'Surface', kind: 'wide', cell: (surface) => <SurfaceCell surface={surface} /> },
  timeColumn('From, UTC', ({ firstAt }) => firstAt),
  numberColumn('Writers', ({ writers }) => writers),
  numberColumn('Readers', ({ readers }) => readers),
  numberColumn('Handoffs', ({ handoffs }) => handoffs),
];

const COLUMNS: { [Name in ListName]: Column<Item<Name>>[] } = {
  incidents: [
    { title: 'Severity', kind: 'tight', cell: ({ severity }) => <SeverityBadge severity={severity} /> },
    { title: 'Incident', kind: 'wide', cell: ({ id, title }) => <a href={hrefOf('incidents', id)}>{title}</a> },
    timeColumn('Alerted, UTC', ({ alertedAt }) => alertedAt),
  ],
  surfaces: SURFACE_COLUMNS,
  writers: [
    { title: 'Place', kind: 'wide', cell: (each) => <UntrustedText>{placeName(each)}</UntrustedText> },
    { title: 'New there', kind: 'wide', cell: (each) => <bdi>{capitalised(newWritersInWords(each))}</bdi> },
    { title: 'New to the store', kind: 'tight', cell: ({ newToStore }) => (newToStore ? 'Yes' : 'No') },
  ],
  ways: [
    { title: 'Place', kind: 'wide', cell: (each) => <UntrustedText>{placeName(each)}</UntrustedText> },
    { title: 'Change', cell: wayChangeInWords },
    { title: 'Way', kind: 'tight', cell: ({ way }) => way },
    { title: 'Credential', kind: 'tight', cell: ({ credential }) => credential ?? 'None' },
    timeColumn('Found, UTC', ({ at }) => at),
  ],
  sanctions: [
    {
      title: 'Place',
      kind: 'wide',
      cell: (each) => (
        <a href={hrefOf('sanctions', undefined, { q: each.id })}>
          <UntrustedText>{placeName(each)}</UntrustedText>
        </a>
      ),
    },
    { title: 'For', cell: ({ holder }) => holder },
    timeColumn('Ends, UTC', ({ until }) => until),
    numberColumn('Writes in the period', ({ writes }) => writes),
  ],
  blindSpots: [{ title: 'Detectors and stores', kind: 'wide', cell: blindSpotInWords }],
  routine: SURFACE_COLUMNS,
};

function ChangeList<Name extends ListName>({ name, changes }: { name: Name; changes: Changes }): VNode | null {
  const { total, items } = changes[name];
  if (total === 0) return null;
  const count = items.length < total ? `The first ${items.length} of ${formatCount(total)}` : formatCount(total);
  return (
    <Card title={CHANGE_HEADINGS[name]} aside={<span class="quiet">{count}</span>}>
      <Table<Item<Name>> label={CHANGE_HEADINGS[name]} columns={COLUMNS[name]} rows={items} first={FIRST_ROWS} />
    </Card>
  );
}

function ChangeReport({ changes }: { changes: Changes }): VNode {
  const { summary, period, earlier, notes } = changes;
  const surfacesIn = ({ from, to }: Changes['period']): string => hrefOf('surfaces', undefined, { from, to });
  return (
    <>
      <Card title={summary}>
        <p>
          From <a href={surfacesIn(period)}>{periodInWords(period)}</a>, against{' '}
          <a href={surfacesIn(earlier)}>{periodInWords(earlier)}</a>.
        </p>
        <Gaps gaps={gapsOf(changes)} />
        {notes.length > 0 && <p class="quiet">{notes.join(' ')}</p>}
      </Card>
      {(Object.keys(COLUMNS) as ListName[]).map((name) => (
        <ChangeList key={name} name={name} changes={changes} />
      ))}
    </>
  );
}

export function ChangesPage({ query }: { query: URLSearchParams }): VNode {
  // Each answer costs a replay, so the page does not poll.
  const loaded = useApi<Changes>(`/changes${toQueryString({ ...periodIn(query), limit: LIMIT })}`, {});
  return (
    <>
      <PageHead title="Changes" about="What is new in a period, compared with as long a time right before it." />
      <PeriodChoice query={query} usual="The latest week" />
      <Await loaded={loaded} what="the changes">
        {(changes) => <ChangeReport changes={changes} />}
      </Await>
    </>
  );
}
