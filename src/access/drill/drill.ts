import type { DrillDelivery, DrillResult, DrillStage } from '../../../model/drill.js';
import { ellipsize } from '../../../model/escape.js';
import { SECOND_MS, toIso } from '../../../model/time.js';
import { pause } from '../../util/timeout.js';
import type { IntentStore } from '../leftovers/intent.js';
import { IntentLog } from '../leftovers/intent-log.js';
import type { Register } from '../registration.js';
import { BoardWriter } from './board-writer.js';
import {
  alertOutcome,
  detectorsOutcome,
  misread,
  outputFailure,
  outputProof,
  parserOutcome,
  type StageOutcome,
  undispatched,
  unlogged,
  unparsed,
  writesIn,
} from './diagnosis.js';
import type { DrillPlan } from './plan.js';
import type { DrillProgress } from './progress.js';

/** A log that is slower than this gets the board without having shown the first entry. */
const START_WAIT_MS = 5 * SECOND_MS;
/** Time for about four attempts at a receiver that fails. */
const RETRIES_MS = 10 * SECOND_MS;
const POLL = { minMs: 100, maxMs: 10 * SECOND_MS, shareOfElapsed: 0.05 };
const MAX_DETAIL_CHARS = 2000;
const STAGE_ORDER = ['write', 'log', 'parser', 'detectors', 'alert', 'output', 'cleanup'];

/** The daemon, as a drill needs it: through its API, or from inside. */
export interface DrillDaemon {
  register: Register;
  progress(store: string, id: string): Promise<DrillProgress>;
  record(result: DrillResult): Promise<void>;
}

export interface DrillOptions {
  timeoutMs: number;
  /** Where the entries are noted before they are made, so that a later start can remove them after a kill. */
  intents: IntentStore;
  /** Once it aborts, the drill cleans up and rejects, and no result is recorded. */
  signal?: AbortSignal;
  /** Is told of the entries that are or may be left, even if the drill then rejects. */
  onCleanedUp?(left: string[]): void;
}

/** Writes a board, removes it, follows it to each output, and records the result with the daemon. */
export async function runDrill(plan: DrillPlan, daemon: DrillDaemon, options: DrillOptions): Promise<DrillResult> {
  const { store, id } = plan.registration;
  const before = await daemon.progress(store, id);
  const intentLog = new IntentLog(options.intents, { store, access: plan.access, register: daemon.register });
  const onCleanedUp = (left: string[]): void => {
    intentLog.settle(left);
    options.onCleanedUp?.(left);
  };
  const result = await intentLog
    .register(plan.registration)
    .then(() => new Drill(plan, daemon, { ...options, onCleanedUp }, before).run())
    .finally(() => intentLog.close());
  await daemon.record(result);
  return result;
}

class Drill {
  private readonly startedAt = Date.now();
  private readonly begun = performance.now();
  private readonly stages: DrillStage[] = [];
  private readonly notes: string[] = [];
  private readonly writer: BoardWriter;
  private progress: DrillProgress;

  constructor(
    private readonly plan: DrillPlan,
    private readonly daemon: DrillDaemon,
    private readonly options: DrillOptions,
    private readonly before: DrillProgress,
  ) {
    this.writer = new BoardWriter(plan);
    this.progress = before;
  }

  async run(): Promise<DrillResult> {
    // The log keeps the board, so it is removed at once, and no run has time to meet it.
    const isWritten = await this.write().finally(() => this.cleanUp());
    if (isWritten && (await this.followLog()) && (await this.followEngine())) await this.followOutputs();
    const { store, id } = this.plan.registration;
    const rank = ({ name }: DrillStage): number => STAGE_ORDER.findIndex((each) => name.startsWith(each));
    const stages = this.stages.toSorted((a, b) => rank(a) - rank(b));
    const passed = stages.every((stage) => stage.passed);
    return { store, passed, id, startedAt: toIso(this.startedAt), stages, notes: this.notes };
  }

  /** If the log shows the first entry under another path, the board would count as a real one, so it is not written. */
  private async write(): Promise<boolean> {
    const { writer, options } = this;
    options.signal?.throwIfAborted();
    const refusal = await writer.writeStart();
    if (refusal) return this.report('write', refusal);
    const writtenAt = this.elapsedMs;
    const isAnswered = ({ sighting, log }: DrillProgress): boolean => Boolean(sighting || log.lastReject?.isOurs);
    await this.until(isAnswered, writtenAt + Math.min(START_WAIT_MS, options.timeoutMs / 3));
    if (!this.isMisread) return this.report('write', await writer.writeBoard(options.signal));
    const detail = `The store took a first entry in ${this.plan.folder}. It was misread, so no board followed.`;
    return this.report('write', { passed: true, detail }, writtenAt);
  }

  private async cleanUp(): Promise<void> {
    this.report('cleanup', await this.writer.cleanUp());
    this.options.onCleanedUp?.(this.writer.standing);
  }

  private get isMisread(): boolean {
    const { sighting } = this.progress;
    return sighting !== undefined && misread(sighting, this.plan) !== undefined;
  }

  private async followLog(): Promise<boolean> {
    const { plan, before } = this;
    const isWhole = ({ sighting }: DrillProgress): boolean => (sighting?.steps.write ?? 0) >= writesIn(plan);
    // A store may have a second log, so a line that is rejected can still come as an event from the other.
    const isRejected = ({ sighting, log }: DrillProgress): boolean => {
      const areAllRejected = log.used === before.log.used && log.rejected - before.log.rejected > plan.board.length;
      return !sighting && this.elapsedMs > START_WAIT_MS && (areAllRejected || log.lastReject?.isOurs === true);
    };
    await this.until((progress) => this.isMisread || isWhole(progress) || isRejected(progress));

    const { sighting, log } = this.progress;
    const parsed = sighting
      ? (misread(sighting, plan) ?? (isWhole(this.progress) ? parserOutcome(sighting) : undefined))
      : unparsed(before.log, log, plan);
    if (!parsed) return this.report('log', unlogged(before.log, this.progress, plan));
    this.report('log', { passed: true, detail: sighting ? "The drill's lines arrived." : 'Lines arrived.' });
    return this.report('parser', parsed);
  }

  private async followEngine(): Promise<boolean> {
    await this.until(({ verdict }) => verdict !== undefined);
    const { verdict } = this.progress;
    this.noteGaps();
    return (
      this.report('detectors', detectorsOutcome(verdict, this.plan)) &&
      verdict !== undefined &&
      this.report('alert', alertOutcome(verdict))
    );
  }

  private async followOutputs(): Promise<void> {
    await this.until(({ deliveries }) => deliveries !== undefined);
    const { deliveries } = this.progress;
    const routed = deliveries?.filter(({ state }) => state !== 'unrouted') ?? [];
    if (routed.length === 0) return void this.report('outputs', undispatched(deliveries));
    for (const { output, state } of deliveries ?? []) {
      if (state === 'unrouted')
        this.notes.push(`The route of ${output} does not take this alert, so it was not tried.`);
    }
    if (routed.every(({ output }) => output === 'stdout'))
      this.notes.push('Only standard output got the alert. Nobody hears of a board unless something reads that.');

    const queuedAt = this.elapsedMs;
    const waiting = new Set(routed.map(({ output }) => output));
    const settle = (outcomeOf: (delivery: DrillDelivery) => StageOutcome | undefined): boolean => {
      for (const delivery of this.progress.deliveries ?? []) {
        const outcome = outcomeOf(delivery);
        if (outcome && waiting.delete(delivery.output)) this.report(`output:${delivery.output}`, outcome);
      }
      return waiting.size === 0;
    };
    const isDown = ({ state, reason }: DrillDelivery): boolean =>
      state === 'failed' || (reason !== undefined && this.elapsedMs - queuedAt > RETRIES_MS);
    await this.until(() => settle((each) => outputProof(each) ?? (isDown(each) ? outputFailure(each) : undefined)));
    settle(outputFailure);
  }

  private noteGaps(): void {
    const { sighting } = this.progress;
    for (const [op, what] of [
      ['list', 'listings'],
      ['read', 'reads'],
    ] as const) {
      const refusal = this.writer.refused.get(op);
      if (refusal) this.notes.push(`The store answered the drill's ${what} with ${refusal}, so those are unproven.`);
      else if (sighting?.steps[op] === 0)
        this.notes.push(`The log showed none of the drill's ${what}, so spoor may not see who picks a note up.`);
    }
    if (sighting?.hasClient === false)
      this.notes.push(
        "The log has no address or account. A real board's writers would look like one, and alert later.",
      );
  }

  /** Asks the daemon until the drill has got that far, or the time is up. */
  private async until(isThere: (progress: DrillProgress) => boolean, endMs = this.options.timeoutMs): Promise<void> {
    const { store, id } = this.plan.registration;
    const { signal } = this.options;
    for (let isLast = false; !isThere(this.progress) && !isLast; ) {
      const pauseMs = Math.min(POLL.maxMs, Math.max(POLL.minMs, this.elapsedMs * POLL.shareOfElapsed));
      const leftMs = endMs - this.elapsedMs;
      isLast = leftMs <= pauseMs;
      await pause(Math.max(0, Math.min(pauseMs, leftMs)), [signal]);
      signal?.throwIfAborted();
      this.progress = await this.daemon.progress(store, id);
    }
  }

  private report(name: string, { passed, detail, fix }: StageOutcome, ms = this.elapsedMs): boolean {
    this.stages.push({ name, passed, ms, detail: ellipsize(detail, MAX_DETAIL_CHARS), fix });
    return passed;
  }

  private get elapsedMs(): number {
    return Math.round(performance.now() - this.begun);
  }
}
