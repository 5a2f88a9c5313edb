import { HOUR_MS, MINUTE_MS } from '../../../../model/time.js';
import type { OffsetRange } from '../../../adapters/kafka/client.js';
import type { CorrelateStage } from '../../../engine/correlate-stage.js';
import type { ShardWatermarks } from './shard-watermarks.js';

/** Past either limit, signals are released without waiting. Findings stay the same, but an incident's id may differ. */
export const MAX_WAIT_MS = 2 * MINUTE_MS;
const MAX_WAITING = 50_000;
/** A signal this far behind the wall clock comes from a backlog. */
const BACKLOG_AGE_MS = HOUR_MS;

interface SignalGateOptions {
  stage: Pick<CorrelateStage, 'queue' | 'release'>;
  watermarks: ShardWatermarks;
  /** The events topic's offsets, or undefined until the collectors have sent all that their logs held at `moment`. */
  endsOfBacklog(moment: number): Promise<OffsetRange[] | undefined>;
  now(): number;
}

/**
 * Releases signals to the correlate stage in the order that a single process would have produced them. A store's
 * signals wait for the slowest shard's watermark. Live stores do not wait for each other, but old signals wait until
 * every backlog is processed, because a single process merges backlogs by time.
 */
export class SignalGate {
  private oldest: { serial: number; since: number } | undefined;
  private backlog: { since: number; ends?: OffsetRange[] } | undefined;

  constructor(private readonly options: SignalGateOptions) {}

  /** Whether the last `release` held every signal back for a backlog. */
  get awaitsBacklog(): boolean {
    return this.backlog !== undefined;
  }

  async release(): Promise<void> {
    const { stage, now } = this.options;
    const waiting = [...stage.queue.waiting()];
    if (waiting.length === 0) {
      this.backlog = undefined;
      return;
    }
    const serial = waiting.reduce((first, each) => Math.min(first, each.serial), Number.POSITIVE_INFINITY);
    if (this.oldest?.serial !== serial) this.oldest = { serial, since: now() };
    const isOverdue = now() - this.oldest.since > MAX_WAIT_MS || waiting.length > MAX_WAITING;
    if (!isOverdue && waiting.some(({ at }) => at < now() - BACKLOG_AGE_MS) && !(await this.isBacklogProcessed()))
      return;

    this.backlog = undefined;
    this.releaseToWatermarks();
    if (isOverdue && [...stage.queue.waiting()].some((each) => each.serial === serial)) stage.release();
  }

  /** Releases the signals that every shard's watermark has passed, without waiting for backlogs. */
  releaseToWatermarks(): void {
    const { stage, watermarks } = this.options;
    stage.release((store) => watermarks.watermark(store));
  }

  private async isBacklogProcessed(): Promise<boolean> {
    const { watermarks, endsOfBacklog, now } = this.options;
    this.backlog ??= { since: now() };
    this.backlog.ends ??= await endsOfBacklog(this.backlog.since);
    return this.backlog.ends !== undefined && watermarks.haveReached(this.backlog.ends);
  }
}
