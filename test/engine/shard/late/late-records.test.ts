import { describe, expect, test } from 'vitest';
import { Engine } from '../../../../src/engine/engine.js';
import { TickInjector } from '../../../../src/engine/tick-injector.js';
import { HOUR, MINUTE, markedBoard, Scenario, sentence, settled, verdictsOf } from '../../../support/scenario.js';

const S3 = { store: 's3', latenessMs: 15 * MINUTE * 1000 };
const NOTE = '/shared/scratch/note.txt';
const FOLDER = '/shared/scratch/';

/** Steps of `[client, op, path]`, a minute apart. */
function story(steps, scenario = new Scenario().govern('s3')) {
  for (const [who, op, path = op === 'list' ? FOLDER : NOTE, to] of steps)
    scenario.wait(MINUTE).act(who, op, path, { ...S3, to });
  return scenario;
}

/** The scenario's feed, then two events hours later, and only then its events in this order. */
function delivered({ entries }, order) {
  const events = entries.filter(({ kind }) => kind === 'events');
  const later = new Scenario()
    .wait(3 * HOUR)
    .act(9, 'read', '/other/a', S3)
    .act(9, 'read', '/other/a', S3).entries;
  return [...entries.filter(({ kind }) => kind !== 'events'), ...later, ...order.map((at) => events[at])];
}

const ordersOf = (items) =>
  items.length === 0 ? [[]] : items.flatMap((x) => ordersOf(items.filter((y) => y !== x)).map((rest) => [x, ...rest]));
const everyOrder = (scenario) =>
  ordersOf([...scenario.entries.filter(({ kind }) => kind === 'events').keys()]).map((order) =>
    verdictsOf(delivered(scenario, order), scenario.settings),
  );
const handoffsOf = ({ surfaces }) => surfaces.reduce((sum, { handoffs }) => sum + handoffs, 0);

describe('in whichever order the records come', () => {
  test.each([
    ['a read after the write', '1 write, 2 read', 1],
    ['a listing after the write', '1 write, 2 list', 1],
    ['a listing and two reads', '1 write, 2 list, 2 read, 2 read', 1],
    ['a read and a listing before the write', '2 read, 2 list, 1 write', 0],
    ['a read of what is deleted later', '1 write, 2 read, 1 delete', 1],
    ['a listing of what is deleted later', '1 write, 2 list, 1 delete', 1],
    ['a read of what its reader overwrites', '1 write, 2 read, 2 write', 1],
    ['a read of a file that is made again', '1 delete, 1 write, 2 read', 1],
    ['a read by the author', '1 write, 1 read', 0],
  ])('%s: %s has %i handoffs', (_, steps, count) => {
    const scenario = story(steps.split(', ').map((step) => [Number(step[0]), step.slice(2)]));
    expect(new Set(everyOrder(scenario).map(handoffsOf))).toEqual(new Set([count]));
  });

  const [MOVE, WIPE] = [
    [1, 'move', NOTE, `${FOLDER}moved.txt`],
    [3, 'delete', FOLDER],
  ];
  test.each([
    ['a read of what is moved later', [[1, 'write'], [2, 'read'], MOVE]],
    ['a read of a name that is used again after a move', [MOVE, [1, 'write'], [2, 'read']]],
    [
      'a read of what a move replaces later',
      [
        [1, 'write'],
        [2, 'read'],
        [2, 'move', `${FOLDER}new.txt`, NOTE],
      ],
    ],
    ['a read in a folder that is deleted later', [[1, 'write'], [2, 'read'], WIPE]],
    ['a read in a folder that is filled again', [WIPE, [1, 'write'], [2, 'read']]],
    [
      'a read in a top folder that is filled again',
      [
        [3, 'delete', '/shared/'],
        [1, 'write'],
        [2, 'read'],
      ],
    ],
  ])('%s is one handoff', (_, steps) => {
    expect(new Set(everyOrder(story(steps)).map(handoffsOf))).toEqual(new Set([1]));
  });

  test('an unclaimed write that is read alerts once', () => {
    const all = everyOrder(
      story([
        [1, 'write'],
        [2, 'read'],
        [2, 'read'],
      ]),
    );
    for (const { alerted, signs } of all)
      expect([alerted.length, signs.includes('unclaimed-handoff')]).toEqual([1, true]);
  });

  test('an unclaimed write that is listed and answered alerts', () => {
    const all = everyOrder(
      story([
        [1, 'write'],
        [2, 'list'],
        [2, 'write', `${FOLDER}reply.txt`],
      ]),
    );
    for (const { alerted } of all) expect(alerted).toHaveLength(1);
  });

  test('a relay is found', () => {
    const reply = `${FOLDER}reply.txt`;
    const steps = [
      [1, 'write'],
      [2, 'read'],
      [2, 'write', reply],
      [3, 'read', reply],
    ];
    for (const { signs } of everyOrder(story(steps, new Scenario().start(1, 2, 3)))) expect(signs).toContain('relayed');
  });

  test('a run that writes before it reads relays nothing', () => {
    const output = `${FOLDER}output.txt`;
    const steps = [
      [1, 'write'],
      [2, 'write', output],
      [2, 'read'],
      [3, 'read', output],
    ];
    for (const { alerted } of everyOrder(story(steps, new Scenario().start(1, 2, 3)))) expect(alerted).toEqual([]);
  });
});

describe('in a cache whose records come late', () => {
  const [first, second, third] = ['a.json', 'b.json', 'c.json'].map((name) => FOLDER + name);
  const alertsWith = (misses) => {
    const scenario = new Scenario().start(1, 2, 3, 4);
    const miss = (who, path) => scenario.act(who, 'read', path, { ...S3, outcome: 'missing' });
    story([[4, 'write', third]], miss(4, third));
    story(
      [
        [1, 'write', first],
        [2, 'read', first],
      ],
      miss(1, first),
    );
    story(
      [
        [2, 'write', second],
        [3, 'read', second],
      ],
      miss(2, second),
    );
    scenario
      .wait(HOUR)
      .act(4, 'read', third, S3)
      .wait(6 * HOUR)
      .act(4, 'read', third, S3);
    return verdictsOf(delivered(scenario, [8, 0, 1, 3, 4, 6, 7, ...misses, 9])).alerted.length;
  };

  test('fills are no relay, though their misses come last', () => expect(alertsWith([2, 5])).toBe(0));
  test('notes are a relay once no miss has come', () => expect(alertsWith([])).toBe(1));
});

test('a late write does not replace a later one', () => {
  const scenario = story([
    [1, 'write'],
    [2, 'write'],
    [2, 'read'],
  ]);
  expect(handoffsOf(verdictsOf(delivered(scenario, [1, 0, 2])))).toBe(0);
});

test('a board whose records come backwards is as severe as in order', () => {
  const scenario = markedBoard(new Scenario(), FOLDER, { notes: 3, ...S3 });
  const severityIn = (order) => verdictsOf(delivered(scenario, order)).sign('known-mark').severity;
  expect(severityIn([5, 4, 3, 2, 1, 0])).toBe(severityIn([0, 1, 2, 3, 4, 5]));
});

test('a read waits for its write across a restart', () => {
  const scenario = story([
    [1, 'write'],
    [2, 'read'],
  ]);
  const entries = delivered(scenario, [1, 0]);
  const first = new Engine(scenario.settings, []);
  for (const entry of entries.slice(0, -1)) first.take(entry);
  const second = new Engine(scenario.settings, JSON.parse(JSON.stringify([...first.rows()])));
  second.take(entries.at(-1));
  expect(settled(second).alerted).toHaveLength(1);
});

test('reads are kept for about a day, and not at all if the log keeps order', () => {
  const looksKept = (more) => {
    const scenario = new Scenario();
    for (let hour = 0; hour < 200; hour++) scenario.wait(HOUR).act(1, 'read', `/shared/data/${hour}`, more);
    const engine = new Engine(scenario.settings);
    for (const entry of scenario.entries) engine.take(entry);
    return [...engine.rows()].filter(({ table }) => table === 'shard.recent-looks').length;
  };
  expect(looksKept({})).toBe(0);
  expect(looksKept(S3)).toBeGreaterThanOrEqual(24);
  expect(looksKept(S3)).toBeLessThanOrEqual(31);
});

describe('a log that is normally in order', () => {
  /** Ordinary traffic that moves the store's clock on. */
  function pass(scenario, minutes) {
    for (let step = 0; step < minutes; step++) scenario.wait(MINUTE - 1).act(9, 'read', '/other/a.bin');
    return scenario;
  }
  /** An unclaimed write whose record comes ten minutes after that of its read. */
  const lateWrite = (scenario, path) =>
    pass(scenario.act(2, 'read', path), 10)
      .wait(-11 * MINUTE)
      .act(1, 'write', path)
      .wait(11 * MINUTE);
  const busy = (config) => pass(new Scenario(config).govern(), 3);
  const handedOff = ({ findings }) =>
    findings.flatMap(({ sign, prefix }) => (sign === 'unclaimed-handoff' ? prefix : []));

  test('gets late handoffs once it was seen to be late, and says so for a day', () => {
    const scenario = lateWrite(lateWrite(busy(), '/first/note.txt'), NOTE);
    const { findings, coverage } = scenario.run();
    expect(handedOff({ findings })).toEqual([FOLDER]);
    expect(coverage[0].blindSpots).toContainEqual(expect.objectContaining({ why: expect.stringMatching(/come late/) }));
    for (let hour = 0; hour < 60; hour++) scenario.wait(HOUR).act(9, 'read', '/other/a');
    expect(scenario.run().coverage[0].doubts).toBeUndefined();
  });

  test('hands its very first late write to a run of the fleet', () => {
    expect(lateWrite(busy().start(2), NOTE).run().alerted).toHaveLength(1);
  });

  test('keeps only a few of a busy folder’s reads until then', () => {
    const scenario = new Scenario().start(1);
    for (let read = 0; read < 100; read++) scenario.act(1, 'read', `${FOLDER}note-${read}.txt`);
    const engine = new Engine(scenario.settings);
    for (const entry of scenario.entries) engine.take(entry);
    expect([...engine.rows()].filter(({ table }) => table === 'shard.recent-looks')).toHaveLength(32);
  });

  test('gets them from the start with a lateness of over a minute', () => {
    const { alerted, coverage } = lateWrite(busy({ stores: { dav: { lateness: '2m' } } }), NOTE).run();
    expect([alerted.length, coverage[0].doubts]).toEqual([1, undefined]);
  });

  test('still hands a note to a reader whose server has a slow clock', () => {
    const scenario = pass(lateWrite(busy(), '/first/note.txt').act(1, 'write', NOTE), 3).wait(-10 * MINUTE);
    expect(handedOff(scenario.act(2, 'read', NOTE).run())).toEqual([FOLDER]);
  });

  test('is ordinary again after a month without a late record', () => {
    const scenario = lateWrite(busy(), NOTE);
    for (let hour = 0; hour < 40 * 24; hour += 4) scenario.wait(4 * HOUR).act(9, 'read', '/other/a');
    const engine = new Engine(scenario.settings);
    const ticks = new TickInjector(engine);
    for (const entry of scenario.entries) ticks.take(entry);
    expect([...engine.rows()].filter(({ table }) => table === 'shard.late-stores')).toEqual([]);
  });
});

describe('what depends on order waits for the late records', () => {
  /** Feeds the events backwards with a restart halfway, and then ordinary traffic. The input is never ended. */
  function backwards(scenario, hoursAfter) {
    const order = [...scenario.entries.keys()].reverse();
    const before = new Scenario().wait(2 * HOUR);
    for (let step = 0; step < 29; step++) before.wait(2 * MINUTE).act(9, 'read', '/other/a', S3);
    const entries = [...before.entries, ...delivered(scenario, order)];
    const first = new Engine(scenario.settings, []);
    for (const entry of entries.slice(0, entries.length - 8)) first.take(entry);
    const engine = new Engine(scenario.settings, JSON.parse(JSON.stringify([...first.rows()])));
    for (const entry of entries.slice(entries.length - 8)) engine.take(entry);
    const traffic = new Scenario().wait(3 * HOUR);
    for (let step = 0; step < 6 * hoursAfter; step++) traffic.wait(10 * MINUTE).act(9, 'read', '/other/a', S3);
    for (const entry of traffic.entries) engine.take(entry);
    return engine.findings().map(({ sign }) => sign);
  }

  const retries = (gaps) => {
    const scenario = new Scenario();
    for (const gap of gaps) {
      scenario.wait(gap);
      for (const who of [1, 2, 3]) scenario.act(who, 'read', '/vault/key.json', { ...S3, outcome: 'denied' });
    }
    return scenario;
  };
  const UNEVEN = [47, 122, 71, 35, 210, 93, 58];

  test('retries in lockstep are found', () => expect(backwards(retries(UNEVEN), 3)).toEqual(['lockstep']));
  test('retries that back off are not', () =>
    expect(backwards(retries([20, 40, 80, 160, 320, 640, 900]), 3)).toEqual([]));

  test('retries on a target that is reached between rounds are not', () => {
    const scenario = retries(UNEVEN.slice(0, 4)).act(4, 'read', '/vault/key.json', S3);
    const rest = retries(UNEVEN).entries.slice(12);
    scenario.entries.push(...rest);
    expect(backwards(scenario, 3)).toEqual([]);
  });

  const wiped = () => markedBoard(new Scenario(), FOLDER, S3).wait(MINUTE).act(8, 'delete', FOLDER, S3);

  test('a board alerts at once, and its return to the same place after the wait', () => {
    const scenario = wiped().wait(10 * MINUTE);
    for (let note = 6; note < 12; note++) scenario.wait(20).post(1 + (note % 3), FOLDER, `zzSAY_${sentence(note)}`, S3);
    const soon = backwards(scenario, 0.5);
    expect([soon.includes('known-mark'), soon.includes('board-returned')]).toEqual([true, false]);
    expect(backwards(scenario, 3)).toContain('board-returned');
  });

  test('notes whose records come after that of their wipe are no return', () => {
    expect(backwards(wiped(), 3)).not.toContain('board-returned');
  });

  test('a delete from before a board began is no wipe of it', () => {
    const scenario = markedBoard(new Scenario().act(8, 'delete', FOLDER, S3).wait(MINUTE), FOLDER, S3);
    expect(backwards(scenario, 3)).not.toContain('board-returned');
  });
});
