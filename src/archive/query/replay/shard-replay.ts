import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { Act } from '../../../../model/act.js';
import type { Event } from '../../../../model/event.js';
import type { JournalEntry } from '../../../../model/journal.js';
import { defaultSettings } from '../../../../model/settings.js';
import type { SignalBatch } from '../../../../model/signal.js';
import type { StateRow } from '../../../../model/state.js';
import { isHomeOf } from '../../../engine/partition.js';
import { ShardStage } from '../../../engine/shard-stage.js';
import type { SnapshotFile } from '../../formats/file-names.js';
import type { SnapshotState } from '../../read/journal-reader.js';
import type { LoggedEvent, ReplayOptions, TimeWindow } from '../history.js';
import { isWithin } from '../window.js';
import type { JournalSet } from './journal-set.js';
import type { ShardRange } from './shard-range.js';
import type { JournalUsage } from './slice.js';

/** A restored stage tracks its changed rows. A replay never saves them, so it clears them now and then. */
const ENTRIES_BETWEEN_CLEARINGS = 500_000;

export interface ReplayPlan extends ReplayOptions {
  window: TimeWindow;
}

interface ShardReplayPlan extends ReplayPlan {
  withLogged?: boolean;
  /** The replay starts from a snapshot no later than this entry. By default it is the range's first. */
  startsBy?: number;
  /** Is called when the stage is loaded from a snapshot, with that snapshot's rows. */
  onState?(rows: StateRow[]): void;
  /** Is called before the stage takes an entry that holds no events, as the correlate stage needs those too. */
  onEntry?(entry: JournalEntry): void;
  send?(signalled: SignalBatch, entry: number): void;
}

/**
 * Feeds one shard's journal to a new stage exactly as it was fed live, from the last snapshot before a window until the
 * window's last event is judged. After a gap, it resyncs: it loads the state of the next snapshot.
 */
export class ShardReplay {
  stage: ShardStage;
  /** The numbers of the first entry that it took, and of the next one. */
  start = 0;
  next = 0;
  /** How many events of the window were judged, and how many of those still waited at the journal's end. */
  events = 0;
  settled = 0;
  private readonly loaded: SnapshotFile[] = [];
  private waiting = 0;
  private hasResynced = false;
  private hasPassedWindow = false;
  private acts: Act[] = [];
  private resyncAt: SnapshotFile | undefined;

  constructor(
    private readonly journals: JournalSet,
    readonly range: ShardRange,
    private readonly plan: ShardReplayPlan,
  ) {
    this.stage = this.createStage(undefined);
  }

  async runToEnd(): Promise<void> {
    for await (const acts of this.run()) if (this.plan.onAct) acts.forEach(this.plan.onAct);
  }

  get used(): JournalUsage {
    return { reader: this.range.reader, snapshots: this.loaded, start: this.start, end: this.next };
  }

  /** Runs the replay, and yields the window's acts in batches. */
  async *run(): AsyncGenerator<Act[]> {
    const { journals, range, plan } = this;
    const { reader } = range;
    const startsBy = Math.min(plan.startsBy ?? range.first, range.first);
    const { snapshots } = reader.files;
    const state =
      (await reader.newestState(snapshots.filter(({ entry }) => entry <= startsBy))) ??
      (await reader.newestState(snapshots.filter(({ entry }) => entry <= range.first)));
    if (state) this.loadState(state);
    this.start = this.next = state?.entry ?? 0;

    for await (const block of reader.blocks(this.next)) {
      const { first } = block.header;
      const entries = reader.entriesOf(block, { withLogged: plan.withLogged });
      if (entries.length > 0 && first > this.next) {
        if (this.next > range.last) break;
        this.skipGapTo(first);
      }
      for (const entry of entries.slice(Math.max(0, this.next - first))) {
        if (this.resyncAt?.entry === this.next) await this.resync(this.resyncAt);
        if (this.isOver) break;
        this.take(entry);
      }
      yield this.acts.splice(0);
      if (this.isOver) return;
      await yieldToEventLoop();
      journals.signal?.throwIfAborted();
    }
    const judged = this.events;
    this.stage.settle();
    this.settled = this.events - judged;
    yield this.acts.splice(0);
  }

  private get isOver(): boolean {
    return this.next > this.range.last && (this.hasResynced ? this.hasPassedWindow : this.waiting <= 0);
  }

  private take(entry: JournalEntry): void {
    const { settings, withLogged } = this.plan;
    const { first } = this.range;
    if (settings && this.next === first) this.takeShared({ kind: 'settings', settings });
    if (entry.kind === 'events') {
      if (withLogged) for (const event of entry.events) (event as LoggedEvent).logged = entry.logged;
      if (this.stage.take(entry)) {
        for (const event of entry.events) if (this.awaits(event)) this.waiting++;
        for (const event of this.stage.lastRepeats) if (this.awaits(event)) this.waiting--;
      }
    } else if (entry.kind !== 'settings' || !settings || this.next < first) this.takeShared(entry);
    if (++this.next % ENTRIES_BETWEEN_CLEARINGS === 0) this.stage.takeLazyChanges();
  }

  /** Whether the replay must go on until this event is judged. */
  private awaits(event: Event): boolean {
    const { partition } = this.range;
    return isWithin(this.plan.window, event.time) && (!partition || isHomeOf(event, partition));
  }

  private takeShared(entry: JournalEntry): void {
    this.plan.onEntry?.(entry);
    this.stage.take(entry);
  }

  private skipGapTo(first: number): void {
    const { name, files } = this.range.reader;
    const lost = `entries ${this.next} to ${first - 1} of the journal ${name}`;
    this.journals.addGap(`The replay had to do without ${lost}, so its verdicts may differ from those given live.`);
    this.next = first;
    if (!this.plan.neverResyncs && !this.plan.settings)
      this.resyncAt = files.snapshots.find(({ entry }) => entry >= first);
  }

  private async resync(snapshot: SnapshotFile): Promise<void> {
    const { reader } = this.range;
    const state = await reader.newestState([snapshot]);
    this.resyncAt = state ? undefined : reader.files.snapshots.find(({ entry }) => entry > snapshot.entry);
    if (!state) return;
    this.loadState(state);
    // The new state buffers other events than `waiting` counted, so that count can no longer end the replay.
    this.hasResynced = true;
  }

  private loadState({ rows, chain }: SnapshotState): void {
    this.loaded.push(...chain);
    this.stage = this.createStage(rows);
    this.plan.onState?.(rows);
  }

  private createStage(rows: StateRow[] | undefined): ShardStage {
    const { detectors, window, send, onLook } = this.plan;
    return new ShardStage(defaultSettings(), rows, {
      detectors,
      onLook,
      partition: this.range.partition,
      send: (signals, turn) => send?.({ ...turn, signals }, this.next),
      onSynthetic: (event) => {
        if (this.awaits(event)) this.waiting--;
      },
      onAct: (act) => {
        this.hasPassedWindow ||= act.event.time > window.to;
        if (!isWithin(window, act.event.time)) return;
        this.events++;
        this.waiting--;
        this.acts.push(act);
      },
    });
  }
}
