import { DETECTORS } from '../../detectors/detectors.js';
import type { Act } from '../../model/act.js';
import type { AnyDetector, Coverage } from '../../model/detector.js';
import { type Event, leavesTrace } from '../../model/event.js';
import type { FeedWarning } from '../../model/feed-warning.js';
import type { GrantType } from '../../model/grant.js';
import type { GrantRecord } from '../../model/grant-schema.js';
import type { ControlEntry, EventsEntry, JournalEntry, TickEntry } from '../../model/journal.js';
import { type Settings, storeSettings } from '../../model/settings.js';
import type { ReleaseTime, Signal } from '../../model/signal.js';
import type { StateRow } from '../../model/state.js';
import type { Registration } from '../../model/synthetic.js';
import { MINUTE_MS } from '../../model/time.js';
import { ControlState } from './control/control-state.js';
import { warnOfClock, warnOfFuture } from './control/warnings/clock-warnings.js';
import { DrillBoards } from './drill/drill-boards.js';
import { judgeBoard } from './drill/judge-board.js';
import { isHomeOf, type Partition } from './partition.js';
import { Deduplicator } from './shard/deduplicator.js';
import { EventProcessor, type PlaceStop } from './shard/event-processor.js';
import { LateStores } from './shard/late/late-stores.js';
import type { LogOrder } from './shard/late/log-order.js';
import type { ReorderBuffer } from './shard/ordering/reorder-buffer.js';
import { ReorderBuffers } from './shard/ordering/reorder-buffers.js';
import { SharedActions } from './shard/shared-actions.js';
import type { FolderStats } from './shard/stats/folder-stats.js';
import { isSynthetic, type SyntheticEvent, SyntheticRequests } from './shard/synthetic-requests.js';
import type { LazyChanges } from './state/lazy-changes.js';
import { StatefulStage } from './state/stage.js';

/** A log that is further out of order than this is late. A format with such a lateness comes in batches. */
const MAX_ORDERED_LATENESS_MS = MINUTE_MS;

const NO_EVENTS: readonly Event[] = [];

type QueueItem = Event | SyntheticEvent | PlaceStop;

export interface ShardStageOptions {
  detectors?: readonly AnyDetector[];
  /** The spaces that this shard judges. By default all. */
  partition?: Partition;
  /** Gets the signals of one event together, so that they are judged together. */
  send(signals: Signal[], releasedAt: ReleaseTime): void;
  /** Called once for each event, with the act that it was in its own space. */
  onAct?(act: Act): void;
  /** Called for each read, stat or listing with its handoffs, also one that a copy implies or a late write revises. */
  onLook?(act: Act): void;
  /** Called in place of `onAct` for a request that spoor itself sent. */
  onSynthetic?(event: SyntheticEvent): void;
}

/** The first stage: drops duplicates, puts each store's events in order of time, and turns them into signals. */
export class ShardStage extends StatefulStage {
  /** The last entry's events that were second copies of an action. They are not counted. */
  lastRepeats: readonly Event[] = NO_EVENTS;
  readonly drills: DrillBoards;
  private readonly duplicates: Deduplicator;
  private readonly sharedActions: SharedActions;
  private readonly synthetic: SyntheticRequests;
  private readonly control: ControlState;
  private readonly buffers: ReorderBuffers<QueueItem>;
  private readonly lateStores: LateStores;
  private readonly order: LogOrder;
  private readonly processor: EventProcessor;

  constructor(
    settings: Settings,
    saved: readonly StateRow[] | undefined,
    private readonly options: ShardStageOptions,
  ) {
    super('shard', settings, saved);
    this.duplicates = new Deduplicator(this.tables);
    this.sharedActions = new SharedActions(this.tables);
    this.synthetic = new SyntheticRequests(this.tables);
    const { partition } = options;
    this.drills = new DrillBoards(this.tables, (event) => !partition || isHomeOf(event, partition));
    this.control = new ControlState(this.tables, () => this.settings);
    this.buffers = new ReorderBuffers<QueueItem>(this.tables, {
      witness: () => this.control.feedTime,
      dueOf: (item) => ('op' in item ? undefined : item.time + this.settings.stopGrace),
      onFault: (store, fault) => {
        // In a log that comes in no order, an event that is hours ahead of the next ones is only on time.
        if (fault.kind !== 'held' || this.keepsOrder(store)) warnOfClock(this.control.warnings, store, fault);
      },
    });
    this.lateStores = new LateStores(this.tables);
    this.order = {
      comesInBatches: (store) => !this.keepsOrder(store),
      mayBeLate: (store) => this.lateStores.has(store) || this.isKnownToBeLate(store),
      isDelayed: (store) => this.lateStores.waitOf(store) > 0,
    };
    this.processor = new EventProcessor(this.tables, this.config, this.control, options.detectors ?? DETECTORS, {
      ...options,
      order: this.order,
    });
  }

  /** Returns false, and changes nothing, if the entry was taken before. */
  take(entry: JournalEntry): boolean {
    this.lastRepeats = NO_EVENTS;
    if (entry.kind === 'events') {
      if (entry.origin && !this.duplicates.admit(entry.origin, entry.events[0]?.store ?? '')) return false;
      this.takeEvents(entry);
    } else if (entry.kind === 'control') {
      if (entry.origin && !this.duplicates.admit(entry.origin, '')) return false;
      this.takeControl(entry);
      warnOfFuture(this.control.warnings, entry);
    } else if (entry.kind === 'tick') this.tick(entry);
    else if (entry.kind === 'registration') return this.register(entry.registration);
    else if (entry.kind === 'settings') this.configure(entry.settings);
    return true;
  }

  /** Ends the input: every buffered event is judged, without waiting for late events or for a claim. */
  settle(): void {
    for (const store of this.buffers.stores()) {
      const buffer = this.buffers.of(store);
      buffer.releaseAll(this.process);
      this.releaseDelayed(buffer, Number.POSITIVE_INFINITY);
    }
  }

  override takeLazyChanges(): LazyChanges {
    this.buffers.save();
    return super.takeLazyChanges();
  }

  override rows(): Iterable<StateRow> {
    this.buffers.save();
    return super.rows();
  }

  /** A store's time; undefined before its first event. */
  clockOf(store: string): number | undefined {
    return this.buffers.now(store);
  }

  /** No buffered event of the store, and no future one that is on time, has an earlier release time than this. */
  watermark(store: string): number | undefined {
    const now = this.buffers.now(store);
    if (now === undefined) return undefined;
    const buffer = this.buffers.of(store);
    return Math.min(now, (buffer.nextDue ?? now) + this.latenessOf(buffer));
  }

  folders(): FolderStats[] {
    return this.processor.folderCounts.all();
  }

  coverage(): Coverage[] {
    return this.processor.storeCounts.all().map((counts) => {
      const now = this.clockOf(counts.store) ?? 0;
      const doubts = this.control.doubtsOf(counts.store, now);
      if (this.lateStores.isNew(counts.store, now) && !this.isKnownToBeLate(counts.store)) doubts.push('late-log');
      const isSanctioned = this.control.isSanctionedWhole(counts.store, now);
      return { ...counts, ...(doubts.length > 0 && { doubts }), ...(isSanctioned && { isSanctioned }) };
    });
  }

  grants(type: GrantType, now: number): GrantRecord[] {
    return this.control.grants(type, now);
  }

  /** As they were raised. `currentWarnings` makes them fit to show. */
  raisedWarnings(): FeedWarning[] {
    return this.control.warnings.all();
  }

  /** All are admitted before any is judged, so that the order of an action's records in one entry does not matter. */
  private takeEvents({ events, latenessMs }: EventsEntry): void {
    let repeats: Set<Event> | undefined;
    for (const event of events) if (!this.sharedActions.admit(event)) repeats = (repeats ?? new Set()).add(event);
    if (repeats) this.lastRepeats = [...repeats];
    for (const event of events) if (!repeats?.has(event)) this.takeEvent(event, latenessMs);
  }

  private takeEvent(event: Event, latenessMs: number): void {
    const buffer = this.buffers.of(event.store);
    buffer.state.latenessMs = Math.max(buffer.state.latenessMs, latenessMs);
    const marked = this.synthetic.mark(event);
    this.drills.noteParsed(marked);
    if (!buffer.addEvent(marked, this.latenessOf(buffer))) this.takeLate(event, buffer);
    this.release(buffer);
  }

  private takeLate(event: Event, { state: { store, now, released } }: ReorderBuffer<QueueItem>): void {
    this.processor.countLate(event);
    if (released.due - event.time > MAX_ORDERED_LATENESS_MS)
      this.lateStores.takeLate(store, event.time, now ?? released.due);
  }

  /** Whether the format or the config says so. */
  private isKnownToBeLate(store: string): boolean {
    const buffer = this.buffers.of(store);
    return Math.max(buffer.state.latenessMs, this.latenessOf(buffer)) > MAX_ORDERED_LATENESS_MS;
  }

  private register(registration: Registration): boolean {
    const isNew = this.synthetic.register(registration);
    if (isNew) this.drills.register(registration);
    return isNew;
  }

  private configure(settings: Settings): void {
    this.control.presence.configure(this.settings, settings);
    this.dropStoresMissingFrom(settings);
    this.config.replace(settings);
  }

  private takeControl({ record, author, ahead }: ControlEntry): void {
    this.control.take(record, { author, dated: ahead?.isRedated ? record.time + ahead.byMs : undefined });
    if (record.type !== 'stop' || record.store === undefined || record.prefix === undefined) return;
    const { store, prefix, time } = record;
    this.buffers.of(store).add({ store, stopped: prefix, time }, time + this.settings.stopGrace);
  }

  private tick({ store, time, isReset }: TickEntry): void {
    if (this.buffers.now(store) === undefined) {
      // A shard that has had no event of the store ages with the shards that have.
      this.age(store, time);
      return;
    }
    const buffer = this.buffers.of(store);
    buffer.tick(time, this.latenessOf(buffer), isReset);
    this.release(buffer);
  }

  private release(buffer: ReorderBuffer<QueueItem>): void {
    buffer.release(this.latenessOf(buffer), this.awaitsClaim, this.process);
    const { store, now } = buffer.state;
    if (now === null) return;
    if (this.lateStores.has(store)) {
      this.lateStores.advance(store, now);
      const waitMs = this.lateStores.waitOf(store);
      const until = Math.min(now - waitMs, buffer.nextDue ?? now);
      this.releaseDelayed(buffer, waitMs > 0 ? until : Number.POSITIVE_INFINITY);
    }
    this.age(store, now);
  }

  private releaseDelayed({ state: { store, now, released } }: ReorderBuffer<QueueItem>, until: number): void {
    const signals = this.processor.releaseDelayed(store, until);
    if (signals) this.options.send(signals, { store, at: now ?? released.due });
  }

  private age(store: string, time: number): void {
    if (!this.ageClock.hasStarted) {
      // The first release saved its stores' clocks. The latest goes first, so that no day is counted twice.
      const clocks = this.buffers.stores().map((each) => ({ each, now: this.buffers.of(each).state.now }));
      for (const { each, now } of clocks.sort((a, b) => (b.now ?? 0) - (a.now ?? 0)))
        if (now !== null) this.ageClock.observe(each, now);
    }
    this.ageClock.observe(store, time);
  }

  private latenessOf({ state }: ReorderBuffer<QueueItem>): number {
    return storeSettings(this.settings, state.store).lateness ?? state.latenessMs;
  }

  private readonly keepsOrder = (store: string): boolean =>
    this.buffers.of(store).state.latenessMs <= MAX_ORDERED_LATENESS_MS;

  /** A write that may yet get its claim holds up its store, so that no detector ever has to take a verdict back. */
  private readonly awaitsClaim = (item: QueueItem, now: number): boolean =>
    'op' in item &&
    item.outcome === 'ok' &&
    leavesTrace(item.op) &&
    !isSynthetic(item) &&
    now < (this.control.claimDeadline(this.sharedActions.bestOf(item)) ?? now);

  private readonly process = (item: QueueItem, now: number): void => {
    const { store, time } = item;
    const signals = isSynthetic(item)
      ? this.processSynthetic(item, now)
      : this.processor.process('op' in item ? this.sharedActions.settle(item) : item, now);
    if (signals) this.options.send(signals, { store, at: time + this.latenessOf(this.buffers.of(store)) });
  };

  /** It is nobody's act. If it completes a drill's board, that board is judged by itself. */
  private processSynthetic(event: SyntheticEvent, now: number): Signal[] | undefined {
    this.options.onSynthetic?.(event);
    const board = this.drills.takeDue(event);
    if (!board) return undefined;
    const { settings, control, order } = this;
    const judged = judgeBoard(board.events, { settings, control, order, now });
    return [{ type: 'drill', id: event.registration.id, store: event.store, page: board.page, ...judged }];
  }
}
