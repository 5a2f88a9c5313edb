import type { Act } from '../../model/act.js';
import { type Hash, hashText, placeHash } from '../../model/hash.js';
import type { Table, Tables } from '../../model/state.js';
import { MINUTE_MS } from '../../model/time.js';

const MAX_ROWS = 20_000;

const targetKey = ({ event }: Act): Hash => placeHash(event.store, event.path);
const actorKey = ({ event, space, actor }: Act): Hash => hashText(actor.id, placeHash(event.store, space));

/**
 * Notes the targets and actors that had a failure in the same minute as another, in whichever order the records come.
 * Only their successes can explain a round, so a late log's other successes need not wait with its failures.
 */
export class SharedFailures {
  private readonly minutes: Table<1, Hash>;
  private readonly involved: Table<1, Hash>;

  constructor(tables: Tables) {
    this.minutes = tables.openByHash('failure-minutes', MAX_ROWS);
    this.involved = tables.openByHash('shared-failures', MAX_ROWS);
  }

  takeFailure(act: Act): void {
    const minute = hashText(String(Math.floor(act.event.time / MINUTE_MS)), targetKey(act));
    if (!this.minutes.get(minute)) this.minutes.set(minute, 1);
    else for (const key of [targetKey(act), actorKey(act)]) this.involved.set(key, 1);
  }

  involves(act: Act): boolean {
    return (this.involved.get(actorKey(act)) ?? this.involved.get(targetKey(act))) !== undefined;
  }
}
