import { counted } from '../../../../model/wording.js';
import { type Config, watchedStores } from '../../../config/config.js';
import type { Evictions } from '../../../engine/state/tables.js';
import { BudgetCheck } from '../../shared/health/budget-check.js';
import { clockChecks } from '../../shared/health/clock-checks.js';
import { doubtCheck } from '../../shared/health/doubt-check.js';
import { EngineChecks } from '../../shared/health/engine-checks.js';
import { feedChecks } from '../../shared/health/feed-checks.js';
import type { HealthCheck } from '../../shared/health/problem-tracker.js';
import { SourceChecks } from '../../shared/health/source-checks.js';
import type { ClusterSnapshot } from '../state/cluster-snapshot.js';

/** Runs the embedded daemon's health checks over the whole cluster, plus those that only a cluster needs. */
export class ClusterChecks {
  private readonly sources = new SourceChecks();
  private readonly budgets = new BudgetCheck();
  private engine: EngineChecks | undefined;
  private readonly offsets = new Map<string, { next: number; movedAt: number }>();

  constructor(private readonly startedAt: number) {}

  /** `dropped` is what the correlate stage has dropped. The snapshot has only the shards' tables. */
  run(snapshot: ClusterSnapshot, config: Config, now: number, dropped: readonly Evictions[] = []): HealthCheck[] {
    this.engine ??= new EngineChecks(snapshot.coverage, this.startedAt);
    return [
      ...this.sources.run(snapshot.sources, snapshot.totals, config, now),
      ...this.engine.run(snapshot.coverage, config, now),
      this.budgets.run([...snapshot.shards.flatMap((shard) => shard.dropped), ...dropped], now),
      doubtCheck(snapshot.coverage, config),
      ...clockChecks(snapshot.warnings, now),
      ...feedChecks(snapshot.warnings, config, now),
      ...uncollected(snapshot, config),
      this.stalled(snapshot, config, now),
    ];
  }

  private stalled({ stages }: ClusterSnapshot, { health, kafka }: Config, now: number): HealthCheck {
    for (const { stage, next, lag } of stages ?? []) {
      if (lag === 0 || this.offsets.get(stage)?.next !== next) this.offsets.set(stage, { next, movedAt: now });
    }
    // A normal failover stalls a stage for the session timeout, so only a longer stall counts.
    const stuckSince = now - (kafka?.sessionTimeout ?? 0);
    const stuck = (stages ?? []).filter(({ stage }) => (this.offsets.get(stage)?.movedAt ?? now) < stuckSince);
    const summary = stages
      ? `is not taking events: ${stuck.map(({ stage, lag }) => `${stage} has ${counted(lag, 'message')} to go`).join(', ')}. ` +
        "They wait in Kafka. See the workers' logs."
      : 'cannot reach Kafka. Collectors wait, and pushes are refused.';
    return { problem: 'stalled', isBad: !stages || stuck.length > 0, holdMs: health.grace, summary };
  }
}

function uncollected({ sources }: ClusterSnapshot, config: Config): HealthCheck[] {
  return [...watchedStores(config), ...(config.control.length > 0 ? [undefined] : [])].map((store) => ({
    store,
    problem: 'uncollected',
    isBad: !sources.some((source) => source.store === store),
    holdMs: config.health.grace,
    summary: `has no collector. Start one with "spoor run --role collect ${store === undefined ? '--feed' : `--store ${store}`}".`,
  }));
}
