import { appendFileSync, cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { detectors } from '../../examples/empty-files-detector.mjs';
import * as library from '../../src/index.js';
import { boardLines } from '../support/board-log.js';
import { folderWith, jsonLines, spoor } from '../support/cli.js';
import { configure, startDaemon, until } from '../support/daemon.js';

const { Engine } = library;
const SIGN = { name: 'any', kind: 'form', headline: 'Any', usual: 'None.', innocent: 'All.' };

const emptyFile = (n: number) => ({
  time: `2026-03-04T10:0${n}:00Z`,
  store: 'dav',
  address: `192.0.2.${n}`,
  op: 'write',
  path: `/drop/file-${n}`,
  bytes: 0,
});

function after(events, options) {
  const engine = new Engine(options);
  for (const event of events) engine.takeEvent(event);
  engine.settle();
  return engine;
}

describe('the package', () => {
  it('exports these names and no others, since each is promised for ever', () => {
    expect(Object.keys(library)).toEqual(['Engine']);
    const types = readFileSync('src/index.ts', 'utf8').match(/\w+(?=,| \})/g);
    expect(
      types
        .filter((name) => /^[A-Z]/.test(name))
        .sort()
        .join(' '),
    ).toBe(
      'Act Alert ControlRecord Detector DetectorContext Engine EngineOptions EngineState Event EventInput Finding ' +
        'Format Incident LogRecord Report Settings Sign Surface Table Witness',
    );
  });
});

describe('the engine in a program', () => {
  it('gives the verdicts of a scan', async () => {
    const cwd = folderWith({ 'dav.log': boardLines().join('') });
    const engine = after(jsonLines((await spoor(['parse', 'dav.log'], { cwd })).stdout), {});
    const scanned = jsonLines((await spoor(['scan', '--json', 'dav.log'], { cwd })).stdout);
    expect(engine.takeAlerts()[0].type).toBe('incident.opened');
    const records = [...engine.surfaces(), ...engine.findings(), ...engine.incidents()];
    expect(records).toEqual(scanned.slice(0, -1));
  });

  it("goes on from its saved state, with a custom detector's rows and the events that wait", () => {
    const first = new Engine({ detectors });
    for (const n of [1, 2]) first.takeEvent({ ...emptyFile(n), line: n });
    const state = JSON.parse(JSON.stringify(first.save()));
    const whole = after([1, 2, 3].map(emptyFile), { detectors });
    expect(whole.findings()).toMatchObject([{ detector: 'x-empty-files', evidence: { length: 3 } }]);
    expect(after([{ ...emptyFile(3), line: 3 }], { detectors, state }).findings()).toEqual(whole.findings());
    expect(() => new Engine({ state: { ...state, format: 2 } })).toThrow('newer spoor');
  });

  it("judges a quiet store's last event at a tick, and masks secrets", () => {
    const engine = new Engine({ detectors, settings: { detectors: { custom: { 'x-empty-files': { actors: 1 } } } } });
    engine.takeEvent({ ...emptyFile(1), text: 'password=harmless-words' });
    expect(engine.takeAlerts()).toEqual([]);
    engine.tick('dav', '2026-03-04T10:02:00Z');
    expect(engine.takeAlerts()).toHaveLength(1);
    expect(JSON.stringify(engine.findings())).not.toContain('harmless-words');
  });

  it('takes the mode of a custom detector from its store', () => {
    const inMode = (mode) => after([1, 2, 3].map(emptyFile), { detectors, settings: { stores: { dav: { mode } } } });
    expect(inMode('off').findings()).toEqual([]);
    expect(inMode('shadow').findings()).toMatchObject([{ shadow: true }]);
  });

  it.each([
    ['throws', () => JSON.parse('{'), 'JSON'],
    ['reports nonsense', (_, report) => report({ sign: SIGN, severity: 'dire', observed: 'x' }), 'severity'],
    [
      'cites nothing',
      (_, report) => report({ sign: SIGN, severity: 'low', observed: 'x', witnesses: [] }),
      'witnesses',
    ],
  ])('counts a fault, and goes on, when a detector %s', (_, watch, why) => {
    const engine = after([1, 2, 3].map(emptyFile), {
      detectors: [{ name: 'x-bad', watch: () => watch }, ...detectors],
    });
    expect(engine.faults()).toEqual([{ store: 'dav', count: 3, first: expect.stringContaining(why) }]);
    expect(engine.findings()).toHaveLength(1);
  });

  it.each([
    [undefined, ['write', 'read', 'delete']],
    [
      ['write', 'delete'],
      ['write', 'delete'],
    ],
  ])('shows a detector the operations that it asks for (%j)', (onlyOps, expected) => {
    const shown = [];
    const events = ['write', 'read', 'delete'].map((op, n) => ({ ...emptyFile(n), op }));
    after(events, { detectors: [{ name: 'x-some', onlyOps, watch: () => (act) => shown.push(act.event.op) }] });
    expect(shown).toEqual(expected);
  });

  it.each([
    [() => new Engine().takeEvent({ ...emptyFile(1), op: 'poke' }), '"op" must be one of'],
    [() => new Engine().takeEvent(null), 'not an event'],
    [() => new Engine().takeEvent(undefined), 'not an event'],
    [() => new Engine().takeControl({ type: 'claim', time: emptyFile(1).time }), 'not a control record: store'],
    [() => new Engine({ settings: { alertsAt: 'low' } }), 'alertsAt'],
    [() => new Engine({ detectors: [{ name: 'marker', watch() {} }] }), 'expected "x-"'],
    [() => new Engine({ detectors: [{ name: 'x-some', onlyOps: ['poke'], watch() {} }] }), 'onlyOps'],
    [() => new Engine({ detectors: [...detectors, ...detectors] }), 'two detectors have one name'],
  ])('refuses wrong input (%#)', (attempt, message) => {
    expect(attempt).toThrow(message);
  });
});

describe('plugins', () => {
  function withExamples(files = {}) {
    const folder = folderWith(files);
    cpSync('examples', folder, { recursive: true });
    return folder;
  }
  const plugins = ['filebox-format.mjs', './empty-files-detector.mjs'];

  it('run in the daemon, and keep their state across a kill', async () => {
    const lines = readFileSync('examples/filebox.txt', 'utf8').split(/(?<=\n)/);
    const folder = withExamples({ 'live.log': lines.slice(0, -1).join('') });
    const filebox = { format: 'x-filebox', lateness: '0s', sources: [{ file: 'live.log' }] };
    configure(folder, { plugins, stores: { filebox } });
    const first = await startDaemon(folder);
    await first.taken('filebox', 6);
    await first.stop('SIGKILL');
    appendFileSync(join(folder, 'live.log'), lines.at(-1));
    const second = await startDaemon(folder);
    const { data } = await until(() => jsonLines(second.output.stdout)[0]);
    expect((await second.get(`/incidents/${data.id}`)).findingRecords).toMatchObject([
      { detector: 'x-empty-files', evidence: [{ line: 2 }, { line: 4 }, { line: 6 }] },
    ]);
  });

  it('that came later stay out of a replay, unless it asks what they would have added', async () => {
    const cwd = withExamples();
    const stores = { filebox: { lateness: '0s', sources: [{ file: 'filebox.txt' }] } };
    configure(cwd, { plugins: plugins.slice(0, 1), stores });
    const daemon = await startDaemon(cwd);
    await daemon.taken('filebox', 7);
    await daemon.stop();
    configure(cwd, { plugins, stores });
    const replay = ['replay', '--config', 'spoor.yaml', '--from', '2026-03-04', '--to', '2026-03-05'];
    expect((await spoor(replay, { cwd })).stdout).toContain('No incident in 7 events');
    expect((await spoor([...replay, '--with', 'spoor.yaml'], { cwd })).stdout).toContain('Empty files from several');
  });

  it('reject a damaged line of their own, and leave other logs alone even if they throw', async () => {
    const cwd = withExamples({
      'rash.cjs': "exports.formats = [{ name: 'x-rash', parse: ({ json }) => json.events }];",
      'dav.log': boardLines().join(''),
    });
    appendFileSync(join(cwd, 'filebox.txt'), '2026-03-04T11:00:00Z filebox a@b put oops\n');
    configure(cwd, { plugins: [...plugins, 'rash.cjs'] });
    const { stdout, stderr } = await spoor(['scan', '--json', '--config', 'spoor.yaml', 'filebox.txt', 'dav.log'], {
      cwd,
    });
    expect(jsonLines(stdout).at(-1)).toMatchObject({ events: 31, rejected: 1 });
    expect(stderr).toContain('expected PATH:BYTES');
  });

  it.each([
    [
      { plugins: ['gone.mjs', 'nothing.mjs', ...plugins, 'twin.mjs'] },
      ['plugins[0]: cannot be loaded: Cannot find', 'expected "detectors" or "formats"', 'x-filebox is taken'],
    ],
    [
      { plugins, detectors: { custom: { 'x-none': {}, 'x-empty-files': { actor: 3, minutes: '1h' } } } },
      ['no plugin exports this detector', 'the keys here are mode, actors, minutes', 'expected a value like 60'],
    ],
  ])('are checked with the config (%#)', async (config, messages) => {
    const cwd = withExamples({
      'nothing.mjs': 'export const detector = {};',
      'twin.mjs': "export const formats = [{ name: 'x-filebox', parse() {} }];",
    });
    configure(cwd, config);
    const { status, stderr } = await spoor(['check', '--offline', '--config', 'spoor.yaml'], { cwd });
    expect(status).toBe(2);
    expect(stderr.trim().split('\n')).toEqual(messages.map((message) => expect.stringContaining(message)));
  });
});
