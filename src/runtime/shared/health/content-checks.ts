import { maskSecrets } from '../../../../model/secrets.js';
import { DAY_MS } from '../../../../model/time.js';
import { listed } from '../../../../model/wording.js';
import type { Config } from '../../../config/config.js';
import { groupBy } from '../../../util/group-by.js';
import type { PassRow } from '../content-passes.js';
import type { HealthCheck } from './problem-tracker.js';

/** Checks that the stores with `content.onAlert` gave what stands of each open incident. */
export function contentChecks(rows: readonly PassRow[], { stores, kafka, health }: Config, now: number): HealthCheck[] {
  const misses = rows.flatMap(({ id, notBefore, missed = [] }) =>
    missed.flatMap(({ store, why }) => {
      const access = stores[store]?.access;
      // A cluster's worker need not have the secrets of `access`, and then goes by whether the fetch is still tried.
      const isWanted = access || !kafka ? access?.content.onAlert : now - notBefore < DAY_MS;
      return isWanted ? { store, text: `${id} (${maskSecrets(why)})` } : [];
    }),
  );
  const byStore = groupBy(misses, ({ store }) => store);
  const fetching = Object.keys(stores).filter((store) => stores[store]?.access?.content.onAlert);
  return [...new Set([...fetching, ...byStore.keys()])].map((store) => ({
    problem: 'unfetched',
    store,
    isBad: byStore.has(store),
    holdMs: health.grace,
    summary: `failed, so a wipe would lose notes of ${listed(byStore.get(store)?.map(({ text }) => text) ?? [])}.`,
    ending: 'misses no standing entry of an open incident',
  }));
}
