import { expect, it } from 'vitest';
import { DAY_MS } from '../../../../model/time.js';
import { SignalQueue } from '../../../../src/engine/correlate/signal-queue.js';
import { StateTables } from '../../../../src/engine/state/tables.js';
import { ShardWatermarks } from '../../../../src/runtime/cluster/detect/shard-watermarks.js';
import { MAX_WAIT_MS, SignalGate } from '../../../../src/runtime/cluster/detect/signal-gate.js';

const NOW = Date.parse('2026-03-04T10:00:00Z');

function rig() {
  const tables = new StateTables('test');
  const turns = new SignalQueue(tables);
  const watermarks = new ShardWatermarks(
    tables,
    [0, 1].map((index) => ({ index, count: 2 })),
  );
  const taken = [];
  const release = (until = () => Infinity) => taken.push(...turns.release(until).flatMap(({ signals }) => signals));
  const world = { now: NOW, ends: undefined };
  const gate = new SignalGate({
    stage: { queue: turns, release },
    watermarks,
    now: () => world.now,
    endsOfBacklog: async () => world.ends,
  });
  /** Sends a shard's report: its watermark for each store, and perhaps one signal. */
  const report = async (index, offset, judgedUntil, [store, at, signal] = []) => {
    const shard = `shard-${index}-of-2`;
    const progress = { judgedUntil: Object.entries(judgedUntil), historyUntil: [] };
    if (watermarks.admit({ shard, epoch: 0, offset, from: 0, progress }) && signal)
      turns.add(shard, { store, at, signals: [signal] });
    await gate.release();
  };
  return { world, gate, report, taken, watermarks };
}

it("takes a store's signals in the order of their release times, whichever shard is first", async () => {
  const { report, taken } = rig();
  await report(0, 0, { dav: NOW }, ['dav', NOW - 10, 'later']);
  expect(taken).toEqual([]);
  await report(1, 0, { dav: NOW }, ['dav', NOW - 20, 'earlier']);
  expect(taken).toEqual(['earlier', 'later']);
});

it('lets a live store wait for no other', async () => {
  const { report, taken } = rig();
  await report(0, 0, { dav: NOW, objects: NOW - 900_000 });
  await report(1, 0, { dav: NOW, objects: NOW - 900_000 }, ['dav', NOW, 'live']);
  expect(taken).toEqual(['live']);
});

it('holds old signals until every backlog is judged, then merges the stores by time', async () => {
  const { world, gate, report, taken } = rig();
  const old = NOW - DAY_MS;
  await report(0, 0, { dav: old }, ['dav', old, 'the return']);
  await report(1, 0, { dav: old });
  world.ends = [0, 1].map((partition) => ({ partition, earliest: 0, latest: 2 }));
  await report(1, 1, { cache: old }, ['cache', old - 5000, 'the board']);
  expect([taken, gate.awaitsBacklog]).toEqual([[], true]);
  await report(0, 1, { cache: old });
  expect(taken).toEqual(['the board', 'the return']);
  expect(gate.awaitsBacklog).toBe(false);
});

it('goes on without a shard that stays silent', async () => {
  const { world, gate, report, taken } = rig();
  await report(0, 0, { dav: NOW }, ['dav', NOW, 'waiting']);
  world.now += MAX_WAIT_MS + 1;
  await gate.release();
  expect(taken).toEqual(['waiting']);
});

it('drops a report that a second owner repeats, but not one from a topic that was made anew', () => {
  const { watermarks } = rig();
  const admits = (epoch, offset, from) => watermarks.admit({ shard: 'shard-0-of-2', epoch, offset, from });
  expect([
    admits(0, 5, 0),
    admits(0, 5, 9),
    admits(0, 5, 9),
    admits(0, 4, 0),
    admits(0, 6, 0),
    admits(7, 0, 0),
  ]).toEqual([true, true, false, false, true, true]);
});
