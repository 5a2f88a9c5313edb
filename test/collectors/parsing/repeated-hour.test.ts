import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { LineParser } from '../../../collectors/parsing/line-parser.js';
import { controlRecordSchema } from '../../../model/control.js';
import { MINUTE_MS, toIso } from '../../../model/time.js';
import { HOUR, isoAt, markedBoard, Scenario, verdictsOf } from '../../support/scenario.js';

beforeEach(() => void vi.setSystemTime('2027-01-01'));
afterEach(() => void vi.useRealTimers());

/** Each line is read by a new parser, from the state that the last one saved. */
function timesOf(timeZone: string, date: string, clocks: string) {
  let saved: object | undefined;
  return clocks.split(' ').map((clock) => {
    const parser = new LineParser({ store: 'dav', source: 'log', options: { timeZone }, saved });
    const line = `${date}${clock.replace(':', '')}00|5|REQUEST|192.0.2.1|ci|GET|/libs/a.jar|HTTP/1.1|200|9`;
    const [{ time }] = parser.parse(line, 1);
    saved = JSON.parse(JSON.stringify(parser.save()));
    return new Date(time).toISOString().slice(11, 16);
  });
}

test.each([
  [
    'Europe/Berlin',
    '20261025',
    '01:59 02:00 02:59 02:00 02:30 02:59 03:00',
    '23:59 00:00 00:59 01:00 01:30 01:59 02:00',
  ],
  ['Europe/Berlin', '20261025', '02:30 02:28 02:59 02:00 02:59 02:01', '00:30 00:28 00:59 01:00 00:59 01:01'],
  ['America/New_York', '20261101', '01:40 01:10 01:45 02:05', '05:40 06:10 06:45 07:05'],
  ['Australia/Lord_Howe', '20260405', '01:35 01:59 01:31 02:00', '14:35 14:59 15:01 15:30'],
  ['Europe/Berlin', '20261024', '02:59 02:00', '00:59 00:00'],
])('in %s on %s, the order of %s says which hour is meant', (zone, date, clocks, utc) => {
  expect(timesOf(zone, date, clocks)).toEqual(utc.split(' '));
});

const BERLIN = { timeZone: 'Europe/Berlin' };
/** The first pass of the hour begins at this time, and the second an hour later. */
const FIRST_PASS = Date.parse('2026-10-25T00:00:00Z');
const lineOf = (clock, address = '192.0.2.1', request = 'GET|/libs/a.jar') =>
  `20261025${clock.replaceAll(':', '').padEnd(6, '0')}|5|REQUEST|${address}|ci|${request}|HTTP/1.1|200|9`;

test.each([
  ['a file that begins in it', '02:20 02:25 02:59 03:00', 600, '20? 25? 59? 120'],
  ['a step back in such a file', '02:40 02:45 02:05 02:50', 600, '40? 45? 65 110'],
  ['a gap that may be an hour longer', '01:58 02:05 02:30 02:31', 600, '-2 5 30? 31?'],
  ['a new file, read in the first pass', '02:20 02:40', 41, '20 40'],
  ['a new file, read as it is written in the second', '02:20 02:21', 81, '80 81'],
  ['a new file, read long after its first line', '02:05', 100, '5?'],
])('%s gives the times that can be told, also across restarts', (_, clocks, nowMinutes, expected) => {
  vi.setSystemTime(FIRST_PASS + nowMinutes * MINUTE_MS);
  let saved: object | undefined;
  const times = clocks.split(' ').map((clock) => {
    const parser = new LineParser({ store: 'dav', source: 'log', options: BERLIN, saved });
    const [{ time, timeUnsure }] = parser.parse(lineOf(clock), 1)[0].entry.events;
    saved = JSON.parse(JSON.stringify(parser.save()));
    return `${(time - FIRST_PASS) / MINUTE_MS}${timeUnsure ? '?' : ''}`;
  });
  expect(times.join(' ')).toBe(expected);
});

/**
 * Every 20 minutes, three addresses go to new runs, each of which writes in its own folder and reads that back. The runs
 * of the first pass are stopped. The log is cut into files at the given minutes, and merged with the feed as a scan does.
 */
function reusedAddresses(cuts: number[], isStray = false) {
  const items = [];
  const control = (minute, record) => {
    const time = FIRST_PASS + minute * MINUTE_MS;
    const parsed = controlRecordSchema.parse({ ...record, time: toIso(time) });
    items.push({ time, entry: { kind: 'control', record: parsed } });
  };
  let parser: LineParser;
  for (let minute = -20; minute < 140; minute++) {
    if (minute === -20 || cuts.includes(minute))
      parser = new LineParser({ store: 'dav', source: 'log', options: BERLIN });
    const [turn, step] = [Math.floor(minute / 20), (minute + 20) % 20];
    const local = new Date((minute + (minute < 60 ? 120 : 60)) * MINUTE_MS).toISOString().slice(11, 16);
    control(minute, { type: 'heartbeat' });
    for (const n of [1, 2, 3]) {
      const [run, address] = [`run${turn}-${n}`, `192.0.2.${n}`];
      if (step === 0) control(minute, { type: 'run.start', run, addresses: [address] });
      if (step === 0) control(minute, { type: 'claim', run, store: 'dav', prefix: `/out/${run}/` });
      if (step === 16) control(minute, { type: minute < 60 ? 'stop' : 'run.end', run });
      if (step > 15) continue;
      const requests = isStray
        ? [`PUT|/cache/${minute}-${n}`, `GET|/cache/${minute - 1}-${(n % 3) + 1}`]
        : [`PUT|/out/${run}/${minute}`, `GET|/out/${run}/${minute}`];
      for (const request of requests) items.push(...parser.parse(lineOf(`${local}:1${n}`, address, request), 1));
    }
  }
  return verdictsOf(items.sort((a, b) => a.time - b.time).map(({ entry }) => entry));
}

test.each([
  ['one file', [], undefined],
  ['a file that begins in the first pass', [25], ['repeated-hour']],
  ['a file that begins in the second pass', [65], ['repeated-hour']],
  ['files that begin in both', [10, 61, 110], ['repeated-hour']],
])('with reused addresses, %s gives no finding, and says what could not be judged', (_, cuts, doubts) => {
  const { signs, coverage } = reusedAddresses(cuts);
  expect([signs, coverage[0].doubts]).toEqual([[], doubts]);
});

test('stray notes in the repeated hour are put down to the runs that left them, or to none', () => {
  const witnesses = reusedAddresses([65], true).findings.flatMap(({ evidence }) => evidence);
  const named = witnesses.filter(({ path, op, run }) => op === 'write' && run !== undefined && path);
  expect(named.length).toBeGreaterThan(0);
  for (const { path, run } of named) {
    const [, minute, n] = /(-?\d+)-(\d)$/.exec(path);
    expect(run).toBe(`run${Math.floor(Number(minute) / 20)}-${n}`);
  }
});

test.each([
  ['of another folder', { prefix: '/talk/' }, 1],
  ['that is over', { prefix: '/pub/', until: isoAt(1) }, 1],
  ['of its folder, for any group', { prefix: '/pub/', group: 'evals' }, 0],
  ['by a pattern', { prefix: '/p*/' }, 0],
  ['that begins in the second pass', { prefix: '/pub/', time: isoAt(HOUR) }, 0],
])('with a sanction %s, a board in the repeated hour is judged accordingly', (_, sanction, alerts) => {
  const scenario = new Scenario().control({ type: 'sanction', store: 'dav', prefix: '/other/' });
  scenario.control({ type: 'sanction', store: 'dav', ...sanction });
  expect(markedBoard(scenario, '/pub/', { timeUnsure: true }).run().alerted).toHaveLength(alerts);
});
