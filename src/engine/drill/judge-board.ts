import { DETECTORS } from '../../../detectors/detectors.js';
import type { ClaimState } from '../../../model/act.js';
import type { Actor } from '../../../model/actor.js';
import type { Event } from '../../../model/event.js';
import type { Settings } from '../../../model/settings.js';
import type { DrillSignal } from '../../../model/signal.js';
import type { Tables } from '../../../model/state.js';
import { ControlState } from '../control/control-state.js';
import { EventProcessor } from '../shard/event-processor.js';
import type { LogOrder } from '../shard/late/log-order.js';
import { LiveSettings } from '../state/live-settings.js';
import { StateTables } from '../state/tables.js';
import type { BoardEvent } from './drill-boards.js';

/** Answers for a drill's made-up actors. Sanctions are the real ones. Claims are unknown, so that none is waited for. */
class DrillControl extends ControlState {
  wasSanctioned = false;

  constructor(
    tables: Tables,
    settings: Settings,
    private readonly real: ControlState,
  ) {
    super(tables, () => settings);
  }

  /** If nothing says who the runs are, a real board's writers are no runs, and nor are ours. */
  override actorOf({ principal = '', address }: Event): Actor {
    return { id: principal, certainty: this.real.hasFleet ? 'run' : 'account', address };
  }

  override identify(event: Event): Actor {
    return this.actorOf(event);
  }

  override claimOf(): ClaimState {
    return 'unknown';
  }

  override isSanctioned(actor: Actor, event: Event): boolean {
    const isSanctioned = this.real.isSanctioned(actor, event);
    this.wasSanctioned ||= isSanctioned;
    return isSanctioned;
  }
}

/** Keeps what the parser made of the request. Who sent it is made up, so our account and proof reach no alert. */
function asMadeUp({ actor, event }: BoardEvent): Event {
  const { time, store, op, path, outcome, bytes, pullThrough, space, source, line } = event;
  const who = { principal: `drill-actor-${actor}`, address: `192.0.2.${actor}` };
  return { time, store, ...who, op, path, outcome, bytes, pullThrough, space, source, line };
}

interface Surroundings {
  settings: Settings;
  control: ControlState;
  order: LogOrder;
  now: number;
}

/**
 * Runs the detectors over a drill's board, with the settings and sanctions in force, on state that is then thrown away.
 * So the board leaves nothing that a real run could join, hide in or be linked to.
 */
export function judgeBoard(
  events: readonly BoardEvent[],
  { settings, control: real, order, now }: Surroundings,
): Pick<DrillSignal, 'batches' | 'sanctioned' | 'fault'> {
  const tables = new StateTables('drill');
  const control = new DrillControl(tables, settings, real);
  const processor = new EventProcessor(tables, new LiveSettings(tables, settings), control, DETECTORS, { order });
  const batches = events.map((each) => processor.process(asMadeUp(each), now) ?? []).filter(({ length }) => length > 0);
  return { batches, sanctioned: control.wasSanctioned, fault: processor.storeCounts.all()[0]?.faults?.first };
}
