import type { Event } from '../../../model/event.js';
import type { Hash } from '../../../model/hash.js';
import { actionKeyOf, namesCallerInFull } from '../../../model/shared-action.js';
import type { Table, Tables } from '../../../model/state.js';

/** More than a store's reorder buffer holds. */
const MAX_ACTIONS = 500_000;

/** An action's first record waits for a fuller one, needs none, or has had this one, which is to be judged in its place. */
type ActionRow = 'waiting' | 'done' | { fuller: Event };

/**
 * Makes one event of an action that is logged more than once. The first record takes the action's place in the reorder
 * buffer. If one with a fuller identity comes while it waits there, that one is judged instead.
 */
export class SharedActions {
  private readonly actions: Table<ActionRow, Hash>;

  constructor(tables: Tables) {
    this.actions = tables.openByHash('shared-actions', MAX_ACTIONS, (row) => Number(row !== 'done'));
    this.actions.setAgeRule({ stays: (row) => row !== 'done' });
  }

  /** False if an earlier record told of the same action. */
  admit(event: Event): boolean {
    const key = actionKeyOf(event);
    if (key === undefined) return true;
    const row = this.actions.get(key);
    if (row === undefined) this.actions.set(key, namesCallerInFull(event) ? 'done' : 'waiting');
    else if (row === 'waiting' && namesCallerInFull(event)) this.actions.set(key, { fuller: event });
    return row === undefined;
  }

  /** The best record so far of an admitted event's action. */
  bestOf(event: Event): Event {
    const key = actionKeyOf(event);
    const row = key === undefined ? undefined : this.actions.get(key);
    return typeof row === 'object' ? row.fuller : event;
  }

  /** `bestOf` for an event that is now judged. Records that come later are only dropped. */
  settle(event: Event): Event {
    const key = actionKeyOf(event);
    if (key === undefined) return event;
    const best = this.bestOf(event);
    this.actions.set(key, 'done');
    return best;
  }
}
