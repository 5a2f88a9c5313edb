import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { folderWith, spoor } from '../support/cli.js';
import { ADMIN_TOKEN, configure, startDaemon } from '../support/daemon.js';
import { davServer, OWNER } from './dav-server.js';

const allowing = (methods: string) => `dav_methods ${methods}; dav_ext_methods PROPFIND;`;

it('reports MKCOL open on a real nginx whose PUT was closed, and nothing once MKCOL is closed too', async () => {
  const dav = await davServer(allowing('PUT MKCOL DELETE'));
  const cwd = folderWith({ 'control.jsonl': '' });
  const access = { url: new URL('/', dav.url).href, protocol: 'webdav', credentials: { ops: OWNER }, rate: 1000 };
  configure(cwd, {
    stores: { dav: { sources: [{ file: dav.accessLog }], access } },
    control: [{ file: 'control.jsonl' }],
  });
  const daemon = await startDaemon(cwd);
  const requests = () => readFileSync(dav.accessLog, 'utf8').split('\n').length - 1;
  async function teardown(...flags: string[]) {
    await daemon.taken('dav', requests());
    const args = ['teardown', 'dav:/board/', '-c', 'spoor.yaml', '--json', ...flags];
    const { status, stdout } = await spoor(args, { cwd, env: { SPOOR_ADMIN_TOKEN: ADMIN_TOKEN } });
    return { status, ...JSON.parse(stdout) };
  }
  const notClosed = ({ probe }) => probe.ways.filter(({ state }) => state !== 'closed');

  for (const method of ['PUT', 'DELETE']) expect((await fetch(`${dav.url}soup`, { method })).ok).toBe(true);
  await dav.change(allowing('MKCOL DELETE'));
  const before = requests();
  expect(await teardown('--file', 'control.jsonl', '--dry-run', '--probe', dav.url)).toMatchObject({
    status: 0,
    requests: { length: 6 },
  });
  expect([requests(), readFileSync(`${cwd}/control.jsonl`, 'utf8')]).toEqual([before, '']);

  const half = await teardown('--file', 'control.jsonl', '--probe', dav.url);
  expect(half).toMatchObject({ status: 1, abilities: [{ op: 'write', state: 'closed' }] });
  expect(notClosed(half)).toMatchObject([{ way: 'directory', method: 'MKCOL', state: 'open' }]);
  expect(dav.entries()).toEqual([]);

  await dav.change(allowing('DELETE'));
  const whole = await teardown('--report-only', '--url', daemon.url, '--probe');
  expect(notClosed(whole)).toEqual([]);
  expect(whole).toMatchObject({ status: 0, held: true, open: [] });
  expect(whole.probes).toMatchObject([{ anonymous: true }, { account: 'ops' }]);
  expect((await daemon.get('/ways')).total).toBe(12);
});
