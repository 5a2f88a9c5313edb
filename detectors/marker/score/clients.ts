import type { Act } from '../../../model/act.js';
import { type Actor, partyOf } from '../../../model/actor.js';
import { type Hash, shortHash } from '../../../model/hash.js';
import { spaceKeyOf } from '../../../model/site.js';
import type { Table, Tables } from '../../../model/state.js';
import { HOUR_MS } from '../../../model/time.js';

const MAX_SPACES = 100_000;

/** What has differed between the clients of a space so far. `lookedAt` is the time of the last read or listing. */
export type ClientVariety =
  | { differ: 'addresses' }
  | { differ: 'accounts'; address?: string }
  | { differ: 'nothing'; address?: string; principal?: string; lookedAt?: number };

/** A run that the server names, or one of an account's temporary keys, is as good as an account of its own. */
function accountOf({ actor, event }: Act): string | undefined {
  const isKeyed = event.temporary && actor.id.startsWith(`${event.principal}#`);
  return isKeyed || actor.namedBy === 'log' ? actor.id : event.principal;
}

/**
 * Tracks whether a space's log can tell writers apart. If it can, a writer's names never address each other. Behind a
 * proxy it cannot, and the handles in the names stand in for the writers.
 */
export class ClientTracker {
  private readonly spaces: Table<ClientVariety, Hash>;

  constructor(tables: Tables) {
    this.spaces = tables.openByHash('score-clients', MAX_SPACES);
    this.spaces.setAgeRule({ isRenewedByReads: true });
  }

  observe(act: Act): ClientVariety {
    const { address, op, time } = act.event;
    const key = spaceKeyOf(act);
    const known = this.spaces.get(key);
    if (known?.differ === 'addresses' || (known?.differ === 'accounts' && known.address === address)) return known;
    const principal = accountOf(act);
    let seen: ClientVariety = known ?? { differ: 'nothing', address, principal };
    if (seen.address !== address) seen = { differ: 'addresses' };
    else if (seen.differ === 'nothing' && seen.principal !== principal) seen = { differ: 'accounts', address };
    else if (seen.differ === 'nothing' && (op === 'read' || op === 'list' || op === 'stat')) seen.lookedAt = time;
    this.spaces.set(key, seen);
    return seen;
  }
}

/**
 * The writer key, a short hash by which the score tells writers apart; undefined if it cannot. A client that makes up user names is
 * one writer, unless user names are all that differs between clients.
 */
export function writerOf(actor: Actor, { differ }: ClientVariety): number | undefined {
  if (differ === 'nothing') return undefined;
  return shortHash(differ === 'addresses' ? partyOf(actor) : actor.id);
}

/**
 * If all clients look alike, the ledger sees no handoffs, so any recent read or listing may have been this writer's.
 */
export function mayHaveLooked(seen: ClientVariety, time: number): boolean {
  return seen.differ === 'nothing' && seen.lookedAt !== undefined && time - seen.lookedAt <= HOUR_MS;
}
