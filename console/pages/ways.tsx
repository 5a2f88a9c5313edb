import type { VNode } from 'preact';
import type { KnownWay, WayChange } from '../../model/probe-report.js';
import type { SurfaceRecord } from '../../model/records.js';
import { clientInWords, stateInWords } from '../../model/way-wording.js';
import type { Page } from '../../src/server/api/schemas/common.js';
import type { StoreRecord } from '../../src/server/api/schemas/status.js';
import { SLOW_POLL_MS, useApi } from '../api.js';
import { Notice } from '../components/states.js';
import { Time, UntrustedText } from '../components/text.js';
import { capitalised } from '../format.js';
import { hrefOf, toQueryString } from '../route.js';

const MAX_WAYS = 500;
const MAX_CHANGES = 10;

type Probe = NonNullable<SurfaceRecord['probe']>;

function markOf({ state, accepted, tornDown, outdated, openWays }: Probe): [kind: string, words: string] {
  if (state === 'closed') return ['good', 'Closed'];
  if (state === 'inconclusive') return openWays.length > 0 ? ['medium', 'Was open'] : ['info', 'Inconclusive'];
  if (accepted) return ['info', 'Open, accepted'];
  return tornDown ? ['critical', 'Open after teardown'] : ['high', outdated ? 'Was open' : 'Open'];
}

/** What the last probe found at a surface. */
export function ProbeMark({ probe }: Pick<SurfaceRecord, 'probe'>): VNode | null {
  if (!probe) return null;
  const [kind, words] = markOf(probe);
  return (
    <span class="grant-marks">
      <span class={`badge ${kind}`}>{words}</span>
    </span>
  );
}

/** Each way that was tried at a place, and when ways opened and closed there. */
export function PlaceWays({ store, prefix }: Pick<SurfaceRecord, 'store' | 'prefix'>): VNode {
  const search = (limit: number): string => toQueryString({ store, prefix, limit: String(limit) });
  const ways = useApi<Page<KnownWay>>(`/ways${search(MAX_WAYS)}`, { pollMs: SLOW_POLL_MS });
  const changes = useApi<Page<WayChange>>(`/ways/changes${search(MAX_CHANGES)}`, { pollMs: SLOW_POLL_MS });
  const failure = (ways.failure ?? changes.failure)?.message;
  const items = ways.data?.items ?? [];
  const closed = items.filter(({ state }) => state === 'closed');
  return (
    <>
      {failure && <Notice>The results of probes could not be loaded. {capitalised(failure)}</Notice>}
      <ul class="points" aria-label="Ways">
        {[...items.filter((way) => !closed.includes(way)), ...closed].map((way) => (
          <li key={`${way.credential} ${way.way}`}>
            <strong>{capitalised(way.way)}</strong>, {clientInWords(way.credential)}: {stateInWords(way)}.{' '}
            <span class="quiet">
              {capitalised(way.detail)}. <Time at={way.probedAt} zone />
            </span>
          </li>
        ))}
      </ul>
      {changes.data && changes.data.total > 0 && (
        <details>
          <summary>When ways last opened and closed</summary>
          <ul class="points">
            {changes.data.items.map(({ at, way, credential, change, first }) => (
              <li key={`${at} ${credential} ${way}`}>
                {capitalised(way)}, {clientInWords(credential)}: {first ? 'open when first probed' : change}.{' '}
                <Time at={at} zone />
              </li>
            ))}
          </ul>
        </details>
      )}
    </>
  );
}

/** When a store was last probed, and what that left out. */
export function StoreProbe({ name, probe }: Pick<StoreRecord, 'name' | 'probe'>): VNode {
  if (!probe) {
    return (
      <p class="quiet">
        Never probed. <code>spoor probe --config FILE {name}</code> shows where runs could meet.
      </p>
    );
  }
  return (
    <>
      <p>
        Last probed <Time at={probe.at} zone />.{' '}
        <a href={hrefOf('surfaces', undefined, { store: name, q: 'probed' })}>Show the places</a>
      </p>
      {probe.failure && (
        <p>
          It failed: <UntrustedText>{probe.failure}</UntrustedText>
        </p>
      )}
      {probe.gaps.map((gap) => (
        <p key={gap} class="quiet">
          Left out: <UntrustedText>{gap}</UntrustedText>
        </p>
      ))}
    </>
  );
}
