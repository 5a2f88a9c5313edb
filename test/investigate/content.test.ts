import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { DAY_MS } from '../../model/time.js';
import { accessSchema } from '../../src/access/config.js';
import { MemoryBlobStore } from '../../src/adapters/blob-stores/memory.js';
import { KeptContent } from '../../src/archive/kept-content.js';
import { writeContent } from '../../src/investigate/bundle/content.js';
import { verifyBundle } from '../../src/investigate/bundle/verify.js';
import { writeBundle } from '../../src/investigate/bundle/write.js';
import { gatherContent } from '../../src/investigate/content/gather.js';
import { showContent } from '../../src/investigate/content/show.js';
import { sha256Of } from '../../src/util/plain-tar.js';
import { folderWith } from '../support/cli.js';

const AT = '2026-03-04T10:00:00.000Z';
const NOTHING = { entries: [], bodies: new Map(), gaps: [] };

const entry = (path: string, more = {}) => ({
  ...{ store: 'dav', path, kind: 'file', actor: 'run-1', writtenAt: AT, line: 1, state: 'pending' },
  ...more,
});

function contentOf(...texts: (string | Buffer)[]) {
  const bodies = new Map(texts.map((text) => [sha256Of(Buffer.from(text)), Buffer.from(text)]));
  const entries = [...bodies].map(([sha256, { length }]) =>
    entry(`/${sha256}`, { state: 'fetched', sha256, bytes: length, fetchedAt: AT }),
  );
  return { entries, bodies, gaps: [] };
}

/** A mock store that answers `/STATUS` with that status, and any other path with the path's last segment. */
async function mockStore(config = {}) {
  const requests: string[] = [];
  const server = createServer(({ method, url }, reply) => {
    if (method !== 'HEAD') requests.push(`${method} ${url}`);
    const name = url.split('/').at(-1);
    reply.writeHead(Number(name) || 200, { location: '/elsewhere' }).end(name);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  const access = accessSchema.parse({ url: `http://127.0.0.1:${server.address().port}/root/`, rate: 1000, ...config });
  const register = vi.fn(async () => {});
  const gather = (entries, more = {}) =>
    gatherContent({
      logged: { entries, gaps: [] },
      kept: NOTHING,
      accessOf: (store) => (store === 'dav' ? access : undefined),
      retry: 'all',
      register,
      ...more,
    });
  return { requests, register, gather, server };
}

const statesOf = ({ entries }) => Object.fromEntries(entries.map(({ path, state }) => [path, state]));

describe('a fetch', () => {
  it('lists each entry that it does not get with its reason, and asks for nothing outside the root', async () => {
    const { gather, requests } = await mockStore({ content: { maxEntrySize: '0.01kB' } });
    const expected = {
      '/b/ten_bytes_': 'fetched',
      '/b/eleven_byte': 'too-large',
      '/b/404': 'gone',
      '/b/403': 'refused',
      '/b/302': 'refused',
      '/b/500': 'failed',
      '/b/../../x': 'unsafe-name',
      '/b/%2e%2e/x': 'unsafe-name',
      '//host/x': 'unsafe-name',
      '/b/token=[secret:0123456789ab]': 'unnamed',
    };
    const others = [
      entry('/o', { store: 'other' }),
      entry('/d/', { kind: 'directory' }),
      entry('/g', { state: 'gone' }),
    ];
    const content = await gather([...Object.keys(expected).map((path) => entry(path)), ...others]);
    expect(statesOf(content)).toEqual({ ...expected, '/o': 'no-access', '/d/': 'name-only', '/g': 'gone' });
    const asked = Object.keys(expected).slice(0, 6);
    expect(requests.sort()).toEqual(asked.map((path) => `GET /root${path}`).sort());
    expect([...content.bodies]).toEqual([[sha256Of(Buffer.from('ten_bytes_')), Buffer.from('ten_bytes_')]]);
  });

  it.each([
    [{ maxEntries: 2 }, 'maxEntries'],
    [{ maxTotalSize: '0.005kB' }, 'maxTotalSize'],
  ])('counts what was kept earlier towards %j', async (content, key) => {
    const { gather, requests } = await mockStore({ content });
    const kept = await gather([entry('/aa')]);
    const all = await gather([entry('/aa'), entry('/bb'), entry('/cc')], { kept });
    expect(statesOf(all)).toEqual({ '/aa': 'fetched', '/bb': 'fetched', '/cc': 'over-limit' });
    expect(all.entries[2].detail).toContain(key);
    expect(requests.filter((request) => request.endsWith('/aa'))).toHaveLength(1);
  });

  it('sends nothing in a dry run, or if it cannot be registered', async () => {
    const { gather, requests, register } = await mockStore();
    expect((await gather([entry('/a b')], { register: undefined })).entries).toMatchObject([
      { state: 'pending', detail: expect.stringMatching(/^GET http:.*\/root\/a%20b$/) },
    ]);
    register.mockRejectedValue(new Error('no daemon'));
    await expect(gather([entry('/a')])).rejects.toThrow('no daemon');
    expect(requests).toEqual([]);
  });

  it('gives up on a store that is down after one batch, and tries only such entries again by itself', async () => {
    const { gather, server, register } = await mockStore();
    const refused = await gather([entry('/403')]);
    server.close();
    const logged = [entry('/403'), ...Array.from({ length: 100 }, (_, n) => entry(`/n${n}`))];
    const down = await gather(logged, { kept: refused, retry: 'failed' });
    expect(register).toHaveBeenCalledTimes(2);
    expect(down.entries.filter(({ state }) => state !== 'failed')).toMatchObject([{ state: 'refused' }]);
    const again = await gather(logged, { kept: down, retry: 'failed', register: undefined });
    expect(again.entries.filter(({ state }) => state === 'pending')).toHaveLength(100);
  });

  it.each([
    ['webdav', ['GET /root/api/x', 'PROPFIND /root/r/d/']],
    ['s3', ['GET /root/api/x', 'GET /root/r/d/?tagging=']],
    ['artifactory', ['GET /root/api/storage/r/d?properties=']],
    ['oci', []],
  ])("reads properties as %s does, and never Artifactory's own routes", async (protocol, expected) => {
    const { gather, requests } = await mockStore({ protocol });
    await gather([entry('/r/d/', { kind: 'properties' }), entry('/api/x')]);
    expect(requests.sort()).toEqual(expected);
  });

  it("says when what it got may be a later writer's", async () => {
    const { gather } = await mockStore();
    const kept = await gather([entry('/a')]);
    const rewrite = entry('/a', { writtenAt: '2026-03-04T10:00:05.000Z', line: 2 });
    const { entries } = await gather([entry('/a', { state: 'gone' }), rewrite], { kept });
    expect(entries.map(({ detail }) => detail)).toEqual([expect.stringContaining('written again'), undefined]);
  });
});

describe('shown content', () => {
  const token = `ghp_${'a1'.repeat(18)}`;

  it.each([
    ['controls', 'one\r\n\x1b[2Jtwo\u202e\rthree', 'one\n\\u001b[2Jtwo\\u202e\\u000dthree', false],
    ['a token', `use ${token}`, /^use \[secret:\w+\]$/, false],
    ['UTF-16', Buffer.from(`\ufeffüse ${token}`, 'utf16le'), /^üse \[secret:\w+\]$/, false],
    ['binary', Buffer.from(`\x89PNG\x1b\0\xff\x9b${token}\0`, 'latin1'), /^·PNG·\[secret:\w+\]·$/, true],
    ['a token where it is cut', `${'x '.repeat(7990)}${token}`, /x \[secret:[^g]*$/, false],
  ])('is inert and masked with %s', async (_name, body, text, binary) => {
    const [shown] = (await showContent(contentOf(body))).entries;
    expect(shown).toMatchObject({ text: typeof text === 'string' ? text : expect.stringMatching(text), binary });
  });
});

describe('kept content', () => {
  it('keeps a fetched entry over a later failure, and names what is damaged', async () => {
    const blobs = new MemoryBlobStore();
    const kept = new KeptContent(blobs);
    const content = contentOf('first', 'second');
    await kept.add('inc_a', content, 1);
    await kept.add('inc_b', { ...NOTHING, entries: [entry(content.entries[0].path, { state: 'gone' })] }, 2);
    expect(await kept.read(['inc_a', 'inc_b'])).toEqual(content);
    const [{ name }] = await blobs.list('content');
    await blobs.put('content', name, Buffer.from('firstsecXnd'));
    expect(await kept.read(['inc_a'])).toMatchObject({
      entries: [content.entries[0]],
      gaps: [expect.stringContaining('damaged')],
    });
  });

  it.each([
    [10_000, ['inc_a', 'inc_c', 'inc_d']],
    [3500, ['inc_a', 'inc_d']],
  ])('is pruned to %i bytes: cited incidents first, then the newest within the age', async (contentSize, left) => {
    const blobs = new MemoryBlobStore();
    const kept = new KeptContent(blobs);
    const days = { inc_a: 0, inc_b: 1, inc_c: 35, inc_d: 36 };
    for (const [id, day] of Object.entries(days)) await kept.add(id, contentOf('x'.repeat(1000)), day * DAY_MS);
    await kept.prune({ age: 30 * DAY_MS, contentSize }, ['inc_a'], 40 * DAY_MS);
    expect([...new Set((await blobs.list('content')).map(({ name }) => name.slice(0, 5)))]).toEqual(left);
  });
});

describe('verify', () => {
  it.each([
    ['nothing', (_folder, paths) => paths, undefined],
    ['a body', (folder, paths) => writeFileSync(join(folder, paths[1]), 'other') ?? paths, 'is not what'],
    ['a body away', (_folder, paths) => paths.slice(0, 1), 'is missing'],
    ['the list away', (_folder, paths) => paths.slice(1), 'index.json is missing'],
    [
      'a file in',
      (folder, paths) => writeFileSync(join(folder, 'content/x'), '') ?? [...paths, 'content/x'],
      'no entry',
    ],
  ])('checks content against its list when someone changes %s and makes the manifest anew', async (_, change, why) => {
    const folder = join(folderWith(), 'parts');
    mkdirSync(folder);
    const paths = change(folder, await writeContent(folder, contentOf('words')));
    const window = { from: AT, to: AT };
    const about = { spoor: '0', createdAt: AT, incident: 'inc_a', title: '', window, findings: [], gaps: [] };
    await writeBundle(folder, paths, about, `${folder}.tar.gz`);
    const { problems } = await verifyBundle(`${folder}.tar.gz`, { replay: false });
    expect(problems).toEqual(why ? [expect.stringContaining(why)] : []);
  });
});
