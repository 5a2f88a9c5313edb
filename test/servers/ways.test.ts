import { createHash } from 'node:crypto';
import { appendFileSync, chmodSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import {
  CreateBucketCommand,
  CreateMultipartUploadCommand,
  ListMultipartUploadsCommand,
  ListObjectVersionsCommand,
  PutBucketVersioningCommand,
  PutObjectCommand,
} from '@aws-sdk/client-s3';
import { describe, expect, it, onTestFinished } from 'vitest';
import { accessSchema } from '../../src/access/config.js';
import { IntentFolder } from '../../src/access/leftovers/intent-folder.js';
import { IntentLog } from '../../src/access/leftovers/intent-log.js';
import { sweep } from '../../src/access/leftovers/sweep.js';
import { newRegistrationKeys } from '../../src/access/registration.js';
import { combinedLine } from '../support/board-log.js';
import { folderWith, jsonLines, spoor, startSpoor } from '../support/cli.js';
import { ADMIN_TOKEN, configure, startDaemon, until } from '../support/daemon.js';
import { startReceiver } from '../support/receiver.js';
import { davServer } from './dav-server.js';
import { MINIO_CREDENTIALS, startMinio } from './support/minio.js';
import { startRegistry } from './support/registry.js';

const LISTABLE = 'dav_ext_methods PROPFIND;';
const OPEN = `dav_methods PUT DELETE MKCOL; ${LISTABLE}`;
const EACH_SECOND = { probe: '* * * * * *' };

const folderOf = (nginx) => join(dirname(nginx.accessLog), 'dav/board');

/** Twenty clients that fill a build cache and read each other's entries. */
function cacheLines() {
  const start = Date.now() - 600_000;
  return Array.from({ length: 200 }, (_, n) => {
    const path = `/cache/${createHash('sha256').update(`${n}`).digest('hex')}`;
    const [time, client] = [start + n * 2000, 10 + (n % 20)];
    return combinedLine(time, client, `PUT ${path}`, 201) + combinedLine(time + 1000, client + 1, `GET ${path}`);
  }).join('');
}

describe('the daemon, with a real nginx', () => {
  it('finds an open place that no log has shown, and ranks it above a busy cache', async () => {
    const nginx = await davServer(OPEN);
    appendFileSync(nginx.accessLog, cacheLines());
    const cwd = folderWith();
    const access = { url: nginx.origin, places: ['/board/'], rate: 1000 };
    configure(cwd, { stores: { dav: { sources: [{ file: nginx.accessLog }], access } } });
    const daemon = await startDaemon(cwd);
    const run = (...args: string[]) =>
      spoor(args, { cwd, env: { SPOOR_URL: daemon.url, SPOOR_ADMIN_TOKEN: ADMIN_TOKEN } });

    expect((await run('probe', '-c', 'spoor.yaml')).status).toBe(1);
    await until(async () => (await daemon.get('/surfaces')).items.some(({ handoffs }) => handoffs > 100));
    const [surfaces, ways] = await Promise.all([run('surfaces', '--json'), run('ways', '--state', 'open')]);
    expect(jsonLines(surfaces.stdout)).toMatchObject([
      { prefix: '/board/', writers: 0, probe: { state: 'open', listable: true, openWays: ['file', 'directory'] } },
      { prefix: '/cache/', writers: 20 },
    ]);
    expect(ways.stdout).toMatch(/\d\d:\d\d +open +directory +anonymous +dav:\/board\//);
    expect(readdirSync(join(cwd, 'data/leftovers'))).toEqual([]);
  });

  it('alerts on schedule when MKCOL is reopened at a torn-down place that nobody listed, and when it cannot probe', async () => {
    const nginx = await davServer(LISTABLE);
    const receiver = await startReceiver();
    const cwd = folderWith();
    const access = { url: nginx.origin, rate: 1000, discover: { inventory: true }, schedule: EACH_SECOND };
    const dav = { sources: [{ file: nginx.accessLog }], access };
    configure(cwd, { stores: { dav }, outputs: [{ webhook: receiver.url }] });
    const daemon = await startDaemon(cwd);
    const stop = { type: 'stop', store: 'dav', prefix: '/board/', time: new Date().toISOString() };
    await daemon.request('/api/v1/control', { body: JSON.stringify(stop) });
    await until(async () => (await daemon.get('/ways?state=closed')).total === 6);
    expect(receiver.requests).toEqual([]);

    await nginx.change(`dav_methods MKCOL DELETE; ${LISTABLE}`);
    const { body } = await until(() => receiver.of('health.reopened')[0]);
    expect(body.data).toMatchObject({ severity: 'high', store: 'dav', source: '/board/' });
    expect(body.data.summary).toMatch(/^dav:\/board\/ was torn down, and is open.* by directory, anonymously/);

    await nginx.change('return 502;');
    await until(async () => (await daemon.get('/stores/dav')).probe.failure?.includes('502'));
    await until(() => receiver.of('health.unprobed')[0]);
    expect((await daemon.get('/status')).problems.map(({ problem }) => problem)).toContain('reopened');

    await nginx.change(LISTABLE);
    await until(() => receiver.of('health.recovered').find((ending) => ending.body.data.alert === body.data.alert));
    expect([receiver.of('health.reopened').length, receiver.of('health.open'), receiver.of('incident.')]).toEqual([
      1,
      [],
      [],
    ]);
    expect((await daemon.get('/ways/changes')).items.map(({ change }) => change)).toEqual(['closed', 'opened']);
  });

  it("removes a killed probe's entries, but not while it lives, and names those that it cannot", async () => {
    const nginx = await davServer(OPEN);
    writeFileSync(join(folderOf(nginx), 'theirs.txt'), 'harmless');
    const cwd = folderWith();
    const setRate = (rate: number) => {
      const access = { url: nginx.origin, places: ['/board/'], rate };
      configure(cwd, { stores: { dav: { sources: [{ file: nginx.accessLog }], access } } });
    };
    const canaries = () => nginx.entries().filter((name) => name.startsWith('spoor-'));
    setRate(10);
    const probe = startSpoor(['probe', '-c', 'spoor.yaml'], { cwd });
    await until(() => canaries().length === 2);
    probe.child.kill('SIGSTOP');
    setRate(1000);
    const config = { stores: { dav: { access: accessSchema.parse({ url: nginx.origin }) } } };
    expect((await sweep(new IntentFolder(join(cwd, 'data')), config)).stores.size).toBe(0);
    probe.child.kill('SIGKILL');
    await probe.ended;

    const [directory] = canaries().filter((name) => name.endsWith('directory'));
    const stranger = join(folderOf(nginx), directory, 'theirs.txt');
    writeFileSync(stranger, 'harmless');
    const daemon = await startDaemon(cwd);
    const problem = await until(async () => (await daemon.get('/status')).problems[0]);
    expect(problem.summary).toMatch(`${nginx.url}${directory} (someone has put entries into it`);
    expect((await daemon.logged('left these entries')).leftBehind).toHaveLength(1);
    expect(canaries()).toEqual([directory]);

    rmSync(stranger);
    const env = { SPOOR_URL: daemon.url, SPOOR_ADMIN_TOKEN: ADMIN_TOKEN };
    expect((await spoor(['probe', '-c', 'spoor.yaml'], { cwd, env })).stderr).toMatch(directory);
    expect([nginx.entries(), readdirSync(join(cwd, 'data/leftovers'))]).toEqual([['theirs.txt'], []]);
    await until(async () => (await daemon.get('/status')).problems.length === 0);
  });
});

describe('a sweep', () => {
  /** Records entries as a probe would, and then never says that they were removed. */
  async function abandoned(keys: object, pathsOf: (name: string) => string[]) {
    const [intents, access] = [new IntentFolder(folderWith()), accessSchema.parse({ rate: 1000, ...keys })];
    const registration = { ...newRegistrationKeys(), store: 'any', purpose: 'probe', durationMs: 1000 };
    const name = `spoor-canary-${registration.id}-`;
    const intentLog = new IntentLog(intents, { store: 'any', access });
    await intentLog.register({ ...registration, paths: pathsOf(name).map((path) => ({ path, changes: 1 })) });
    await intentLog.close();
    const sweepWith = async (changed = {}) =>
      (await sweep(intents, { stores: { any: { access: { ...access, ...changed } } } })).stores.get('any');
    return { name, intents, sweepWith };
  }

  it('sends nothing to a URL that has left the config, deletes no other path, and tries a refused delete again', async () => {
    const nginx = await davServer(LISTABLE);
    const { name, intents, sweepWith } = await abandoned({ url: nginx.origin }, (name) => [
      ...['/board/', '/board/theirs.txt'],
      ...[`/board/${name}file`, `/board/${name}directory`, `/board/${name}lock`, `/board/../${name}copy`],
    ]);
    for (const file of ['theirs.txt', `${name}file`]) writeFileSync(join(folderOf(nginx), file), 'harmless');
    mkdirSync(join(folderOf(nginx), `${name}directory`));
    chmodSync(join(folderOf(nginx), `${name}directory`), 0o777);

    expect((await sweepWith({ url: `${nginx.origin}/elsewhere/` })).leftBehind).toHaveLength(4);
    expect(readFileSync(nginx.accessLog, 'utf8')).toBe('');
    expect((await sweepWith()).leftBehind.map(({ reason }) => reason)).toEqual([
      'it does not lie below access.url',
      'its delete got HTTP 405',
      'its delete got HTTP 405',
    ]);
    await nginx.change(OPEN);
    expect(await sweepWith()).toMatchObject({ leftBehind: [] });
    expect([nginx.entries(), await intents.ids()]).toEqual([['theirs.txt'], []]);
  });

  it('removes versions and unfinished uploads from MinIO, and a tag from a registry', async () => {
    const [minio, registry] = await Promise.all([startMinio(), startRegistry()]);
    onTestFinished(minio.stop);
    const [Bucket, owner] = ['work', `${MINIO_CREDENTIALS.accessKeyId}:${MINIO_CREDENTIALS.secretAccessKey}`];
    await minio.client.send(new CreateBucketCommand({ Bucket }));
    await minio.client.send(new PutBucketVersioningCommand({ Bucket, VersioningConfiguration: { Status: 'Enabled' } }));
    const objects = await abandoned({ url: minio.endpoint, protocol: 's3', owner }, (name) =>
      ['file', 'directory', 'upload', 'copy'].map((way) => `/work/pub/${name}${way}`),
    );
    for (const Key of [`pub/${objects.name}file`, `pub/${objects.name}directory/`, 'pub/theirs'])
      await minio.client.send(new PutObjectCommand({ Bucket, Key, Body: Buffer.alloc(0) }));
    await minio.client.send(new CreateMultipartUploadCommand({ Bucket, Key: `pub/${objects.name}upload` }));
    expect(await objects.sweepWith()).toMatchObject({ leftBehind: [] });
    const { Versions, DeleteMarkers } = await minio.client.send(new ListObjectVersionsCommand({ Bucket }));
    const { Uploads } = await minio.client.send(new ListMultipartUploadsCommand({ Bucket }));
    expect([Versions.map(({ Key }) => Key), DeleteMarkers, Uploads]).toEqual([['pub/theirs'], undefined, undefined]);

    const mediaType = 'application/vnd.oci.image.index.v1+json';
    const index = (of: string) => JSON.stringify({ schemaVersion: 2, mediaType, manifests: [], annotations: { of } });
    const digest = `sha256:${createHash('sha256').update(index('ours')).digest('hex')}`;
    const tags = await abandoned({ url: registry.url }, (name) => [`/app/tags/${name}tag`, `/app/manifests/${digest}`]);
    for (const [tag, body] of Object.entries({ [`${tags.name}tag`]: index('ours'), v1: index('theirs') }))
      await fetch(`${registry.url}v2/app/manifests/${tag}`, {
        method: 'PUT',
        headers: { 'content-type': mediaType },
        body,
      });
    expect(await tags.sweepWith()).toMatchObject({ leftBehind: [] });
    expect((await (await fetch(`${registry.url}v2/app/tags/list`)).json()).tags).toEqual(['v1']);
  });
});
