import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { settingsSchema } from '../../../model/settings.js';
import { DAY_MS } from '../../../model/time.js';
import { Engine } from '../../../src/engine/engine.js';
import { ShardStage } from '../../../src/engine/shard-stage.js';
import { AgeClock } from '../../../src/engine/state/age-clock.js';
import { LiveSettings } from '../../../src/engine/state/live-settings.js';
import { StateTables } from '../../../src/engine/state/tables.js';
import { PartitionRouter } from '../../../src/runtime/cluster/collect/partition-router.js';
import { wrapDetector } from '../../../src/sdk/detector.js';
import { client, HOUR, isoAt, markedBoard, Scenario, START, settled } from '../../support/scenario.js';

const DAY = 24 * HOUR;
const copy = (rows) => JSON.parse(JSON.stringify([...rows]));

describe('the clock that ages tables', () => {
  function aged(config = {}, saved = []) {
    const tables = new StateTables('test', saved);
    const clock = new AgeClock(tables, new LiveSettings(tables, settingsSchema.parse(config)));
    const table = tables.open('rows', 1000);
    table.setAgeRule({});
    const pass = (from, to, store = 'dav') => {
      for (let day = from; day <= to; day++) clock.observe(store, day * DAY_MS);
    };
    return { tables, clock, table, pass };
  }

  /** The first day on which a row that was set on day 0 is gone. */
  function dayGone(config, before = (_state) => 1) {
    const state = aged(config);
    state.pass(0, 0);
    state.table.set('row', 1);
    for (let day = before(state); day < 400; day++) {
      state.pass(day, day);
      if (state.table.size === 0) return day;
    }
    return undefined;
  }

  it('keeps a row for forgetAfter or the longest window of a detector, and for good if it is off', () => {
    expect(dayGone({})).toBe(61);
    expect(dayGone({ forgetAfter: '100d' })).toBe(101);
    expect(dayGone({ forgetAfter: '2d' })).toBe(31);
    expect(dayGone({ stores: { s3: { detectors: { relay: { window: '90d' } } } } })).toBe(91);
    expect(dayGone({ forgetAfter: 'off' })).toBeUndefined();
    expect(settingsSchema.safeParse({ forgetAfter: '1h' }).error?.message).toContain('at least 2d');
  });

  it('counts downtime as one day', () => {
    expect(dayGone({}, () => 200)).toBe(260);
  });

  it('loses nothing to a clock that keeps jumping a year ahead, and goes on once it is right', () => {
    const flap = ({ pass }) => {
      for (let time = 0; time < 100; time++) for (const day of [365, 0]) pass(day, day);
      return 1;
    };
    expect(dayGone({}, flap)).toBe(61);
  });

  it("ages nothing while another store's old logs are read", () => {
    const readHistory = ({ pass }) => {
      pass(-365, 0, 'old');
      return 1;
    };
    expect(dayGone({}, readHistory)).toBe(61);
  });

  it('is not held up by a store that left the config with its clock ahead', () => {
    const leave = ({ clock, pass }) => {
      pass(365, 365, 'gone');
      clock.dropStore('gone');
      return 1;
    };
    expect(dayGone({}, leave)).toBe(61);
  });

  it('drops the same rows however often the state is restored, and never counts them as evicted', () => {
    const step = fc.tuple(fc.constantFrom('set', 'get', 'delete', 'restore', 'wait', 'wait'), fc.nat(12));
    const play = (steps, restores) => {
      let state = aged();
      const start = (saved) => {
        state = aged({}, saved);
        state.table.setAgeRule({ isRenewedByReads: true, stays: (value) => value === 0 });
      };
      start([]);
      let day = 0;
      const seen = steps.map(([what, number]) => {
        if (what === 'wait') {
          state.pass(day, day + 2 * number);
          day += 2 * number;
        } else if (what !== 'restore') state.table[what](`row ${number}`, number);
        else if (restores) start(copy(state.tables.all()).toReversed());
        return [...state.table.values()].sort().join();
      });
      expect(state.tables.dropped()).toEqual([]);
      return seen;
    };
    const property = fc.property(fc.array(step, { maxLength: 80, size: 'max' }), (steps) => {
      expect(play(steps, true)).toEqual(play(steps, false));
    });
    fc.assert(property, { seed: 15, numRuns: 30 });
  });
});

describe('an engine that has run for months', () => {
  function tick(scenario, store = 'dav') {
    scenario.entries.push({ kind: 'tick', store, time: START + 1000 * scenario.seconds });
    return scenario;
  }

  /** Each day has a request, and the tick that a daemon would give to bear its time out. */
  function pass(scenario, days) {
    for (let day = 0; day < days; day++) {
      tick(scenario.wait(DAY - 1)).act(200, 'read', '/static/logo.png');
    }
    return scenario;
  }

  function play(scenario, saved = [], options = {}) {
    const acts = [];
    const engine = new Engine(scenario.settings, saved, { onAct: (act) => acts.push(act), ...options });
    for (const entry of scenario.entries) engine.take(entry);
    const rowsOf = (table) => [...engine.rows()].filter((row) => row.table === table).length;
    const lastAt = (path) => acts.findLast(({ event }) => event.path === path);
    return { ...settled(engine), engine, acts, rowsOf, lastAt };
  }

  function work(scenario, number) {
    const run = `run-${number}`;
    scenario.start(number).control({ type: 'claim', run, store: 'dav', prefix: `/out/${run}/` });
    return scenario.act(number, 'write', `/out/${run}/note.md`).wait(60).control({ type: 'run.end', run });
  }

  it('hands off a note that is picked up 60 days after its writing or its last pick-up, and no later', () => {
    const scenario = pass(work(work(new Scenario(), 1), 2), 60).act(3, 'read', '/out/run-1/note.md');
    pass(scenario, 60).act(4, 'read', '/out/run-1/note.md').act(4, 'read', '/out/run-2/note.md');
    const handoffs = play(scenario).acts.flatMap(({ event, handoffs }) =>
      handoffs.map(({ trace, isInherited }) => [event.address, trace.author.id, isInherited]),
    );
    expect(handoffs).toEqual([
      [client(3), 'run-1', true],
      [client(4), 'run-1', true],
    ]);
  });

  it('keeps nothing of runs that ended long ago, and is in no doubt for that', () => {
    const sizeAfter = (runs) => {
      const scenario = new Scenario();
      for (let number = 1; number <= runs; number++) work(scenario, number).act(100, 'list', `/out/run-${number}/`);
      const { engine, coverage, dropped, lastAt } = play(pass(scenario, 66).act(1, 'write', '/out/run-1/more.md'));
      expect([coverage[0].doubts, dropped, lastAt('/out/run-1/more.md').claim]).toEqual([undefined, [], 'unclaimed']);
      return [...engine.rows()].filter(({ table }) => !table.startsWith('correlate.audit')).length;
    };
    expect(sizeAfter(80)).toBe(sizeAfter(2));
  });

  it('takes a write from before the horizon for unknown, and says so', () => {
    const scenario = work(new Scenario(), 1).control({ type: 'claim', principal: 'ci', store: 'dav', prefix: '/x/' });
    scenario.wait(HOUR).control({ type: 'release', principal: 'ci', store: 'dav', prefix: '/x/' });
    pass(scenario, 62).act(1, 'write', '/out/run-1/late.md', { time: START + 30_000 });
    scenario.act({ principal: 'ci', address: client(9) }, 'write', '/x/late.md', { time: START + 1_800_000 });
    const { lastAt, coverage, rowsOf } = play(scenario);
    expect(rowsOf('shard.claims')).toBe(0);
    expect([lastAt('/out/run-1/late.md').claim, lastAt('/x/late.md').claim]).toEqual(['unknown', 'unknown']);
    expect(coverage[0].doubts).toEqual(['forgotten-claims', 'forgotten-runs', 'late-log']);
  });

  it('keeps standing claims, sanctions, stops and live runs', () => {
    const scenario = new Scenario().govern().start(1, 2);
    scenario.control({ type: 'claim', run: 'run-1', store: 'dav', prefix: '/own/' });
    scenario.control({ type: 'sanction', store: 'dav', prefix: '/talk/' });
    scenario.control({ type: 'sanction', store: 'dav', prefix: '/was/', until: isoAt(HOUR) });
    scenario.control({ type: 'stop', store: 'dav', prefix: '/shut/' });
    scenario.control({ type: 'stop', run: 'run-2' }).control({ type: 'run.end', run: 'run-2' });
    pass(scenario, 130).act({ principal: 'ci', address: client(9) }, 'write', '/builds/a');
    scenario.act(1, 'write', '/own/a').act(1, 'write', '/talk/a').act(1, 'write', '/shut/a').act(2, 'write', '/far/a');
    const { lastAt, signs, rowsOf } = play(scenario);
    expect(['/builds/a', '/own/a', '/talk/a'].map((path) => lastAt(path).claim)).toEqual(Array(3).fill('claimed'));
    expect(signs).toEqual(expect.arrayContaining(['stopped-place', 'stopped-actor']));
    expect(rowsOf('shard.sanctions')).toBe(1);
  });

  it('lets a run go once its stop has been ended, with no doubt about stops', () => {
    const scenario = new Scenario().start(1).control({ type: 'stop', run: 'run-1' });
    scenario.control({ type: 'run.end', run: 'run-1' }).wait(HOUR).control({ type: 'stop.end', run: 'run-1' });
    pass(scenario, 60).control({ type: 'work.done', run: 'other' });
    const { rowsOf } = play(pass(scenario, 3));
    expect([rowsOf('shard.runs'), rowsOf('shard.doubts')]).toEqual([0, 0]);
  });

  it('does not bring back a stop when it forgets the run that had lifted it', () => {
    const scenario = new Scenario().start(1).control({ type: 'stop', run: 'run-1' });
    scenario.control({ type: 'stop', principal: 'bot' }).wait(HOUR);
    scenario.control({ type: 'run.start', run: 'next', addresses: [client(1)], principals: ['bot'] });
    pass(scenario.wait(HOUR).control({ type: 'run.end', run: 'next' }), 65);
    scenario.act(1, 'write', '/a/b').act({ principal: 'bot', address: client(9) }, 'write', '/a/c');
    const { signs, rowsOf } = play(scenario);
    expect([rowsOf('shard.runs'), signs]).toEqual([1, []]);
  });

  it('alerts when an unclaimed note is listed after half a year', () => {
    const scenario = new Scenario().govern().start(1).act(1, 'write', '/drop/deep/ask the next one.md');
    pass(scenario.wait(HOUR).control({ type: 'run.end', run: 'run-1' }), 180).start(2);
    const { lastAt, alerted } = play(
      scenario.act(2, 'list', '/drop/deep/').act(2, 'read', '/drop/deep/ask the next one.md'),
    );
    expect(lastAt('/drop/deep/').handoffs).toMatchObject([{ isInherited: true }]);
    expect(alerted).toHaveLength(1);
  });

  it('keeps a board, its notes and its incident, and lets weak findings go', () => {
    const scenario = markedBoard(new Scenario(), '/pub/board/').start(7, 8);
    scenario.act(7, 'write', '/team/plan.md').act(8, 'read', '/team/plan.md');
    const before = play(scenario);
    for (let day = 0; day < 70; day++)
      pass(scenario, 1).act(7, 'write', `/day${day}/a.md`).act(8, 'read', `/day${day}/a.md`);
    const after = play(scenario.act(9, 'list', '/pub/board/'));
    const isTeams = ({ prefix }) => prefix === '/team/';
    expect([before.findings.some(isTeams), before.surfaces.some(isTeams)]).toEqual([true, true]);
    expect([after.findings.some(isTeams), after.surfaces.some(isTeams)]).toEqual([false, false]);
    expect(after.alerted.map(({ id }) => id)).toEqual([before.alerted[0].id]);
    expect(after.lastAt('/pub/board/').handoffs).toHaveLength(6);
    expect(after.surfaces.find(({ prefix }) => prefix === '/pub/board/')?.writers).toBe(3);
    // A scan reports on all of its input.
    const scanned = scenario.run();
    expect([scanned.findings.some(isTeams), scanned.surfaces.some(isTeams)]).toEqual([true, true]);
  });

  it("leaves a plugin's rows alone", () => {
    const watch = ({ table }) => {
      table('seen', 10).set('first', 1);
      return () => {};
    };
    const detectors = [wrapDetector({ name: 'x-keeper', watch })];
    const { engine } = play(pass(new Scenario(), 65), [], { detectors });
    expect([...engine.rows()].filter(({ table }) => table.endsWith('.seen'))).toHaveLength(1);
  });

  it('counts the age of what the first release saved from the upgrade', () => {
    const text = readFileSync(new URL('../shard/ledger/state-1/rows.jsonl', import.meta.url), 'utf8');
    const saved = () =>
      text
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line));
    const rowsAfter = (days) => {
      const { rowsOf } = play(pass(new Scenario().wait(400 * DAY), days), saved());
      return rowsOf('shard.traces') + rowsOf('shard.folders');
    };
    expect(rowsAfter(59)).toBe(saved().filter(({ table }) => /^shard\.(traces|folders)$/.test(table)).length);
    expect(rowsAfter(64)).toBe(0);
  });

  it('forgets the same in one shard and in five, also where a shard has no event for weeks', () => {
    const scenario = new Scenario();
    for (let space = 0; space < 24; space++) scenario.act(1, 'write', `/s${space}/note.md`, { store: 'quiet' });
    tick(tick(pass(scenario, 60).wait(DAY - 60)), 'quiet');
    for (let space = 0; space < 24; space++) {
      scenario.wait(2).act(200, 'read', '/static/logo.png');
      scenario.act(2, 'read', `/s${space}/note.md`, { store: 'quiet' });
    }
    const pickedUpIn = (count) =>
      new PartitionRouter(count).route(scenario.entries).flatMap((entries, index) => {
        const paths = [];
        const onAct = ({ event, handoffs }) => handoffs.length > 0 && paths.push(event.path);
        const stage = new ShardStage(scenario.settings, [], { partition: { index, count }, onAct, send: () => {} });
        for (const entry of entries) stage.take(entry);
        stage.settle();
        return paths;
      });
    const live = play(scenario).acts.flatMap(({ event, handoffs }) => (handoffs.length > 0 ? event.path : []));
    expect(live.length).toBeGreaterThan(0);
    expect(live.length).toBeLessThan(24);
    expect(pickedUpIn(5).sort()).toEqual(live.sort());
  });
});
