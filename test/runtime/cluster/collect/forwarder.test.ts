import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { RedisDown } from '../../../../src/adapters/redis/client.js';
import { Forwarder } from '../../../../src/runtime/cluster/collect/forwarder.js';
import { WorkerVersions } from '../../../../src/runtime/cluster/collect/worker-versions.js';
import { decodeEvents } from '../../../../src/runtime/cluster/messages/events-message.js';

const EVENT = { time: 0, store: 'dav', op: 'read', path: '/a', outcome: 'ok', source: 'dav.log' };
const partitionsOf = (count) => Array.from({ length: count }, (_, index) => ({ index, count }));
const backlog = (count, more = {}) => ({
  entries: Array.from({ length: count }, (_, line) => ({
    kind: 'events',
    latenessMs: 0,
    events: [{ ...EVENT, line }],
  })),
  canDeferCommit: true,
  ...more,
});

function setUp() {
  const [sent, committed] = [[], []];
  const producer = { send: async (records) => sent.push(...records.map(({ value }) => decodeEvents(value).body)) };
  const services = { broker: { producer: () => producer }, topics: { partitions: partitionsOf(1) } };
  const after = async (batches) => committed.push(...batches);
  return { sent, committed, forwarder: new Forwarder(services, { mayPack: () => true, after }) };
}

beforeEach(() => vi.useFakeTimers({ toFake: ['Date'], now: 0 }));
afterEach(() => vi.useRealTimers());

it.each([
  ['a batch cannot wait', () => ({ entries: [] })],
  [
    'a control record comes',
    () => backlog(0, { entries: [{ kind: 'control', record: { type: 'heartbeat', time: 0 } }] }),
  ],
  ['the round is full', () => backlog(20_000)],
  ['a second has gone by', () => vi.setSystemTime(1000) && backlog(1)],
])('holds a backlog and its positions until %s', async (_until, last) => {
  const { forwarder, sent, committed } = setUp();
  await forwarder.send(backlog(40));
  await forwarder.send(backlog(40));
  expect([sent, committed]).toEqual([[], []]);
  await forwarder.send(last());
  expect(sent.flatMap(({ entries }) => entries).length).toBeGreaterThan(80);
  expect(committed).toHaveLength(3);
});

it('packs nothing until Redis says that no shard is with a worker of the first release', async () => {
  const layouts = new Map();
  const layout = async (name) => layouts.get(name) ?? Promise.reject(new RedisDown());
  const redis = { reader: (name) => ({ layout: () => layout(name) }) };
  const workers = new WorkerVersions({ redis, topics: { partitions: partitionsOf(2) } });
  const canUnpackWith = async (...versions) => {
    for (const [index, version] of versions.entries()) layouts.set(`shard-${index}-of-2`, version);
    await workers.check();
    return workers.canUnpack;
  };
  expect(await canUnpackWith()).toBe(false);
  expect(await canUnpackWith(2, 1)).toBe(false);
  expect(await canUnpackWith(2, 2)).toBe(true);
  expect(await canUnpackWith(undefined, undefined)).toBe(true);
});
