import { once } from 'node:events';
import { cpSync, rmSync } from 'node:fs';
import { type AddressInfo, createConnection, createServer } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { Fenced, RedisDown } from '../../../src/adapters/redis/client.js';
import { redisSchema } from '../../../src/adapters/redis/config.js';
import { checkCluster } from '../../../src/runtime/cluster/preflight.js';
import { stateStoreSuite } from '../../adapters/state-store-suite.js';
import { until } from '../../support/daemon.js';
import { startRedis } from '../support/redis.js';
import { connect, newPrefix, ownServer, redisCommand, row } from './support.js';

let server: Awaited<ReturnType<typeof startRedis>>;
beforeAll(async () => {
  server = await startRedis();
});
afterAll(() => server?.remove());

/** Picks a new key prefix, and returns a function that connects with it. */
function place() {
  const keyPrefix = newPrefix();
  return Object.assign(() => connect({ url: server.url, keyPrefix }), { keyPrefix });
}

describe('a fenced state', () => {
  stateStoreSuite(() => {
    const open = place();
    return async () => (await open()).claim('shard-0');
  });

  it('is apart from other states and other prefixes', async () => {
    const [ours, theirs] = [await place()(), await place()()];
    const store = await ours.claim('shard-1');
    await store.commit({ engine: [row('k', 1)] });
    for (const other of [await ours.claim('shard-11'), await theirs.claim('shard-1')]) {
      expect([other.wasEmpty, await other.load('engine')]).toEqual([true, []]);
    }
    await store.assertOwned();
  });

  it('takes the last of several changes to one row', async () => {
    const store = await (await place()()).claim('s');
    await store.commit({ engine: [row('a', 1), row('a'), row('b'), row('b', 2)] });
    expect(await store.load('engine')).toEqual([row('b', 2)]);
  });

  it('takes 100,000 changed rows in one commit', async () => {
    const store = await (await place()()).claim('s');
    const rows = Array.from({ length: 100_000 }, (_, at) => row(`key-${at}`, at));
    await store.commit({ engine: rows });
    const loaded = await store.load('engine');
    expect(new Set(loaded.filter(({ key, value }) => key === `key-${value}`).map(({ key }) => key)).size).toBe(100_000);
    await store.commit({ engine: rows.slice(1).map(({ key }) => row(key)) });
    expect(await store.load('engine')).toEqual([rows[0]]);
  });

  it('fences a former owner, for good', async () => {
    const open = place();
    const former = await (await open()).claim('s');
    await former.commit({ engine: [row('k', 1)] });
    const owner = await (await open()).claim('s');
    await expect(former.commit({ engine: [row('k', 2)] })).rejects.toThrow(Fenced);
    await owner.commit({ engine: [row('other', 3)] });
    for (const call of [former.commit({ engine: [row('k', 4)] }), former.load('engine'), former.assertOwned()]) {
      await expect(call).rejects.toThrow('another process has claimed s');
    }
    expect([owner.wasEmpty, ...(await owner.load('engine'))]).toEqual([false, row('k', 1), row('other', 3)]);
  });

  it('counts a commit once when its answer is lost', async () => {
    let answersToLose = 0;
    const proxy = createServer((near) => {
      const far = createConnection(server.port, '127.0.0.1');
      let isCommitting = false;
      near.on('data', (bytes) => {
        isCommitting ||= bytes.includes('the value');
        far.write(bytes);
      });
      far.on('data', (bytes) => (isCommitting && answersToLose-- > 0 ? near.destroy() : near.write(bytes)));
      near.on('error', () => {}).on('close', () => far.destroy());
    }).listen(0, '127.0.0.1');
    await once(proxy, 'listening');
    onTestFinished(() => void proxy.close());
    const keyPrefix = newPrefix();
    const redis = await connect({ url: `redis://127.0.0.1:${(proxy.address() as AddressInfo).port}`, keyPrefix });
    const store = await redis.claim('s');

    answersToLose = 2;
    await store.commit({ engine: [row('k', 'the value')] });
    await store.commit({});
    expect(answersToLose).toBeLessThan(0);
    expect(await redisCommand(server, 'HGET', `${keyPrefix}:{s}:head`, 'commits')).toBe('2');
  });

  it('is taken over whole from the first release, whose workers are then shut out', async () => {
    const open = place();
    const key = (name: string) => `${open.keyPrefix}:{s}:${name}`;
    await redisCommand(server, 'HSET', key('head'), 'version', 1, 'owner', 'older', 'commits', 7);
    await redisCommand(server, 'HSET', key('tables'), 'engine:t', 'older:7');
    await redisCommand(server, 'HSET', key('rows:engine:t'), '"k"', '[1,"the value"]');
    const redis = await open();
    expect([await redis.reader('s').layout(), await redis.reader('other').layout()]).toEqual([1, undefined]);
    const store = await redis.claim('s');
    expect(await store.load('engine')).toEqual([{ table: 't', key: 'k', value: [1, 'the value'] }]);
    expect([store.wasEmpty, await redis.reader('s').layout()]).toEqual([false, 2]);
  });

  it('is refused, and left alone, if a newer spoor wrote it', async () => {
    const open = place();
    const head = `${open.keyPrefix}:{s}:head`;
    await redisCommand(server, 'HSET', head, 'version', 3, 'owner', 'newer');
    const redis = await open();
    await expect(redis.claim('s')).rejects.toThrow(/format 3.*Upgrade/);
    await expect(redis.reader('s').table('engine', 't')).rejects.toThrow(/format 3/);
    expect(await redisCommand(server, 'HGETALL', head)).toEqual(['version', '3', 'owner', 'newer']);
  });

  it('can be read by others, who fetch a table again only when it has changed', async () => {
    const open = place();
    const store = await (await open()).claim('s');
    const reader = (await open()).reader('s');
    expect((await reader.table('daemon', 't')).rows.size).toBe(0);
    await store.commit({ daemon: [row('__proto__', 1)] });
    const first = await reader.table('daemon', 't');
    await store.commit({ daemon: [row('k', 2, 'other')], engine: [row('k', 3)] });
    expect(await reader.table('daemon', 't')).toBe(first);
    expect([await reader.revision('daemon', 't'), [...first.rows]]).toEqual([first.revision, [['__proto__', 1]]]);
    await store.commit({ daemon: [row('__proto__')] });
    expect((await reader.table('daemon', 't')).rows.size).toBe(0);
  });
});

describe('a shared table', () => {
  it('is seen by all, and keeps the first of two values offered', async () => {
    const open = place();
    const [one, other] = [(await open()).shared('t'), (await open()).shared('t')];
    await one.set('a', { n: 1 });
    await one.set('gone', 2);
    await other.delete('gone');
    expect([await one.setIfAbsent('b', 'first'), await other.setIfAbsent('b', 'second')]).toEqual(['first', 'first']);
    expect([await other.get('a'), await other.get('gone')]).toEqual([{ n: 1 }, undefined]);
    expect(Object.fromEntries(await other.all())).toEqual({ a: { n: 1 }, b: 'first' });
  });

  it('drops a value when its time is up, unless it was set again for good', async () => {
    const table = (await place()()).shared('t');
    await table.set('kept', 1, 50);
    await table.set('kept', 2);
    await table.set('long', 3, 600_000);
    await table.set('brief', 4, 50);
    await until(async () => (await table.get('brief')) === undefined);
    expect(Object.fromEntries(await table.all())).toEqual({ kept: 2, long: 3 });
  });
});

it('gives a lease to one holder until it is released or runs out', async () => {
  const open = place();
  const [one, other] = [await open(), await open()];
  expect([await one.tryLease('l', 600_000), await one.tryLease('l', 600_000)]).toEqual([true, true]);
  await other.release('l');
  expect(await other.tryLease('l', 50)).toBe(false);
  await one.release('l');
  expect(await other.tryLease('l', 50)).toBe(true);
  await until(() => one.tryLease('l', 50));
});

describe('when Redis fails', () => {
  async function setUp() {
    const own = await ownServer();
    const redis = await connect({ url: own.url });
    const store = await redis.claim('s');
    await store.commit({ engine: [row('a', 1)] });
    return { own, redis, store };
  }

  it('commits wait out a crash, while calls with a timeout give up', async () => {
    const { own, redis, store } = await setUp();
    await own.kill();
    const commits = [store.commit({ engine: [row('b', 2)] }), store.commit({ engine: [row('b', 3)] })];
    await expect(redis.shared('t').all()).rejects.toThrow(RedisDown);
    expect(redis).toMatchObject({ isUp: false, problem: expect.stringContaining('ECONNREFUSED') });
    await own.start();
    await Promise.all(commits);
    expect([redis.isUp, ...(await store.load('engine'))]).toEqual([true, row('a', 1), row('b', 3)]);
    expect(redis.logged.filter((line) => line.startsWith('warn the connection'))).toHaveLength(1);
  });

  it('a wait ends when it is aborted, closed or one too many', async () => {
    const { own, redis, store } = await setUp();
    const giveUp = new AbortController();
    const [aborted, flooded] = [await redis.claim('aborted', giveUp.signal), await redis.claim('flooded')];
    await own.kill();
    const waits = Promise.allSettled([store.commit({}), aborted.commit({}), redis.claim('late', giveUp.signal)]);
    const flood = Array.from({ length: 1001 }, () => flooded.commit({}).catch(({ message }) => message));
    giveUp.abort(new Error('enough'));
    await store.close();
    expect((await waits).map(({ reason }) => reason.message)).toEqual(['the state of s is closed', 'enough', 'enough']);
    expect(await flood.at(-1)).toMatch(/too many commits/);
  });

  it('a commit waits whole while Redis is full', async () => {
    const { own, redis, store } = await setUp();
    await redisCommand(own, 'CONFIG', 'SET', 'maxmemory', 1);
    const commit = store.commit({ engine: [row('a'), row('b', 2)] });
    await until(() => redis.problem?.includes('OOM'));
    expect([...(await redis.reader('s').table('engine', 't')).rows]).toEqual([['a', 1]]);
    expect(redis.isUp).toBe(false);
    await redisCommand(own, 'CONFIG', 'SET', 'maxmemory', 0);
    await commit;
    expect([redis.isUp, ...(await store.load('engine'))]).toEqual([true, row('b', 2)]);
  });

  it('an owner is fenced if Redis comes back empty', async () => {
    const { own, redis, store } = await setUp();
    await own.remove();
    await own.start();
    await expect(store.commit({ engine: [row('b', 2)] })).rejects.toThrow('Redis has lost the state of s');
    expect(await redisCommand(own, 'DBSIZE')).toBe(0);
    expect((await redis.claim('s')).wasEmpty).toBe(true);
  });

  it('an owner is fenced if Redis comes back from a backup', async () => {
    const { own, redis, store } = await setUp();
    const [files, backup] = ['appendonlydir', 'backup'].map((name) => join(own.folder, name));
    cpSync(files, backup, { recursive: true });
    await store.commit({ engine: [row('b', 2)] });
    await own.kill();
    rmSync(files, { recursive: true });
    cpSync(backup, files, { recursive: true });
    await own.start();
    await expect(store.commit({ engine: [row('c', 3)] })).rejects.toThrow('holds 1 commits to s, and had taken 2');
    expect(await (await redis.claim('s')).load('engine')).toEqual([row('a', 1)]);
  });
});

describe('the check', () => {
  const trialsOf = async (config: object) =>
    (await checkCluster({ redis: redisSchema.parse(config) })).map(({ result, detail }) => `${result} ${detail}`);

  it('warns of settings that lose state, as the log does', async () => {
    const own = await ownServer({ appendfsync: 'everysec', 'maxmemory-policy': 'allkeys-lru' });
    expect(await trialsOf({ url: server.url })).toEqual(['ok runs scripts and takes writes']);
    expect((await trialsOf({ url: own.url })).join()).toMatch(/warning appendfsync is everysec.*warning maxmemory/);
    await redisCommand(own, 'CONFIG', 'SET', 'appendonly', 'no');
    const redis = await connect({ url: own.url });
    await until(() => redis.logged.some((line) => line.includes('appendonly is off')));
    expect(await redisCommand(own, 'DBSIZE')).toBe(0);
  });

  it('fails for a database that does not exist, and writes to no other', async () => {
    const own = await ownServer();
    expect(await trialsOf({ url: `${own.url}/99` })).toEqual([expect.stringMatching(/^failed .*DB index/)]);
    expect(await redisCommand(own, 'INFO', 'commandstats')).not.toContain('eval');
  });
});
