import { median } from 'simple-statistics';
import { expect, test } from 'vitest';
import { Engine } from '../../../src/engine/engine.js';
import { addDistinct, estimateDistinct, unionOf } from '../../../src/engine/shard/stats/distinct.js';
import { markedBoard, Scenario, START, settled } from '../../support/scenario.js';

function busyCache(scenario) {
  for (let n = 0; n < 256; n++) {
    const path = `/cache/objects/${n.toString(16).padStart(2, '0')}/${n}f3c9a7d1e5b8f3c9a7d1e5b8f3c9a7d`;
    scenario.act(10 + (n % 5), 'write', path, { principal: 'ci' }).act(20 + (n % 7), 'read', path, { principal: 'ci' });
  }
  return scenario;
}

test('a sharded cache is one surface, and a board beside it is another that ranks first', () => {
  const { surfaces } = busyCache(markedBoard(new Scenario(), '/cache/notes/')).run();
  expect(surfaces).toMatchObject([
    { prefix: '/cache/notes/', writers: 3, readers: 3, verbs: ['write'], anonymousWrites: 6, listings: 5 },
    { prefix: '/cache/objects/', writers: 5, readers: 7, handoffs: 256, principals: ['ci'], anonymousWrites: 0 },
  ]);
  expect(surfaces[0].reasons).toContain('anyone can write without an account');
});

test('a place that only one actor uses is no surface, but several such places make their parent one', () => {
  const scenario = new Scenario().act(1, 'write', '/home/first/a').act(1, 'read', '/home/first/a');
  expect(scenario.run().surfaces).toEqual([]);
  expect(scenario.act(2, 'write', '/home/second/a').run().surfaces).toMatchObject([{ prefix: '/home/', handoffs: 0 }]);
});

test('listing a trace and then reading it, however often, is one handoff', () => {
  const scenario = new Scenario().act(1, 'write', '/a/x');
  for (let n = 0; n < 3; n++) scenario.act(2, 'list', '/a/').act(2, 'read', '/a/x');
  expect(scenario.run().surfaces).toMatchObject([{ handoffs: 1, readers: 1 }]);
});

test('a removed trace is handed to nobody, and its life is measured', () => {
  const scenario = new Scenario().act(1, 'write', '/a/x').act(2, 'write', '/a/y').wait(98).act(1, 'delete', '/a/x');
  expect(scenario.act(3, 'list', '/a/').run().surfaces).toMatchObject([
    { handoffs: 1, standing: 1, lifetimeSeconds: 100 },
  ]);
});

test('the lifetime is the median of every removal, across folders and a restart', () => {
  const scenario = new Scenario();
  const pathOf = (n) => `/a/part${'abcdefghijkl'[n % 12]}/${n}`;
  const writtenAt = Array.from({ length: 600 }, (_, n) => scenario.wait(n % 90).act(n % 7, 'write', pathOf(n)).seconds);
  const lives = writtenAt.map((at, n) => scenario.act(9, 'delete', pathOf(n)).seconds - at);
  const first = new Engine(scenario.settings, []);
  for (const entry of scenario.entries.slice(0, 1000)) first.take(entry);
  const second = new Engine(scenario.settings, JSON.parse(JSON.stringify([...first.rows()])));
  for (const entry of scenario.entries.slice(1000)) second.take(entry);
  const [surface] = settled(second).surfaces;
  expect(surface).toMatchObject({ prefix: '/a/', removals: 600, standing: 0 });
  expect(Math.abs(surface.lifetimeSeconds / median(lives) - 1)).toBeLessThan(0.01);
});

test.each(['move', 'copy'])('a %s counts as a write although its destination is not logged', (op) => {
  const scenario = new Scenario().act(1, 'write', '/a/x').act(2, op, '/a/x', { principal: 'bot' });
  expect(scenario.run().surfaces).toMatchObject([{ verbs: [op, 'write'], traces: 2, writers: 2, principals: ['bot'] }]);
});

test.each([
  [256, undefined],
  [300, true],
])('of %i accounts 256 are named, and the record says whether there are more', (accounts, morePrincipals) => {
  const scenario = new Scenario();
  for (let n = 0; n < 2 * accounts; n++) scenario.act({ principal: `user${n % accounts}` }, 'write', `/a/${n}`);
  const [surface] = scenario.run().surfaces;
  expect(surface.principals).toEqual(Array.from({ length: 256 }, (_, n) => `user${n}`).sort());
  expect(surface.morePrincipals).toBe(morePrincipals);
});

test("a store's newest event stands still while its clock runs on, and is not moved back by a late one", () => {
  const scenario = new Scenario().wait(99).act(1, 'read', '/a/x').wait(10).act(1, 'read', '/a/y');
  const engine = new Engine(scenario.settings);
  for (const entry of scenario.entries) engine.take(entry);
  engine.take({ kind: 'tick', store: 'dav', time: START + 900_000 });
  engine.take(scenario.wait(-50).act(1, 'read', '/a/z').entries.at(-1));
  expect(settled(engine).coverage).toMatchObject([{ events: 3, lastEventAt: START + 111_000 }]);
  expect(engine.clockOf('dav')).toBe(START + 900_000);
});

test('writes are counted by what covered them', () => {
  const scenario = new Scenario()
    .govern()
    .control({ type: 'sanction', store: 'dav', prefix: '/builds', principal: 'bot' });
  for (const principal of ['ci', 'bot', 'other']) scenario.act({ principal }, 'write', `/builds/${principal}`);
  expect(scenario.run().surfaces).toMatchObject([{ claimed: 1, sanctioned: 1, unclaimed: 1 }]);
});

test('a crowd is counted exactly, however often each of it comes back', () => {
  const scenario = new Scenario();
  for (let n = 0; n < 300; n++) scenario.act(n % 100, 'write', `/a/${n}`).act(100 + (n % 75), 'read', `/a/${n}`);
  expect(scenario.run().surfaces).toMatchObject([{ writers: 100, readers: 75, handoffs: 300 }]);
});

function countOf(from, to) {
  const distinct = [];
  for (let n = from; n < to; n++) addDistinct(distinct, `run-${n}`);
  return distinct;
}

test('actors are counted exactly into the thousands, and closely beyond', () => {
  expect(estimateDistinct(countOf(0, 2000))).toBe(2000);
  expect(estimateDistinct(countOf(0, 100_000)) / 100_000).toBeCloseTo(1, 1);
});

test.each([
  [0, 0, 5],
  [1200, 600, 2000],
  [3000, 3000, 3010],
  [5000, 3000, 9000],
])('the counts of actors 0 to %i and %i to %i merge into the count of them all', (end, from, to) => {
  const [a, b, all] = [countOf(0, end), countOf(from, to), countOf(0, to)];
  expect([unionOf(a, b), unionOf(b, a)]).toEqual([all, all]);
});
