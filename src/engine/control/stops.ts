import type { ControlRecordOf } from '../../../model/control.js';
import { type Event, targetOf } from '../../../model/event.js';
import type { Tables } from '../../../model/state.js';
import type { Doubts } from './doubts.js';
import { EVERYONE } from './grant-holders.js';
import { Grants, isInForce } from './grants.js';
import { patternOverflow } from './name-patterns.js';
import type { RunLife } from './run-life.js';
import type { Runs } from './runs.js';
import { StoppedPrincipals } from './stopped-principals.js';
import type { FeedWarnings } from './warnings/feed-warnings.js';

/** Keeps the stops of places and accounts. A run's stop is part of its life, so it is passed on to `Runs`. */
export class Stops {
  readonly places: Grants;
  private readonly principals: StoppedPrincipals;
  /** The time of the record that is being taken. */
  private takenAt = 0;

  constructor(
    tables: Tables,
    private readonly runs: Runs,
    private readonly doubts: Doubts,
    private readonly warnings: FeedWarnings,
  ) {
    this.places = new Grants(tables, 'stopped-places', {
      endOfRun: () => undefined,
      onLoss: (store, time) => doubts.note('forgotten-stops', time, store),
    });
    this.principals = new StoppedPrincipals(tables, () => doubts.note('forgotten-stops', this.takenAt));
  }

  take({ time, run, group, principal, store, prefix }: ControlRecordOf<'stop'>): void {
    this.takenAt = time;
    if (run !== undefined) this.runs.stop(run, time);
    if (group !== undefined) this.runs.stopGroup(group, time);
    if (principal !== undefined && !this.principals.stop(principal, time)) {
      this.warnings.raise(patternOverflow(), time);
      this.doubts.note('forgotten-stops', time);
    }
    if (store !== undefined && prefix !== undefined) this.places.add(store, EVERYONE, prefix, { from: time });
  }

  ofPlace(event: Event): { prefix: string; at: number } | undefined {
    const found = this.places.find(event.store, [EVERYONE], targetOf(event), (s) => isInForce(s, event.time));
    return found && { prefix: found.prefix, at: found.span.from };
  }

  /** The latest stop up to `time` of one of these principals, unless a `run.start` has lifted it since. */
  ofPrincipals(names: readonly string[], life: RunLife | undefined, time: number): number | undefined {
    for (const principal of names) {
      const stop = this.principals.stoppedAt(principal, time);
      if (stop === undefined) continue;
      const isRestarted = life ? life.start > stop : this.runs.wasHandedOut(principal, stop, time);
      if (!isRestarted) return stop;
    }
    return undefined;
  }
}
