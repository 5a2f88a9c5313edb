import type { NewWriters } from '../../../model/changes.js';
import { OPS } from '../../../model/event.js';
import { commonFolder, parentOf } from '../../../model/path.js';
import { keyOf } from '../../../model/state.js';
import { AccountNames } from '../../archive/query/period/account-names.js';
import type { PeriodFolder } from '../../archive/query/period/folder-tally.js';
import type { PeriodActivity } from '../../archive/query/period/read-period.js';
import { groupBy } from '../../util/group-by.js';

const MAX_NAMED_ACCOUNTS = 5;
const ACCOUNT = 'account ';

/** Who wrote in a folder and how, as `fleet`, `anonymous`, `account NAME` or a verb. No run is named: each is new. */
type FactsOf = (folder: PeriodFolder) => string[];

function recordOf(store: string, prefix: string, facts: readonly string[], newToStore: boolean): NewWriters {
  const accounts = facts.filter((fact) => fact.startsWith(ACCOUNT)).map((fact) => fact.slice(ACCOUNT.length));
  return {
    ...{ store, prefix, accounts: accounts.sort().slice(0, MAX_NAMED_ACCOUNTS), accountCount: accounts.length },
    ...{ anonymous: facts.includes('anonymous'), fleet: facts.includes('fleet') },
    verbs: OPS.filter((op) => facts.includes(op)),
    newToStore,
  };
}

function newWritersIn(
  store: string,
  [before, now]: readonly [PeriodFolder[], PeriodFolder[]],
  surfaces: ReadonlySet<string>,
  factsOf: FactsOf,
): NewWriters[] {
  const surfaceOf = ({ prefix }: PeriodFolder): string | undefined => {
    let folder = prefix;
    while (folder !== '/' && !surfaces.has(folder)) folder = parentOf(folder);
    return surfaces.has(folder) ? folder : undefined;
  };
  const inStore = new Set(before.flatMap(factsOf));
  const earlier = groupBy(before, surfaceOf);
  const records: NewWriters[] = [];
  const told = new Set<string>();
  for (const [prefix, folders] of groupBy(now, surfaceOf)) {
    const known = new Set(earlier.get(prefix)?.flatMap(factsOf));
    const facts = [...new Set(folders.flatMap(factsOf))].filter((fact) => !known.has(fact));
    if (prefix === undefined || !earlier.has(prefix) || facts.length === 0) continue;
    records.push(
      recordOf(
        store,
        prefix,
        facts,
        facts.some((fact) => !inStore.has(fact)),
      ),
    );
    for (const fact of facts) told.add(fact);
  }

  // What is new to the whole store is told even if it is at no lasting surface, such as in each run's own folder.
  const whereOf = new Map<string, string>();
  for (const folder of now) {
    for (const fact of factsOf(folder).filter((each) => !inStore.has(each) && !told.has(each)))
      whereOf.set(fact, commonFolder([whereOf.get(fact) ?? folder.prefix, folder.prefix]));
  }
  const rest = groupBy(whereOf.keys(), (fact) => whereOf.get(fact) as string);
  return [...records, ...Array.from(rest, ([prefix, facts]) => recordOf(store, prefix, facts, true))];
}

const weightOf = ({ fleet, anonymous, verbs, newToStore }: NewWriters): number =>
  4 * Number(fleet) + 4 * Number(anonymous) + 2 * Number(verbs.length > 0) + Number(newToStore);

/** The writers and verbs that are new at a surface which both periods used, or new to a store which both used. */
export function newWriters(earlier: PeriodActivity, later: PeriodActivity): NewWriters[] {
  const before = groupBy(earlier.folders, ({ store }) => store);
  const records = [...groupBy(later.folders, ({ store }) => store)].flatMap(([store, now]) => {
    if (!earlier.stores.some((each) => each.store === store)) return [];
    const namesIn = ({ accounts }: PeriodActivity): AccountNames => accounts.get(store) ?? new AccountNames();
    const nameOf = namesIn(earlier).comparedWith(namesIn(later));
    const factsOf: FactsOf = ({ fleetWrites, anonymousWrites, verbs, accounts }) => [
      ...(fleetWrites > 0 ? ['fleet'] : []),
      ...(anonymousWrites > 0 ? ['anonymous'] : []),
      ...verbs,
      ...accounts.map((name) => ACCOUNT + nameOf(name)),
    ];
    const surfaces = new Set(later.surfaces.filter((each) => each.store === store).map(({ prefix }) => prefix));
    return newWritersIn(store, [before.get(store) ?? [], now], surfaces, factsOf);
  });
  const risks = new Map(later.surfaces.map(({ store, prefix, risk }) => [keyOf(store, prefix), risk]));
  const riskOf = ({ store, prefix }: NewWriters): number => risks.get(keyOf(store, prefix)) ?? 0;
  return records.sort(
    (a, b) =>
      weightOf(b) - weightOf(a) ||
      riskOf(b) - riskOf(a) ||
      keyOf(a.store, a.prefix).localeCompare(keyOf(b.store, b.prefix)),
  );
}
