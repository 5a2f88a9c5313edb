import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { runtimeSuite } from '../../runtime/shared/runtime-suite.js';
import { boardLines, ordinaryLines, START } from '../../support/board-log.js';
import { folderWith, spoor } from '../../support/cli.js';
import { ADMIN_TOKEN, configure } from '../../support/daemon.js';
import { eventually, launch, type Member } from '../../support/member.js';
import { startProvider } from '../../support/oidc-provider.js';
import { startReceiver } from '../../support/receiver.js';
import { boardWithNotes, fetchedOf, range } from '../board-with-notes.js';
import { davServer } from '../dav-server.js';
import { newPrefix } from '../redis/support.js';
import { startKafka } from '../support/kafka.js';
import { startRedis } from '../support/redis.js';

const LINES = ordinaryLines(30);
let kafka: Awaited<ReturnType<typeof startKafka>>;
let redis: Awaited<ReturnType<typeof startRedis>>;

beforeAll(async () => {
  kafka = await startKafka();
  redis = await startRedis();
});
beforeEach(async () => void (await Promise.all([kafka.start(), redis.start()])));
afterAll(() => Promise.all([kafka?.remove(), redis?.remove()]));

function config() {
  const prefix = newPrefix();
  return {
    kafka: { brokers: kafka.brokers, topicPrefix: prefix, partitions: 2, sessionTimeout: '6s' },
    redis: { url: redis.url, keyPrefix: prefix },
  };
}

function setUp() {
  const folder = folderWith({ 'dav.log': LINES.slice(0, 10).join('') });
  configure(folder, { ...config(), stores: { dav: { sources: [{ file: 'dav.log' }, { push: {} }] } } });
  return {
    folder,
    append: (from: number) => appendFileSync(join(folder, 'dav.log'), LINES.slice(from, from + 10).join('')),
  };
}

/** Waits for at least this many events, and gives how many there are. */
const taken = (server: Member, least: number) =>
  eventually(async () => {
    const events = (await server.get('/status')).stores?.dav.events;
    return events >= least && events;
  });

const EVERY_TURN = '*/2 * * * * *';

/** Two servers that each ran a job would get to six in three turns. */
async function expectOneATurn(count: () => number) {
  const turn = () => Math.floor(Date.now() / 2000);
  const [first, before] = [turn(), count()];
  await eventually(() => count() >= before + 6);
  expect(count() - before).toBeLessThanOrEqual(turn() - first + 1);
}

describe('a process for each role', { timeout: 300_000 }, () =>
  runtimeSuite({ config, processes: ['collect', 'detect', 'serve'].map((role) => ['--role', role]) }),
);

describe('a cluster', { timeout: 300_000 }, () => {
  it('finishes at one server a sign-in begun at another, and ends its session at both', async () => {
    const publicUrl = 'https://spoor.example.com';
    const provider = await startProvider(publicUrl);
    const folder = folderWith();
    configure(folder, { ...config(), publicUrl, oidc: provider.oidc });
    const [one, other] = [launch(folder, '--role', 'serve'), launch(folder, '--role', 'serve')];
    for (const server of [one, other]) await eventually(server.isReady);
    const { url, secret } = await (await one.request('/auth/start', {})).json();
    const query = await provider.logIn(url, 'analyst');
    const { token } = await (await other.request('/auth/finish', { query, secret })).json();
    const me = (server: Member, method = 'GET') =>
      fetch(`${server.last('listening').url}/api/v1/me`, { method, headers: { authorization: `Bearer ${token}` } });
    expect(await (await me(one)).json()).toMatchObject({ name: 'analyst@example.com' });
    await me(other, 'DELETE');
    expect((await me(one)).status).toBe(401);
  });

  it('has a collector that stands by take over from one that is killed', async () => {
    const { folder, append } = setUp();
    const server = launch(folder, '--role', 'detect,serve');
    const active = launch(folder, '--role', 'collect');
    await taken(server, 10);
    const standby = launch(folder, '--role', 'collect');
    await eventually(() => standby.last('standing by'));
    expect(await standby.isReady()).toBe(false);

    append(10);
    await active.stop('SIGKILL');
    append(20);
    await eventually(standby.isReady);
    expect(await taken(server, 30)).toBe(30);
  });

  it('keeps an incident closed when Redis comes back empty', async () => {
    const log = [...boardLines(), ...ordinaryLines(5, START + 3_600_000)];
    const folder = folderWith({ 'dav.log': log.join('') });
    configure(folder, { ...config(), stores: { dav: { sources: [{ file: 'dav.log' }] } } });
    const member = launch(folder);
    const { id } = await eventually(async () => (await member.get('/incidents?severity=high')).items?.[0]);
    expect((await member.request(`/api/v1/incidents/${id}/benign`, {})).status).toBe(200);

    await redis.remove();
    await redis.start();
    await eventually(() => member.last('Redis has lost this state'));
    await eventually(async () => (await member.get('/audit')).items?.length);
    const incident = await eventually(async () => (await member.get('/incidents?severity=high')).items?.[0]);
    expect(incident).toMatchObject({ id, status: 'benign' });
  });

  it('is unready but alive while a service is down, stops promptly then, and loses nothing', async () => {
    const { folder, append } = setUp();
    const statusOf = async (member: Member, path: string, body?: string) => (await member.request(path, body)).status;
    const first = launch(folder);
    await taken(first, 10);

    await redis.kill();
    await eventually(async () => (await statusOf(first, '/readyz')) === 503);
    expect([await statusOf(first, '/healthz'), await statusOf(first, '/api/v1/incidents')]).toEqual([200, 503]);
    await redis.start();
    await eventually(first.isReady);

    await kafka.kill();
    append(10);
    await eventually(async () => (await statusOf(first, '/readyz')) === 503 && first.last('sending to Kafka'));
    expect([await statusOf(first, '/healthz'), await statusOf(first, '/ingest/dav', LINES[29])]).toEqual([200, 429]);
    await redis.kill();
    const began = Date.now();
    expect(await first.stop()).toBe(0);
    expect(Date.now() - began).toBeLessThan(10_000);

    const second = launch(folder);
    expect([await statusOf(second, '/healthz'), await statusOf(second, '/readyz')]).toEqual([200, 503]);
    await Promise.all([redis.start(), kafka.start()]);
    expect(await taken(second, 20)).toBe(20);
  });
});

describe('a scheduled probe', { timeout: 300_000 }, () => {
  it('is run by one of two servers, and its alert comes from a worker', async () => {
    const nginx = await davServer('dav_methods PUT DELETE; dav_ext_methods PROPFIND;');
    const receiver = await startReceiver();
    const cwd = folderWith();
    const access = { url: nginx.origin, places: ['/board/'], rate: 1000, schedule: { probe: EVERY_TURN } };
    configure(cwd, { ...config(), stores: { dav: { access } }, outputs: [{ webhook: receiver.url }] });
    const members = [launch(cwd, '--role', 'detect,serve'), launch(cwd, '--role', 'serve')];
    for (const member of members) await eventually(member.isReady);
    await expectOneATurn(() => readFileSync(nginx.accessLog, 'utf8').match(/"PUT /g)?.length ?? 0);
    await eventually(() => receiver.of('health.open').length > 0);
    expect(receiver.of('health.open')).toHaveLength(1);
    expect((await members[1].get('/surfaces')).items).toMatchObject([{ prefix: '/board/', probe: { state: 'open' } }]);
  });
});

describe('a drill', { timeout: 300_000 }, () => {
  it('passes, and a failure is a health problem', async () => {
    const nginx = await davServer('dav_methods PUT DELETE MKCOL; dav_ext_methods PROPFIND;');
    const receiver = await startReceiver();
    const cwd = folderWith();
    const dav = { sources: [{ file: nginx.accessLog }], access: { url: nginx.origin, drill: '/drill/' } };
    configure(cwd, { ...config(), stores: { dav }, outputs: [{ webhook: receiver.url }] });
    const member = launch(cwd);
    await eventually(() => member.isReady());
    const env = { SPOOR_URL: member.last('listening').url, SPOOR_ADMIN_TOKEN: ADMIN_TOKEN };
    const drill = () => spoor(['drill', '-c', 'spoor.yaml', 'dav'], { cwd, env });

    expect(await drill()).toMatchObject({ status: 0, stdout: expect.stringMatching(/ok +output:webhook/) });
    expect(receiver.of('incident.').map(({ body }) => body.type)).toEqual(['incident.opened', 'incident.resolved']);
    expect([(await member.get('/incidents')).items, (await member.get('/surfaces')).items]).toEqual([[], []]);
    await nginx.change('');
    expect((await drill()).status).toBe(1);
    await eventually(() => receiver.of('health.drill').length > 0);
    expect((await member.get('/stores/dav')).drill.lastPassedAt).toEqual(expect.any(String));
  });

  it('is run on its schedule by one of two servers, and its health alert ends once it passes', async () => {
    const nginx = await davServer('');
    const receiver = await startReceiver();
    const cwd = folderWith();
    const access = { url: nginx.origin, protocol: 'webdav', drill: '/drill/', schedule: { drill: EVERY_TURN } };
    const dav = { sources: [{ file: nginx.accessLog }], lateness: '0s', access };
    configure(cwd, { ...config(), stores: { dav }, outputs: [{ webhook: receiver.url }] });
    const members = [launch(cwd), launch(cwd, '--role', 'serve')];
    for (const member of members) await eventually(member.isReady);
    await expectOneATurn(() => new Set(readFileSync(nginx.accessLog, 'utf8').match(/spoor-drill-\w+/g)).size);
    await eventually(() => receiver.of('health.drill').length > 0);

    await nginx.change('dav_methods PUT DELETE MKCOL; dav_ext_methods PROPFIND;');
    await eventually(() => receiver.of('health.recovered').some(({ body }) => body.data.problem === 'drill'));
    expect(receiver.of('health.drill')).toHaveLength(1);
    expect((await members[1].get('/stores/dav')).drill.lastPassedAt).toEqual(expect.any(String));
    expect((await members[1].get('/incidents')).items).toEqual([]);
  });
});

describe('the content of an incident', () => {
  it('is fetched once by two serving processes, and each can show it after a wipe', async () => {
    const { store, leave, fetches, wipe, lines } = await boardWithNotes({ onAlert: true });
    const folder = folderWith();
    configure(folder, { ...config(), stores: { dav: store } });
    const members = [launch(folder), launch(folder, '--role', 'serve')];
    await leave(range(0, 12));
    await eventually(() => members.some((member) => member.last('kept the content')));
    const [{ id }] = (await members[0].get('/incidents')).items;
    await eventually(async () => fetchedOf(await members[0].get(`/incidents/${id}/content`)).length === 12);
    wipe();
    await taken(members[0], lines());
    for (const member of members) expect(fetchedOf(await member.get(`/incidents/${id}/content`))).toHaveLength(12);
    expect(fetches()).toHaveLength(12);
    expect((await members[1].get(`/incidents/${id}/trace`)).actors).toHaveLength(6);
  });

  it('is a health problem, sent by a worker, if the store will not give it to the server', async () => {
    const { store, leave } = await boardWithNotes({ onAlert: true }, 'if ($request_method = GET) { return 503; }');
    const [folder, receiver] = [folderWith(), await startReceiver()];
    const outputs = [{ webhook: receiver.url }];
    configure(folder, { ...config(), stores: { dav: store }, outputs, health: { grace: '1s' } });
    launch(folder, '--role', 'collect,detect');
    await leave(range(0, 12));
    // With no archive yet, the first reason would be that one.
    await eventually(async () => (await spoor(['events', '-c', 'spoor.yaml', '--json'], { cwd: folder })).stdout);
    launch(folder, '--role', 'serve');
    const { body } = await eventually(() => receiver.of('health.unfetched')[0]);
    expect(body.data).toMatchObject({ store: 'dav', summary: expect.stringContaining('HTTP 503') });
  });
});
