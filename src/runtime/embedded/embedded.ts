import type { StateRow } from '../../../model/state.js';
import { SECOND_MS } from '../../../model/time.js';
import { openDataFolder } from '../../adapters/lmdb/data-folder.js';
import { type StateStore, tableOf } from '../../adapters/state-store.js';
import { type Archive, openArchive } from '../../archive/write/archive.js';
import { daemonSettingsOf, settingsOf, silenceLimitsOf } from '../../config/config.js';
import type { Engine } from '../../engine/engine.js';
import { Outbox } from '../../outputs/outbox.js';
import { createOutputs } from '../../outputs/outputs.js';
import type { Backend, SessionTable, TokenTable } from '../../server/api/backend.js';
import { drillTable } from '../../server/api/drills.js';
import type { IngestHandler } from '../../server/api/ingest-handler.js';
import { journalEntriesIn } from '../shared/commit/commit.js';
import { Totals } from '../shared/commit/totals.js';
import { type ConfigDigest, configChange } from '../shared/config-audit.js';
import { passTable } from '../shared/content-passes.js';
import { ensureAdmin } from '../shared/grants.js';
import { BudgetCheck } from '../shared/health/budget-check.js';
import { clockChecks } from '../shared/health/clock-checks.js';
import { contentChecks } from '../shared/health/content-checks.js';
import { doubtCheck } from '../shared/health/doubt-check.js';
import { drillChecks } from '../shared/health/drill-checks.js';
import { EngineChecks } from '../shared/health/engine-checks.js';
import { feedChecks } from '../shared/health/feed-checks.js';
import { HealthMonitor, healthCheckPauseMs } from '../shared/health/health-monitor.js';
import { reloadCheck } from '../shared/health/reload-check.js';
import { SourceChecks } from '../shared/health/source-checks.js';
import { WayChecks } from '../shared/health/way-checks.js';
import { Ingestion } from '../shared/ingest/ingestion.js';
import { warningsAbout } from '../shared/ingest/receipt-warnings.js';
import { pruneArchive, startMaintenance } from '../shared/maintenance.js';
import { openQueryPool } from '../shared/queries/query-pool.js';
import { repeat } from '../shared/repeat.js';
import type { Host, Runtime } from '../shared/runtime.js';
import { buildStatus } from '../shared/status.js';
import { LocalTransport } from '../shared/transport/local-transport.js';
import { DurableEngine } from './durable-engine.js';
import { embeddedBackend, storedRecords, storedTable } from './embedded-backend.js';
import { Processor } from './processor.js';

/** With the wait for open requests, this leaves the last snapshot three of the ten seconds that Docker allows. */
const DRAIN_ALERTS_MS = 4 * SECOND_MS;
const DIGEST_ROW = { table: 'config-digest', key: '' };

/** The default runtime: everything from sources to outputs in one process, on one data folder. */
export class Embedded implements Runtime {
  readonly backend: Backend;
  readonly tokens: TokenTable;
  readonly ingestHandler: IngestHandler;
  readonly isReady = true;
  private readonly transport = new LocalTransport();
  private readonly totals: Totals;
  private readonly outbox: Outbox;
  private readonly ingestion: Ingestion;
  private readonly health: HealthMonitor;
  private configDigest: ConfigDigest | undefined;

  /** `schedule` runs the health checks. A simulation gives its own, to run them by its clock. */
  static async open(host: Host, schedule = repeat): Promise<Embedded> {
    const config = host.config();
    const { state, raiseFormat, close } = await openDataFolder(config.dataDir);
    host.onStop(close);
    const archive = openArchive(config, host.log);
    host.onStop(() => archive.close());
    const saved = await state.load('daemon');
    const [settings, entries] = [settingsOf(config), journalEntriesIn(saved)];
    const durable = await DurableEngine.open({ dataDir: config.dataDir, state, archive, settings, entries });
    host.onStop(() => durable.close());
    await raiseFormat();
    const embedded = new Embedded(host, state, archive, durable.engine, schedule, saved);
    await embedded.start(durable);
    return embedded;
  }

  private constructor(
    private readonly host: Host,
    state: StateStore,
    private readonly archive: Archive,
    private readonly engine: Engine,
    private readonly schedule: typeof repeat,
    saved: StateRow[],
  ) {
    this.totals = new Totals(saved);
    this.configDigest = tableOf<ConfigDigest>(saved, DIGEST_ROW.table).get(DIGEST_ROW.key);
    this.outbox = new Outbox({ state, log: host.log, onFailure: host.onFailure }, saved);
    this.ingestion = new Ingestion(host, this.transport, state, saved, async (records) =>
      warningsAbout(records, engine.feedWarnings()),
    );
    this.health = new HealthMonitor(host, state, this.outbox, saved);
    this.ingestHandler = this.ingestion.pushes;
    this.tokens = storedTable('api-tokens', state, saved);
    const sessions: SessionTable = storedTable('api-sessions', state, saved);

    const { transport, totals, outbox, ingestion, health, tokens } = this;
    const status: Backend['status'] = async () =>
      buildStatus(host.config(), { engine, totals, outbox, sources: ingestion.sources(), problems: health.problems() });
    this.backend = embeddedBackend({
      engine,
      transport,
      outbox,
      tokens,
      sessions,
      records: storedRecords(state, saved),
      silenceLimits: () => silenceLimitsOf(host.config()),
      accessOf: (store) => host.config().stores[store]?.access,
      status,
      content: archive.content,
      queries: openQueryPool(host),
    });
  }

  async watch(): Promise<void> {
    const { host, engine, ingestion, archive } = this;
    const budgetCheck = new BudgetCheck();
    const wayChecks = new WayChecks(this.backend);
    const sourceChecks = new SourceChecks();
    const engineChecks = new EngineChecks(engine.coverage(), Date.now());
    const checkHealth = async (): Promise<void> => {
      const drills = await drillTable(this.backend).load();
      const [config, now] = [host.config(), Date.now()];
      const coverage = engine.storeCounts();
      const warnings = engine.feedWarnings(coverage);
      const checks = [
        ...sourceChecks.run(ingestion.sources(), this.totals, config, now),
        ...engineChecks.run(coverage, config, now),
        budgetCheck.run(engine.dropped(), now),
        reloadCheck(host.reloadFailure()),
        doubtCheck(coverage, config),
        ...clockChecks(warnings, now),
        ...drillChecks(drills, config, now),
        ...feedChecks(warnings, config, now),
        ...(await wayChecks.run(config, now)),
        ...contentChecks(await passTable(this.backend).load(), config, now),
      ];
      return this.health.update(checks, now);
    };
    // Alerts link to the port, and a free one has only now been chosen.
    if (host.config().listen.port === 0) await this.configureOutputs();
    host.onStop(() => ingestion.stop());
    await ingestion.start();
    host.onStop(this.schedule(() => healthCheckPauseMs(host.config()), checkHealth, host.onFailure));
    host.onStop(startMaintenance(() => pruneArchive(archive, engine.incidents(), host), host.log));
  }

  async reload(): Promise<void> {
    await this.ingestion.stop();
    await this.configure();
    await this.ingestion.start();
  }

  private async start(durable: DurableEngine): Promise<void> {
    const { host, totals, outbox, transport } = this;
    await ensureAdmin(this.tokens, host.log);

    host.onStop(() => outbox.close(DRAIN_ALERTS_MS));
    const processor = new Processor({ durable, totals, outbox });
    const receiving = transport.receive((batches) => processor.process(batches));
    receiving.catch(host.onFailure);
    host.onStop(async () => {
      transport.close();
      await receiving;
      await processor.finish();
    });
    await this.configure();
  }

  private configureOutputs(): Promise<void> {
    const config = this.host.config();
    const context = { ...config, publicUrl: this.host.consoleAddress(), log: this.host.log };
    return this.outbox.configure(createOutputs(config.outputs, process.stdout, context));
  }

  private async configure(): Promise<void> {
    const config = this.host.config();
    await this.configureOutputs();
    const time = Date.now();
    const { digest = this.configDigest, entry } = configChange(config, this.configDigest, time) ?? {};
    this.configDigest = digest;
    await this.transport.send({
      entries: [...(entry ? [entry] : []), { kind: 'settings', settings: daemonSettingsOf(config), time }],
      checkpoints: [{ ...DIGEST_ROW, value: digest }],
    });
  }
}
