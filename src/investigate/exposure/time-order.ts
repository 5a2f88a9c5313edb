import type { Act } from '../../../model/act.js';

const MAX_HELD = 100_000;

/** Passes acts on in order of time. A replay gives them as they were judged, when a read may precede its write. */
export class TimeOrder {
  private readonly held: Act[] = [];
  /** For each store, the time of the last act that was passed on. */
  private readonly passed = new Map<string, number>();

  /** `onLate` is told of an act that comes too late to be put in order, and of the time that has been passed. */
  constructor(
    private readonly pass: (act: Act) => void,
    private readonly onLate: (act: Act, passed: number) => void,
    private readonly maxHeld = MAX_HELD,
  ) {}

  take(act: Act): void {
    const passed = this.passed.get(act.event.store);
    if (passed !== undefined && act.event.time < passed) this.onLate(act, passed);
    if (this.held.push(act) >= this.maxHeld) this.release(this.maxHeld / 2);
  }

  /** Passes on the oldest acts, by default all. Those of one time keep their order. */
  release(count = this.held.length): void {
    for (const act of this.held.sort((a, b) => a.event.time - b.event.time).splice(0, count)) {
      const { store, time } = act.event;
      this.passed.set(store, Math.max(time, this.passed.get(store) ?? time));
      this.pass(act);
    }
  }
}
