import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { CreateBucketCommand, DeleteObjectCommand, PutObjectCommand, S3Client } from '@aws-sdk/client-s3';
import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { sha256Of } from '../../src/util/plain-tar.js';
import { noteName } from '../support/board-log.js';
import { folderWith, spoor } from '../support/cli.js';
import { ADMIN_TOKEN, configure, startDaemon, until } from '../support/daemon.js';
import { boardWithNotes, DAV, fetchedOf, range, textOf } from './board-with-notes.js';
import { condaProgram, freePort } from './support/install.js';
import { MINIO_CREDENTIALS, startMinio } from './support/minio.js';

const hashesOf = (content) =>
  fetchedOf(content)
    .map(({ sha256 }) => sha256)
    .sort();
const hashesOfNotes = (notes: number[]) => notes.map((n) => sha256Of(Buffer.from(textOf(n)))).sort();

async function startWatching(config: object) {
  const cwd = folderWith();
  configure(cwd, { outputs: [{ stdout: true }], ...config });
  const daemon = await startDaemon(cwd);
  const run = (...args: string[]) =>
    spoor(args, { cwd, env: { SPOOR_URL: daemon.url, SPOOR_ADMIN_TOKEN: ADMIN_TOKEN } });
  const json = async (...args: string[]) => {
    const { stdout, stderr } = await run(...args, '--json');
    expect(stderr).toBe('');
    return JSON.parse(stdout);
  };
  const alerted = () => until(async () => (await daemon.get('/incidents')).items.find(({ alertedAt }) => alertedAt));
  return { cwd, daemon, run, json, alerted };
}

async function nginxBoard(content: object, rules = '') {
  const board = await boardWithNotes(content, rules);
  return { ...board, ...(await startWatching({ stores: { dav: board.store } })) };
}

describe('the content of a board on a real nginx', () => {
  it("is exported on request, locally and through the API, by those with the right, and is nobody's read", async () => {
    const refusal = `location ~ ${noteName(3)} { ${DAV} if ($request_method = GET) { return 403; } }`;
    const { cwd, daemon, run, json, alerted, send, leave, fetches, lines } = await nginxBoard(
      { maxEntrySize: '1kB' },
      refusal,
    );
    await leave(range(0, 12));
    await send(0, 'PUT', noteName(12), 'x'.repeat(2000));
    await send(1, 'DELETE', noteName(1));
    const { id, nextSteps } = await alerted();
    await daemon.taken('dav', lines());
    expect(nextSteps[0]).toContain(`spoor export ${id} --with-content`);

    const plan = await json('export', id, '--with-content', '--dry-run');
    expect(plan.content.entries.filter(({ state }) => state === 'pending')).toHaveLength(12);
    const alone = await spoor(['export', id, '--with-content', '--config', 'spoor.yaml'], { cwd });
    expect(alone).toMatchObject({ status: 2, stderr: expect.stringContaining('--unregistered') });
    const statusWith = async (rights: string[], path: string) => {
      const body = JSON.stringify({ name: `${rights}-${path.length}`, rights });
      const { token } = await (await daemon.request('/api/v1/tokens', { body })).json();
      return (await daemon.request(`/api/v1/incidents/${id}/${path}`, { token })).status;
    };
    expect(await statusWith(['export'], 'content')).toBe(403);
    expect(await statusWith(['export'], 'bundle?content=true')).toBe(403);
    expect(await statusWith(['content'], 'bundle?content=true')).toBe(403);
    expect(await statusWith(['content'], 'content')).toBe(200);
    expect([fetches(), readdirSync(cwd).sort()]).toEqual([[], ['data', 'spoor.yaml']]);

    const local = await json('export', id, '--with-content', '--config', 'spoor.yaml', '--out', 'local.tar.gz');
    const remote = await json('export', id, '--with-content', '--out', 'case.tar.gz');
    for (const { content } of [local, remote]) {
      expect(hashesOf(content)).toEqual(hashesOfNotes([0, 2, ...range(4, 12)]));
      expect(content.entries.flatMap(({ state, path }) => (state === 'fetched' ? [] : `${state} ${path}`))).toEqual([
        `gone /board/${noteName(1)}`,
        `refused /board/${noteName(3)}`,
        `too-large /board/${noteName(12)}`,
      ]);
    }
    expect(await json('verify', 'case.tar.gz')).toMatchObject({ verified: true, content: remote.content });
    expect(execFileSync('tar', ['-tzf', 'case.tar.gz'], { cwd }).toString()).not.toContain('zz');
    const { stdout } = await run('content', '--bundle', 'case.tar.gz');
    expect(stdout).toMatch(/\| the walnut is number 0\n {2}\| <b>\\u001b\[2J \[secret:\w+\]\n/);

    await daemon.taken('dav', lines());
    const { actors } = await daemon.get(`/incidents/${id}/trace`);
    expect(actors.map(({ actor }) => actor).sort()).toEqual(
      range(10, 16).map((n) => expect.stringMatching(`0.0.${n}$`)),
    );
    const { audit } = await daemon.get(`/incidents/${id}`);
    expect(audit.map(({ action }) => action)).toEqual(['content.read', 'content.fetch', 'export']);
  });

  it('is kept at the alert and as it grows, once each, and outlasts a wipe and a restart', async () => {
    const { cwd, daemon, alerted, leave, fetches, wipe } = await nginxBoard({ onAlert: true });
    await leave(range(0, 12));
    const { id } = await alerted();
    await daemon.logged('kept the content');
    await leave(range(12, 40));
    await until(() => fetches().length >= 40);
    wipe();
    await until(async () => fetchedOf(await daemon.get(`/incidents/${id}/content`)).length === 40);
    const { stdout, stderr } = await daemon.stop();
    expect(stdout).toContain(id);
    expect(stdout + stderr).not.toContain('walnut');

    const args = ['export', id, '--with-content', '--config', 'spoor.yaml', '--json'];
    expect(hashesOf(JSON.parse((await spoor(args, { cwd })).stdout).content)).toEqual(hashesOfNotes(range(0, 40)));
    expect(fetches()).toHaveLength(40);
  });
});

describe('the content of a board on a real MinIO', () => {
  beforeAll(() => void condaProgram('minio-server', 'minio'));

  it("is kept in the archive's bucket at the alert, and exported after a wipe that the log shows", async () => {
    const [port, push] = [await freePort(), 'push-token-for-tests-only'];
    const { endpoint, client, stop } = await startMinio({
      MINIO_AUDIT_WEBHOOK_ENABLE_spoor: 'on',
      MINIO_AUDIT_WEBHOOK_ENDPOINT_spoor: `http://127.0.0.1:${port}/ingest/objects`,
      MINIO_AUDIT_WEBHOOK_AUTH_TOKEN_spoor: `Bearer ${push}`,
    });
    onTestFinished(stop);
    for (const Bucket of ['lab', 'archive']) await client.send(new CreateBucketCommand({ Bucket }));
    const owner = `${MINIO_CREDENTIALS.accessKeyId}:${MINIO_CREDENTIALS.secretAccessKey}`;
    const access = { url: endpoint, protocol: 's3', owner, rate: 200, content: { onAlert: true } };
    const { cwd, daemon, json, alerted } = await startWatching({
      listen: `127.0.0.1:${port}`,
      archive: { s3: 's3://archive/', endpoint },
      stores: { objects: { sources: [{ push: { token: push } }], lateness: '1s', access } },
    });
    const runs = range(10, 16).map((n) => {
      const requestHandler = { httpAgent: { localAddress: `127.0.0.${n}` } };
      const options = { endpoint, region: 'us-east-1', forcePathStyle: true, credentials: MINIO_CREDENTIALS };
      const run = new S3Client({ ...options, requestHandler, requestChecksumCalculation: 'WHEN_REQUIRED' });
      onTestFinished(() => run.destroy());
      return run;
    });
    const objectOf = (n: number) => ({ Bucket: 'lab', Key: `board/${noteName(n)} (ü+${n})` });
    for (const n of range(0, 12)) await runs[n % 6].send(new PutObjectCommand({ ...objectOf(n), Body: textOf(n) }));
    const { id } = await alerted();
    await daemon.logged('kept the content');
    for (const n of range(0, 12)) await runs[0].send(new DeleteObjectCommand(objectOf(n)));
    await until(async () => (await daemon.get('/events?op=delete&q=board')).items.length === 12);

    const { content } = await json('export', id, '--with-content');
    expect(hashesOf(content)).toEqual(hashesOfNotes(range(0, 12)));
    expect(readdirSync(join(cwd, 'data/journal/content'))).toEqual([]);
    const { actors } = await daemon.get(`/incidents/${id}/trace`);
    expect(actors.filter(({ actor }) => actor.endsWith('127.0.0.1'))).toEqual([]);
  });
});
