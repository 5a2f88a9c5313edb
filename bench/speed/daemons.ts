import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { stringify } from 'yaml';
import { UserError } from '../../model/errors.js';
import { freePort } from '../free-port.js';
import { run, type Spoor, startSpoor, type Usage } from './processes.js';
import { FLEET } from './traffic.js';

const STORE = 'dav';
export const WITH_FLEET = { fleet: { addresses: [FLEET] } };

const SERVICES = fileURLToPath(new URL('../../../scripts/services.js', import.meta.url));
const TOKEN = 'admin-token-of-the-benchmark';
const POLL_MS = 500;
/** The first listing of 10,000 files shows no progress, and takes minutes on a busy machine. */
const MAX_STALLED_MS = 600_000;

/** The processes of one deployment, on loopback. */
export class Deployment {
  private url = '';
  private processes: Spoor[] = [];

  private constructor(
    private readonly cwd: string,
    private readonly roles: string[],
  ) {}

  /** With no roles it is one embedded daemon. The last role answers the API. */
  static async start(parent: string, log: string, more: object = {}, roles: string[] = []): Promise<Deployment> {
    const cwd = mkdtempSync(join(parent, 'daemon-'));
    const config = { listen: '127.0.0.1:0', stores: { [STORE]: { sources: [{ file: log }] } }, ...more };
    writeFileSync(join(cwd, 'spoor.yaml'), stringify(config));
    const deployment = new Deployment(cwd, roles);
    await deployment.launch();
    return deployment;
  }

  /** Kills its processes and starts them again. Gives the time from their start until it is ready. */
  async msToRecover(): Promise<number> {
    for (const { child } of this.processes) child.kill('SIGKILL');
    await Promise.allSettled(this.processes.map(({ ended }) => ended));
    const start = performance.now();
    await this.launch();
    return performance.now() - start;
  }

  get pids(): (number | undefined)[] {
    return this.processes.map(({ child }) => child.pid);
  }

  get(path: string): Promise<Response> {
    return fetch(`${this.url}/api/v1${path}`, { headers: { authorization: `Bearer ${TOKEN}` } });
  }

  /** Waits until this many events are durably taken in. */
  waitForEvents(count: number): Promise<void> {
    return this.waitFor('take in the log', async () => {
      const status = (await (await this.get('/status')).json()) as { stores?: Record<string, { events: number }> };
      const events = Object.values(status.stores ?? {}).reduce((sum, store) => sum + store.events, 0);
      return { isDone: events >= count, progress: events };
    });
  }

  /** Gives what all its processes have used together, from their start. */
  async stop(): Promise<Usage> {
    for (const { child } of this.processes) child.kill('SIGTERM');
    const all = await Promise.all(this.processes.map(({ ended }) => ended));
    const total = (key: keyof Usage): number => all.reduce((sum, usage) => sum + usage[key], 0);
    return { cpuSeconds: total('cpuSeconds'), peakMiB: total('peakMiB') };
  }

  private async launch(): Promise<void> {
    const { cwd, roles } = this;
    const flags = roles.length > 0 ? roles.map((role) => ['--role', role, '--data-dir', role]) : [[]];
    const env = { SPOOR_ADMIN_TOKEN: TOKEN };
    this.processes = flags.map((own) => startSpoor(['run', '--config', 'spoor.yaml', ...own], { cwd, env }));
    await this.waitFor('start', async () => {
      this.url = /"url":"(http:\/\/127\.0\.0\.1:\d+)"/.exec(this.processes.at(-1)?.log() ?? '')?.[1] ?? '';
      return { isDone: this.url !== '' && (await fetch(`${this.url}/readyz`)).ok };
    });
  }

  private async waitFor(what: string, probe: () => Promise<{ isDone: boolean; progress?: number }>): Promise<void> {
    let last = { progress: undefined as number | undefined, at: Date.now() };
    while (Date.now() - last.at < MAX_STALLED_MS && this.processes.every(({ child }) => child.exitCode === null)) {
      const { isDone, progress } = await probe().catch(() => ({ isDone: false, progress: last.progress }));
      if (isDone) return;
      if (progress !== last.progress) last = { progress, at: Date.now() };
      await sleep(POLL_MS);
    }
    await this.stop();
    throw new UserError(
      `spoor run did not ${what}:\n${this.processes.map(({ log }) => log().slice(-1000)).join('\n')}`,
    );
  }
}

/** Runs `work` with a Kafka and a Redis of its own, and gives it their part of a config. */
export async function withServices<Result>(folder: string, work: (config: object) => Promise<Result>): Promise<Result> {
  const [kafka, redis] = [await freePort(), await freePort()];
  const args = ['kafka', 'redis', '--dir', join(folder, 'services'), '--kafka', `${kafka}`, '--redis', `${redis}`];
  try {
    await run(process.execPath, [SERVICES, 'start', ...args]);
    return await work({ kafka: { brokers: [`127.0.0.1:${kafka}`] }, redis: { url: `redis://127.0.0.1:${redis}` } });
  } finally {
    await run(process.execPath, [SERVICES, 'stop', ...args]);
  }
}
