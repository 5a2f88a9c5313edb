import { onTestFailed, vi } from 'vitest';
import { jsonLines, startSpoor } from './cli.js';
import { ADMIN_TOKEN } from './daemon.js';

export const CLUSTER_TIMEOUT_MS = 90_000;

/** Like `until`, for tests with several processes: it waits longer and polls less often. */
export function eventually<Value>(probe: () => Value | Promise<Value>) {
  return vi.waitUntil(probe, { timeout: CLUSTER_TIMEOUT_MS, interval: 150 });
}

/** Starts a cluster member on the folder's spoor.yaml without waiting for it. Its log is shown if the test fails. */
export function launch(cwd: string, ...flags: string[]) {
  const env = { SPOOR_ADMIN_TOKEN: ADMIN_TOKEN };
  const { child, output, ended } = startSpoor(['run', '--config', 'spoor.yaml', ...flags], { cwd, env });
  onTestFailed(() => console.error(`--- spoor run ${flags.join(' ')}\n${output.stderr}`));
  const last = (text: string) =>
    jsonLines(output.stderr.replace(/^[^{].*\n/gm, '')).findLast(({ msg }) => msg.includes(text));

  async function request(
    path: string,
    body?: string | object,
    headers = {},
    method = body === undefined ? 'GET' : 'POST',
  ) {
    const { url } = await eventually(() => last('listening'));
    const isJson = typeof body === 'object';
    return fetch(url + path, {
      method,
      headers: {
        authorization: `Bearer ${ADMIN_TOKEN}`,
        ...(isJson && { 'content-type': 'application/json' }),
        ...headers,
      },
      body: isJson ? JSON.stringify(body) : body,
    });
  }
  return {
    ...{ child, last, request },
    get: async (path: string) => (await request(`/api/v1${path}`)).json(),
    isReady: async () => (await request('/readyz')).ok,
    /** Returns the exit status. */
    async stop(signal: NodeJS.Signals = 'SIGTERM') {
      child.kill(signal);
      return (await ended).status;
    },
  };
}
export type Member = ReturnType<typeof launch>;
