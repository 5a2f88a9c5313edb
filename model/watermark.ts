import { HOUR_MS, MINUTE_MS } from './time.js';

/** Times this close, beyond the stream's lateness, agree. */
export const IN_STEP_MS = 2 * MINUTE_MS;
/** A clock that is less far ahead is not set back. Idle time can account for that much, and it soon passes. */
const SET_BACK_FROM_MS = 15 * MINUTE_MS;
/** Logs can be hours out of order. A record that is further out than this has a wrong date. */
const FAR_MS = 12 * HOUR_MS;
/** Clocks that nobody sets drift by minutes. A record that is further ahead of the wall clock has a wrong time. */
const FUTURE_FROM_MS = 10 * MINUTE_MS;
/** So many records bear out a jump, if they span `MIN_SPAN_MS`. A burst from one host does not. */
export const QUORUM = 16;
const MIN_SPAN_MS = MINUTE_MS;
/** So many bear out any jump. */
export const MAX_DOUBTED = 256;
/** One record outvotes this many that came before it with a later time. */
const VOTES = 3;

/** Stored as JSON, so its fields keep their names. */
export interface WatermarkState {
  /** Null until two records have come. */
  now: number | null;
  /** The first record's time, while `now` is null. */
  leap?: number;
  /** The times that are ahead of the clock and not yet borne out, as they came. */
  doubted?: number[];
  /** How many more records in step it takes to refute those that were far ahead. */
  refutedIn?: number;
  /** How many records in a row were far behind. */
  behind?: number;
  /** How many more records in step it takes until one that is far behind no longer sets the clock back. */
  settledIn?: number;
  /** A tick or the witness has borne the clock out since its last jump, so old records do not set it back. */
  isProven?: boolean;
}

/** What a record's time meant to the clock. After `refuting`, the earlier records that were far ahead count as wrong. */
export type TimeVerdict = 'in-step' | 'refuting' | 'ahead' | 'behind' | 'set-back';

/**
 * How far a stream of records has got in time. No record moves it further than the others bear out, and if it goes
 * wrong all the same, later records set it back.
 *
 * The witness is an independent clock, such as the wall clock or the control feed. A jump to the witness's time needs
 * no other proof.
 */
export class Watermark {
  constructor(
    private readonly state: WatermarkState = { now: null },
    private readonly witness: () => number | undefined = () => undefined,
  ) {}

  get now(): number | undefined {
    return this.state.now ?? undefined;
  }

  /** The times that wait to be borne out. */
  get doubted(): readonly number[] {
    const { now, leap, doubted = [] } = this.state;
    return now === null && leap !== undefined ? [leap] : doubted;
  }

  /** The time of the latest record that no later one has outvoted. With `near`, doubted times well beyond it do not count. */
  latest(near = Number.POSITIVE_INFINITY): number {
    return Math.max(this.now ?? Number.NEGATIVE_INFINITY, ...this.doubted.filter((time) => !isJump(time, near)));
  }

  observe(time: number, latenessMs = 0): TimeVerdict {
    const { state } = this;
    const { now } = state;
    const slack = IN_STEP_MS + latenessMs;
    if (now === null) return this.start(time, slack);
    if (time < now - slack) return this.takeBehind(time, now, latenessMs);
    if (state.behind) state.behind = undefined;
    if (time > now + slack) return this.takeAhead(time, now, latenessMs);
    if (time > now) state.now = time;
    if (state.settledIn) state.settledIn--;
    if (state.doubted) this.outvote(time, slack, this.isWitnessed(time, slack) ? MAX_DOUBTED : VOTES);
    return state.refutedIn && this.countRefutation() ? 'refuting' : 'in-step';
  }

  /** Moves on to a time that is known to have come. It means nothing before the first record. */
  tick(time: number): void {
    const { state } = this;
    if (state.now === null && state.leap === undefined) return;
    if (time >= (state.now ?? time) - IN_STEP_MS) state.isProven = true;
    if (time <= (state.now ?? Number.NEGATIVE_INFINITY)) return;
    if (time - (state.now ?? time) > FAR_MS) state.refutedIn = undefined;
    Object.assign(state, { now: time, leap: undefined, doubted: undefined });
  }

  /** Takes the word of a better clock that it is no later than `time`. Returns whether that set this one back. */
  reset(time: number, latenessMs = 0): boolean {
    const isWrong = (this.state.now ?? time) - time > SET_BACK_FROM_MS + latenessMs;
    if (isWrong) this.setBack(time);
    this.state.refutedIn = undefined;
    this.tick(time);
    return isWrong;
  }

  /**
   * For a stream that has fallen quiet after a jump, so that no more records can bear it out. It accepts the last jump
   * that is not beyond the witness, or a quorum's. Returns whether the clock moved.
   */
  acceptJump(latenessMs = 0): boolean {
    const { state, doubted } = this;
    const slack = IN_STEP_MS + latenessMs;
    const limit = (this.witness() ?? Number.POSITIVE_INFINITY) + (state.now === null ? FAR_MS : slack);
    const hasQuorum = doubted.length >= QUORUM && !this.isWitnessed(state.now ?? Number.NaN, slack);
    const time = doubted.findLast((each) => hasQuorum || each <= limit);
    if (time === undefined) return false;
    this.jump(time, slack, false);
    state.settledIn = QUORUM;
    return true;
  }

  /** Whether a time is too far ahead of both the clock and the witness for a log that is merely out of order. */
  isFarAhead(time: number, latenessMs = 0): boolean {
    if (time - (this.state.now ?? time) <= FAR_MS + latenessMs) return false;
    return time > (this.witness() ?? Number.NEGATIVE_INFINITY) + IN_STEP_MS;
  }

  /** The clock starts at the earlier of the first two records. */
  private start(time: number, slack: number): TimeVerdict {
    const { state } = this;
    const { leap } = state;
    if (leap === undefined) {
      state.leap = time;
      return 'ahead';
    }
    const [now, later] = [Math.min(leap, time), Math.max(leap, time)];
    Object.assign(state, { now, leap: undefined, settledIn: QUORUM });
    if (later - now <= slack) return 'in-step';
    const verdict = this.takeAhead(later, now, slack - IN_STEP_MS);
    return time === later ? verdict : 'in-step';
  }

  private takeAhead(time: number, now: number, latenessMs: number): TimeVerdict {
    const { state } = this;
    const slack = IN_STEP_MS + latenessMs;
    if (this.isWitnessed(time, slack)) {
      this.jump(time, slack, true);
      return 'in-step';
    }
    if (this.isFarAhead(time, latenessMs)) state.refutedIn ??= VOTES;
    this.outvote(time, slack, VOTES);
    const doubted = [...(state.doubted ?? []), time];
    state.doubted = doubted;
    const earliest = Math.min(...doubted);
    const hasQuorum = doubted.length >= QUORUM && time - earliest >= MIN_SPAN_MS && !this.isWitnessed(now, slack);
    if (hasQuorum || doubted.length >= MAX_DOUBTED) this.jump(earliest, slack, false);
    return time > (state.now ?? now) ? 'ahead' : 'in-step';
  }

  private takeBehind(time: number, now: number, latenessMs: number): TimeVerdict {
    const { state } = this;
    const slack = IN_STEP_MS + latenessMs;
    if (now - time <= SET_BACK_FROM_MS + latenessMs || state.isProven || this.isWitnessed(now, slack)) return 'behind';
    if (!this.isWitnessed(time, slack)) {
      if (now - time <= FAR_MS + latenessMs) return 'behind';
      state.behind = (state.behind ?? 0) + 1;
      if (state.behind < QUORUM && !state.settledIn) return 'behind';
    }
    this.setBack(time);
    return 'set-back';
  }

  /** Moves to `time`, and on through the doubted times that follow it in step. */
  private jump(time: number, slack: number, isProven: boolean): void {
    let now = time;
    for (const each of this.doubted.toSorted((a, b) => a - b)) if (each > now && each <= now + slack) now = each;
    const rest = this.doubted.filter((each) => each > now);
    const doubted = rest.length > 0 ? rest : undefined;
    const refutedIn = this.state.refutedIn && VOTES;
    Object.assign(this.state, { now, leap: undefined, doubted, refutedIn, isProven });
  }

  private setBack(now: number): void {
    Object.assign(this.state, { now, doubted: undefined, behind: undefined, refutedIn: VOTES, isProven: false });
  }

  /** Drops the doubted times that the clock has reached, and up to `votes` of those that are ahead of `time`. */
  private outvote(time: number, slack: number, votes: number): void {
    const { state } = this;
    let left = votes;
    const rest = state.doubted?.filter((each) => each > (state.now ?? 0) && (each <= time + slack || left-- <= 0));
    state.doubted = rest?.length ? rest : undefined;
  }

  private countRefutation(): boolean {
    const { state } = this;
    state.refutedIn = (state.refutedIn ?? 1) - 1 || undefined;
    return state.refutedIn === undefined;
  }

  private isWitnessed(time: number, slack: number): boolean {
    return Math.abs(time - (this.witness() ?? Number.NaN)) <= slack;
  }
}

export function isFuture(time: number, wallTime: number): boolean {
  return time - wallTime > FUTURE_FROM_MS;
}

export function isFarFuture(time: number, wallTime: number): boolean {
  return time - wallTime > FAR_MS;
}

/** Whether a time is so far ahead of the one before that a reader who can look ahead should ask `borneOut`. */
export function isJump(time: number, previous: number): boolean {
  return time - previous > HOUR_MS;
}

/** The first of these times, or their median if the first is a jump ahead of that. */
export function borneOut(times: readonly number[]): number | undefined {
  const [first] = times;
  const median = times.toSorted((a, b) => a - b)[(times.length - 1) >> 1];
  return first !== undefined && median !== undefined && isJump(first, median) ? median : first;
}
