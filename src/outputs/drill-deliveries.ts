import type { DrillDelivery } from '../../model/drill.js';
import type { StateChange, StateRow } from '../../model/state.js';
import { incidentDataOf, isEnding, isQuietDrill, type Message } from './message.js';
import type { Output } from './output.js';
import { SavedMap } from './saved-map.js';

export const DRILL_DELIVERIES_TABLE = 'outbox-drills';
const MAX_DRILLS = 1000;

export interface DrillDeliveriesRow {
  order: number;
  deliveries: DrillDelivery[];
}

/** Whether the output, which would page someone, is only asked whether it would take this message. */
export function isOnlyChecked({ keepsState }: Output, message: Message): boolean {
  return keepsState === true && isQuietDrill(message);
}

/** Whether the message is of a drill that pages someone through this output. */
export function isPagingDrill({ keepsState }: Output, message: Message): boolean {
  return keepsState === true && incidentDataOf(message)?.page === true;
}

/** Keeps how far each drill's alerts have got at each output. Other messages change nothing. */
export class DrillDeliveries {
  private readonly rows: SavedMap<DrillDeliveriesRow>;

  constructor(
    saved: StateRow[],
    private readonly nextOrder: () => number,
  ) {
    this.rows = new SavedMap(DRILL_DELIVERIES_TABLE, saved, MAX_DRILLS);
  }

  get(drill: string): DrillDelivery[] | undefined {
    return this.rows.get(drill)?.deliveries;
  }

  markQueued(message: Message, outputs: [name: string, output: Output, isRouted: boolean][]): StateChange[] {
    const drill = incidentDataOf(message)?.drill;
    if (drill === undefined || isEnding(message)) return [];
    const deliveries = outputs.map(
      ([name, output, isRouted]): DrillDelivery => ({
        output: name,
        state: isRouted ? 'queued' : 'unrouted',
        pages: isRouted && isPagingDrill(output, message),
      }),
    );
    return this.rows.set(drill, { order: this.nextOrder(), deliveries });
  }

  markSent(output: string, message: Message, wasChecked: boolean): StateChange[] {
    if (wasChecked) return this.update(output, message, { state: 'checked' });
    return this.update(output, message, { state: isEnding(message) ? 'closed' : 'opened' });
  }

  markFailed(output: string, message: Message, reason: string): StateChange[] {
    return this.update(output, message, { state: 'failed', reason });
  }

  /** A failure stands, or an ending that arrives would hide that its opening did not. */
  private update(output: string, message: Message, change: Partial<DrillDelivery>): StateChange[] {
    const drill = incidentDataOf(message)?.drill;
    const known = drill === undefined ? undefined : this.get(drill);
    if (drill === undefined || !known) return [];
    const deliveries = known.map((each) =>
      each.output === output && each.state !== 'failed' ? { ...each, ...change } : each,
    );
    return this.rows.set(drill, { order: this.nextOrder(), deliveries });
  }
}
