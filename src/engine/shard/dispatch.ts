import type { Act } from '../../../model/act.js';
import { isRun } from '../../../model/actor.js';
import type { ActKind, AnyDetector, Watcher } from '../../../model/detector.js';
import { OPS, OUTCOMES } from '../../../model/event.js';
import type { Settings } from '../../../model/settings.js';
import type { LiveSettings } from '../state/live-settings.js';

const MAX_STORES = 1000;

export interface RunningWatcher extends Watcher {
  detector: AnyDetector;
}

/** The watchers that are on in one store, and of those the ones that want each kind of act, by `numberOf`. */
interface StoreWatchers {
  enabled: RunningWatcher[];
  byKind: Map<number, RunningWatcher[]>;
}

function kindOf({ event: { op, outcome }, actor, left, handoffs, isSanctioned, isRevised = false }: Act): ActKind {
  const [hasLeft, hasHandoffs] = [left !== undefined, handoffs.length > 0];
  return { op, outcome, hasLeft, hasHandoffs, isByRun: isRun(actor), isSanctioned, isRevised };
}

/** Two acts have the same number only if they are of the same kind. */
function numberOf({ event: { op, outcome }, actor, left, handoffs, isSanctioned, isRevised }: Act): number {
  const flags =
    (left ? 1 : 0) |
    (handoffs.length > 0 ? 2 : 0) |
    (isRun(actor) ? 4 : 0) |
    (isSanctioned ? 8 : 0) |
    (isRevised ? 16 : 0);
  return (OPS.indexOf(op) * OUTCOMES.length + OUTCOMES.indexOf(outcome)) * 32 + flags;
}

/** Finds the watchers that are to be shown an act. Each is asked once about a kind of act. */
export class Dispatch {
  private readonly stores = new Map<string, StoreWatchers>();
  /** The settings under which `stores` was filled. */
  private settings: Settings | undefined;

  constructor(
    private readonly config: LiveSettings,
    private readonly watchers: readonly RunningWatcher[],
  ) {}

  watchersOf(act: Act): readonly RunningWatcher[] {
    const { enabled, byKind } = this.watchersIn(act.event.store);
    const number = numberOf(act);
    let watchers = byKind.get(number);
    if (!watchers) {
      watchers = wanting(enabled, kindOf(act));
      byKind.set(number, watchers);
    }
    return watchers;
  }

  private watchersIn(store: string): StoreWatchers {
    if (this.settings !== this.config.settings || this.stores.size > MAX_STORES) this.stores.clear();
    this.settings = this.config.settings;
    return this.stores.get(store) ?? this.addStore(store);
  }

  private addStore(store: string): StoreWatchers {
    const enabled = this.watchers.filter(({ detector }) => this.config.tuningOf(store, detector.name).mode !== 'off');
    const watchers = { enabled, byKind: new Map() };
    this.stores.set(store, watchers);
    return watchers;
  }
}

function wanting(watchers: readonly RunningWatcher[], kind: ActKind): RunningWatcher[] {
  return watchers.filter(
    ({ detector, wants }) => (!kind.isRevised || detector.readsRevisions) && (wants?.(kind) ?? true),
  );
}
