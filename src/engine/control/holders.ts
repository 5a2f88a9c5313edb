import { keyOf, type Table, type Tables } from '../../../model/state.js';
import { DAY_MS } from '../../../model/time.js';
import { type Holding, PastHoldings } from './past-holdings.js';
import { CLOCK_SLACK_MS, hasEnded, MAX_RUNS, type RunLife, wasStopped } from './run-life.js';

const MAX_HOLDERS = 64;
const OVERFLOW_MEMORY_MS = DAY_MS;
const PRINCIPAL_KEY = keyOf('principal', '');

/** `name` is the last part of a run's name, by which a log may call it: `g-3` for `evals/g-3`. */
type Held = 'address' | 'principal' | 'name';

/**
 * Which run held which address and principal, and when. Every answer is as of an event's own time, because a store
 * may report long after the feed has moved on.
 */
export class Holders {
  /** Oldest first. */
  private readonly holdings: Table<Holding[]>;
  /** When an address or principal had more live runs than `MAX_HOLDERS`, so that some were forgotten. */
  private readonly overflows: Table<{ from: number; last: number }>;
  private readonly past: PastHoldings;

  constructor(
    tables: Tables,
    private readonly lifeAt: (run: string, time: number) => RunLife | undefined,
    isStopped: (principal: string) => boolean,
  ) {
    this.holdings = tables.open('holders', 3 * MAX_RUNS, (holdings) =>
      Number(holdings.some((holding) => this.isHeld(holding))),
    );
    this.overflows = tables.open('crowds', MAX_RUNS);
    this.past = new PastHoldings(tables);
    this.holdings.setAgeRule({
      // A later holder lifts the stop of a principal, so that row is needed for as long as the stop is.
      stays: (holdings, key) =>
        holdings.some((holding) => this.lifeIn(holding)) ||
        (key.startsWith(PRINCIPAL_KEY) && isStopped(key.slice(PRINCIPAL_KEY.length))),
    });
    this.overflows.setAgeRule({ stays: ({ last }, _, horizon) => last + OVERFLOW_MEMORY_MS >= horizon });
  }

  add(kind: Held, value: string, run: string, since: number): void {
    const key = keyOf(kind, value);
    const holdings = (this.holdings.get(key) ?? []).filter((other) => other[0] !== run || other[1] !== since);
    if (holdings.length === MAX_HOLDERS) {
      const ended = holdings.findIndex((holding) => !this.isHeld(holding));
      const [dropped] = holdings.splice(Math.max(ended, 0), 1) as [Holding];
      if (ended >= 0) this.past.add(key, dropped, this.lifeIn(dropped)?.end ?? holdings[ended]?.[1] ?? since);
      else this.overflows.set(key, { from: this.overflows.get(key)?.from ?? since, last: since });
    }
    holdings.push([run, since]);
    holdings.sort((a, b) => a[1] - b[1]);
    this.holdings.set(key, holdings);
  }

  release(kind: Held, value: string, run: string, time: number): void {
    const key = keyOf(kind, value);
    const holdings = this.holdings.get(key);
    const holding = holdings?.findLast(([other]) => other === run);
    if (!holdings || !holding) return;
    holding[2] ??= time;
    this.holdings.set(key, holdings);
  }

  /** The lives that held it at a time. */
  at(kind: Held, value: string, time: number): RunLife[] {
    const holdings = this.around(keyOf(kind, value), time) ?? [];
    const lives = holdings.flatMap((holding) => this.lifeIn(holding) ?? []);
    if (lives.length === 0) return lives;
    const latest = lives.findLast((life) => life.start <= time);
    // The run that took it may have been forgotten since, so this asks the holdings and not the lives.
    const isTaken = ({ start, stop = 0, end = stop }: RunLife): boolean =>
      holdings.some(([, since]) => since > start && since >= Math.min(stop, end) && since <= time);
    // A stopped run keeps its address, even after its end, until another run takes it. A run that has no address keeps
    // its principal in the same way.
    const exact = lives.filter((life) =>
      wasStopped(life, time)
        ? !isTaken(life) && !(life.hasAddress && kind === 'principal')
        : life.start <= time && !hasEnded(life, time),
    );
    const next = lives.find((life) => life.start > time && life.start <= time + CLOCK_SLACK_MS);
    if (next && exact.every((life) => wasStopped(life, time))) return [next];
    if (exact.length > 0) return exact;
    return latest && !wasStopped(latest, time) && !hasEnded(latest, time - CLOCK_SLACK_MS) ? [latest] : [];
  }

  /** The lives that ever held it, oldest first, each cut to the time for which it did. */
  all(kind: Held, value: string): RunLife[] {
    return this.holdings.get(keyOf(kind, value))?.flatMap((holding) => this.lifeIn(holding) ?? []) ?? [];
  }

  /** Whether any run took it after `since`, up to `time`. */
  wasTaken(kind: Held, value: string, since: number, time: number): boolean {
    return (this.holdings.get(keyOf(kind, value)) ?? []).some(([, start]) => start > since && start <= time);
  }

  /** Whether runs that held it at this time may have been forgotten. */
  hasOverflowed(kind: Held, value: string, time: number): boolean {
    const overflow = this.overflows.get(keyOf(kind, value));
    return overflow !== undefined && time >= overflow.from && time - overflow.last <= OVERFLOW_MEMORY_MS;
  }

  /** Whether the history of who held it no longer reaches back to this time. */
  hasForgotten(kind: Held, value: string, time: number): boolean {
    const holdings = this.around(keyOf(kind, value), time);
    if (!holdings) return true;
    const latest = holdings.findLast(([, since]) => since <= time + CLOCK_SLACK_MS);
    return latest !== undefined && !this.lifeIn(latest) && time - latest[1] <= OVERFLOW_MEMORY_MS;
  }

  /** The holdings that matter at a time, oldest first. Undefined if some have been forgotten. */
  private around(key: string, time: number): Holding[] | undefined {
    const holdings = this.holdings.get(key) ?? [];
    if (holdings.length < MAX_HOLDERS) return holdings;
    const past = this.past.around(key, time);
    if (!past) return undefined;
    return past.length === 0 ? holdings : [...past, ...holdings].sort((a, b) => a[1] - b[1]);
  }

  private isHeld(holding: Holding): boolean {
    const life = this.lifeIn(holding);
    return life !== undefined && life.end === undefined;
  }

  private lifeIn([run, since, until]: Holding): RunLife | undefined {
    const life = this.lifeAt(run, since);
    if (!life || (life.start === since && until === undefined)) return life;
    return { ...life, start: since, end: until ?? life.end };
  }
}
