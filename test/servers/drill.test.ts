import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { CreateBucketCommand, ListObjectVersionsCommand, PutBucketVersioningCommand } from '@aws-sdk/client-s3';
import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { folderWith, jsonLines, spoor, startSpoor } from '../support/cli.js';
import { ADMIN_TOKEN, configure, startDaemon, until } from '../support/daemon.js';
import { startReceiver } from '../support/receiver.js';
import { davServer, OWNER } from './dav-server.js';
import { condaProgram, freePort } from './support/install.js';
import { MINIO_CREDENTIALS, startMinio } from './support/minio.js';

const DAV = 'dav_methods PUT DELETE MKCOL; dav_ext_methods PROPFIND;';
const UP_TO_OUTPUTS = ['write', 'log', 'parser', 'detectors', 'alert', 'output:stdout'];
const KEY = '0'.repeat(32);

const storeAt = (nginx, access = {}, more = {}) => ({
  sources: [{ file: nginx.accessLog }],
  access: { url: `${nginx.origin}/`, drill: '/drill/', ...access },
  ...more,
});

async function watch(config) {
  const cwd = folderWith();
  configure(cwd, config);
  const daemon = await startDaemon(cwd);
  const run = (...words: string[]) =>
    spoor(words, { cwd, env: { SPOOR_URL: daemon.url, SPOOR_ADMIN_TOKEN: ADMIN_TOKEN } });
  async function drill(store: string, ...flags: string[]) {
    const { status, stdout, stderr } = await run('drill', '--config', 'spoor.yaml', '--json', ...flags, store);
    const [result, ...more] = jsonLines(stdout);
    expect([result?.store, more, status], stderr).toEqual([store, [], result?.passed ? 0 : 1]);
    const failed = result.stages.filter(({ passed }) => !passed);
    return { ...result, failed: failed.map(({ name, detail, fix }) => `${name}: ${detail} ${fix}`) };
  }
  return { cwd, daemon, run, drill };
}

describe('a drill of a real nginx', () => {
  it('passes again and again on a governed store, pages nobody and leaves nothing', async () => {
    const nginx = await davServer(DAV);
    const [hook, pagerduty, alertmanager] = [await startReceiver(), await startReceiver(), await startReceiver()];
    const { daemon, run, drill } = await watch({
      stores: { dav: storeAt(nginx, {}, { claims: [{ prefix: '/builds/' }] }) },
      outputs: [{ webhook: hook.url }, { pagerduty: KEY, url: pagerduty.url }, { alertmanager: alertmanager.url }],
    });
    const dry = await run('drill', '-c', 'spoor.yaml', '--dry-run', 'dav');
    expect(dry.stdout).toContain(`PUT ${nginx.origin}/drill/spoor-drill-`);
    expect(readFileSync(nginx.accessLog, 'utf8')).toBe('');

    const first = await drill('dav');
    expect([first.failed, first.notes]).toEqual([[], []]);
    const outputs = ['output:webhook', 'output:pagerduty', 'output:alertmanager'];
    expect(first.stages.map(({ name }) => name).sort()).toEqual([...UP_TO_OUTPUTS, ...outputs, 'cleanup'].sort());
    const second = await run('drill', '-c', 'spoor.yaml', 'dav');
    expect(second).toMatchObject({ status: 0, stdout: expect.stringContaining('The drill of dav passed') });

    const pair = ['incident.opened', 'incident.resolved'];
    expect(hook.requests.map(({ body }) => body.type)).toEqual([...pair, ...pair]);
    expect(hook.requests[0].body.data).toMatchObject({ drill: first.id, test: true });
    expect(pagerduty.requests.map(({ body }) => body.event_action)).toEqual(['resolve', 'resolve']);
    expect(alertmanager.requests.flatMap(({ body }) => body)).toEqual([]);
    expect(readdirSync(join(dirname(nginx.accessLog), 'dav/drill'))).toEqual([]);
    for (const list of ['incidents', 'findings', 'surfaces']) expect((await daemon.get(`/${list}`)).items).toEqual([]);
    expect((await run('trace', '--json', 'dav:/drill/')).stdout).not.toMatch(/drill-actor|127\.0\.0\.1/);
    const [status] = jsonLines((await run('drill', '--status', '--json')).stdout);
    expect(status).toMatchObject({ store: 'dav', lastPassedAt: status.lastAt, last: { passed: true } });
  });

  it('fails at the stage that is broken, with its fix', async () => {
    const cases = {
      off: [`${DAV} access_log off;`, {}, {}, /^log: No request has come .* Turn the server's access log on/],
      format: [DAV, {}, { format: 'minio' }, /^parser: The parser rejected .*"format"/],
      sanctioned: [DAV, {}, { sanctions: [{ prefix: '/drill/' }] }, /^detectors: A sanction covers \/drill\//],
      paths: [DAV, { below: 'board/' }, {}, /^parser: .* the log has \/board\/drill\/.*access\.url/],
      refusing: ['', {}, {}, /^write: The PUT .* HTTP 405.*access\.owner/],
      undeletable: [
        'dav_methods PUT MKCOL;',
        {},
        {},
        /^cleanup: A delete got HTTP 405, so this may be left: \/drill\//,
      ],
      down: [DAV, {}, {}, /^output:pager: It did not take the alert: ECONNREFUSED.*receiver/],
    };
    const stores = {};
    for (const [name, [rules, { below = '' }, more]] of Object.entries(cases)) {
      const nginx = await davServer(rules);
      stores[name] = storeAt(nginx, { url: `${nginx.origin}/${below}` }, { lateness: '0s', ...more });
    }
    const down = { name: 'pager', webhook: `http://127.0.0.1:${await freePort()}/`, route: { stores: 'down' } };
    const hook = await startReceiver();
    const { drill } = await watch({ stores, outputs: [down, { webhook: hook.url }] });
    const timeoutOf = (name) => ({ off: '3s', format: '6s' })[name] ?? '60s';
    const names = Object.keys(cases);
    const results = await Promise.all(names.map((name) => drill(name, '--timeout', timeoutOf(name))));
    expect(results.map(({ failed }) => failed)).toEqual(names.map((name) => [expect.stringMatching(cases[name][3])]));
    await until(() => hook.of('health.drill').length === names.length);
    expect(hook.of('incident.').filter(({ body }) => !body.data.drill)).toEqual([]);
  });

  it('cleans up when it is interrupted, and after an earlier one that was killed', async () => {
    const nginx = await davServer(`${DAV} access_log off; create_full_put_path on;`);
    const { cwd, daemon } = await watch({ stores: { dav: storeAt(nginx) } });
    const folder = join(dirname(nginx.accessLog), 'dav/drill');
    const entries = () => (existsSync(folder) ? readdirSync(folder) : []);
    async function endWith(signal, earlier = []) {
      const env = { SPOOR_URL: daemon.url, SPOOR_ADMIN_TOKEN: ADMIN_TOKEN };
      const { child, ended } = startSpoor(['drill', '-c', 'spoor.yaml', 'dav'], { cwd, env });
      await until(() => entries().some((name) => !earlier.includes(name)));
      child.kill(signal);
      return ended;
    }
    await endWith('SIGKILL');
    expect(entries()).toHaveLength(1);
    expect(await endWith('SIGINT', entries())).toMatchObject({ status: 1, stdout: '' });
    expect([entries(), (await daemon.get('/stores/dav')).drill]).toEqual([[], undefined]);
  });

  it('runs on a schedule with its own credential, and its health alert ends once it passes', async () => {
    const nginx = await davServer('');
    const hook = await startReceiver();
    const access = { protocol: 'webdav', owner: OWNER, schedule: { drill: '* * * * * *' } };
    const { daemon } = await watch({
      stores: { dav: storeAt(nginx, access, { lateness: '0s' }) },
      outputs: [{ webhook: hook.url }],
    });
    const [{ body }] = await until(() => hook.of('health.drill').length > 0 && hook.of('health.drill'));
    expect(body.data).toMatchObject({ store: 'dav', summary: expect.stringContaining('failed at the stage write') });
    expect((await daemon.get('/stores/dav')).drill.lastPassedAt).toBeNull();

    await nginx.change(`${DAV} auth_basic dav;`);
    await until(() => hook.of('health.recovered').length > 0);
    expect((await daemon.get('/stores/dav')).drill.lastPassedAt).toEqual(expect.any(String));
    expect((await daemon.stop()).status).toBe(0);
    expect(readdirSync(join(dirname(nginx.accessLog), 'dav/drill'))).toEqual([]);
  });
});

describe('a drill of a real MinIO', () => {
  beforeAll(() => void condaProgram('minio-server', 'minio'));

  it('passes, and leaves no version behind', async () => {
    const [listen, port, token] = [`127.0.0.1:${await freePort()}`, await freePort(), 'push-secret-for-these-tests'];
    const { accessKeyId, secretAccessKey } = MINIO_CREDENTIALS;
    const owner = `${accessKeyId}:${secretAccessKey}`;
    const access = { url: `http://127.0.0.1:${port}/`, protocol: 's3', owner, drill: '/team/drill/' };
    const { daemon, drill } = await watch({ listen, stores: { objects: { sources: [{ push: { token } }], access } } });
    const audit = {
      MINIO_AUDIT_WEBHOOK_ENABLE_spoor: 'on',
      MINIO_AUDIT_WEBHOOK_ENDPOINT_spoor: `${daemon.url}/ingest/objects`,
      MINIO_AUDIT_WEBHOOK_AUTH_TOKEN_spoor: `Bearer ${token}`,
    };
    const { client, stop } = await startMinio(audit, port);
    onTestFinished(stop);
    await client.send(new CreateBucketCommand({ Bucket: 'team' }));
    await client.send(
      new PutBucketVersioningCommand({ Bucket: 'team', VersioningConfiguration: { Status: 'Enabled' } }),
    );

    const { failed, notes } = await drill('objects');
    expect([failed, notes]).toEqual([[], [expect.stringContaining('Only standard output')]]);
    const { Versions, DeleteMarkers } = await client.send(new ListObjectVersionsCommand({ Bucket: 'team' }));
    expect([Versions, DeleteMarkers]).toEqual([undefined, undefined]);
  });
});
