import type { VNode } from 'preact';
import { useRef } from 'preact/hooks';
import { counted } from '../../model/wording.js';
import type { ActorActivity, ActorPeer } from '../../src/server/console/schemas.js';
import { ExchangeLists, RequestList } from '../actor/lists.js';
import { TimeChoice } from '../actor/time-choice.js';
import { useApi } from '../api.js';
import { Card, Facts } from '../components/card.js';
import { Await, Empty, Notice } from '../components/states.js';
import { type Column, numberColumn, Table } from '../components/table.js';
import { ActorLink, SeverityBadge, Time, UntrustedText } from '../components/text.js';
import { formatCount, placeName } from '../format.js';
import { useTitle } from '../hooks.js';
import { encodeId, hrefOf, toQueryString, type UrlQuery } from '../route.js';
import { overrunInWords } from '../run-life.js';

const UNVERIFIED = 'An unverified run: the client chose this name, and the control feed does not confirm it.';
const CERTAINTY = {
  run: 'A run that the control feed or the log names.',
  account: 'An account that the server checked. Several runs may share it.',
  address: 'Known only by its address, which may be a proxy’s or have been reused.',
  none: 'The log does not say who this is.',
};

const PLACES: Column<ActorActivity['places'][number]>[] = [
  { title: 'Place', kind: 'wide', cell: (place) => <UntrustedText>{placeName(place)}</UntrustedText> },
  numberColumn('Requests', ({ requests }) => requests),
  numberColumn('Traces left', ({ traces }) => traces),
  numberColumn('With no claim', ({ unclaimed }) => unclaimed),
  numberColumn('Picked up', ({ handoffs }) => handoffs),
];

function Peers({ title, peers, span }: { title: string; peers: ActorPeer[]; span: UrlQuery }): VNode {
  const columns: Column<ActorPeer>[] = [
    { title: 'Actor', kind: 'wide', cell: ({ id }) => <ActorLink id={id} span={span} /> },
    numberColumn('Read', ({ seen }) => seen),
    numberColumn('Listed', ({ exposed }) => exposed),
  ];
  return (
    <Card title={title} aside={<span class="quiet">{counted(peers.length, 'actor')}</span>}>
      {peers.length > 0 ? (
        <Table label={title} columns={columns} rows={peers} first={8} />
      ) : (
        <p class="quiet">Nobody.</p>
      )}
    </Card>
  );
}

function ActorDetails({ activity }: { activity: ActorActivity }): VNode {
  const { id, from, to, certainty, addresses, principals, work, requests, incidents, notes } = activity;
  const timeOf = (at: string | undefined): VNode | undefined => (at ? <Time at={at} /> : undefined);
  const overrun = overrunInWords(activity, activity.events[0]?.at);
  const namesOf = (names: string[]): VNode | undefined =>
    names.length > 0 ? <UntrustedText>{names.join(', ')}</UntrustedText> : undefined;
  return (
    <>
      {notes.map((note) => (
        <Notice key={note}>{note}</Notice>
      ))}
      {overrun && <Notice>{overrun}</Notice>}
      <div class="card">
        <Facts
          facts={[
            ['Group', activity.group],
            ['Accounts', namesOf(principals)],
            ['Addresses', namesOf(addresses)],
            ['Started', timeOf(activity.startedAt)],
            ['Stopped', timeOf(activity.stoppedAt)],
            ['Ended', timeOf(activity.endedAt) ?? (activity.startedAt && 'No end was seen')],
            ['Requests', formatCount(requests)],
            ['Tasks done', work === null || certainty !== 'run' ? 'Unknown' : formatCount(work)],
          ]}
        />
      </div>
      {incidents.length > 0 && (
        <Card title="Incidents that name it">
          <ul class="points plain">
            {incidents.map((incident) => (
              <li key={incident.id}>
                <SeverityBadge severity={incident.severity} />{' '}
                <a href={hrefOf('incidents', incident.id, { actor: id })}>{incident.title}</a>
              </li>
            ))}
          </ul>
        </Card>
      )}
      {requests === 0 && activity.takers.length === 0 ? (
        <Empty title="No request by this actor">
          None is on record for this time. Choose another, or check how its name is spelt.
        </Empty>
      ) : (
        <>
          <ExchangeLists activity={activity} />
          <div class="grid halves">
            <Peers title="It picked up traces from" peers={activity.authors} span={{ from, to }} />
            <Peers title="Its traces were picked up by" peers={activity.takers} span={{ from, to }} />
          </div>
          <Card title="Where it went">
            <Table label="Places" columns={PLACES} rows={activity.places} first={10} />
          </Card>
          <RequestList activity={activity} />
        </>
      )}
    </>
  );
}

export function ActorPage({ id, query }: { id: string; query: URLSearchParams }): VNode {
  const span = toQueryString({ from: query.get('from') ?? undefined, to: query.get('to') ?? undefined });
  const loaded = useApi<ActorActivity>(`/actors/${encodeId(id)}${span}`, {});
  // The form stays while another time loads or fails, so that it keeps the focus.
  const last = useRef<ActorActivity>(undefined);
  last.current = loaded.data ?? last.current;
  const { unverified, certainty } = last.current ?? {};
  useTitle(id);
  return (
    <>
      <div>
        <p class="crumbs">Actor</p>
        <h1>
          <UntrustedText>{id}</UntrustedText>
        </h1>
        <p class="quiet">{unverified ? UNVERIFIED : certainty && CERTAINTY[certainty]}</p>
      </div>
      {last.current && <TimeChoice activity={last.current} query={query} />}
      <Await loaded={loaded} what="what this actor did">
        {(activity) => <ActorDetails key={span} activity={activity} />}
      </Await>
    </>
  );
}
