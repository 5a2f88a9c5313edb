import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { defaultSettings } from '../../../model/settings.js';
import { buildInMemoryHistory } from '../../../src/archive/query/open-history.js';
import { Engine } from '../../../src/engine/engine.js';
import { Processor } from '../../../src/runtime/embedded/processor.js';
import { readInputs } from '../../../src/runtime/scan/inputs/read-inputs.js';
import { recordCountsOf, Totals } from '../../../src/runtime/shared/commit/totals.js';
import { SharedActionFilter } from '../../../src/util/shared-action-filter.js';
import { read } from '../../collectors/formats/support.js';
import { folderWith } from '../../support/cli.js';
import { crossAccountCall, trailOf } from '../../support/cloudtrail.js';
import { openDurableEngine } from '../../support/durable-engine.js';
import { START } from '../../support/scenario.js';

const ARN = 'arn:aws:sts::123456789012:assumed-role/solver/try-8';
const [put, get] = [crossAccountCall(1, 'PutObject', 'tmp/x'), crossAccountCall(60, 'GetObject', 'tmp/x')];
const entryOf = (records) => read([trailOf(records)]).readings[0].items[0].entry;
const tick = (minutes) => ({ kind: 'tick', store: 'store', time: START + minutes * 60_000 });

/** The acts of an engine that is saved and restored after each entry. */
function actsOf(entries) {
  const acts = [];
  const open = (rows) => new Engine(defaultSettings(), rows, { onAct: (act) => acts.push(act) });
  let engine = open([]);
  for (const entry of entries) {
    engine.take(entry);
    engine = open(JSON.parse(JSON.stringify([...engine.rows()])));
  }
  engine.settle();
  return acts;
}

const ORDERS = [
  ['one file', [[put.owner, put.caller, get.caller, get.owner]]],
  [
    "the caller's file first",
    [
      [put.caller, get.caller],
      [put.owner, get.owner],
    ],
  ],
  [
    "the owner's file first",
    [
      [put.owner, get.owner],
      [put.caller, get.caller],
    ],
  ],
  ['files that come again', [[put.owner], [put.owner, get.caller], [put.caller, get.owner], [put.caller]]],
];

describe.each(ORDERS)('a call that CloudTrail gives to two accounts, in %s', (_order, files) => {
  const repeats = files.flat().length - 2;
  const counts = { read: repeats + 2, used: 2, ignored: repeats, ignoredBy: { duplicate: repeats } };

  it("is judged once, with the caller's ARN", () => {
    const acts = actsOf(files.map(entryOf));
    expect(acts.map(({ event, handoffs }) => [event.op, event.principal, handoffs.length])).toEqual([
      ['write', ARN, 0],
      ['read', ARN, 0],
    ]);
  });

  it("is one event in the daemon's totals and in a search", async () => {
    const totals = new Totals([]);
    const processor = new Processor({
      durable: await openDurableEngine({ state: { load: async () => [], commit: async () => {} } }),
      totals,
      outbox: { stage: () => ({ changes: [], release() {} }) },
    });
    for (const records of files) {
      const collected = { read: records.length, used: records.length, rejected: 0, ignored: 0, ignoredBy: {} };
      await processor.process([
        { entries: [entryOf(records)], counts: [{ store: 'store', counts: collected, samples: [] }] },
      ]);
    }
    expect([totals.ofStore('store').taken, recordCountsOf(totals.ofStore('store'))]).toMatchObject([2, counts]);

    const history = await buildInMemoryHistory(
      new Engine(defaultSettings(), []),
      files.map((records) => [entryOf(records)]),
    );
    const found = [];
    await history.events({}, ({ principal }) => void found.push(principal));
    expect(found).toEqual([ARN, ARN]);
  });

  it.each(['time', 'given'])('is one event in finished logs, read in the %s order', async (order) => {
    const folder = folderWith(Object.fromEntries(files.map((records, n) => [`${n}.json`, trailOf(records)])));
    const logs = files.map((_, n) => `s3=${join(folder, `${n}.json`)}`);
    const { batches, inputStats } = await readInputs({ logs, order, warn() {} });
    const principals = [];
    for await (const entries of batches)
      principals.push(...entries.flatMap(({ events }) => events.map((e) => e.principal)));
    expect(principals).toEqual([ARN, ARN]);
    expect(inputStats.reduce((sum, stats) => sum + (stats.counts.ignoredBy.duplicate ?? 0), 0)).toBe(repeats);
  });
});

describe("a call of which only the owner's copy comes in time", () => {
  it("counts once, and is not handed off to its own caller's later read", () => {
    const later = crossAccountCall(3600, 'GetObject', 'tmp/x');
    const other = crossAccountCall(3601, 'GetObject', 'tmp/x', 'try-9');
    const acts = actsOf([entryOf([put.owner]), tick(30), entryOf([put.caller, later.caller, other.caller])]);
    expect(acts.map(({ event, handoffs }) => [event.principal, handoffs.length])).toEqual([
      ['AROATEST:try-8', 0],
      [ARN, 0],
      [other.caller.userIdentity.arn, 1],
    ]);
  });

  it('holds up only so many events of a finished log, and keeps their order', () => {
    const passed = [];
    const filter = new SharedActionFilter((item) => passed.push(item));
    const [event] = entryOf([put.owner]).events;
    for (let n = 0; n < 30; n++) filter.add(n, [{ ...event, sharedId: `call-${n}` }, ...Array(4999).fill({})]);
    expect(passed.length).toBeGreaterThanOrEqual(10);
    filter.end();
    expect(passed).toEqual(Array.from({ length: 30 }, (_, n) => n));
  });
});
