import type { Act } from '../../../model/act.js';
import { type AnyDetector, listWatchers, type ShardContext } from '../../../model/detector.js';
import type { DetectorName } from '../../../model/detector-settings.js';
import { messageOf } from '../../../model/errors.js';
import type { Event } from '../../../model/event.js';
import type { Signal } from '../../../model/signal.js';
import type { ControlState } from '../control/control-state.js';
import { type Partition, partitionOf } from '../partition.js';
import { ageingTables } from '../state/ageing-tables.js';
import type { LiveSettings } from '../state/live-settings.js';
import type { StateTables } from '../state/tables.js';
import { ActBuilder } from './act-builder.js';
import { Dispatch, type RunningWatcher } from './dispatch.js';
import { actFrom, type EventAct, type SavedAct, savedActOf } from './event-act.js';
import { ShardFindings } from './findings/open-findings.js';
import { DelayLine } from './late/delay-line.js';
import type { LogOrder } from './late/log-order.js';
import { impliedReadOf, otherSpaceOf, spaceOf, transferOf } from './places.js';
import { siteOf } from './sites.js';
import { FolderCounts } from './stats/folder-stats.js';
import { StoreCounts } from './stats/store-stats.js';

/** The stop of a place. It is ordered among the store's events, since those may be far behind the control feed. */
export interface PlaceStop {
  store: string;
  stopped: string;
  time: number;
}

/** Turns each event, in order, into an act for every space of this shard that it touches, and runs the detectors. */
export class EventProcessor {
  readonly folderCounts: FolderCounts;
  readonly storeCounts: StoreCounts;
  private readonly delayed: DelayLine;
  private readonly findings: ShardFindings;
  private readonly acts: ActBuilder;
  private readonly dispatch: Dispatch;
  private readonly signals: Signal[] = [];

  constructor(
    tables: StateTables,
    private readonly config: LiveSettings,
    private readonly control: ControlState,
    detectors: readonly AnyDetector[],
    private readonly options: {
      partition?: Partition;
      onAct?(act: Act): void;
      onLook?(act: Act): void;
      order: LogOrder;
    },
  ) {
    const { order } = options;
    this.delayed = new DelayLine(tables, order.isDelayed);
    this.findings = new ShardFindings(tables, config, this.delayed, (signal) => this.signals.push(signal));
    this.folderCounts = new FolderCounts(tables, (place) => this.findings.isOnBoard(place));
    this.storeCounts = new StoreCounts(tables, control);
    this.acts = new ActBuilder(tables, control, this.findings, this.folderCounts, order, options.onLook);
    const watchers = detectors.flatMap((detector) => {
      const { name } = detector;
      const own = detector.watch({
        tables: ageingTables(tables),
        settings: () => config.settings,
        tuning: (store) => config.tuningOf(store, name),
        fleet: control,
        findings: this.findings,
        keepsOrder: (store) => !order.comesInBatches(store) && !order.isDelayed(store),
        mayBeLate: order.mayBeLate,
        inOrder: this.inOrderFor(detector),
        hint: (hint) => this.signals.push({ type: 'hint', detector: name, hint }),
      });
      return listWatchers(own).map(({ wants, watch }) => ({ detector, wants, watch }));
    });
    this.dispatch = new Dispatch(config, watchers);
  }

  /** Returns the signals that the item gave rise to, if any. */
  process(item: Event | PlaceStop, now: number): Signal[] | undefined {
    if ('op' in item) this.processEvent(item, now);
    else this.findings.takeStop(item.store, item.stopped, item.time);
    return this.takeSignals();
  }

  /** Judges what has waited in the store's delay line, up to a time. Returns the signals, if any. */
  releaseDelayed(store: string, until: number): Signal[] | undefined {
    this.delayed.release(store, until);
    return this.takeSignals();
  }

  countLate(event: Event): void {
    if (this.owns(event, spaceOf(event))) this.storeCounts.countLate(event.store);
  }

  private takeSignals(): Signal[] | undefined {
    if (this.signals.length === 0) return undefined;
    return this.signals.splice(0).map((signal) => this.control.describeRuns(signal));
  }

  private inOrderFor(detector: AnyDetector): ShardContext<DetectorName>['inOrder'] {
    const { name } = detector;
    return (watch, isNeeded) => {
      const lane = this.delayed.open<SavedAct>(name, (saved) => {
        if (this.config.tuningOf(saved.event.store, name).mode !== 'off')
          this.runDetectors(actFrom(saved), [{ detector, watch }]);
      });
      return (act) => {
        if (!lane.waits(act.event.store)) watch(act);
        else if (isNeeded(act)) lane.hold(act.event, savedActOf(act));
      };
    };
  }

  private processEvent(event: Event, now: number): void {
    const read = impliedReadOf(event);
    let readAct: Act | undefined;
    if (read && this.owns(read, spaceOf(read))) {
      const act = this.acts.actOf(read, siteOf(read), now);
      readAct = act;
      if (event.op !== 'list') act.via = event.op;
      if (event.op !== 'list' || act.handoffs.length > 0) this.runDetectors(act);
      this.revise(act, now);
    }
    if (read && event.op !== 'list') this.processTransfer(event, read, now);
    const site = siteOf(event);
    const { space } = site;
    const other = otherSpaceOf(event, space);
    const ownsOther = other !== undefined && this.owns(event, other);
    if (ownsOther && event.op === 'delete') this.acts.clearSpace(event, other, now);
    if (this.owns(event, space)) {
      const act = this.acts.actOf(event, site, now);
      // Another space may be another shard's.
      if (readAct?.space === space) act.sourceHandoffs = readAct.handoffs;
      this.storeCounts.count(act, now);
      this.control.addressWarnings.takeAct(act);
      this.runDetectors(act);
      this.options.onAct?.(act);
      this.revise(act, now);
    }
    const naming = ownsOther && event.op !== 'delete' && this.acts.spaceNameActOf(event, space, other);
    if (!naming) return;
    const nameReaders = this.dispatch.watchersOf(naming).filter(({ detector }) => detector.readsSpaceNames);
    this.runDetectors(naming, nameReaders);
  }

  /** In a log that is out of order, judges again the acts that came too early to know of this one. */
  private revise(act: EventAct, now: number): void {
    const { store } = act.event;
    if (!this.options.order.mayBeLate(store)) {
      this.acts.keepIfUnexplained(act, now);
      return;
    }
    for (const revised of this.acts.revisionsBy(act, now)) this.runDetectors(revised);
  }

  /** Applies a move or copy to the spaces other than its destination's. Each may belong to another shard. */
  private processTransfer(event: Event, read: Event, now: number): void {
    const { source, target, isRename } = transferOf(event);
    const isMove = event.op === 'move';
    for (const space of isRename ? [] : new Set([source.space, source.inner])) {
      if (!this.owns(event, space)) continue;
      const act = this.acts.contentsReadOf(read, space);
      act.via = event.op;
      if (act.handoffs.length > 0) this.runDetectors(act);
      if (isMove && space !== source.space) this.acts.clearSpace(event, space, now);
    }
    if (isMove && source.space !== target.space && this.owns(event, source.space))
      this.acts.moveOut(event, source.space, now);
    if (target.inner !== target.space && this.owns(event, target.inner))
      this.acts.importSpace(event, target.inner, now);
  }

  private owns({ store }: Event, space: string): boolean {
    const { partition } = this.options;
    return !partition || partitionOf(store, space, partition.count) === partition.index;
  }

  private runDetectors(act: Act, watchers: readonly RunningWatcher[] = this.dispatch.watchersOf(act)): void {
    const { store, source, line } = act.event;
    for (const { detector, watch } of watchers) {
      try {
        watch(act);
      } catch (error) {
        // Otherwise one crafted line could stop the daemon for good, since it would be read again at each start.
        this.storeCounts.countFault(store, `${detector.name} on ${source}:${line}: ${messageOf(error)}`);
      }
    }
  }
}
