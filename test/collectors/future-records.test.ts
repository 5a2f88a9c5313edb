import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BacklogDates } from '../../collectors/merging/future-records.js';
import { LineParser } from '../../collectors/parsing/line-parser.js';
import { DAY_MS, HOUR_MS, MINUTE_MS, toIso } from '../../model/time.js';
import { configSchema } from '../../src/config/schema.js';
import { Engine } from '../../src/engine/engine.js';
import { shardEntrySchema, toWireEntry } from '../../src/runtime/cluster/messages/entry-schema.js';
import { clockChecks } from '../../src/runtime/shared/health/clock-checks.js';
import { PushHandler } from '../../src/runtime/shared/ingest/push-handler.js';
import { folderWith } from '../support/cli.js';
import { Scenario, verdictsOf } from '../support/scenario.js';
import { files, Rig } from './support/rig.js';

const YEAR_MS = 365 * DAY_MS;
const line = (time, fields) => `${JSON.stringify({ time: toIso(time), ...fields })}\n`;
const start = (n) => ({ type: 'run.start', run: `run-${n}`, addresses: [`192.0.2.${n}`] });
const claim = { type: 'claim', run: 'run-1', store: 'dav', prefix: '/out/' };
const act = (n, op, path) => ({ address: `192.0.2.${n}`, op, path });

function daemon(feed = '') {
  const baseDir = folderWith({ 'dav.log': '', 'feed.log': feed });
  const rig = new Rig({ baseDir, stores: { dav: files('dav.log') }, control: files('feed.log').sources });
  /** A minute later, the host with this error of its clock writes a line. */
  const write =
    (file) =>
    async (fields, aheadMs = 0) => {
      appendFileSync(join(baseDir, file), line(rig.now + MINUTE_MS + aheadMs, fields));
      await rig.drain(MINUTE_MS);
    };
  const records = () => rig.entries.flatMap(({ record }) => record ?? []);
  return { rig, records, log: write('dav.log'), file: write('feed.log') };
}

function clockProblems({ entries, now }) {
  const engine = new Engine(new Scenario().settings);
  for (const entry of entries) engine.take(shardEntrySchema.parse(JSON.parse(JSON.stringify(toWireEntry(entry)))));
  return clockChecks(engine.feedWarnings(), now).map(({ summary }) => summary);
}

test.each([2 * HOUR_MS, YEAR_MS])('records that are %i ms ahead take effect as they come', async (aheadMs) => {
  const { rig, log, file } = daemon();
  await rig.drain();
  await log(act(9, 'read', '/docs/a'));
  for (const record of [start(1), start(2), claim]) await file(record, aheadMs);
  await file({ ...claim, run: 'run-2', prefix: '/own/' });
  for (const name of 'abcd') {
    await log(act(1, 'write', `/out/${name}`));
    await log(act(2, 'read', `/out/${name}`));
  }
  expect(verdictsOf(rig.entries).findings.filter(({ detector }) => detector === 'unclaimed-write')).toEqual([]);
  await file({ type: 'stop', run: 'run-1' }, aheadMs);
  for (const name of 'efgh') await log(act(1, 'write', `/out/${name}`));
  expect(verdictsOf(rig.entries).findings.map(({ detector }) => detector)).toContain('resurrection');
  expect(clockProblems(rig)).toEqual([expect.stringMatching(/A stop record .* took effect as of when it came/)]);
});

test('a feed that is as far ahead as the logs keeps its times', async () => {
  const { rig, records, log, file } = daemon();
  await rig.drain();
  for (const name of 'ab') await log(act(9, 'read', `/docs/${name}`), 2 * HOUR_MS);
  await file(start(1), 2 * HOUR_MS);
  expect([records()[0].time, clockProblems(rig)]).toEqual([rig.now + 2 * HOUR_MS, []]);
});

test.each([
  [YEAR_MS, 'took effect as of when it came', 2 * HOUR_MS - 2 * MINUTE_MS],
  [5 * HOUR_MS, 'takes effect only at that time', 5 * HOUR_MS],
])('where the logs are two hours ahead, a stop %i ms ahead is reported: it %s', async (aheadMs, told, datedMs) => {
  const { rig, records, log, file } = daemon();
  await rig.drain();
  for (const name of 'ab') await log(act(9, 'read', `/docs/${name}`), 2 * HOUR_MS);
  await file({ type: 'stop', run: 'run-1' }, aheadMs);
  expect([records()[0].time - rig.now, clockProblems(rig)]).toEqual([datedMs, [expect.stringContaining(told)]]);
});

test('a scan warns of a stop from the future that it cannot date', () => {
  const now = Date.now();
  const parser = new LineParser({ control: true, source: 'feed.log' });
  const items = parser.parse(line(now + 5 * HOUR_MS, { type: 'stop', run: 'run-1' }).trim(), 1);
  new BacklogDates().correct(items, now);
  expect(clockProblems({ entries: items.map(({ entry }) => entry), now })).toEqual([
    expect.stringContaining('takes effect only at that time'),
  ]);
});

test('in a sparse log, a line 20 hours ahead is judged and reported with no line after it', async () => {
  const { rig, log } = daemon();
  await rig.drain();
  for (const name of 'ab') await log(act(9, 'read', `/docs/${name}`));
  for (let n = 0; n < 3; n++) await rig.drain(HOUR_MS);
  await log(act(9, 'read', '/docs/c'), 20 * HOUR_MS);
  await rig.drain(MINUTE_MS);
  expect(clockProblems(rig)).toEqual([expect.stringContaining('It was judged as of when it came')]);
});

test('in a backlog, a claim is dated by the record before it, and a stop by the one after', async () => {
  const then = Date.now() - DAY_MS;
  const { rig, records } = daemon(
    line(then, start(1)) +
      line(then + YEAR_MS, { ...claim, until: toIso(then + YEAR_MS + HOUR_MS) }) +
      line(then + YEAR_MS, { type: 'stop', run: 'run-1' }) +
      line(then + MINUTE_MS, start(2)) +
      line(then + YEAR_MS, { ...claim, run: 'run-2' }),
  );
  await rig.drain();
  expect(records().map(({ time }) => time - then)).toEqual([0, 0, MINUTE_MS, MINUTE_MS, MINUTE_MS]);
  expect(records()[1].until).toBe(then + HOUR_MS);
});

test.each([
  [YEAR_MS, 'takes effect now', false],
  [2 * HOUR_MS, 'takes effect only at that time', true],
])('with no log to compare, a push %i ms ahead is told that it %s', async (aheadMs, told, isStillAhead) => {
  const entries = [];
  const sender = { send: async (batch) => void entries.push(...batch.entries) };
  const handler = new PushHandler({ sender, config: () => configSchema.parse({}), observe: () => {} }, []);
  const content = Buffer.from(line(Date.now() + aheadMs, start(1)));
  expect((await handler.ingestControl({ kind: 'lines', content })).warnings).toEqual([expect.stringContaining(told)]);
  expect(entries[0].record.time > Date.now()).toBe(isStillAhead);
  expect(clockProblems({ entries, now: Date.now() })).toHaveLength(1);
});
