import type { Act } from '../../../../model/act.js';
import type { Coverage } from '../../../../model/detector.js';
import { leavesTrace } from '../../../../model/event.js';
import { idHashOf } from '../../../../model/site.js';
import type { Table, Tables } from '../../../../model/state.js';
import type { ControlState } from '../../control/control-state.js';
import { addShortHash, type Distinct, estimateDistinct } from './distinct.js';

const MAX_STORES = 1000;

type Derived = 'actors' | 'isGoverned' | 'hasFeed' | 'hasWork' | 'hasFleet' | 'fleetEvents' | 'fleetActors';
type StoreRow = Omit<Coverage, Derived> & {
  actors: Distinct;
  /** Reset when the config's `fleet` changes, so that matches of a former range cannot hide a mistyped one. */
  fleet?: { declarationHash: number; events: number; actors: Distinct };
};

/** Counts what each store's log has shown, from which the blind spots follow. No verdict depends on it. */
export class StoreCounts {
  private readonly stores: Table<StoreRow>;

  constructor(
    tables: Tables,
    private readonly control: ControlState,
  ) {
    this.stores = tables.open('store-stats', MAX_STORES);
  }

  all(): Coverage[] {
    return [...this.stores.values()].map(({ actors, fleet, ...counts }) => {
      const current = fleet?.declarationHash === this.control.fleetHash ? fleet : undefined;
      return {
        ...counts,
        actors: estimateDistinct(actors),
        hasFleet: this.control.hasFleet || counts.identified.run > 0,
        // A run that the feed names is in any fleet.
        fleetEvents: current?.events ?? counts.identified.run,
        fleetActors: estimateDistinct(current?.actors ?? []),
        isGoverned: this.control.isGoverned(counts.store, Number.MAX_SAFE_INTEGER),
        hasFeed: this.control.hasFeed,
        hasWork: this.control.hasWork(Number.MAX_SAFE_INTEGER),
      };
    });
  }

  /** `now` is the store's clock. */
  count({ event, actor }: Act, now: number): void {
    const row = this.rowOf(event.store);
    row.events++;
    const { lastEventAt = event.time } = row;
    // A time ahead of the clock was wrong: the clock has been set back since.
    row.lastEventAt = lastEventAt > now ? event.time : Math.max(lastEventAt, event.time);
    row.identified[actor.certainty]++;
    addShortHash(row.actors, idHashOf(actor));
    if (this.control.includes(actor, event)) {
      const { fleetHash: declarationHash } = this.control;
      if (row.fleet?.declarationHash !== declarationHash) row.fleet = { declarationHash, events: 0, actors: [] };
      row.fleet.events++;
      addShortHash(row.fleet.actors, idHashOf(actor));
    }
    if (event.outcome !== 'ok') row.failures++;
    else if (leavesTrace(event.op)) row.writes++;
    else if (event.op === 'read') row.reads++;
    else if (event.op === 'list') row.listings++;
  }

  countLate(store: string): void {
    this.rowOf(store).late++;
  }

  countFault(store: string, fault: string): void {
    const row = this.rowOf(store);
    row.faults = { count: (row.faults?.count ?? 0) + 1, first: row.faults?.first ?? fault };
  }

  private rowOf(store: string): StoreRow {
    const row = this.stores.get(store) ?? {
      store,
      ...{ events: 0, late: 0, writes: 0, reads: 0, listings: 0, failures: 0 },
      actors: [],
      identified: { run: 0, account: 0, address: 0, none: 0 },
    };
    this.stores.set(store, row);
    return row;
  }
}
