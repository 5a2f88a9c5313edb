import { UserError } from '../../../model/errors.js';
import { SECOND_MS } from '../../../model/time.js';
import type { KafkaConfig } from '../../adapters/kafka/config.js';
import { connectKafka } from '../../adapters/kafka/connect.js';
import { RedisDown } from '../../adapters/redis/client.js';
import type { RedisConfig } from '../../adapters/redis/config.js';
import { connectRedis } from '../../adapters/redis/connect.js';
import { openArchive } from '../../archive/write/archive.js';
import type { Backend, TokenTable } from '../../server/api/backend.js';
import { HttpError, retryableError } from '../../server/api/http/http-error.js';
import type { IngestHandler } from '../../server/api/ingest-handler.js';
import { pause } from '../../util/timeout.js';
import { ensureAdmin } from '../shared/grants.js';
import { controlSecretsOf, PushHandler, pushSourceOf } from '../shared/ingest/push-handler.js';
import { openQueryPool } from '../shared/queries/query-pool.js';
import { repeat } from '../shared/repeat.js';
import type { Host, Runtime } from '../shared/runtime.js';
import type { Leases } from '../shared/scheduler.js';
import { CollectRole } from './collect/collect-role.js';
import { Forwarder } from './collect/forwarder.js';
import { ConfigReporter, REPORT_CONFIG_EVERY_MS } from './config-reporter.js';
import { DetectRole } from './detect/detect-role.js';
import { openTopics } from './messages/topics.js';
import { type Role, type RoleOptions, selectSources } from './roles.js';
import { clusterBackend, sharedTable } from './serve/cluster-backend.js';
import type { Services } from './services.js';
import { clusterRecordChecker } from './state/record-checker.js';
import { openSharedTables } from './state/shared-tables.js';

/** How long a stop waits for Kafka to take what has been read. */
const DRAIN_MS = 3 * SECOND_MS;
const TOKEN_CHECK_MS = 10 * SECOND_MS;

type ServiceClients = Omit<Services, 'topics'>;

/** The runtime of one cluster process: it runs that process's roles, and stays up while Kafka or Redis is down. */
export class Cluster implements Runtime {
  readonly backend: Backend | undefined;
  readonly tokens: TokenTable;
  readonly ingestHandler: IngestHandler;
  readonly leases: Leases;
  private readonly drainDeadline = new AbortController();
  private services: Services | undefined;
  private controlPushes: PushHandler | undefined;
  private detect: DetectRole | undefined;
  private collect: CollectRole | undefined;

  static async open(host: Host, options: RoleOptions, kafka: KafkaConfig, redisConfig: RedisConfig): Promise<Cluster> {
    const { log, config } = host;
    const archive = openArchive(config(), log);
    host.onStop(() => archive.close());
    const redis = await connectRedis(redisConfig, log);
    host.onStop(() => redis.close());
    const broker = await connectKafka(kafka, log);
    host.onStop(() => broker.close());
    const shared = openSharedTables(redis);
    const consoleAddress = options.roles.includes('serve') ? host.consoleAddress : () => config().publicUrl;
    const clients = { broker, producer: broker.producer(), redis, shared, archive, log, config, consoleAddress };
    return new Cluster(host, options, kafka, clients);
  }

  private constructor(
    private readonly host: Host,
    private readonly options: RoleOptions,
    private readonly kafka: KafkaConfig,
    private readonly clients: ServiceClients,
  ) {
    host.stopping.addEventListener('abort', () => setTimeout(() => this.drainDeadline.abort(), DRAIN_MS).unref());
    this.tokens = sharedTable(clients.shared.tokens);
    const credentials = { tokens: this.tokens, sessions: sharedTable(clients.shared.sessions) };
    this.backend = this.has('serve')
      ? clusterBackend(() => requireStarted(this.services), credentials, openQueryPool(host))
      : undefined;
    this.leases = clients.redis;
    this.ingestHandler = this.createIngestHandler();
  }

  get isReady(): boolean {
    const { broker, redis } = this.clients;
    // A collector works without Redis, so a load balancer should keep sending it pushes.
    if (this.options.roles.join() === 'collect') return broker.isUp && this.collect !== undefined;
    return broker.isUp && redis.isUp && (this.detect?.isUp ?? true);
  }

  async watch(): Promise<void> {
    const { host, clients, drainDeadline } = this;
    const services = { ...clients, topics: await openTopics(clients.broker, this.kafka, host) };
    const forwarder = new Forwarder(services, { signal: drainDeadline.signal });
    forwarder.ended.catch(this.fail);
    host.onStop(() => forwarder.close());
    const checkRecords = clusterRecordChecker(services);
    this.controlPushes = new PushHandler(
      { sender: forwarder, config: host.config, observe: () => {}, checkRecords },
      [],
    );
    this.services = services;

    if (this.has('detect') || this.has('serve')) await assertSamePartitions(services, host.stopping);
    if (this.has('serve')) host.onStop(repeat(TOKEN_CHECK_MS, () => this.makeAdminToken(), this.failUnlessDown));
    const reporter = new ConfigReporter(services, host, this.options);
    host.onStop(repeat(REPORT_CONFIG_EVERY_MS, () => reporter.report(), this.failUnlessDown));
    if (this.has('detect')) {
      const detect = new DetectRole(services, host.stopping);
      this.detect = detect;
      host.onStop(() => detect.close());
      await detect.start();
    }
    if (this.has('collect')) await this.startCollecting(services);
  }

  async reload(): Promise<void> {
    await Promise.all([this.detect?.reload(), this.collect?.reload()]).catch(this.fail);
  }

  private has(role: Role): boolean {
    return this.options.roles.includes(role);
  }

  /** Resolves once this process is collecting, or is standing by for another collector's data folder. */
  private startCollecting(services: Services): Promise<void> {
    const { host, options, drainDeadline } = this;
    return new Promise((resolve, reject) => {
      const collecting = { services, selection: options.sources, signal: drainDeadline.signal, onFailure: this.fail };
      const starting = CollectRole.open(collecting, host.stopping, resolve).then(async (collect) => {
        this.collect = collect;
        await collect.start();
      });
      starting.then(resolve, (error) => {
        reject(error);
        this.fail(error);
      });
      host.onStop(() => starting.catch(() => {}).then(() => this.collect?.close()));
    });
  }

  /** Any process accepts control records, which need no saved position. Only a store's collector accepts its lines. */
  private createIngestHandler(): IngestHandler {
    const { host, options } = this;
    const isBehind = (): boolean => (this.collect?.ingestion.pushes ?? this.controlPushes)?.isBehind ?? true;
    return {
      get isBehind() {
        return isBehind();
      },
      pushSource: (store) => {
        const own = this.has('collect')
          ? pushSourceOf(selectSources(host.config(), options.sources), store)
          : undefined;
        return own ?? (pushSourceOf(host.config(), store) && { elsewhere: true });
      },
      controlSecrets: () => controlSecretsOf(host.config()),
      ingestEvents: async (store, pushed) => requireStarted(this.collect).ingestion.pushes.ingestEvents(store, pushed),
      countRefusal: async (store, reason) => requireStarted(this.collect).ingestion.pushes.countRefusal(store, reason),
      ingestControl: async (pushed) =>
        (this.collect?.ingestion.pushes ?? requireStarted(this.controlPushes)).ingestControl(pushed),
    };
  }

  /** Runs periodically, in case Redis loses the tokens. The lease keeps two processes from making one each. */
  private async makeAdminToken(): Promise<void> {
    if (await this.clients.redis.tryLease('admin-token', TOKEN_CHECK_MS)) await ensureAdmin(this.tokens, this.host.log);
  }

  /** Errors during shutdown are ignored: the interrupted work is done again at the next start. */
  private readonly fail = (error: unknown): void => {
    if (!this.host.stopping.aborted) this.host.onFailure(error);
  };

  private readonly failUnlessDown = (error: unknown): void => {
    if (!(error instanceof RedisDown || error instanceof HttpError)) this.fail(error);
  };
}

function requireStarted<Part>(part: Part | undefined): Part {
  if (!part) throw retryableError(503, 'this process is not at work yet');
  return part;
}

/** Refuses a changed partition count, which would move spaces to shards without their state. Waits for Redis. */
async function assertSamePartitions({ redis, topics }: Services, stopping: AbortSignal): Promise<void> {
  const count = topics.partitions.length;
  for (; ; await pause(SECOND_MS, [stopping])) {
    stopping.throwIfAborted();
    const first = await redis
      .shared<number>('cluster')
      .setIfAbsent('partitions', count)
      .catch((error) => {
        if (!(error instanceof RedisDown)) throw error;
      });
    if (first === count) return;
    if (first === undefined) continue;
    throw new UserError(
      `${topics.events} has ${count} partitions, but the state in Redis was made for ${first}. ` +
        'To start anew with this count, set another kafka.topicPrefix and redis.keyPrefix.',
    );
  }
}
