import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { periodInWords } from '../../model/change-wording.js';
import type { Period } from '../../model/period.js';
import type { SurfaceRecord } from '../../model/records.js';
import { accountsOf, claimsInWords, lifetimeInWords } from '../../model/surface-wording.js';
import { counted, listed } from '../../model/wording.js';
import type { Page } from '../../src/server/api/schemas/common.js';
import { SLOW_POLL_MS, useList } from '../api.js';
import { Facts } from '../components/card.js';
import { Search, StoreFilter } from '../components/filters.js';
import { Gaps, PeriodChoice, periodIn } from '../components/period-choice.js';
import { AwaitList, Empty, PageHead } from '../components/states.js';
import { type Column, ListTable, numberColumn } from '../components/table.js';
import { UntrustedText } from '../components/text.js';
import { capitalised, placeName } from '../format.js';
import { GrantMarks, PlaceGrants } from '../grants/in-force.js';
import { hrefOf } from '../route.js';
import { PlaceWays, ProbeMark } from './ways.js';

/** A surface reaches this risk only with findings that would alert, never by being open to writers alone. */
const ALERTING_RISK = 45;
const NOTABLE_RISK = 20;
const FIRST_REASONS = 2;
const FIRST_ACCOUNTS = 6;

function Risk({ risk }: { risk: number }): VNode {
  return (
    <span class={`risk ${risk >= ALERTING_RISK ? 'critical' : risk >= NOTABLE_RISK ? 'medium' : 'info'}`}>
      <b>{risk}</b>
      <i style={{ '--share': `${risk}%` }} />
    </span>
  );
}

function Accounts({ accounts }: { accounts: string[] }): VNode {
  const [isWhole, setWhole] = useState(false);
  const more = accounts.length - FIRST_ACCOUNTS;
  return (
    <>
      <UntrustedText>{(isWhole ? accounts : accounts.slice(0, FIRST_ACCOUNTS)).join(', ')}</UntrustedText>{' '}
      {more > 0 && (
        <button type="button" class="line-link" aria-expanded={isWhole} onClick={() => setWhole(!isWhole)}>
          {isWhole ? 'Show fewer' : `and ${more} more`}
        </button>
      )}
    </>
  );
}

function SurfaceDetails({ surface }: { surface: SurfaceRecord }): VNode {
  const { store, prefix, reasons, verbs, traces } = surface;
  const accounts = accountsOf(surface);
  const [isOpen, setOpen] = useState(false);
  return (
    <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <UntrustedText>{placeName(surface)}</UntrustedText>
        <ProbeMark probe={surface.probe} />
        <GrantMarks store={store} prefix={prefix} />
        <span class="quiet reasons">{capitalised(reasons.slice(0, FIRST_REASONS).join('; '))}</span>
      </summary>
      <Facts
        facts={[
          ['Also', capitalised(reasons.slice(FIRST_REASONS).join('; ')) || undefined],
          ['Written as', accounts.length > 0 ? <Accounts key="accounts" accounts={accounts} /> : undefined],
          ['By', listed(verbs, verbs.length) || undefined],
          ['Traces', traces > 0 ? `${counted(traces, 'write')}: ${claimsInWords(surface)}` : undefined],
          ['Lifetime', traces > 0 || !surface.probe ? capitalised(lifetimeInWords(surface)) : undefined],
          ['Listings', traces > 0 || !surface.probe ? counted(surface.listings, 'request') : undefined],
        ]}
      />
      {isOpen && surface.probe && <PlaceWays store={store} prefix={prefix} />}
      <PlaceGrants store={store} prefix={prefix} />
      <a href={hrefOf('incidents', undefined, { view: 'all', store, q: prefix })}>Look for incidents here</a>
    </details>
  );
}

const COLUMNS: Column<SurfaceRecord>[] = [
  { title: 'Risk', kind: 'tight', cell: ({ risk }) => <Risk risk={risk} /> },
  { title: 'Surface', kind: 'wide', cell: (surface) => <SurfaceDetails surface={surface} /> },
  numberColumn('Writers', ({ writers }) => writers),
  numberColumn('Readers', ({ readers }) => readers),
  numberColumn('Handoffs', ({ handoffs }) => handoffs),
  numberColumn('After the author ended', ({ inherited }) => inherited),
  numberColumn('Still standing', ({ standing }) => standing),
];

export function SurfacesPage({ query }: { query: URLSearchParams }): VNode {
  const filters = { store: query.get('store') ?? undefined, q: query.get('q') ?? undefined };
  const period = periodIn(query);
  // A period costs a replay, so its list does not poll.
  const pollMs = (period.from ?? period.to) ? 0 : SLOW_POLL_MS;
  const list = useList<SurfaceRecord, Page<SurfaceRecord> & { period?: Period }>(
    '/surfaces',
    { ...filters, ...period },
    pollMs,
  );
  const covered = list.data?.period;
  const empty = (
    <Empty title={filters.store || filters.q || covered ? 'No surface matches' : 'No surface yet'}>
      A place is listed once two actors have written there, one has picked up what another left, or a probe has tried
      it.
    </Empty>
  );
  return (
    <>
      <PageHead
        title="Surfaces"
        about="Every place where actors could meet, the riskiest first. Most are innocent: risk is a rank, and no probability."
      />
      <div class="filters">
        <Search name="q" label="Search places, accounts and verbs" query={query} />
        <StoreFilter query={query} />
      </div>
      <PeriodChoice query={query} usual="All time" />
      {covered && <p class="quiet">Only what the logs show from {periodInWords(covered)}.</p>}
      <Gaps gaps={covered?.gaps ?? []} />
      <AwaitList list={list} what="the surfaces" empty={empty}>
        {(rows) => <ListTable label="Surfaces" columns={COLUMNS} rows={rows} />}
      </AwaitList>
    </>
  );
}
