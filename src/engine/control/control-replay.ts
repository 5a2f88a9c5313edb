import type { Act } from '../../../model/act.js';
import { type Actor, namesOf, runNameOf } from '../../../model/actor.js';
import { defaultSettings } from '../../../model/settings.js';
import type { Table } from '../../../model/state.js';
import { StateTables } from '../state/tables.js';
import { principalOf } from './actors.js';
import { ControlState } from './control-state.js';
import { EVERYONE } from './grant-holders.js';
import { MAX_RUNS, type RunLife } from './run-life.js';

const SETTINGS = defaultSettings();
const MAX_NAMESAKES = 64;
const END = Number.POSITIVE_INFINITY;

/** `unknown` is any actor that is not named as a run. */
export type Liveness = 'alive' | 'stopped' | 'ended' | 'unknown';

/**
 * The engine's control state, rebuilt from recorded control records. It tells `trace`, `teardown` and the console how
 * things stand after the last record, by the rules that the engine applies to each event.
 */
export class ControlReplay extends ControlState {
  private readonly lastPrincipals: Table<string[]>;
  /** The actors that have had each run's name, with the time at which each last acted. */
  private readonly namesakes: Table<[id: string, lastAt: number][]>;

  constructor(tables = new StateTables('replay')) {
    super(tables, () => SETTINGS);
    this.lastPrincipals = tables.open('last-principals', MAX_RUNS);
    this.namesakes = tables.open('namesakes', MAX_RUNS);
  }

  /** Notes a run's actor and principal. A stop of that principal reaches the run, unless `run.start` gave it others. */
  takeAct({ actor, event }: Pick<Act, 'actor' | 'event'>): void {
    const run = runNameOf(actor);
    if (run === undefined) return;
    const others = this.actorsCalled(run).filter(([id]) => id !== actor.id);
    this.namesakes.set(run, [...others.slice(1 - MAX_NAMESAKES), [actor.id, event.time]]);
    const principal = principalOf(event);
    if (principal !== undefined)
      this.lastPrincipals.set(run, [...namesOf(principal), ...this.runs.sessionNamesOf(event)]);
  }

  /** Of the acts that it has taken. */
  actorsCalled(run: string): readonly [id: string, lastAt: number][] {
    return this.namesakes.get(run) ?? [];
  }

  /**
   * The run that had this name at a time, by default the last, since its latest start. `stop` is the time at which the
   * run, its group or its principal was stopped.
   */
  lifeOf(run: string, time = END): RunLife | undefined {
    const life = this.runs.latestLifeOf(run, time);
    if (!life) return undefined;
    const principals = life.principals?.length ? life.principals : (this.lastPrincipals.get(run) ?? []);
    const stop = life.stopEnd === undefined ? life.stop : undefined;
    return { ...life, stop: stop ?? this.stops.ofPrincipals(principals, life, life.end ?? END) };
  }

  /** The feed only says what should be so. A run that last acted more than `graceMs` after its stop or end is alive. */
  livenessOf(actor: Actor, lastAt: number, graceMs: number): Liveness {
    const run = runNameOf(actor);
    if (run === undefined) return 'unknown';
    const { stop, end } = this.lifeOf(run, lastAt) ?? {};
    if (lastAt > Math.min(stop ?? END, end ?? END) + graceMs) return 'alive';
    return end !== undefined ? 'ended' : stop !== undefined ? 'stopped' : 'alive';
  }

  /** When this place, or one that contains it, was last stopped. */
  placeStoppedAt(store: string, prefix: string, after?: number): number | undefined {
    const later = this.stops.places.find(
      store,
      [EVERYONE],
      prefix,
      ({ from, isEnded }) => !isEnded && from > (after ?? -END),
    );
    return later ? this.placeStoppedAt(store, prefix, later.span.from) : after;
  }

  /** Whether a sanction for everyone covers the place and has not expired by `now`. */
  isSanctionedForAll(store: string, prefix: string, now: number): boolean {
    return this.permissions.sanctions.has(
      store,
      [EVERYONE],
      prefix,
      ({ until = END, isEnded }) => !isEnded && now < until,
    );
  }
}
