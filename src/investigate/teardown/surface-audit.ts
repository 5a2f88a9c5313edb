import type { Act } from '../../../model/act.js';
import { type Event, leavesTrace, targetOf } from '../../../model/event.js';
import { keyOf } from '../../../model/state.js';
import type { PlaceFilter } from '../../archive/query/place-filter.js';
import { credentialKey } from '../credential.js';
import { isInPlace } from '../place.js';
import { StoreTree } from '../store-tree.js';
import { namingEvent, type TrackedTrace } from '../tracked-trace.js';
import { OutsideActivity } from './outside-activity.js';
import { RowBudget } from './row-budget.js';

const MAX_TRACES = 500_000;
const MAX_ROWS = 100_000;

/** One verb that has worked with one credential. */
export interface Ability {
  /** The latest successful request. */
  worked: Event;
  uses: number;
  /** The time of the latest refusal after `worked`. */
  refusedAt?: number;
}

/** Collects, in one pass over the acts, what the logs say is left of one surface. */
export class SurfaceAudit {
  readonly traces: TrackedTrace[] = [];
  readonly abilities = new Map<string, Ability>();
  /** Those who wrote on the surface or picked something up there, with the time of their latest event anywhere. */
  readonly participants = new Map<string, number>();
  readonly outside = new OutsideActivity();
  /** How many events were on the surface. */
  events = 0;
  /** The time of the store's newest event. */
  asOf: number | undefined;
  private readonly budgets = { traces: new RowBudget(MAX_TRACES), rows: new RowBudget(MAX_ROWS) };
  private readonly tree = new StoreTree(
    (trace) => isInPlace(this.surface, namingEvent(trace), trace.path) && this.budgets.traces.take(),
  );

  constructor(readonly surface: Required<PlaceFilter>) {}

  take(act: Act): void {
    const { event, actor } = act;
    if (event.store === this.surface.store) {
      this.asOf = Math.max(event.time, this.asOf ?? 0);
      // A move or delete outside the surface can still empty it, so the tree gets the acts of the whole store.
      for (const trace of this.tree.take(act).left) this.traces.push(trace);
    }
    const lastAt = this.participants.get(actor.id);
    if (lastAt !== undefined) this.participants.set(actor.id, Math.max(lastAt, event.time));
    if (isInPlace(this.surface, event, targetOf(event))) this.takeOwn(act);
    else this.outside.take(act, lastAt !== undefined);
  }

  /** How many events did not fit in the budgets. */
  get dropped(): number {
    return this.budgets.traces.refused + this.budgets.rows.refused + this.outside.budget.refused;
  }

  private takeOwn({ event, actor, left, handoffs }: Act): void {
    const { rows } = this.budgets;
    this.events++;
    const isWrite = leavesTrace(event.op);
    // `left` is also unset for a move whose destination is not logged. That counts as a write; a cache's own fill does
    // not.
    const hasWritten = isWrite && event.outcome === 'ok' && (left !== undefined || actor.certainty !== 'none');
    const takesPart = hasWritten || handoffs.length > 0;
    if (takesPart && !this.participants.has(actor.id) && rows.take()) this.participants.set(actor.id, event.time);
    if (!isWrite) return;
    const key = keyOf(event.op, credentialKey(event));
    const ability = this.abilities.get(key);
    if (ability && event.outcome === 'denied' && event.time >= ability.worked.time) ability.refusedAt = event.time;
    if (hasWritten && (ability || rows.take()))
      this.abilities.set(key, { worked: event, uses: (ability?.uses ?? 0) + 1 });
  }
}
