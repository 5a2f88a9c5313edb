import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

export { freePort } from '../../../bench/free-port.js';
export { condaProgram, debianPackages } from '../../../scripts/services/install.js';

const READY_WITHIN_MS = 60_000;
const STOP_WITHIN_MS = 10_000;
const MAX_OUTPUT_CHARS = 20_000;

/** A new folder that a server's unprivileged user can enter. */
export function serverFolder(name: string) {
  const folder = mkdtempSync(join(tmpdir(), `spoor-${name}-`));
  chmodSync(folder, 0o755);
  return folder;
}

export interface ServerOptions {
  command: string;
  args: string[];
  /** Added to this process's environment. */
  env?: Record<string, string>;
  cwd?: string;
  uid?: number;
  gid?: number;
  /** Asked until it is true. A rejection counts as false. */
  isReady(): Promise<boolean>;
}

/** For `isReady`: the URL answers with a 2xx status. */
export function answers(url: string) {
  return async () => (await fetch(url, { signal: AbortSignal.timeout(2000) })).ok;
}

/** Starts a server in the foreground and waits until it is ready. Throws, with its output, if it never is. */
export async function startServer({ command, args, env, isReady, ...options }: ServerOptions) {
  const child = spawn(command, args, {
    ...options,
    env: { ...process.env, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  let output = '';
  let hasEnded = false;
  const note = (text: unknown) => {
    output = `${output}${text}`.slice(-MAX_OUTPUT_CHARS);
  };
  child.stdout.on('data', note);
  child.stderr.on('data', note);
  const ended = once(child, 'exit')
    .catch(note)
    .then(() => {
      hasEnded = true;
    });

  async function stop() {
    child.kill('SIGTERM');
    const timer = setTimeout(() => child.kill('SIGKILL'), STOP_WITHIN_MS);
    await ended;
    clearTimeout(timer);
  }

  for (const deadline = Date.now() + READY_WITHIN_MS; !(await isReady().catch(() => false)); await sleep(50)) {
    if (!hasEnded && Date.now() < deadline) continue;
    const what = hasEnded ? 'ended before it was ready' : `was not ready in ${READY_WITHIN_MS / 1000} s`;
    await stop();
    throw new Error(`${command} ${what}:\n${output}`);
  }
  return { child, output: () => output, stop };
}
