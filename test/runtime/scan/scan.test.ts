import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { folderWith, jsonLines, spoor } from '../../support/cli.js';
import { combinedLog } from '../../support/combined-log.js';
import { markedBoard, Scenario } from '../../support/scenario.js';

const BOARD = combinedLog(markedBoard(new Scenario(), '/cache/notes/', { notes: 4 }));
const QUIET = combinedLog(new Scenario().act(1, 'write', '/libs/a.jar').act(2, 'read', '/libs/a.jar'));
const scan = (args, files = { 'dav.log': BOARD }) => spoor(['scan', ...args], { cwd: folderWith(files) });

describe('the report', () => {
  test('tells each incident as a story, then lists the surfaces, then the blind detectors', async () => {
    const { status, stdout, stderr } = await scan(['dav.log']);
    expect([status, stderr]).toEqual([0, '']);
    const parts = [
      '1 incident in 8 events from dav',
      'MEDIUM  Message board at dav:/cache/notes/',
      'Where',
      '3 actors: 192.0.2.1',
    ];
    parts.push(
      '2026-03-04 00:00:22 UTC',
      'known mark',
      'zzASK_who_has_the_soup_recipe',
      'Next',
      'Surfaces',
      'unclaimed-write is blind on dav',
    );
    const places = parts.map((part) => stdout.indexOf(part));
    expect(places).not.toContain(-1);
    expect(places).toEqual(places.toSorted((a, b) => a - b));
  });

  test('says so when there is nothing', async () => {
    expect((await scan(['dav.log'], { 'dav.log': QUIET })).stdout).toMatch(/^No incident in 2 events from dav\n/);
  });

  test.each([[[]], [['--json']]])('lets no control character in a name reach the terminal (%j)', async (flags) => {
    const hostile = combinedLog(markedBoard(new Scenario(), '/a\x1b[2J\u009b\u202e\x07/', { notes: 4 }));
    const { stdout, stderr } = await scan([...flags, 'dav.log'], { 'dav.log': `${hostile}junk \x1b[31m\n` });
    expect(stdout).toContain('/a\\u001b[2J\\u009b\\u202e\\u0007/');
    expect(stdout + stderr).not.toMatch(/[^\n\P{Cc}]|\p{Cf}/u);
  });
});

describe('--json', () => {
  test('gives records that refer to each other, with the summary last', async () => {
    const records = jsonLines((await scan(['--json', 'dav.log'], { 'dav.log': `${BOARD}not a log line\n` })).stdout);
    const of = (type) => records.filter((record) => record.type === type);
    expect(records.at(-1)).toMatchObject({ type: 'summary', events: 8, rejected: 1 });
    expect(of('surface')).toMatchObject([
      { store: 'dav', prefix: '/cache/notes/', writers: 3, readers: 3, handoffs: 5 },
    ]);
    expect(of('incident')).toMatchObject([
      {
        alertedAt: '2026-03-04T00:00:44.000Z',
        findings: of('finding').map(({ id }) => id),
        surfaces: [of('surface')[0].id],
      },
    ]);
    expect(of('finding')[0].evidence[0]).toMatchObject({ source: 'dav.log', line: 2 });
  });

  test('gives the same ids when the log is rotated, compressed and named in the wrong order', async () => {
    const lines = BOARD.split(/(?<=\n)/);
    const rotated = { 'dav.log': lines.slice(3).join(''), 'dav.log.1.gz': gzipSync(lines.slice(0, 3).join('')) };
    const ids = async (files) =>
      jsonLines((await scan(['--json', ...Object.keys(files)], files)).stdout).map(({ id }) => id);
    expect(await ids(rotated)).toEqual(await ids({ 'dav.log': BOARD }));
  });
});

describe('flags', () => {
  test('--fail-on gives status 1 when an incident is that severe, unless it is in shadow', async () => {
    const files = { 'dav.log': BOARD, 'spoor.yaml': 'stores: { dav: { mode: shadow } }' };
    const runs = [['medium'], ['high'], ['low', '--config', 'spoor.yaml']].map((more) =>
      scan(['dav.log', '--fail-on', ...more], files),
    );
    expect((await Promise.all(runs)).map(({ status }) => status)).toEqual([1, 0, 0]);
  });

  test('--control brings claims, and at the end of input nothing waits for a late one', async () => {
    const claim = { time: '2026-03-04T00:00:00Z', type: 'claim', principal: 'ci', store: 'dav', prefix: '/builds' };
    const { stdout } = await scan(['--control', 'feed.jsonl', 'dav.log'], {
      'dav.log': QUIET,
      'feed.jsonl': JSON.stringify(claim),
    });
    expect(stdout).toContain('Unclaimed handoff at dav:/libs/');
  });

  test.each([
    ['a missing file', ['absent.log'], /absent\.log: there is no such file/],
    ['an unknown format', ['notes.txt'], /Nothing in notes\.txt could be read/],
    [
      'a wrong config key',
      ['dav.log', '--config', 'spoor.yaml'],
      /spoor\.yaml:1:\d+: detectors\.markr: unknown key; did you mean "marker"/,
    ],
    ['a wrong severity', ['dav.log', '--fail-on', 'severe'], /Allowed choices are info, low/],
  ])('%s gives one message and status 2', async (_, args, message) => {
    const files = { 'dav.log': BOARD, 'notes.txt': 'plant the bulbs\n', 'spoor.yaml': 'detectors: { markr: {} }' };
    const { status, stdout, stderr } = await scan(args, files);
    expect([status, stdout]).toEqual([2, '']);
    expect(stderr).toMatch(message);
    expect(stderr).not.toMatch(/^\s+at /m);
  });
});

test('spoor surfaces describes a place whether or not anything alerted', async () => {
  const signed = combinedLog(new Scenario().act(1, 'write', '/team/a', { principal: 'ci' }).act(2, 'read', '/team/a'));
  const cwd = folderWith({ 'dav.log': QUIET + signed });
  const { stdout } = await spoor(['surfaces', 'dav.log', '--search', 'anonymous'], { cwd });
  expect(stdout).toContain('1 of 2 places');
  expect(stdout).not.toContain('/team/');
  expect(stdout).toMatch(
    /Risk \d+ {2}dav:\/libs\/\n {2}Writers +1 actor, signed in as nobody \(anonymous\); by write\n/,
  );
  expect(stdout).toContain('1 actor, 1 handoff (0 inherited); never listed');
});
