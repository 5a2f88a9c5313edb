import type { Act } from '../../../model/act.js';
import { isRun, namesOf } from '../../../model/actor.js';
import { keyOf } from '../../../model/state.js';
import { MINUTE_MS } from '../../../model/time.js';
import { overlaps } from '../../archive/formats/time-window.js';
import type { TimeWindow } from '../../archive/query/history.js';
import { type Gap, gapAtAllTimes, NEVER } from './gap.js';
import type { LogCoverage } from './log-coverage.js';
import { knownTimeOf, lifetimeOf, type Roster, type RosterEntry } from './roster.js';

const MAX_UNATTRIBUTED = 10_000;
const SAME_STRETCH_MS = 2 * MINUTE_MS;
/** How long a run may take from its start to its first request, and from its last request to its end. */
const IDLE_EDGE_MS = MINUTE_MS;

type Request = Pick<Act, 'actor' | 'event'>;
/** A time in which a client that is not clean made requests, with the first of them. */
type Stretch = Request & TimeWindow;

/** The gaps in the logs, and the rules for which runs each of them concerns. */
export class BlindSpots {
  /** Goes up with each change, so that a caller can keep an answer until then. */
  revision = 0;
  private readonly growing = new Map<string, Gap>();
  private readonly unattributed: Stretch[] = [];
  /** By client and store. */
  private readonly latestUnattributed = new Map<string, Stretch>();
  private readonly lost: Gap[];

  constructor(
    private readonly gaps: Gap[],
    private readonly roster: Roster,
    private readonly coverage: LogCoverage,
  ) {
    this.lost = gaps.filter(({ kind }) => kind === 'retention');
  }

  /** Adds a gap, or widens the one of the same kind and store. */
  widen(gap: Gap): void {
    if (gap.store !== undefined && !this.coverage.matters(gap.store)) return;
    const key = keyOf(gap.kind, gap.store ?? '', gap.why);
    const known = this.growing.get(key);
    if (known && known.from <= gap.from && known.to >= gap.to) return;
    if (known) Object.assign(known, { from: Math.min(known.from, gap.from), to: Math.max(known.to, gap.to) });
    else this.growing.set(key, gap);
    this.revision++;
  }

  /** Ends the time for which a store held something that its log would not show being picked up. */
  endNoReads(store: string, time: number): void {
    for (const gap of this.growing.values()) if (gap.kind === 'no-reads' && gap.store === store) gap.to = time;
  }

  /** Notes a request of an actor that is, or may be, exposed. If it is no run, some run may have been behind it. */
  takeSuspect({ actor, event }: Request): void {
    if (isRun(actor)) return;
    const { store, time } = event;
    const key = keyOf(actor.id, store);
    const latest = this.latestUnattributed.get(key);
    if (latest && time - latest.to <= SAME_STRETCH_MS) {
      // Only a new minute is worth working the gaps out again.
      if (Math.floor(time / MINUTE_MS) > Math.floor(latest.to / MINUTE_MS)) this.revision++;
      latest.to = Math.max(latest.to, time);
    } else if (this.unattributed.length < MAX_UNATTRIBUTED) {
      const stretch = { actor, event, from: time, to: time };
      this.unattributed.push(stretch);
      this.latestUnattributed.set(key, stretch);
      this.revision++;
    } else {
      const why = 'Too many exposed clients are not known as runs to tell which runs they may have been.';
      this.widen({ kind: 'limit', from: time, to: time, why });
    }
  }

  /** Whether writes to this store may have gone unseen between two times. */
  mayHideWrites(store: string, from: number, to: number): boolean {
    return this.gaps.some(
      (gap) => gap.kind !== 'behind' && (gap.store ?? store) === store && overlaps(gap, { from, to }),
    );
  }

  /** Whether the archive no longer has the records of this time. */
  isLost(time: number): boolean {
    return this.lost.some(({ from, to }) => from <= time && time <= to);
  }

  /** Why it cannot be shown that this run or client picked nothing up. */
  of(entry: RosterEntry): Gap[] {
    const gaps = [...this.gaps, ...this.growing.values()].filter((gap) => concerns(gap, entry));
    const life = lifetimeOf(entry);
    const stretch = this.unattributed.find((each) =>
      overlaps(each, life) ? this.roster.mayBe(entry, each) : each.from > life.to && outlivesEnd(entry, each),
    );
    if (!stretch) return gaps;
    const { actor, event, from, to } = stretch;
    const why = `The client ${actor.id} may have been this run, and is not clean (${event.source}:${event.line}).`;
    return [...gaps, { kind: 'unattributed', store: event.store, from, to, why }];
  }

  /** A run with no request at all may have been idle, but only a log that worked in its time can show that. */
  unseen(entry: RosterEntry): Gap[] {
    if (entry.firstAt !== undefined || overlaps(lifetimeOf(entry), this.coverage.span)) return [];
    return [gapAtAllTimes('unseen', 'No log has a request from the time of this run, neither its own nor any other.')];
  }
}

/** A run may go on after the feed has ended it. The logs then show a client with its address and its account. */
function outlivesEnd({ run, addresses, principals }: RosterEntry, { actor, event }: Request): boolean {
  const isAtAddress = run !== undefined && addresses.includes(actor.address ?? '');
  return isAtAddress && namesOf(event.principal).some((name) => principals.includes(name));
}

function concerns(gap: Gap, entry: RosterEntry): boolean {
  const known = knownTimeOf(entry);
  // A run that has not ended is judged as far as it is known to have come.
  if (gap.kind === 'behind') return known.to >= gap.from;
  const life = lifetimeOf(entry);
  if (gap.kind !== 'silent') return overlaps(gap, life);
  // On a quiet store, a silence ends with some run's first request and begins with some run's last.
  const endsIt = entry.firstAt === gap.to && known.from >= gap.to - IDLE_EDGE_MS;
  const beginsIt = entry.lastAt === gap.from && (life.to === NEVER ? life : known).to <= gap.from + IDLE_EDGE_MS;
  return !endsIt && !beginsIt && gap.from < life.to && life.from < gap.to;
}
