import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { counted, formatSpan } from '../../model/wording.js';
import type { ActorActivity, ActorList } from '../../src/server/console/schemas.js';
import { apiRequest } from '../api.js';
import { Card } from '../components/card.js';
import { useMutation } from '../components/form.js';
import { LogLine } from '../components/log-line.js';
import { type Column, numberColumn, Table } from '../components/table.js';
import { ActorLink, Time, UntrustedText } from '../components/text.js';
import { formatCount, originInWords } from '../format.js';
import { encodeId, toQueryString, type UrlQuery } from '../route.js';

const FIRST_ROWS = 10;
const MORE_ROWS = 200;

type RowOf<List extends ActorList> = ActorActivity[List][number];

const TIME: Column<{ at: string }> = { title: 'Time, UTC', kind: 'tight', cell: ({ at }) => <Time at={at} /> };
const LINE: Column<RowOf<ActorList>> = {
  title: 'Line',
  kind: 'tight',
  cell: (row) => <LogLine {...row} time={row.at} path={('origin' in row && row.origin) || row.path} />,
};

const NoClaim = (): VNode => <span class="badge high">No claim</span>;

const LEFT: Column<RowOf<'left'>>[] = [
  {
    title: 'Trace',
    kind: 'wide',
    cell: (trace) => (
      <>
        <UntrustedText>{`${trace.store}:${trace.path}${trace.text ? `: ${trace.text}` : ''}`}</UntrustedText>{' '}
        {trace.unclaimed && <NoClaim />}
        {trace.origin !== undefined && <p class="quiet">{originInWords(trace)}</p>}
      </>
    ),
  },
  { title: 'By', kind: 'tight', cell: ({ op }) => op },
  numberColumn('Read by', ({ seen }) => seen),
  numberColumn('Listed by', ({ exposed }) => exposed),
  TIME,
  LINE,
];

const pickedUpColumns = (span: UrlQuery): Column<RowOf<'pickedUp'>>[] => [
  {
    title: 'Trace',
    kind: 'wide',
    cell: ({ store, path, trace, inherited }) => (
      <>
        {trace.path === undefined && 'An entry in '}
        <UntrustedText>{`${store}:${trace.path ?? path}`}</UntrustedText>{' '}
        {inherited && <span class="badge low">Its author had ended</span>}
      </>
    ),
  },
  { title: 'Left by', cell: ({ trace }) => <ActorLink id={trace.author} span={span} /> },
  {
    title: 'How',
    kind: 'tight',
    cell: ({ how, at, trace }) =>
      `${how === 'seen' ? 'read' : 'listed'} ${formatSpan(Date.parse(at) - Date.parse(trace.at))} later`,
  },
  TIME,
  LINE,
];

const EVENTS: Column<RowOf<'events'>>[] = [
  {
    title: 'Path',
    kind: 'wide',
    cell: ({ store, path, unclaimed, handoffs }) => (
      <>
        <UntrustedText>{`${store}:${path}`}</UntrustedText> {unclaimed && <NoClaim />}
        {handoffs > 0 && <span class="badge low">{counted(handoffs, 'trace')} picked up</span>}
      </>
    ),
  },
  { title: 'Did', kind: 'tight', cell: ({ op, outcome }) => (outcome === 'ok' ? op : `${op} (${outcome})`) },
  TIME,
  LINE,
];

interface ListProps<List extends ActorList> {
  title: string;
  activity: ActorActivity;
  list: List;
  columns: Column<RowOf<List>>[];
}

/** One of an actor's lists, newest first. Older rows are fetched when they are asked for. */
function PagedList<List extends ActorList>({ title, activity, list, columns }: ListProps<List>): VNode {
  const { id, from, to, totals } = activity;
  const [pages, setPages] = useState([activity]);
  const [wanted, setWanted] = useState(FIRST_ROWS);
  const { attempt, isBusy, problem } = useMutation();
  const rows = pages.flatMap((page): RowOf<List>[] => page[list]);
  const cursor = pages.at(-1)?.next[list];
  const shown = Math.min(wanted, rows.length);
  const showOlder = async (): Promise<void> => {
    if (cursor && rows.length < wanted + MORE_ROWS) {
      const older = await apiRequest<ActorActivity>(`/actors/${encodeId(id)}${toQueryString({ from, to, cursor })}`);
      setPages([...pages, older]);
    }
    setWanted(wanted + MORE_ROWS);
  };
  const hasOlder = shown < rows.length || Boolean(cursor);
  const count = hasOlder
    ? `The newest ${formatCount(shown)} of ${formatCount(totals[list])}`
    : `${formatCount(shown)} in all`;
  return (
    <Card title={title} aside={shown > 0 && <span class="quiet">{count}</span>}>
      {shown > 0 ? (
        <Table label={title} columns={columns} rows={rows.slice(0, shown)} first={shown} />
      ) : (
        <p class="quiet">Nothing in this time.</p>
      )}
      {problem}
      {hasOlder && (
        <button type="button" class="more" aria-busy={isBusy} onClick={() => attempt(showOlder)}>
          Show older
        </button>
      )}
    </Card>
  );
}

export function ExchangeLists({ activity }: { activity: ActorActivity }): VNode {
  const { from, to } = activity;
  return (
    <>
      <PagedList title="What it left" activity={activity} list="left" columns={LEFT} />
      <PagedList
        title="What it picked up"
        activity={activity}
        list="pickedUp"
        columns={pickedUpColumns({ from, to })}
      />
    </>
  );
}

export function RequestList({ activity }: { activity: ActorActivity }): VNode {
  return <PagedList title="Its requests" activity={activity} list="events" columns={EVENTS} />;
}
