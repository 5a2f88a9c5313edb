import type { EventsEntry, TickEntry } from '../../model/journal.js';
import type { Checkpoints } from '../../model/source.js';
import { MINUTE_MS } from '../../model/time.js';
import { isFarFuture, QUORUM, Watermark, type WatermarkState } from '../../model/watermark.js';

/** Ticks stop this long after the lateness, because by then every deadline in the engine has passed. */
const TICK_PAST_LATENESS_MS = 10 * MINUTE_MS;
/** Ticks get further apart as the idle time grows, so one silence takes fewer than 200 of them. */
const MIN_TICK_MS = 500;
const TICK_SHARE_OF_IDLE = 1 / 20;

export interface SavedTicker {
  newest: number | null;
  latenessMs: number;
  /** The idle time at the last tick. */
  idleMs: number;
  /** Missing in rows of the first release. */
  clock?: WatermarkState;
}

/**
 * Makes the ticks that move an idle store's time on. A tick's time is the store's newest event plus the time for which
 * the store has been idle. Time while spoor was down is not idle time. Only a newer event ends the idle time: otherwise
 * a server whose clock is behind would hold back every alert.
 *
 * The wall clock is the watermark's witness, and never supplies a store's time. The engine has no wall clock, so a reset
 * tells it what the wall clock has shown to be wrong.
 */
export class IdleTicker {
  private readonly state: WatermarkState;
  private readonly clock: Watermark;
  private wallTime: number;
  private latenessMs: number;
  private tickedIdleMs: number;
  /** The wall time at which the idle time was zero. */
  private idleSince: number;
  /** The wall time up to which time has been counted as either idle or busy. */
  private accountedUntil: number;
  /** The wall time of the last event that jumped ahead, unless one in step has followed. */
  private jumpedAt: number | undefined;
  /** The engine's clock may be ahead of this one, and is reset once this one is sure again. */
  private owesReset: boolean;
  private isSure = false;
  private isChanged = false;

  constructor(
    private readonly store: string,
    private readonly rows: Checkpoints<SavedTicker>,
    now: number,
    private readonly configuredLatenessMs?: number,
  ) {
    const saved = rows.get(store);
    const { newest = null, latenessMs = 0, idleMs = 0 } = saved ?? {};
    this.state = saved?.clock ? structuredClone(saved.clock) : { now: newest };
    this.clock = new Watermark(this.state, () => this.wallTime);
    this.wallTime = now;
    this.owesReset = saved !== undefined && saved.clock === undefined;
    this.jumpedAt = this.clock.doubted.length > 0 ? now : undefined;
    this.latenessMs = latenessMs;
    this.tickedIdleMs = idleMs;
    this.idleSince = now - idleMs;
    this.accountedUntil = now;
  }

  /** The time of the store's newest event that is borne out. */
  get newest(): number | undefined {
    return this.clock.now;
  }

  observe({ events, latenessMs }: EventsEntry, now: number): void {
    const { state, clock } = this;
    this.wallTime = now;
    this.latenessMs = Math.max(this.latenessMs, latenessMs);
    this.isChanged = true;
    for (const { time } of events) {
      const { now: before, doubted } = state;
      // The wall clock may itself have been wrong, so what it bore out can still be set back.
      state.isProven = undefined;
      const verdict = clock.observe(time, this.lateness);
      if (state.now === null && time <= now) clock.acceptJump(this.lateness);
      if (verdict === 'behind') continue;
      this.isSure = verdict !== 'ahead';
      this.jumpedAt = this.isSure ? undefined : now;
      // The engine may have followed a long burst that this clock did not.
      const wasBurst = doubted !== undefined && doubted.length >= QUORUM && doubted.some((each) => each > time);
      if (verdict === 'set-back' || (this.isSure && wasBurst)) this.owesReset = true;
      if (state.now !== before) this.restartIdleTime(now);
      // A store whose ticks have stopped needs one more, to refute this time.
      else if (isFarFuture(time, now)) this.tickedIdleMs = Math.min(this.tickedIdleMs, this.lastIdleMs - 1);
    }
  }

  /** The reset that the engine needs before the events just observed, if any. */
  takeReset(): TickEntry | undefined {
    const { now } = this.clock;
    if (!this.owesReset || !this.isSure || now === undefined) return undefined;
    this.owesReset = false;
    return { kind: 'tick', store: this.store, time: now, isReset: true };
  }

  /** The store has unread lines, so the time since the last call does not count as idle. */
  markBusy(now: number): void {
    this.idleSince += now - this.accountedUntil;
    this.accountedUntil = now;
  }

  tick(now: number): TickEntry | undefined {
    this.wallTime = now;
    this.acceptJump(now);
    // If the wall clock is set back, the store's time pauses and does not go back.
    this.idleSince = Math.min(this.idleSince, now - this.tickedIdleMs);
    this.accountedUntil = now;
    const newest = this.clock.now;
    const { lastIdleMs } = this;
    const dueIdleMs = this.tickedIdleMs + Math.max(MIN_TICK_MS, this.tickedIdleMs * TICK_SHARE_OF_IDLE);
    const idleMs = now - this.idleSince;
    if (newest === undefined || this.tickedIdleMs >= lastIdleMs || idleMs < dueIdleMs) return undefined;
    this.tickedIdleMs = Math.min(idleMs, lastIdleMs);
    this.isChanged = true;
    // On a quiet store no later event would refute one that is far in the future.
    const isReset = this.clock.doubted.some((time) => this.clock.isFarAhead(time, this.lateness));
    return { kind: 'tick', store: this.store, time: newest + this.tickedIdleMs, ...(isReset && { isReset }) };
  }

  save(): void {
    if (!this.isChanged) return;
    this.isChanged = false;
    const { state, latenessMs, tickedIdleMs: idleMs } = this;
    const isFirstRelease = this.owesReset && this.rows.get(this.store)?.clock === undefined;
    // A row keeps its old form until its reset has been sent, so that a restart still owes it.
    this.rows.set(this.store, {
      newest: state.now,
      latenessMs,
      idleMs,
      ...(!isFirstRelease && { clock: { ...state } }),
    });
  }

  private get lateness(): number {
    return this.configuredLatenessMs ?? this.latenessMs;
  }

  private get lastIdleMs(): number {
    return this.lateness + TICK_PAST_LATENESS_MS;
  }

  /** Accepts a jump that the log has left standing for a moment, as at the end of a real gap. */
  private acceptJump(now: number): void {
    const { jumpedAt } = this;
    if (jumpedAt === undefined || now - jumpedAt < MIN_TICK_MS || !this.clock.acceptJump(this.lateness)) return;
    this.jumpedAt = undefined;
    this.isSure = this.isChanged = true;
    this.restartIdleTime(jumpedAt);
  }

  private restartIdleTime(now: number): void {
    this.tickedIdleMs = 0;
    this.idleSince = this.accountedUntil = now;
  }
}
