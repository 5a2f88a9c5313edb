import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pino } from 'pino';
import { stringify } from 'yaml';
import { parseListing } from '../../src/archive/formats/file-names.js';
import { ENGINE_JOURNAL } from '../../src/archive/formats/journal-names.js';
import { filesToKeep, type Retention } from '../../src/archive/write/retention.js';
import { type Config, loadDaemonConfig } from '../../src/config/config.js';
import type { Message } from '../../src/outputs/message.js';
import { Embedded } from '../../src/runtime/embedded/embedded.js';
import { Daemon } from '../../src/runtime/shared/daemon.js';
import type { Status } from '../../src/server/api/schemas/status.js';
import { LOG_PATTERN } from './rotated-log.js';

const ALERTS_FILE = 'alerts.jsonl';
const DATA_FOLDER = 'data';
const WAIT_MS = 5;
/** The simulated time that passes in one wait. The daemon polls by that clock. */
const SIMULATED_WAIT_MS = 50;
const MAX_WAITS = 12_000;

/** The simulated wall clock. */
export interface SoakClock {
  now: number;
}

/** The bytes in the data folder, those of them in the archive, and those that it keeps only because incidents cite them. */
export interface FolderSizes {
  folderBytes: number;
  archiveBytes: number;
  citedBytes: number;
}

/** The real daemon on a data folder, in this process. It tails one log, and the rest go to its push handler. */
export class SoakedDaemon {
  private running: { daemon: Daemon; runtime: Embedded } | undefined;
  private failure: unknown;
  private reloads = 0;
  private pruned: { at: number; retention: Retention } | undefined;
  /** The daemon's own round of checks. It is run once a step, since each jump of the clock would look like a silence. */
  checkHealth = async (): Promise<void> => {};

  /** `settings` are more keys for the config. */
  constructor(
    private readonly folder: string,
    private readonly clock: SoakClock,
    private readonly settings: object = {},
  ) {}

  /** Returns how many milliseconds of processor time it took. */
  async start(): Promise<number> {
    globalThis.gc?.();
    const began = process.cpuUsage();
    const onFailure = (error: unknown): void => {
      this.failure ??= error;
    };
    const host = { log: pino({}, { write: () => {} }), stopping: new AbortController().signal, onFailure };
    const config = this.writeConfig();
    const daemon = new Daemon(config, host);
    await daemon.start(async (own) => {
      const runtime = await Embedded.open(own, (_pauseMs, work) => {
        this.checkHealth = work;
        return async () => {};
      });
      this.running = { daemon, runtime };
      return runtime;
    });
    this.pruned = { at: this.clock.now, retention: config.retention };
    const { user, system } = process.cpuUsage(began);
    return (user + system) / 1000;
  }

  /** `start`, with the archive pruned by the time it returns. A start only begins that, and a stop waits for it. */
  async startPruned(): Promise<number> {
    const startMs = await this.start();
    await this.stop();
    await this.start();
    return startMs;
  }

  async stop(): Promise<void> {
    await this.running?.daemon.stop();
    this.running = undefined;
    if (this.failure) throw this.failure;
  }

  async reload(): Promise<void> {
    this.reloads++;
    await this.running?.daemon.reload(this.writeConfig());
  }

  async push(target: 's3' | 'feed', lines: string[]): Promise<void> {
    if (lines.length === 0) return;
    const { ingestHandler } = this.runtime;
    const body = { kind: 'lines', content: Buffer.from(`${lines.join('\n')}\n`) } as const;
    const receipt = await (target === 'feed'
      ? ingestHandler.ingestControl(body)
      : ingestHandler.ingestEvents(target, body));
    if (receipt.rejected > 0) throw new Error(`${target} rejected a line: ${receipt.samples[0]?.reason}`);
  }

  status(): Promise<Status> {
    return this.runtime.backend.status();
  }

  /** Waits until the daemon has committed this many lines of the log that it tails, and fails if it counts more. */
  async untilTailed(lines: number): Promise<void> {
    const { stores } = await this.until(({ stores }) => (stores.dav?.events ?? 0) >= lines, `read ${lines} lines`);
    if (stores.dav?.events !== lines) throw new Error(`${lines} lines were written, and ${stores.dav?.events} counted`);
  }

  /** All that it has sent, once none is pending. */
  async messages(): Promise<Message[]> {
    await this.until(({ outputs }) => Object.values(outputs).every(({ pending }) => pending === 0), 'sent its alerts');
    const file = join(this.folder, ALERTS_FILE);
    const lines = existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : [];
    return lines.map((line) => JSON.parse(line) as Message);
  }

  sizes(): FolderSizes {
    const bytesIn = (folder: string): number =>
      readdirSync(folder, { recursive: true, encoding: 'utf8' }).reduce(
        (sum, name) => sum + (statSync(join(folder, name), { throwIfNoEntry: false })?.size ?? 0),
        0,
      );
    const data = join(this.folder, DATA_FOLDER);
    const archive = join(data, 'journal');
    return { folderBytes: bytesIn(data), archiveBytes: bytesIn(archive), citedBytes: this.citedBytes(archive) };
  }

  /** What the last pruning would have deleted if there were no incidents. */
  private citedBytes(archive: string): number {
    if (!this.pruned) return 0;
    const folder = join(archive, ENGINE_JOURNAL);
    const sizeOf = (name: string): number => statSync(join(folder, name), { throwIfNoEntry: false })?.size ?? 0;
    const files = parseListing(readdirSync(folder).map((name) => ({ name, bytes: sizeOf(name) })));
    const { kept } = filesToKeep(new Map([[ENGINE_JOURNAL, files]]), this.pruned.retention, [], this.pruned.at);
    return [...files.segments, ...files.snapshots].reduce((sum, file) => sum + (kept.has(file) ? 0 : file.bytes), 0);
  }

  private async until(isDone: (status: Status) => boolean, what: string): Promise<Status> {
    for (let waits = 0; waits < MAX_WAITS; waits++) {
      if (this.failure) throw this.failure;
      const status = await this.status();
      if (isDone(status)) return status;
      this.clock.now += SIMULATED_WAIT_MS;
      await sleep(WAIT_MS);
    }
    throw new Error(`the daemon has not ${what}`);
  }

  private get runtime(): Embedded {
    if (!this.running) throw new Error('the daemon is not running');
    return this.running.runtime;
  }

  private writeConfig(): Config {
    const file = join(this.folder, 'spoor.yaml');
    const sources = (): object[] => [{ push: {} }];
    const config = {
      dataDir: DATA_FOLDER,
      listen: '127.0.0.1:0',
      logLevel: 'error',
      feedSilence: '30m',
      stores: {
        dav: { sources: [{ file: LOG_PATTERN }], claims: [{ prefix: `/team-${this.reloads}/` }] },
        s3: { sources: sources() },
      },
      control: sources(),
      outputs: [{ file: ALERTS_FILE }, { stdout: false }],
      ...this.settings,
    };
    writeFileSync(file, stringify(config));
    return loadDaemonConfig(file);
  }
}
