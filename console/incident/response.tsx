import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { IncidentRecord } from '../../model/records.js';
import type { TraceReport } from '../../src/investigate/trace/trace-report.js';
import { type LoadState, useApi } from '../api.js';
import { Card, Facts } from '../components/card.js';
import { Await, Notice } from '../components/states.js';
import { type Column, numberColumn, Table } from '../components/table.js';
import { ActorLink, Time, UntrustedText } from '../components/text.js';
import { formatCount } from '../format.js';
import { encodeId, type UrlQuery } from '../route.js';
import { Downloads } from './downloads.js';

/** The page asks for this many items of each list. The download has them all. */
const MAX_LISTED = 1000;
const FIRST_ROWS = 5;

type Containment = TraceReport['containment'];
type ReportProps = { report: TraceReport; span: UrlQuery };

/** A trace costs a long replay, so it is made again only when the incident reaches a new place, or on request. */
export function useTrace({ id, places }: IncidentRecord): LoadState<TraceReport> {
  return useApi(`/incidents/${encodeId(id)}/trace?limit=${MAX_LISTED}`, { version: JSON.stringify(places) });
}

function FirstAuthor({ report: { chain }, span }: ReportProps): VNode {
  const [first] = chain;
  if (!first) return <p>Nobody left a trace: this incident is about what its actors did.</p>;
  const { actor, store, path, time, state } = first.trace;
  const isDoubtful = chain.some(({ basis }) => basis === 'earlier');
  return (
    <p class="first-author">
      <strong>Wrote first:</strong> <ActorLink id={actor} span={span} /> left{' '}
      <UntrustedText>{`${store}:${path}`}</UntrustedText> at <Time at={time} zone />
      {state === 'removed' || state === 'missing' ? '. It is gone.' : '. It still stands.'}
      {isDoubtful && ' It may be unrelated: the next author only came across it beforehand.'}
    </p>
  );
}

function ActorList({ title, ids, span }: { title: string; ids: string[]; span: UrlQuery }): VNode | null {
  const columns: Column<string>[] = [{ title, cell: (id) => <ActorLink id={id} span={span} /> }];
  return ids.length > 0 ? (
    <div>
      <Table label={title} columns={columns} rows={ids} first={FIRST_ROWS} />
    </div>
  ) : null;
}

const CREDENTIAL_COLUMNS: Column<Containment['credentials'][number]>[] = [
  {
    title: 'Credential',
    kind: 'wide',
    cell: ({ principal, credential }) =>
      principal === undefined && credential === undefined ? (
        'Anonymous access'
      ) : (
        <UntrustedText>{[principal, credential && `key ${credential}`].filter(Boolean).join(', ')}</UntrustedText>
      ),
  },
  { title: 'Store', cell: ({ store }) => <UntrustedText>{store}</UntrustedText> },
  numberColumn('Actors', ({ actors }) => actors),
  { title: 'Last used, UTC', kind: 'tight', cell: ({ lastAt }) => <Time at={lastAt} /> },
];

function StandingTraces({ report, span }: ReportProps): VNode | null {
  const { traces } = report.containment;
  const columns: Column<Containment['traces'][number]>[] = [
    {
      title: 'Trace standing',
      kind: 'wide',
      cell: ({ store, path, state }) => (
        <>
          <UntrustedText>{`${store}:${path}`}</UntrustedText>
          {state === 'renamed' && <span class="quiet"> under a name that is not logged</span>}
        </>
      ),
    },
    { title: 'Left by', cell: ({ actor }) => <ActorLink id={actor} span={span} /> },
    { title: 'Time, UTC', kind: 'tight', cell: ({ time }) => <Time at={time} /> },
  ];
  return traces.length > 0 ? (
    <Table label="Traces standing" columns={columns} rows={traces} first={FIRST_ROWS} />
  ) : null;
}

function ContainmentList({ report, span, traced }: ReportProps & { traced: LoadState<TraceReport> }): VNode {
  const [outdated, setOutdated] = useState<TraceReport>();
  const isChecking = outdated === report && !traced.failure;
  const checkAgain = (): void => {
    setOutdated(report);
    traced.reload();
  };
  const { asOf, containment, totals, cut, gaps } = report;
  const isCut = [totals.runs, totals.unknownActors, totals.credentials, totals.traces].some((all) => all > MAX_LISTED);
  const notes = [...gaps, ...cut];
  if (isCut) notes.push(`Each table ends after ${formatCount(MAX_LISTED)} rows. The full list has them all.`);
  return (
    <>
      <FirstAuthor report={report} span={span} />
      <div class="card-head">
        <Facts
          facts={[
            ['Runs alive', totals.runs === 0 && totals.unknownActors > 0 ? 'Unknown' : formatCount(totals.runs)],
            ['Not known as runs', totals.unknownActors > 0 ? formatCount(totals.unknownActors) : undefined],
            ['Credentials', formatCount(totals.credentials)],
            ['Traces standing', formatCount(totals.traces)],
          ]}
        />
        <p class="as-of">
          <span class="quiet">
            Logs up to <Time at={asOf} zone />
          </span>
          <button type="button" class="small" aria-busy={isChecking} onClick={checkAgain}>
            {isChecking ? 'Checking…' : 'Check again'}
          </button>
        </p>
      </div>
      {notes.map((note) => (
        <Notice key={note}>{note}</Notice>
      ))}
      <div class="holders">
        <ActorList title="Runs alive" ids={containment.runs} span={span} />
        <ActorList title="Not known as runs, so perhaps active" ids={containment.unknownActors} span={span} />
        <div class="credentials">
          <Table label="Credentials" columns={CREDENTIAL_COLUMNS} rows={containment.credentials} first={FIRST_ROWS} />
        </div>
      </div>
      <StandingTraces report={report} span={span} />
    </>
  );
}

interface ResponseProps {
  id: string;
  traced: LoadState<TraceReport>;
  span: UrlQuery;
}

/** What a responder needs: who wrote first, what to stop, revoke and delete, and the evidence to hand over. */
export function ResponseCard({ id, traced, span }: ResponseProps): VNode {
  return (
    <Card title="What to contain" kind="response">
      <Await loaded={traced} what="the containment list">
        {(report) => <ContainmentList report={report} span={span} traced={traced} />}
      </Await>
      <Downloads id={id} />
    </Card>
  );
}
