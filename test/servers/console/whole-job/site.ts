import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { folderWith, spoor } from '../../../support/cli.js';
import { ADMIN_TOKEN, configure } from '../../../support/daemon.js';
import { eventually, launch } from '../../../support/member.js';
import { startProvider } from '../../../support/oidc-provider.js';
import { startPrefixProxy } from '../../../support/prefix-proxy.js';
import { startReceiver } from '../../../support/receiver.js';
import { countLogs, FEED, LOGS } from './logs.js';

export interface Arrangement {
  config?: object;
  /** The flags of each process. The last one serves the API. */
  processes: string[][];
}

/** spoor behind a proxy, with single sign-on, a webhook that works and one that is down. Its logs are still empty. */
export async function startSite({ config, processes }: Arrangement) {
  const [proxy, chat, pager] = await Promise.all([
    startPrefixProxy(),
    startReceiver(),
    startReceiver((response) => response.writeHead(503).end()),
  ]);
  const provider = await startProvider(proxy.url);
  const folder = folderWith({ 'control.jsonl': FEED.join(''), 'dav.log': '', 'wiki.log': '' });
  const outputs = Object.entries({ chat, pager }).map(([name, { url }]) => ({ name, webhook: url }));
  const settings = {
    stores: {
      dav: { sources: [{ file: 'dav.log' }], sanctions: [{ prefix: '/queue/', principal: 'planner' }] },
      wiki: { sources: [{ file: 'wiki.log' }] },
    },
    control: [{ file: 'control.jsonl' }],
    ...{ outputs, publicUrl: proxy.url, oidc: provider.oidc },
    ...config,
  };
  configure(folder, settings);
  const members = processes.map((flags) => launch(folder, ...flags));
  const api = members.at(-1);
  for (const member of members) await eventually(member.isReady);
  proxy.targets = [api.last('listening').url];
  await eventually(async () => (await api.get('/status')).control.records === FEED.length);

  return {
    ...{ url: proxy.url, issuer: provider.issuer, folder, api, chat, pager, outputs },
    get: api.get,
    post: async (path: string, body = {}) => (await api.request(`/api/v1${path}`, body)).json(),

    /** Writes the logs, waits until every line has been judged, and counts them. */
    async writeLogs() {
      for (const [store, lines] of Object.entries(LOGS)) appendFileSync(join(folder, `${store}.log`), lines.join(''));
      for (const [store, { length }] of Object.entries(LOGS))
        await eventually(async () => (await api.get('/status')).stores[store].events >= length);
      return countLogs(folder);
    },

    async reload(change: object) {
      const reloads = async () => (await api.get('/audit?action=config')).total;
      const before = await reloads();
      configure(folder, { ...settings, ...change });
      for (const { child } of members) child.kill('SIGHUP');
      await eventually(async () => (await reloads()) === before + members.length);
    },

    /** Runs the CLI as on a laptop: with the address and a token, and no config. Returns what it prints. */
    async cli(words: string, cwd?: string) {
      const env = { SPOOR_URL: proxy.url, SPOOR_TOKEN: ADMIN_TOKEN };
      const { status, stdout, stderr } = await spoor(words.split(' '), { cwd, env });
      expect(status, `spoor ${words}: ${stdout}${stderr}`).toBe(0);
      return stdout;
    },
  };
}
export type Site = Awaited<ReturnType<typeof startSite>>;
