import type { ControlRecordOf } from '../../../model/control.js';
import { type Event, targetOf } from '../../../model/event.js';
import type { GrantSubject } from '../../../model/grant.js';
import type { Tables } from '../../../model/state.js';
import type { Doubts } from './doubts.js';
import type { GrantEnds } from './grant-ends.js';
import { EVERYONE } from './grant-holders.js';
import { Grants, isInForce, type Span } from './grants.js';
import { patternOverflow } from './name-patterns.js';
import { actorIdOf, type RunLife } from './run-life.js';
import type { Runs } from './runs.js';
import { StoppedPrincipals } from './stopped-principals.js';
import type { FeedWarnings } from './warnings/feed-warnings.js';

const subjectOfLife = (life: RunLife): GrantSubject => ({ type: 'stop', run: actorIdOf(life) });

/** Takes stops and their ends. The stop of a run or a group is kept in the lives of the runs. */
export class Stops {
  readonly places: Grants;
  private readonly principals: StoppedPrincipals;
  /** The time of the record that is being taken. */
  private takenAt = 0;

  constructor(
    tables: Tables,
    private readonly runs: Runs,
    private readonly ends: GrantEnds,
    private readonly doubts: Doubts,
    private readonly warnings: FeedWarnings,
  ) {
    this.places = new Grants(tables, 'stopped-places', {
      endOfRun: () => undefined,
      onLoss: (store, time) => doubts.note('forgotten-stops', time, store),
    });
    this.principals = new StoppedPrincipals(tables, ends, () => doubts.note('forgotten-stops', this.takenAt));
  }

  take(record: ControlRecordOf<'stop'>, author?: string): void {
    const { time, run, group, principal, store, prefix } = record;
    this.takenAt = time;
    if (run !== undefined) this.stopLife(this.runs.named(run, time), time, author);
    for (const life of group === undefined ? [] : this.runs.inGroup(group, time))
      this.stopLife(life, time, author, true);
    if (principal !== undefined && !this.principals.stop(principal, time, author)) {
      this.warnings.raise(patternOverflow(), time);
      this.doubts.note('forgotten-stops', time);
    }
    if (store === undefined || prefix === undefined) return;
    const span = { from: time, author };
    this.ends.apply({ type: 'stop', store, prefix }, [span]);
    this.places.add(store, EVERYONE, prefix, span);
  }

  end(record: ControlRecordOf<'stop.end'>): void {
    const { run, group, principal, store, prefix } = record;
    for (const life of (run ?? group) === undefined ? [] : this.livesMeant(record)) {
      this.ends.add(subjectOfLife(life), record);
      this.applyEnd(life);
    }
    if (principal !== undefined) this.ends.add({ type: 'stop', principal }, record);
    if (store === undefined || prefix === undefined) return;
    const place = { type: 'stop', store, prefix } as const;
    this.ends.add(place, record);
    this.places.update(store, EVERYONE, prefix, (spans) => this.ends.apply(place, spans));
  }

  /** The stops of places, accounts, runs and groups. Those that have ended may be among them, with `isEnded`. */
  *rows(): Iterable<[GrantSubject, readonly Span[]]> {
    for (const { store, prefix, spans } of this.places.rows()) yield [{ type: 'stop', store, prefix }, spans];
    for (const [principal, spans] of this.principals.rows()) {
      yield [{ type: 'stop', principal }, spans.filter(({ from }) => !this.isLifted(principal, from))];
    }
    const groups = new Map<string, Map<number, Span>>();
    for (const life of this.runs.stopped()) {
      const span = { from: life.stop as number, author: life.stopAuthor };
      if (!life.isGroupStop || life.group === undefined) yield [subjectOfLife(life), [span]];
      else groups.set(life.group, (groups.get(life.group) ?? new Map()).set(span.from, span));
    }
    for (const [group, spans] of groups) yield [{ type: 'stop', group }, [...spans.values()]];
  }

  /** Whether a stop of the principal is on file and not ended, even if a `run.start` has lifted it. */
  hasStopOf(principal: string): boolean {
    return this.principals.stoppedAt(principal, Number.POSITIVE_INFINITY) !== undefined;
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

  /** Whether the account was given to a new run after its stop, and no run from before the stop still holds it. */
  private isLifted(principal: string, stop: number): boolean {
    const holders = this.runs.withPrincipal([principal], Number.MAX_SAFE_INTEGER);
    return (
      this.runs.wasHandedOut(principal, stop, Number.MAX_SAFE_INTEGER) && holders.every(({ start }) => start > stop)
    );
  }

  /** A run's name means the actor of that id or, if that one is not stopped, a later run of the name. */
  private livesMeant({ run, group }: ControlRecordOf<'stop.end'>): RunLife[] {
    const stopped = this.runs.stopped();
    const named = stopped.find((life) => actorIdOf(life) === run) ?? stopped.findLast((life) => life.run === run);
    return stopped.filter((life) => life === named || (life.isGroupStop && life.group === group));
  }

  /** A life keeps its first stop, unless that was ended before this one. */
  private stopLife(life: RunLife, time: number, stopAuthor: string | undefined, isGroupStop?: true): void {
    if (life.stop === undefined || time > (life.stopEnd ?? time)) {
      Object.assign(life, { stop: time, stopEnd: undefined, stopAuthor, isGroupStop });
    } else life.isGroupStop &&= isGroupStop;
    this.applyEnd(life);
  }

  private applyEnd(life: RunLife): void {
    life.stopEnd ??= this.ends.endOf(subjectOfLife(life), life.stop as number);
    this.runs.save(life);
  }
}
