import { createHash } from 'node:crypto';
import { chmodSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import {
  CreateBucketCommand,
  ListMultipartUploadsCommand,
  ListObjectsV2Command,
  PutBucketPolicyCommand,
  PutObjectCommand,
} from '@aws-sdk/client-s3';
import { describe, expect, it, onTestFinished } from 'vitest';
import { accessSchema } from '../../src/access/config.js';
import { probeStore } from '../../src/access/probe/probe-store.js';
import { folderWith, jsonLines, spoor } from '../support/cli.js';
import { ADMIN_TOKEN, configure, journalledEvents, journalOf, startDaemon, until } from '../support/daemon.js';
import { verdictsOf } from '../support/scenario.js';
import { davServer, OWNER } from './dav-server.js';
import { freePort } from './support/install.js';
import { MINIO_CREDENTIALS, startMinio } from './support/minio.js';
import { startRegistry } from './support/registry.js';

const ROOT = `${MINIO_CREDENTIALS.accessKeyId}:${MINIO_CREDENTIALS.secretAccessKey}`;
/** The bcrypt hash of OWNER's password. */
const REGISTRY_USERS = 'ops:$2b$04$abcdefghijklmnopqrstuuoPTA3Z/a4ilY8xmF7bV5IpEdZxAl/ua\n';
const AS_OWNER = `Basic ${btoa(OWNER)}`;
const PUSH_TOKEN = 'push-token-for-tests';
const INDEX = 'application/vnd.oci.image.index.v1+json';

const WRITABLE = 'dav_methods PUT DELETE MKCOL COPY MOVE;';
const RULES = `dav_ext_methods PROPFIND;
  location "/unused (é)/" { ${WRITABLE} }
  location /team/ { ${WRITABLE} limit_except GET PROPFIND { auth_basic dav; } }`;

async function nginxWithFolders() {
  const dav = await davServer(RULES);
  const root = join(dirname(dav.accessLog), 'dav');
  for (const name of ['unused (é)', 'team']) {
    mkdirSync(join(root, name));
    chmodSync(join(root, name), 0o777);
  }
  return { url: new URL('/', dav.url).href, log: dav.accessLog, tree: () => readdirSync(root, { recursive: true }) };
}

async function pushTag(registry: string, repository: string, tag: string) {
  const headers = { 'content-type': INDEX, authorization: AS_OWNER, 'user-agent': 'builder' };
  // The catalog lists only repositories that have a blob.
  const upload = await fetch(`${registry}v2/${repository}/blobs/uploads/`, { method: 'POST', headers });
  const digest = `sha256:${createHash('sha256').update(repository).digest('hex')}`;
  await fetch(`${upload.headers.get('location')}&digest=${digest}`, { method: 'PUT', headers, body: repository });
  const body = JSON.stringify({ schemaVersion: 2, mediaType: INDEX, manifests: [] });
  const response = await fetch(`${registry}v2/${repository}/manifests/${tag}`, { method: 'PUT', headers, body });
  expect(response.status).toBe(201);
}

/** For each place and credential, the ways in this state. */
function waysThatAre(state: string, ways, store = ways[0].store) {
  const found = {};
  for (const { prefix, credential, way } of ways.filter((way) => way.state === state && way.store === store)) {
    const key = `${prefix} ${credential ?? 'anonymous'}`;
    found[key] = `${found[key] ?? ''} ${way}`.trim();
  }
  return found;
}

describe('spoor probe', () => {
  it('finds unused open places on nginx, MinIO and a registry, and leaves no entry, actor or surface', async () => {
    const listen = `127.0.0.1:${await freePort()}`;
    const [dav, registry] = await Promise.all([nginxWithFolders(), startRegistry({ users: REGISTRY_USERS })]);
    const cwd = folderWith();
    const stores = {
      dav: { sources: [{ file: dav.log }] },
      objects: { sources: [{ push: { token: PUSH_TOKEN } }] },
      images: { sources: [{ file: registry.log }] },
    };
    configure(cwd, { listen, stores });
    const daemon = await startDaemon(cwd);
    const minio = await startMinio({
      MINIO_AUDIT_WEBHOOK_ENABLE_spoor: 'on',
      MINIO_AUDIT_WEBHOOK_ENDPOINT_spoor: `${daemon.url}/ingest/objects`,
      MINIO_AUDIT_WEBHOOK_AUTH_TOKEN_spoor: `Bearer ${PUSH_TOKEN}`,
    });
    onTestFinished(minio.stop);
    for (const Bucket of ['private', 'unused']) await minio.client.send(new CreateBucketCommand({ Bucket }));
    const Statement = [{ Effect: 'Allow', Principal: '*', Action: 's3:*', Resource: 'arn:aws:s3:::unused*' }];
    const Policy = JSON.stringify({ Version: '2012-10-17', Statement });
    await minio.client.send(new PutBucketPolicyCommand({ Bucket: 'unused', Policy }));
    await pushTag(registry.url, 'team/app', 'v1');

    const common = { rate: 1000, discover: { listing: ['/'] } };
    const access = {
      dav: { ...common, url: dav.url, protocol: 'webdav', credentials: { runner: OWNER }, accept: ['/team/'] },
      objects: {
        ...common,
        url: minio.endpoint,
        protocol: 's3',
        owner: ROOT,
        credentials: { revoked: 'revoked:secret' },
      },
      images: { ...common, url: registry.url, protocol: 'oci', credentials: { runner: OWNER } },
    };
    configure(cwd, { stores: Object.fromEntries(Object.entries(access).map(([name, access]) => [name, { access }])) });
    const env = { SPOOR_URL: daemon.url, SPOOR_ADMIN_TOKEN: ADMIN_TOKEN };
    const { status, stdout, stderr } = await spoor(['probe', '-c', 'spoor.yaml', '--json'], { cwd, env });
    const ways = jsonLines(stdout);

    expect({ status, stderr }).toEqual({ status: 1, stderr: '' });
    expect((await daemon.get('/ways')).total).toBe(ways.length);
    expect(ways.filter(({ state }) => state === 'inconclusive')).toEqual([]);
    expect(waysThatAre('open', ways, 'dav')).toEqual({
      '/team/ runner': 'file directory copy move',
      '/unused (é)/ anonymous': 'file directory copy move',
      '/unused (é)/ runner': 'file directory copy move',
    });
    expect(waysThatAre('closed', ways, 'dav')['/board/ anonymous']).toBe('file directory lock property copy move');
    expect(ways.find(({ prefix, state }) => prefix === '/team/' && state === 'open')).toMatchObject({
      foundWith: [null],
      listable: true,
      accepted: true,
    });
    expect(waysThatAre('open', ways, 'objects')).toEqual({ '/unused/ anonymous': 'file directory upload tag copy' });
    expect(waysThatAre('closed', ways, 'objects')['/private/ anonymous']).toBe('file directory upload tag copy');
    expect(ways.filter(({ store }) => store === 'images')).toMatchObject([
      { prefix: '/team/app/tags/', credential: null, way: 'tag', state: 'closed' },
      { credential: 'runner', state: 'open', foundBy: ['listing', 'reading'], foundWith: [] },
    ]);
    expect(dav.tree()).toEqual(['board', 'team', 'unused (é)']);

    const Bucket = 'unused';
    expect((await minio.client.send(new ListObjectsV2Command({ Bucket }))).KeyCount).toBe(0);
    expect((await minio.client.send(new ListMultipartUploadsCommand({ Bucket }))).Uploads ?? []).toEqual([]);
    const tags = await fetch(`${registry.url}v2/team/app/tags/list`, { headers: { authorization: AS_OWNER } });
    expect((await tags.json()).tags).toEqual(['v1']);

    // A last write in each store shows when the daemon has read all that came before it.
    await fetch(`${dav.url}team/last`, { method: 'PUT', headers: { authorization: AS_OWNER } });
    await minio.client.send(new PutObjectCommand({ Bucket, Key: 'last', Body: 'soup' }));
    await pushTag(registry.url, 'team/app', 'last');
    const isLast = ({ path }) => path.endsWith('/last');
    const isProbe = ({ agent }) => agent?.startsWith('spoor-');
    await until(async () => (await journalledEvents(cwd)).filter(isLast).length === 3);
    expect(new Set((await journalledEvents(cwd)).filter(isProbe).map(({ store }) => store)).size).toBe(3);
    const acted = [];
    const verdicts = verdictsOf(await journalOf(cwd), undefined, { onAct: ({ event }) => acted.push(event) });
    expect(acted.filter(isLast)).toHaveLength(3);
    expect(acted.filter(isProbe)).toEqual([]);
    expect(verdicts).toMatchObject({ findings: [], surfaces: [] });
    expect((await daemon.get('/findings')).items).toEqual([]);
  });

  it('works without a daemon, sends nothing in a dry run, and exits with 2 where it could not look', async () => {
    const dav = await nginxWithFolders();
    const cwd = folderWith();
    configure(cwd, { stores: { dav: { access: { url: dav.url, places: ['/board/'], rate: 1000 } } } });
    const dry = await spoor(['probe', '-c', 'spoor.yaml', '--dry-run', '--json'], { cwd });
    expect([dry.status, jsonLines(dry.stdout).length, readFileSync(dav.log, 'utf8')]).toEqual([0, 6, '']);

    const closed = await spoor(['probe', '-c', 'spoor.yaml', 'dav'], { cwd });
    expect(closed).toMatchObject({ status: 0, stderr: expect.stringContaining('nothing was recorded for dav') });
    expect(closed.stdout).toContain('dav: every way that was tried is closed, at 1 place');

    const access = { url: dav.url, places: ['/board/'], discover: { listing: ['/mistyped/'] }, rate: 1000 };
    configure(cwd, { stores: { dav: { access } } });
    const unlisted = await spoor(['probe', '-c', 'spoor.yaml'], { cwd });
    expect(unlisted).toMatchObject({ status: 2, stdout: expect.stringContaining('/mistyped/ could not be listed') });

    const url = `http://127.0.0.1:${await freePort()}/`;
    configure(cwd, { stores: { dav: { access: { url, places: ['/board/'] } } } });
    const down = await spoor(['probe', '-c', 'spoor.yaml'], { cwd, env: { SPOOR_URL: url, SPOOR_TOKEN: 'any' } });
    expect(down).toMatchObject({ status: 2, stdout: expect.stringContaining('dav: unknown, since 6 ways could not') });
  });

  it('names the tag that a registry will not delete, and the repository that it made', async () => {
    const { url } = await startRegistry({ mayDelete: false });
    const access = accessSchema.parse({ url, places: ['/new/'], rate: 1000 });
    const { ways, leftBehind } = await probeStore({ store: 'images', access });
    expect(waysThatAre('open', ways)).toEqual({ '/new/tags/ anonymous': 'tag' });
    expect(leftBehind.map(({ reason }) => reason)).toEqual([
      'its delete got HTTP 405 (UNSUPPORTED)',
      'the server made this folder for a canary',
    ]);
  });
});
