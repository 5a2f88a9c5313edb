import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { DiskBlobStore } from '../../src/adapters/blob-stores/disk.js';
import { openDataFolder } from '../../src/adapters/lmdb/data-folder.js';
import { snapshotName } from '../../src/archive/formats/file-names.js';
import { encodeSnapshot } from '../../src/archive/formats/snapshot.js';
import { artifactory, router } from '../collectors/formats/lines.js';
import { ordinaryLines } from '../support/board-log.js';
import { folderWith, spoor } from '../support/cli.js';
import { configure, startDaemon, until } from '../support/daemon.js';
import { startReceiver } from '../support/receiver.js';

const FILES = {
  'dav.log': ordinaryLines(5).join(''),
  'art/request.log': `${artifactory('PUT /libs/a', 201)}\n`,
  'art/router.log': JSON.stringify(router('PUT', '/artifactory/libs/a')),
  'empty.log': '',
  'misspelt.jsonl': '{"time":"2026-03-04T10:00:00Z","type":"stop","store":"DAV","prefix":"/a/"}\n',
  'prose.log': 'This is no log.\n'.repeat(3),
  'control.jsonl': '{"time":"2026-03-04T10:00:00Z","type":"heartbeat"}\n',
};

async function check(config: object, ...flags: string[]) {
  const cwd = folderWith(FILES);
  configure(cwd, config);
  const { status, stdout, stderr } = await spoor(['check', '--config', 'spoor.yaml', ...flags], { cwd });
  return { status, stderr, cwd, lines: stdout.replaceAll(cwd, '.').trimEnd().split('\n') };
}

describe('spoor check', () => {
  it('shows the warnings about the feed', async () => {
    const stores = { dav: { sources: [{ file: 'dav.log' }] } };
    const { status, lines } = await check({ stores, control: [{ file: 'misspelt.jsonl' }] });
    expect([status, lines]).toEqual([
      0,
      expect.arrayContaining([expect.stringMatching(/^warning control: .*"dav"\.$/)]),
    ]);
  });

  it.each([
    ['by its format', { format: 'combined' }],
    ['by its log', {}],
  ])('refuses {run} for a store whose runs nothing names, %s', async (_, options) => {
    const dav = { sources: [{ file: 'dav.log' }], claims: [{ prefix: '/out/{run}/' }], ...options };
    const { status, lines, stderr } = await check({ stores: { dav } });
    expect([status, lines.join() + stderr]).toEqual([2, expect.stringContaining('nothing in this config names a run')]);
  });

  it('tries each source and webhook, and stores nothing', async () => {
    const receiver = await startReceiver();
    const { status, lines, cwd } = await check({
      stores: {
        dav: { sources: [{ file: 'dav.log' }, { file: 'empty.log' }, { push: { token: 'a-token-for-tests' } }] },
      },
      control: [{ file: 'control.jsonl' }],
      outputs: [{ webhook: receiver.url }],
    });
    expect(lines).toEqual([
      'ok      spoor.yaml: valid',
      'ok      dataDir: ./data',
      'ok      store dav, dav.log: read 5 records as combined',
      'warning store dav, empty.log: there is nothing to read yet',
      'ok      store dav, push: will take POST /ingest/dav',
      'ok      control, control.jsonl: read 1 record',
      'ok      output webhook: took a health.test message',
    ]);
    expect(status).toBe(0);
    expect(receiver.requests).toMatchObject([{ body: { type: 'health.test', data: { test: true } } }]);
    expect(existsSync(join(cwd, 'data'))).toBe(false);
  });

  it('names everything that fails, and keeps the URL of a webhook to itself', async () => {
    const receiver = await startReceiver((response) => response.writeHead(404).end());
    const { status, lines, stderr } = await check({
      dataDir: 'dav.log/data',
      stores: { dav: { sources: [{ file: 'none.log' }, { file: 'prose.log' }] } },
      outputs: [{ webhook: `${receiver.url}/open-sesame` }],
    });
    expect(lines.slice(1)).toEqual([
      expect.stringMatching(/^failed {2}dataDir: cannot use /),
      expect.stringMatching(/^failed {2}store dav, none.log: /),
      expect.stringMatching(
        /^failed {2}store dav, prose.log: read 3 records and no event: 3 rejected; .* line 1 of .*prose.log: /,
      ),
      'failed  output webhook: did not take a health.test message (HTTP 404)',
    ]);
    expect([status, stderr]).toEqual([2, 'spoor: 4 of 5 checks failed.\n']);
  });

  it("fails if the engine's snapshot is damaged or gone, since the daemon would not start", async () => {
    const dataDir = folderWith();
    await (await openDataFolder(dataDir)).close();
    const verdict = async () =>
      (await check({ dataDir, stores: { dav: { sources: [{ file: 'dav.log' }] } } })).lines[1];
    expect(await verdict()).toMatch(/^ok/);
    mkdirSync(join(dataDir, 'journal/engine'), { recursive: true });
    expect(await verdict()).toMatch(/^failed .*state-snapshots is damaged: it is missing/);
    const name = snapshotName({ entry: 0, writtenAt: 1, series: 'abcdef01', step: 0 });
    const [snapshots, whole] = [new DiskBlobStore(dataDir), await encodeSnapshot({ entry: 0 }, [])];
    await snapshots.put('state-snapshots', name, whole);
    expect(await verdict()).toMatch(/^ok/);
    await snapshots.put('state-snapshots', name, whole.subarray(0, -1));
    expect(await verdict()).toContain(`state-snapshots is damaged: ${name}`);
  });

  it('names the one snapshot file that was deleted, and passes beside a daemon that has them all', async () => {
    const cwd = folderWith(FILES);
    configure(cwd, { dataDir: 'data', stores: { dav: { sources: [{ file: 'dav.log' }] } } });
    const checked = () => spoor(['check', '-c', 'spoor.yaml'], { cwd });
    const daemon = await startDaemon(cwd);
    await until(async () => (await daemon.get('/status')).stores.dav.events === 5);
    expect((await checked()).stdout).toMatch(/^ok +dataDir/m);
    await daemon.stop();

    const folder = join(cwd, 'data/state-snapshots');
    const last = readdirSync(folder).sort().at(-1);
    rmSync(join(folder, last));
    expect(await checked()).toMatchObject({ status: 2, stdout: expect.stringContaining(`${last} is missing`) });
  });

  it('only warns of a control file that nobody has written yet', async () => {
    const stores = { dav: { sources: [{ file: 'dav.log' }] } };
    const awaited = await check({ stores, control: [{ file: 'later.jsonl' }] });
    expect(awaited.status).toBe(0);
    expect(awaited.lines).toContainEqual(expect.stringMatching(/^warning control, later.jsonl: .* the daemon waits/));
    expect((await check({ stores, control: [{ file: 'prose.log' }] })).status).toBe(2);
  });

  it('fails sources that would count twice, and passes two logs that it can pair', async () => {
    const overlapping = await check({ stores: { dav: { sources: [{ file: 'dav.log' }, { file: 'dav.*' }] } } });
    expect(overlapping.lines.at(-1)).toMatch(/^failed .* dav.log is matched by both dav.log and dav.\*/);

    const sources = [{ file: 'art' }];
    expect(await check({ stores: { art: { sources } } })).toMatchObject({ status: 0 });
    const mended = await check({ stores: { art: { sources, secondaryTo: 'artifactory' } } });
    expect(mended).toMatchObject({ status: 0 });
    expect(mended.lines.at(-1)).toMatch(/read 2 records .*: 1 used, 1 ignored /);
  });

  it('only validates with --offline', async () => {
    const receiver = await startReceiver();
    const config = { stores: { dav: { sources: [{ file: 'none.log' }] } }, outputs: [{ webhook: receiver.url }] };
    expect(await check(config, '--offline')).toMatchObject({ status: 0, lines: ['ok      spoor.yaml: valid'] });
    expect((await check({ ...config, alertAt: 'often' }, '--offline')).status).toBe(2);
    expect(receiver.requests).toEqual([]);
  });
});
