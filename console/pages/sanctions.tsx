import type { VNode } from 'preact';
import { GRANT_TYPES, type GrantType } from '../../model/grant.js';
import type { GrantRecord } from '../../model/grant-schema.js';
import { SLOW_POLL_MS, useList } from '../api.js';
import { Card } from '../components/card.js';
import { Search, StoreFilter } from '../components/filters.js';
import { AwaitList, PageHead } from '../components/states.js';
import { UntrustedText } from '../components/text.js';
import { capitalised, formatCount } from '../format.js';
import { GrantList } from '../grants/grant-list.js';
import { hrefOf, type UrlQuery } from '../route.js';

const FIRST_ITEMS = 25;

const MEANINGS: Record<GrantType, string> = {
  sanction: 'Coordination there is intended, so the detectors leave it alone.',
  stop: 'Whatever acts there again counts as a return. A stop outranks a sanction.',
  claim: 'Its holder may write there. It ends with its run, its own end, or a release in the control feed.',
};

function GrantsCard({ type, filters }: { type: GrantType; filters: UrlQuery }): VNode {
  const list = useList<GrantRecord>(`/${type}s`, filters, SLOW_POLL_MS, FIRST_ITEMS);
  const empty = <p>{Object.values(filters).some(Boolean) ? `No ${type} matches.` : `No ${type} is in force.`}</p>;
  return (
    <Card
      title={`${capitalised(type)}s`}
      aside={list.data && <span class="quiet">{formatCount(list.data.total)}</span>}
    >
      <p class="quiet">{MEANINGS[type]}</p>
      <AwaitList list={list} what={`the ${type}s`} empty={empty}>
        {(grants) => <GrantList grants={grants} />}
      </AwaitList>
    </Card>
  );
}

export function SanctionsPage({ query }: { query: URLSearchParams }): VNode {
  const filters = Object.fromEntries(
    ['q', 'store', 'prefix', 'incident'].map((name) => [name, query.get(name) ?? undefined]),
  );
  const scope = filters.incident ?? filters.prefix;
  return (
    <>
      <PageHead
        title="Sanctions"
        about="The sanctions, stops and claims in force, from the control feed, the config and triage."
      />
      <div class="filters">
        <Search name="q" label="Search places, holders and authors" query={query} />
        <StoreFilter query={query} />
        {scope && (
          <span>
            Only for <UntrustedText>{scope}</UntrustedText>. <a href={hrefOf('sanctions')}>Show all</a>
          </span>
        )}
      </div>
      <div class="grant-page">
        {GRANT_TYPES.map((type) => (
          <GrantsCard key={type} type={type} filters={filters} />
        ))}
      </div>
    </>
  );
}
