import type { StateRow } from '../../../../model/state.js';
import { DAY_MS, MINUTE_MS, SECOND_MS, toIso } from '../../../../model/time.js';
import type { Assignment } from '../../../adapters/kafka/client.js';
import { RedisDown } from '../../../adapters/redis/client.js';
import type { StateStore } from '../../../adapters/state-store.js';
import type { Config } from '../../../config/config.js';
import type { CorrelateStage } from '../../../engine/correlate-stage.js';
import type { Message } from '../../../outputs/message.js';
import { Outbox } from '../../../outputs/outbox.js';
import { createOutputs } from '../../../outputs/outputs.js';
import type { RecordTable } from '../../../server/api/backend.js';
import { DRILL_RECORDS, type DrillsRow } from '../../../server/api/drills.js';
import { passTable } from '../../shared/content-passes.js';
import { contentChecks } from '../../shared/health/content-checks.js';
import { drillChecks } from '../../shared/health/drill-checks.js';
import { HealthMonitor, healthCheckPauseMs } from '../../shared/health/health-monitor.js';
import { healthAlertId } from '../../shared/health/problem-tracker.js';
import { reloadCheck } from '../../shared/health/reload-check.js';
import { WayChecks } from '../../shared/health/way-checks.js';
import { repeat } from '../../shared/repeat.js';
import type { NoticeMessage, OutboxCommand } from '../messages/message-schemas.js';
import type { Services } from '../services.js';
import { readClusterSnapshot } from '../state/cluster-snapshot.js';
import { ClusterChecks } from './cluster-checks.js';

const ANSWER_TTL_MS = 10 * MINUTE_MS;
/** Nobody waits for a notice, so it is still sent if the workers were down for a long time. */
const NOTICE_TTL_MS = 7 * DAY_MS;
/** The next owner sends the alerts that are left, so a hand-over waits only for requests in flight. */
const DRAIN_ALERTS_MS = SECOND_MS;

/** Delivers the whole cluster's alerts and monitors its health. It runs beside the correlate stage. */
export class AlertDispatcher {
  readonly outbox: Outbox;
  private readonly health: HealthMonitor;
  private readonly checks = new ClusterChecks(Date.now());
  private readonly wayChecks: WayChecks;
  private configured: Config | undefined;
  private stopHealthChecks: (() => Promise<void>) | undefined;

  constructor(
    private readonly services: Services,
    private readonly assignment: Assignment,
    state: StateStore,
    saved: StateRow[],
    private readonly stage: Pick<CorrelateStage, 'size' | 'dropped'>,
  ) {
    this.outbox = new Outbox({ state, log: services.log, onFailure: (error) => assignment.reopen(error) }, saved);
    this.health = new HealthMonitor(services, state, this.outbox, saved);
    this.wayChecks = new WayChecks({ records: (kind) => recordsInRedis(services, kind) });
  }

  async start(): Promise<void> {
    await this.configure();
    this.stopHealthChecks = repeat(
      () => healthCheckPauseMs(this.services.config()),
      () => this.checkHealth(),
      (error) => error instanceof RedisDown || this.assignment.reopen(error),
    );
  }

  /** Idempotent: a command that is read again, as after a failover, is skipped. */
  async execute({ kind, id, choice, time }: OutboxCommand): Promise<void> {
    if (Date.now() - time > ANSWER_TTL_MS || (await this.services.shared.answers.get(id))) return;
    await this.services.shared.answers.set(id, await this.outbox[kind](choice), ANSWER_TTL_MS);
  }

  /** Idempotent, as `execute` is. */
  async send({ time, notice }: NoticeMessage): Promise<void> {
    if (Date.now() - time > NOTICE_TTL_MS || (await this.services.shared.answers.get(notice.id))) return;
    await this.outbox.send(notice);
    await this.services.shared.answers.set(notice.id, [], NOTICE_TTL_MS);
  }

  async close(): Promise<void> {
    await this.stopHealthChecks?.();
    await this.outbox.close(DRAIN_ALERTS_MS);
  }

  private async configure(): Promise<void> {
    const config = this.services.config();
    if (config === this.configured) return;
    const context = { ...config, publicUrl: this.services.consoleAddress(), log: this.services.log };
    await this.outbox.configure(createOutputs(config.outputs, process.stdout, context));
    this.configured = config;
  }

  private async checkHealth(): Promise<void> {
    const { services, health, outbox, stage } = this;
    await this.configure();
    const snapshot = await readClusterSnapshot(services);
    const [reloadFailure] = (await services.shared.reloadFailures.all()).values();
    const dropped = stage.dropped();
    const checks = [...this.checks.run(snapshot, services.config(), Date.now(), dropped), reloadCheck(reloadFailure)];
    const drills = await services.redis.shared<DrillsRow>(`records.${DRILL_RECORDS}`).all();
    checks.push(...drillChecks([...drills.values()], services.config(), Date.now()));
    const passes = await passTable({ records: (kind) => recordsInRedis(services, kind) }).load();
    checks.push(...contentChecks(passes, services.config(), Date.now()));
    await health.update([...checks, ...(await this.wayChecks.run(services.config(), Date.now()))], Date.now());
    const report = { outputs: outbox.status(), problems: health.problems(), size: stage.size, dropped };
    await services.shared.correlate.set('', report);
  }
}

/** Unlike the API's tables, these throw RedisDown, after which the round of checks is simply left out. */
function recordsInRedis<Row extends { id: string }>({ redis }: Services, kind: string): RecordTable<Row> {
  const table = redis.shared<Row>(`records.${kind}`);
  return {
    load: async () => [...(await table.all()).values()],
    get: (id) => table.get(id),
    put: (row) => table.set(row.id, row),
    delete: (id) => table.delete(id),
  };
}

export function rebuiltMessage(now: number): Message {
  const id = healthAlertId('rebuilt', now);
  const summary =
    "Redis has lost the cluster's state, and it was rebuilt from the archive and Kafka. Recent alerts may come again " +
    'under their old ids. Tokens and undelivered alerts were lost. Turn on appendonly in Redis.';
  const data = { severity: 'medium', alert: id, problem: 'rebuilt', since: toIso(now), summary } as const;
  return { id, type: 'health.rebuilt', timestamp: toIso(now), data };
}
