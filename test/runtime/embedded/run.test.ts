import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { appendFileSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { boardLines, ordinaryLines, START } from '../../support/board-log.js';
import { folderWith, jsonLines, spoor } from '../../support/cli.js';
import { configure, journalledEvents, launchDaemon, startDaemon, until } from '../../support/daemon.js';
import { startReceiver } from '../../support/receiver.js';

const stores = { dav: { sources: [{ file: 'dav.log*' }] } };

function setUp(lines: string[], config = {}) {
  const folder = folderWith({ 'dav.log': lines.join('') });
  configure(folder, { stores, ...config });
  return { folder, append: (more: string[]) => appendFileSync(join(folder, 'dav.log'), more.join('')) };
}

describe('spoor run', () => {
  it('alerts on standard output and by webhook, and marks only what was already in the log as historical', async () => {
    const receiver = await startReceiver();
    const { folder, append } = setUp(boardLines('/old/'), { outputs: [{ webhook: receiver.url }] });
    const daemon = await startDaemon(folder);
    const old = await until(() => receiver.of('incident.opened')[0]);
    expect(old.body.data).toMatchObject({ type: 'incident', historical: true, places: [{ prefix: '/old/' }] });

    append(boardLines('/new/', START + 7_200_000));
    const live = await until(() => receiver.requests.find(({ raw }) => raw.includes('/new/')));
    expect(live.body.data.historical).toBeUndefined();

    const { status, stdout } = await daemon.stop();
    expect(status).toBe(0);
    expect(jsonLines(stdout)).toEqual(receiver.requests.map(({ id, body }) => ({ id, ...body })));
  });

  it('keeps an alert for a receiver that is down, and sends it under the same id after a kill', async () => {
    const receiver = await startReceiver((response) => response.writeHead(503).end());
    // Each start takes another free port, which would otherwise be in the alert's link.
    const publicUrl = 'https://spoor.example.com';
    const { folder } = setUp(boardLines(), { publicUrl, outputs: [{ webhook: `${receiver.url}/open-sesame` }] });
    const first = await startDaemon(folder);
    await first.logged('could not deliver');
    expect((await first.get('/status')).outputs.webhook).toMatchObject({ sent: 0, failing: 'HTTP 503' });
    expect((await first.stop('SIGKILL')).stderr).not.toContain('open-sesame');

    const [refused] = receiver.requests.splice(0);
    receiver.answer = (response) => response.end();
    await startDaemon(folder);
    expect(await until(() => receiver.requests[0])).toMatchObject({ id: refused.id, raw: refused.raw });
  });

  it('goes on when the reader of standard output has gone', async () => {
    const receiver = await startReceiver();
    const { folder, append } = setUp([], { outputs: [{ webhook: receiver.url }] });
    const daemon = await startDaemon(folder);
    daemon.child.stdout.destroy();
    append(boardLines());
    await until(async () => (await daemon.get('/status')).outputs.stdout.failing && receiver.requests[0]);
    expect((await daemon.stop('SIGINT')).status).toBe(0);
  });

  it('goes on, and can be stopped, when nobody reads standard output', async () => {
    const receiver = await startReceiver();
    // Their health alerts are far more than a pipe holds.
    const names = Array.from({ length: 40 }, (_, n) => `${n}`.padEnd(20_000, '-'));
    const lost = Object.fromEntries(names.map((name) => [name, { sources: [{ file: 'lost.log' }] }]));
    const { folder } = setUp([], { stores: lost, health: { grace: '0s' }, outputs: [{ webhook: receiver.url }] });
    const daemon = await startDaemon(folder);
    daemon.child.stdout.pause();
    await until(() => receiver.requests.length === names.length);
    expect((await daemon.get('/status')).outputs.stdout.pending).toBeGreaterThan(0);
    daemon.child.kill();
    expect(await once(daemon.child, 'exit')).toEqual([0, null]);
  });

  it('shows totals, samples of rejects and sources for every store, across restarts', async () => {
    const lines = [...ordinaryLines(30), 'not a \u001b[2J request\n', ...ordinaryLines(5, START + 60_000)];
    const { folder } = setUp(lines, { stores: { ...stores, spare: {} } });
    const first = await startDaemon(folder);
    expect((await first.taken('dav', 35)).sources).toMatchObject([{ kind: 'file', name: 'dav.log*', errors: [] }]);
    await first.stop();
    expect((await (await startDaemon(folder)).get('/status')).stores).toMatchObject({
      dav: { events: 35, rejected: 1, rejectSamples: [{ line: 31, sample: 'not a \\u001b[2J request' }] },
      spare: { events: 0, rejected: 0 },
    });
  });

  it('makes an admin token at its first start, shows it once and stores only its hash', async () => {
    const { folder } = setUp([]);
    const env = { SPOOR_ADMIN_TOKEN: undefined };
    const first = await startDaemon(folder, env);
    const { adminToken: token } = await first.logged('admin token');
    await first.stop();
    expect(readFileSync(join(folder, 'data/state.mdb')).includes(token)).toBe(false);

    const second = await startDaemon(folder, env);
    expect((await second.request('/api/v1/status', { token })).status).toBe(200);
    expect(second.output.stderr).not.toContain('adminToken');
    await second.stop();
    expect((await (await startDaemon(folder)).request('/api/v1/status', { token })).status).toBe(401);
  });

  it('refuses a second daemon on the same data, and leaves no lock behind when killed', async () => {
    const { folder, append } = setUp([]);
    const first = await startDaemon(folder);
    expect(await launchDaemon(folder).ended).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/^spoor: another spoor is running on /),
    });
    append(ordinaryLines(3));
    await first.taken('dav', 3);
    await first.stop('SIGKILL');
    expect((await (await startDaemon(folder)).request('/readyz')).status).toBe(200);
  });

  it('says so when its port is taken', async () => {
    const { folder } = setUp([], { listen: new URL((await startReceiver()).url).host });
    expect(await launchDaemon(folder).ended).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/^spoor: cannot listen on port \d+ .*\n$/),
    });
  });

  it('reports damaged state and does not start, but starts with a damaged journal', async () => {
    const { folder } = setUp(ordinaryLines(3));
    await (await startDaemon(folder)).stop();
    rmSync(join(folder, 'data/journal/engine'), { recursive: true });
    const daemon = await startDaemon(folder);
    await daemon.logged('the journal is damaged');
    await daemon.stop();
    truncateSync(join(folder, 'data/state.mdb'), 8192);
    expect(await launchDaemon(folder).ended).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('is damaged'),
    });
  });

  it.each([
    // The journal's tail is in it, as base64.
    ['state.mdb', '1d', 16],
    // Names that do not compress make the journal's file the larger one.
    ['.blocks', '0s', 200],
  ])('ends with a clear message when %s cannot grow, and loses nothing', async (file, lateness, nameBytes) => {
    const nameOf = (line) => createHash('shake256', { outputLength: nameBytes }).update(line).digest('hex');
    const lines = ordinaryLines(10_000).map((line) => line.replace('tool', nameOf(line)));
    const { folder } = setUp(lines, { stores: { dav: { ...stores.dav, lateness } } });
    const { status, stderr } = await spoor(['run', '--config', 'spoor.yaml'], { cwd: folder, maxFileBlocks: 600 });
    expect(stderr.replace(/^\{.*\n/gm, '')).toMatch(new RegExp(`^spoor: cannot write \\S+${file}: .*\n$`));
    expect(status).toBe(2);
    expect((await (await startDaemon(folder)).taken('dav', 10_000)).events).toBe(10_000);
    expect(await journalledEvents(folder)).toHaveLength(10_000);
  });

  it('drops the oldest part of the journal when it is over its size', async () => {
    const { folder } = setUp(ordinaryLines(500), { retention: { size: '1kB' } });
    const first = await startDaemon(folder);
    await first.taken('dav', 500);
    await first.stop();
    await (await startDaemon(folder)).logged('dropped the oldest part');
    expect(readdirSync(join(folder, 'data/journal/engine')).join()).not.toMatch(/\b0{16}_\d+\.blocks/);
  });
});

describe('SIGHUP', () => {
  it('brings in new stores, outputs and settings, and reads nothing twice', async () => {
    const receiver = await startReceiver();
    const { folder, append } = setUp(ordinaryLines(10), { alertAt: 'critical' });
    const daemon = await startDaemon(folder);
    await daemon.taken('dav', 10);

    writeFileSync(join(folder, 'cache.log'), ordinaryLines(4).join(''));
    configure(folder, {
      stores: { ...stores, cache: { sources: [{ file: 'cache.log' }] } },
      outputs: [{ webhook: receiver.url }, { stdout: false }],
    });
    daemon.child.kill('SIGHUP');
    await daemon.logged('reloaded');
    append(boardLines('/shared/', START + 60_000));
    await until(() => receiver.of('incident.opened')[0]);
    await daemon.taken('dav', 34);
    expect((await daemon.get('/status')).stores).toMatchObject({ dav: { events: 34 }, cache: { events: 4 } });
    expect(daemon.output.stdout).toBe('');
  });

  it.each([
    [{ alertat: 'low' }, 'alertat: unknown key; did you mean "alertAt"?'],
    [{ dataDir: 'elsewhere' }, 'dataDir cannot change while spoor runs'],
  ])('with %j leaves the old config running, and says why', async (change, reason) => {
    const { folder, append } = setUp([]);
    const daemon = await startDaemon(folder);
    configure(folder, { stores, ...change });
    daemon.child.kill('SIGHUP');
    expect((await daemon.logged('did not reload')).reason).toContain(reason);
    append(ordinaryLines(3));
    await daemon.taken('dav', 3);
  });
});

describe('health alerts', () => {
  it('tell of a silent log once, not again after a restart, and once when it recovers', async () => {
    const receiver = await startReceiver();
    const { folder, append } = setUp(ordinaryLines(1), {
      health: { silence: '1500ms' },
      outputs: [{ webhook: receiver.url }],
    });
    const first = await startDaemon(folder);
    const silent = await until(() => receiver.of('health.')[0]);
    expect(silent.body).toMatchObject({ type: 'health.silent', data: { store: 'dav', source: 'dav.log*' } });
    await first.stop();

    const second = await startDaemon(folder);
    expect((await second.get('/status')).problems).toMatchObject([{ problem: 'silent', alert: silent.id }]);
    append(ordinaryLines(1, START + 5000));
    const next = await until(() => receiver.of('health.')[1]);
    expect(next.body).toMatchObject({ type: 'health.recovered', data: { problem: 'silent', alert: silent.id } });
  });

  it('tell of events that come out of order, which the status counts', async () => {
    const receiver = await startReceiver();
    const { folder, append } = setUp(ordinaryLines(10, START + 600_000), {
      health: { grace: '0s' },
      outputs: [{ webhook: receiver.url }],
    });
    const daemon = await startDaemon(folder);
    await daemon.taken('dav', 10);
    append(ordinaryLines(30));
    expect(await daemon.taken('dav', 40)).toMatchObject({ late: 30, faults: { count: 0 } });
    expect((await until(() => receiver.of('health.late')[0])).body.data.store).toBe('dav');
  });

  it('tell of a log that is not there, and of one that cannot be parsed', async () => {
    const receiver = await startReceiver();
    const { folder } = setUp([...ordinaryLines(20), ...Array(20).fill('something else\n')], {
      stores: { ...stores, lost: { sources: [{ file: 'lost.log' }] } },
      health: { grace: '0s' },
      outputs: [{ webhook: receiver.url }],
    });
    await startDaemon(folder);
    await until(() => ['unreadable', 'unparsed', 'blind'].every((kind) => receiver.of(`health.${kind}`).length === 1));
    expect(receiver.of('health.unreadable')[0].body.data.store).toBe('lost');
    expect(receiver.of('health.unparsed')[0].body.data.summary).toContain('50% of its latest lines');
  });
});
