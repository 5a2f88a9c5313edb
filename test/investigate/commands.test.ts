import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { extract } from 'tar';
import { describe, expect, it } from 'vitest';
import { writeBundle } from '../../src/investigate/bundle/write.js';
import { folderWith, jsonLines, spoor } from '../support/cli.js';
import { ADMIN_TOKEN, until } from '../support/daemon.js';
import { daemonWithBoard, MARKUP, SECRETS } from './daemon-with-board.js';

const SLOW = { timeout: 180_000 };
const CONFIG = ['--config', 'spoor.yaml'];

describe('spoor export', SLOW, () => {
  it('gives a bundle that verifies and replays in an empty folder, with the live findings and ids', async () => {
    const { folder, daemon, id } = await daemonWithBoard();
    const live = await daemon.get(`/incidents/${id}`);
    const cwd = folderWith();
    const file = join(cwd, 'case.tar.gz');
    const exported = await spoor(['export', id, ...CONFIG, '--out', file, '--json'], { cwd: folder });
    const { sha256, manifest } = JSON.parse(exported.stdout);
    await daemon.stop();
    rmSync(folder, { recursive: true });

    const env = { TMPDIR: folderWith() };
    const verified = await spoor(['verify', 'case.tar.gz', '--sha256', sha256], { cwd, env });
    expect(verified).toMatchObject({ status: 0, stdout: expect.stringContaining('gives the same incident') });
    const replayed = jsonLines((await spoor(['replay', '--bundle', 'case.tar.gz', '--json'], { cwd, env })).stdout);
    expect(replayed.find(({ type }) => type === 'incident')).toMatchObject({ id, findings: live.findings });
    for (const finding of live.findingRecords) expect(replayed).toContainEqual(finding);
    expect([readdirSync(cwd), readdirSync(env.TMPDIR)]).toEqual([['case.tar.gz'], []]);

    const unpacked = folderWith();
    await extract({ file, cwd: unpacked });
    const text = (name: string) => readFileSync(join(unpacked, name), 'utf8');
    const everything = gunzipSync(readFileSync(file)).toString();
    for (const secret of [...SECRETS, ADMIN_TOKEN]) expect(everything).not.toContain(secret);
    expect(text('report.html')).toContain('&lt;img src=x');
    expect(text('report.html')).not.toMatch(/<(?:img|script|link|a|iframe)\b|url\(|@import/);
    const events = jsonLines(text('events.jsonl'));
    expect(events).toHaveLength(26);
    expect(events[0]).toMatchObject({
      path: expect.stringContaining(MARKUP),
      logged: expect.stringContaining('MKCOL'),
    });
    const timeline = jsonLines(text('timesketch.jsonl'));
    expect(timeline).toHaveLength(26 + live.findings.length + 1);
    expect(timeline[0]).toMatchObject({
      datetime: '2026-03-04T09:59:59.000+00:00',
      timestamp_desc: 'Request logged',
      message: expect.stringContaining('ci@192.0.2.10 mkdir dav:/shared/'),
    });
    expect(text('timesketch.csv').trimEnd().split('\r\n')).toHaveLength(timeline.length + 1);

    // Whoever alters a bundle can also rewrite its manifest. The replay or the sender's digest then gives it away.
    const forged = join(cwd, 'forged.tar.gz');
    const paths = manifest.files.map(({ path }) => path);
    await writeBundle(unpacked, paths, { ...manifest, findings: [...manifest.findings, 'fnd_made_up'] }, forged);
    expect(await spoor(['verify', forged])).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('fnd_made_up'),
    });
    expect((await spoor(['verify', forged, '--no-replay', '--sha256', sha256])).status).toBe(1);
    writeFileSync(file, readFileSync(file).subarray(0, -100));
    expect(await spoor(['verify', file])).toMatchObject({ status: 1, stdout: expect.stringContaining('cut short') });
  });
});

describe('the commands with SPOOR_URL and no config', { timeout: 400_000 }, () => {
  it('print what they print with the config', async () => {
    const { folder, daemon, id } = await daemonWithBoard();
    const [cwd, short] = [folderWith({ 'strict.yaml': 'alertAt: critical\nclaimWait: 2m\n' }), id.slice(4, 10)];
    const env = { SPOOR_URL: daemon.url, SPOOR_TOKEN: ADMIN_TOKEN };
    const config = ['--config', join(folder, 'spoor.yaml')];
    for (const args of [
      ['trace', short],
      ['explain', 'dav:/shared/'],
      ['replay', short],
      ['replay', short, '--with', 'strict.yaml', '--json'],
      ['teardown', 'dav:/shared/', '--report-only'],
    ]) {
      const [remote, local] = await Promise.all([spoor(args, { cwd, env }), spoor([...args, ...config], { cwd })]);
      expect(remote, args.join(' ')).toEqual(local);
      expect(remote.stdout).toContain('/shared/');
    }
    const printed = await spoor(['trace', id, '--json', ...config]);
    expect(await (await daemon.request(`/api/v1/incidents/${id}/trace`)).text()).toBe(printed.stdout);

    const { file, sha256 } = JSON.parse((await spoor(['export', short, '--json'], { cwd, env })).stdout);
    expect(await spoor(['verify', file, '--sha256', sha256], { cwd })).toMatchObject({ status: 0 });
    expect((await spoor(['export', short], { cwd, env })).stderr).toContain('exists already');
    expect((await daemon.get(`/incidents/${id}`)).audit).toMatchObject([{ action: 'export', subject: sha256 }]);
    await spoor(['export', short, '--report'], { cwd, env });
    expect(readFileSync(join(cwd, `${id}.html`), 'utf8')).toContain('ci@192.0.2.10');
  });
});

describe('spoor trace and spoor teardown', SLOW, () => {
  it('work beside a running daemon, and record the stop only when asked to', async () => {
    const { folder: cwd, daemon, id } = await daemonWithBoard();
    const env = { SPOOR_URL: daemon.url, SPOOR_ADMIN_TOKEN: ADMIN_TOKEN };
    const run = (...args: string[]) => spoor([...args, ...CONFIG], { cwd, env });
    const json = async (...args: string[]) => JSON.parse((await run(...args, '--json')).stdout);

    expect(await json('trace', id)).toMatchObject({
      firstAuthor: 'ci@192.0.2.10',
      containment: { traces: { length: 13 } },
    });
    expect(await run('teardown', 'dav:/sharde/')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('no event'),
    });
    expect((await run('teardown', 'dav:/shared/', '--dry-run')).status).toBe(0);
    expect((await daemon.get('/status')).control.records).toBe(0);

    const recorded = await run('teardown', 'dav:/shared', '--time', '2026-03-04T12:00:00Z');
    expect(recorded).toMatchObject({ status: 1, stdout: expect.stringContaining('13 traces not deleted') });
    await until(async () => (await daemon.get('/status')).control.records === 1);
    const [surface] = (await daemon.get(`/incidents/${id}`)).surfaces;
    expect(await json('teardown', surface, '--report-only')).toMatchObject({
      stoppedAt: '2026-03-04T12:00:00.000Z',
      abilities: [{ op: 'mkdir', principal: 'ci', state: 'open' }],
    });
    expect((await daemon.get('/status')).control.records).toBe(1);
  });
});

describe('spoor exposure', SLOW, () => {
  it('exits with 1 if a named client is exposed, 0 if clean and 3 if unknown, with or without the daemon', async () => {
    const { folder, daemon, id } = await daemonWithBoard();
    const env = { SPOOR_URL: daemon.url, SPOOR_ADMIN_TOKEN: ADMIN_TOKEN };
    // The store `other` has never logged anything, which would leave every client unknown.
    const flags = ['--json', '--wait', '2m', '--store', 'dav'];
    const ask = async (args: string[], options: object) => {
      const { status, stdout } = await spoor(['exposure', ...flags, ...args], options);
      return [status, jsonLines(stdout)];
    };
    const [exposed, clean] = await Promise.all([
      ask(['192.0.2.12', '192.0.2.104'], { env }),
      ask([...CONFIG, '192.0.2.104'], { cwd: folder }),
    ]);
    expect(exposed).toMatchObject([1, [{ exposed: true, how: 'listed', incidents: [id] }, { exposed: false }]]);
    expect(clean).toMatchObject([0, [{ run: 'ci@192.0.2.104', exposed: false }]]);
    await daemon.stop();
    const unknown = await ask([...CONFIG, '192.0.2.104', 'nobody'], { cwd: folder });
    expect(unknown).toMatchObject([3, [{ exposed: false }, { run: 'nobody', exposed: 'unknown' }]]);
  });
});
