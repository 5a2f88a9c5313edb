import type { Act } from '../../../model/act.js';
import { isRun } from '../../../model/actor.js';
import { keyOf } from '../../../model/state.js';
import { MINUTE_MS } from '../../../model/time.js';
import { overlaps } from '../../archive/formats/time-window.js';
import { type Gap, gapAtAllTimes, NEVER } from './gap.js';
import type { LogCoverage } from './log-coverage.js';
import { knownTimeOf, lifetimeOf, type Roster, type RosterEntry } from './roster.js';

const MAX_UNATTRIBUTED = 2000;
/** How long a run may take from its start to its first request, and from its last request to its end. */
const IDLE_EDGE_MS = MINUTE_MS;

type Request = Pick<Act, 'actor' | 'event'>;

/** The gaps in the logs, and the rules for which runs each of them concerns. */
export class BlindSpots {
  /** Goes up with each change, so that a caller can keep an answer until then. */
  revision = 0;
  private readonly growing = new Map<string, Gap>();
  /** Pick-ups for which the logs name no run: one for each client, store and minute. */
  private readonly unattributed = new Map<string, Request>();

  constructor(
    private readonly gaps: Gap[],
    private readonly roster: Roster,
    private readonly coverage: LogCoverage,
  ) {}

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

  /** Notes a pick-up of something that is, or may be, from an incident. */
  takePickup({ actor, event }: Request): void {
    if (isRun(actor)) return;
    const key = keyOf(actor.id, event.store, Math.floor(event.time / MINUTE_MS));
    if (this.unattributed.has(key)) return;
    if (this.unattributed.size < MAX_UNATTRIBUTED) {
      this.unattributed.set(key, { actor, event });
      this.revision++;
    } else {
      const why = 'Too many pick-ups were by clients that are not known as runs to tell whose they may have been.';
      this.widen({ kind: 'limit', from: event.time, to: event.time, why });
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
    return this.gaps.some(({ kind, from, to }) => kind === 'retention' && from <= time && time <= to);
  }

  /** Why it cannot be shown that this run or client picked nothing up. */
  of(entry: RosterEntry): Gap[] {
    const gaps = [...this.gaps, ...this.growing.values()].filter((gap) => concerns(gap, entry));
    for (const { actor, event } of this.unattributed.values()) {
      if (!this.roster.mayHaveSent(entry, actor, event)) continue;
      const { store, time, source, line } = event;
      const why = `${actor.id} picked something up on ${store} (${source}:${line}), and may have been this run.`;
      gaps.push({ kind: 'unattributed', store, from: time, to: time, why });
      break;
    }
    return gaps;
  }

  /** A run with no request at all may have been idle, but only a log that worked in its time can show that. */
  unseen(entry: RosterEntry): Gap[] {
    if (entry.firstAt !== undefined || overlaps(lifetimeOf(entry), this.coverage.span)) return [];
    return [gapAtAllTimes('unseen', 'No log has a request from the time of this run, neither its own nor any other.')];
  }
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
