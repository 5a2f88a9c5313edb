import type { Act } from '../../../../model/act.js';
import type { Coverage } from '../../../../model/detector.js';
import { leavesTrace } from '../../../../model/event.js';
import { addDistinct, type Distinct, estimateDistinct } from '../../../engine/shard/stats/distinct.js';
import type { TimeWindow } from '../history.js';

/** A silence is found exactly if it is longer than one such part of the period. */
const SLOTS = 20_000;

/** Counts what one store's log showed during a period, and when it showed nothing. */
export class StoreTally {
  readonly counts = { events: 0, writes: 0, reads: 0, listings: 0, fleetEvents: 0 };
  private readonly identified = { run: 0, account: 0, address: 0, none: 0 };
  private readonly actors: Distinct = [];
  private readonly fleetActors: Distinct = [];
  /** The first and last event of each slot, so that the order of the events does not matter. */
  private readonly slots = new Map<number, TimeWindow>();

  constructor(private readonly window: TimeWindow) {}

  take({ event: { time, op, outcome }, actor }: Act, isInFleet: boolean): void {
    const { counts, window } = this;
    counts.events++;
    this.identified[actor.certainty]++;
    addDistinct(this.actors, actor.id);
    if (isInFleet) {
      counts.fleetEvents++;
      addDistinct(this.fleetActors, actor.id);
    }
    if (outcome === 'ok' && leavesTrace(op)) counts.writes++;
    if (outcome === 'ok' && op === 'read') counts.reads++;
    if (outcome === 'ok' && op === 'list') counts.listings++;
    const index = Math.floor((SLOTS * (time - window.from)) / (window.to - window.from + 1));
    const slot = this.slots.get(index);
    if (!slot) this.slots.set(index, { from: time, to: time });
    else [slot.from, slot.to] = [Math.min(slot.from, time), Math.max(slot.to, time)];
  }

  /** The engine's coverage, which counts all time, with the counts of this period in place of its own. */
  narrow(whole: Coverage): Coverage {
    const [actors, fleetActors] = [estimateDistinct(this.actors), estimateDistinct(this.fleetActors)];
    return { ...whole, ...this.counts, identified: this.identified, actors, fleetActors };
  }

  /** The stretches of `within` that have no event and are longer than `minMs`, in order. */
  silences(within: TimeWindow, minMs: number): TimeWindow[] {
    const heard = [...this.slots.values()].sort((a, b) => a.from - b.from);
    return [...heard, { from: within.to }]
      .map(({ from }, index) => ({ from: heard[index - 1]?.to ?? within.from, to: from }))
      .filter(({ from, to }) => to - from > minMs);
  }
}
