import type { ComponentChildren, VNode } from 'preact';
import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import { GRANT_TYPES, type GrantType, touchesPlace } from '../../model/grant.js';
import type { GrantRecord } from '../../model/grant-schema.js';
import type { Page } from '../../src/server/api/schemas/common.js';
import { SLOW_POLL_MS, useApi } from '../api.js';
import { Card } from '../components/card.js';
import { Notice } from '../components/states.js';
import { capitalised } from '../format.js';
import { hrefOf, toQueryString, type UrlQuery } from '../route.js';
import { GrantList } from './grant-list.js';

const MAX_LOADED = 500;
const MAX_SHOWN_EACH = 4;

interface Loaded {
  /** Undefined until all three lists have come. */
  grants?: GrantRecord[];
  /** There are more than were loaded, so a place with none may have some. */
  isCut?: boolean;
  failure?: string;
}

function useGrants(query: UrlQuery): Loaded {
  const search = toQueryString({ ...query, limit: String(MAX_LOADED) });
  const useType = (type: GrantType): ReturnType<typeof useApi<Page<GrantRecord>>> =>
    useApi<Page<GrantRecord>>(`/${type}s${search}`, { pollMs: SLOW_POLL_MS });
  const lists = [useType('sanction'), useType('stop'), useType('claim')];
  return {
    grants: lists.every(({ data }) => data) ? lists.flatMap(({ data }) => data?.items ?? []) : undefined,
    isCut: lists.some(({ data }) => data?.next),
    failure: lists.find(({ failure }) => failure)?.failure?.message,
  };
}

function FirstGrants({ grants, isCut, failure, query }: Loaded & { query: UrlQuery }): VNode {
  const shown = GRANT_TYPES.flatMap(
    (type) => grants?.filter((each) => each.type === type).slice(0, MAX_SHOWN_EACH) ?? [],
  );
  return (
    <>
      {failure && <Notice>The sanctions, stops and claims could not be loaded. {capitalised(failure)}</Notice>}
      {shown.length > 0 && <GrantList grants={shown} />}
      {grants?.length === 0 && !isCut && <p class="quiet">No sanction, stop or claim is in force here.</p>}
      {(isCut || shown.length < (grants?.length ?? 0)) && (
        <p>
          <a href={hrefOf('sanctions', undefined, query)}>Show all sanctions, stops and claims here</a>
        </p>
      )}
    </>
  );
}

/** What is in force at an incident's places, or stops its actors. It is left out while there is nothing. */
export function IncidentGrants({ incident }: { incident: string }): VNode | null {
  const loaded = useGrants({ incident });
  if (!loaded.failure && !loaded.grants?.length) return null;
  return (
    <Card title="Sanctions, stops and claims in force">
      <FirstGrants {...loaded} query={{ incident }} />
    </Card>
  );
}

const GrantsContext = createContext<Loaded>({});

/** Loads the grants once for a page that shows many places. */
export function GrantsProvider({ children }: { children: ComponentChildren }): VNode {
  return <GrantsContext.Provider value={useGrants({})}>{children}</GrantsContext.Provider>;
}

interface PlaceProps {
  store: string;
  prefix?: string;
}

function useGrantsAt({ store, prefix = '/' }: PlaceProps): Loaded {
  const loaded = useContext(GrantsContext);
  return { ...loaded, grants: loaded.grants?.filter((grant) => touchesPlace(grant, { store, prefix })) };
}

/** What is in force in a store, or at one place of it. It needs a `GrantsProvider` above it. */
export function PlaceGrants({ store, prefix }: PlaceProps): VNode {
  return <FirstGrants {...useGrantsAt({ store, prefix })} query={{ store, prefix }} />;
}

/** Marks a place that has a sanction or a stop. It needs a `GrantsProvider` above it. */
export function GrantMarks(place: PlaceProps): VNode {
  const types = new Set(useGrantsAt(place).grants?.map(({ type }) => type));
  return (
    <span class="grant-marks">
      {types.has('sanction') && <span class="badge medium">Sanction</span>}
      {types.has('stop') && <span class="badge high">Stop</span>}
    </span>
  );
}
