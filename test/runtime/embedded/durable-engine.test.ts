import { readdirSync, rmSync, truncateSync } from 'node:fs';
import { basename, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { defaultSettings } from '../../../model/settings.js';
import { MemoryBlobStore } from '../../../src/adapters/blob-stores/memory.js';
import { Archive } from '../../../src/archive/write/archive.js';
import { Engine } from '../../../src/engine/engine.js';
import { Processor } from '../../../src/runtime/embedded/processor.js';
import { journalEndRow } from '../../../src/runtime/shared/commit/commit.js';
import { Totals } from '../../../src/runtime/shared/commit/totals.js';
import { entriesIn, recordingLog } from '../../support/archive.js';
import { folderWith } from '../../support/cli.js';
import { openDurableEngine } from '../../support/durable-engine.js';
import { markedBoard, Scenario, START } from '../../support/scenario.js';
import { notes, stubDetector } from '../../support/stub-detector.js';

const plain = (value) => JSON.parse(JSON.stringify(value));
const KILLED = new Error('killed');

/** What outlives a daemon. Its state store can be made to fail at a commit, as if the daemon were killed just before. */
class Disk {
  readonly dataDir = folderWith();
  readonly sections = { engine: new Map(), daemon: new Map() };
  readonly alerts = [];
  blobs = new MemoryBlobStore();
  commitsLeft = Number.POSITIVE_INFINITY;

  readonly state = {
    load: async (section) => plain([...this.sections[section].values()]),
    commit: async (commit) => {
      if (this.commitsLeft-- <= 0) throw KILLED;
      for (const [section, rows] of Object.entries(this.sections)) {
        for (const row of plain(commit[section] ?? [])) {
          if (row.value === undefined) rows.delete(row.table + row.key);
          else rows.set(row.table + row.key, row);
        }
      }
    },
  };

  get tables() {
    return [...this.sections.engine.values()].map(({ table }) => table);
  }

  get snapshots() {
    const folder = join(this.dataDir, 'state-snapshots');
    return readdirSync(folder).map((name) => join(folder, name));
  }

  /** A daemon that is simply dropped has been killed. */
  async start({ interval = 10_000, ...options } = {}) {
    const { dataDir, state } = this;
    const archive = new Archive(this.blobs, recordingLog(), { limits: { entries: interval } });
    const durable = await openDurableEngine({ dataDir, state, archive, ...options });
    const outbox = { stage: (alerts) => ({ changes: [], release: () => this.alerts.push(...alerts) }) };
    const processor = new Processor({ durable, totals: new Totals([]), outbox });
    const take = (entries) => processor.process([{ entries }]);
    await take([]);
    return { durable, engine: durable.engine, take, finish: () => processor.finish() };
  }
}

const verdictsIn = (engine: Engine) => plain([engine.incidents(), engine.findings(), engine.surfaces()]);
const tickAfter = ({ seconds }: Scenario) => ({ kind: 'tick', store: 'dav', time: START + (seconds + 10) * 1000 });

/** The entries of a board, with a tick that has all of them judged. */
function board(scenario: Scenario, folder: string, severity = 'high', clients = [1, 2, 3]) {
  const from = scenario.entries.length;
  notes(scenario.wait(3600), folder, clients, severity);
  return [...scenario.entries.slice(from), tickAfter(scenario)];
}

describe('the embedded engine', () => {
  it('gives the verdicts and alerts of one that never stopped, whichever commits it is killed at', async () => {
    const scenario = new Scenario();
    for (let round = 0; round < 5; round++) {
      markedBoard(scenario.wait(3600), `/place-${round}/`, { clients: [1, 2, 3].map((n) => n + 3 * round) });
      for (let n = 0; n < 20; n++) scenario.act(50 + (n % 3), n < 8 ? 'write' : 'read', `/out/part-${n % 8}.o`);
    }
    const { entries } = scenario;
    const steady = new Engine(defaultSettings(), []);
    for (const entry of plain(entries)) steady.take(entry);

    const disk = new Disk();
    for (let life = 0, isDone = false; !isDone; life++) {
      disk.commitsLeft = life % 6;
      try {
        const { durable, take } = await disk.start({ interval: 20 });
        while (durable.entries < entries.length) await take(plain(entries.slice(durable.entries, durable.entries + 7)));
        isDone = true;
      } catch (error) {
        expect(error).toBe(KILLED);
      }
    }
    disk.commitsLeft = 1;
    expect(verdictsIn((await disk.start()).engine)).toEqual(verdictsIn(steady));
    expect(disk.alerts).not.toEqual([]);
    expect(plain(disk.alerts)).toEqual(plain(steady.takeAlerts()));
    expect(await entriesIn(disk.blobs)).toHaveLength(entries.length);
  });

  it('saves no row of the engine with a commit that tells nobody anything', async () => {
    const disk = new Disk();
    const { take } = await disk.start({ detectors: [stubDetector] });
    const before = disk.tables;
    await take(board(new Scenario(), '/a/', 'low'));
    expect(disk.tables).toEqual([...before, 'recovery-tail']);
  });

  it('takes a snapshot once a replay would take three seconds, counting the work of earlier starts', async () => {
    const [disk, scenario] = [new Disk(), new Scenario()];
    let now = 0;
    const cpuMs = () => (now += 2000);
    const { take } = await disk.start({ cpuMs: () => 0 });
    await take(board(scenario, '/a/'));
    const next = await disk.start({ cpuMs });
    expect(disk.tables).toContain('recovery-tail');
    await next.take(board(scenario, '/b/'));
    expect(disk.tables).not.toContain('recovery-tail');
    expect(disk.snapshots).toHaveLength(1);
  });

  it('leaves nothing to replay after a stop', async () => {
    const disk = new Disk();
    const { engine, take, finish } = await disk.start({ detectors: [stubDetector] });
    await take(board(new Scenario(), '/a/', 'low'));
    await finish();
    expect(disk.tables).not.toContain('recovery-tail');
    expect(verdictsIn((await disk.start({ detectors: [] })).engine)).toEqual(verdictsIn(engine));
  });

  it('needs nothing of the archive, not even that it keeps snapshots', async () => {
    const [disk, scenario] = [new Disk(), new Scenario()];
    const { put } = disk.blobs;
    disk.blobs.put = async (...file) =>
      file[1].endsWith('.snapshot') ? Promise.reject(KILLED) : put.apply(disk.blobs, file);
    const { engine, take } = await disk.start({ detectors: [stubDetector], interval: 6 });
    for (const folder of ['/a/', '/b/', '/c/']) await take(board(scenario, folder, 'low'));
    disk.blobs = new MemoryBlobStore();
    expect(verdictsIn((await disk.start({ detectors: [stubDetector] })).engine)).toEqual(verdictsIn(engine));
  });

  it.each([
    ['a snapshot is cut short', (disk: Disk) => truncateSync(disk.snapshots[0], 30)],
    ['a snapshot is gone', (disk: Disk) => rmSync(disk.snapshots[0])],
    ['a part of the tail is gone', (disk: Disk) => disk.sections.engine.delete('recovery-tail8')],
  ])('does not start if %s', async (_, damage) => {
    const [disk, scenario] = [new Disk(), new Scenario()];
    const { take } = await disk.start({ interval: 6 });
    for (const folder of ['/a/', '/b/', '/c/']) await take(board(scenario, folder));
    damage(disk);
    await expect(disk.start()).rejects.toThrow(/is damaged: .*Nothing was changed/);
  });

  it('names the file of the snapshot that is damaged', async () => {
    const [disk, scenario] = [new Disk(), new Scenario()];
    const { take, finish } = await disk.start();
    await take(board(scenario, '/a/'));
    await finish();
    const [file] = disk.snapshots;
    truncateSync(file, 30);
    await expect(disk.start()).rejects.toThrow(`${basename(file)} is missing or changed`);
  });

  it('does not pile up the snapshots of starts that never got to their first commit', async () => {
    const disk = new Disk();
    disk.commitsLeft = 0;
    for (let starts = 0; starts < 3; starts++) await expect(disk.start()).rejects.toBe(KILLED);
    expect(disk.snapshots).toHaveLength(1);
  });

  it('moves the rows of format 1 to a snapshot in one commit', async () => {
    const [disk, old] = [new Disk(), new Engine(defaultSettings(), [], { detectors: [stubDetector] })];
    for (const entry of board(new Scenario(), '/a/')) old.take(entry);
    await disk.state.commit({ engine: [...old.rows()], daemon: [journalEndRow(4)] });
    disk.commitsLeft = 0;
    await expect(disk.start()).rejects.toBe(KILLED);
    disk.commitsLeft = 2;
    await disk.start();
    expect(disk.tables.filter((table) => table.startsWith('shard.'))).toEqual([]);
    expect(verdictsIn((await disk.start()).engine)).toEqual(verdictsIn(old));
    expect([disk.alerts, disk.snapshots.length]).toEqual([[], 1]);
  });
});

describe('a start with other detectors after a kill', () => {
  const resolve = (incident: string) => ({
    kind: 'triage',
    id: 'd1',
    time: START,
    author: 'ann',
    action: 'benign',
    incident,
  });
  /** The stub, except that it sees each act as `change` gives it, or not at all. */
  const changed = (change) => [
    {
      ...stubDetector,
      watch(context) {
        const watcher = stubDetector.watch(context);
        return (act) => [change(act) ?? []].flat().forEach(watcher);
      },
    },
    { name: 'relay', watch: () => [], blindSpots: () => [] },
  ];

  it.each([
    ['miss the board', () => undefined],
    ['agree', (act) => act],
    ['give its finding another id', (act) => (act.event.line > 1 ? act : undefined)],
  ])('keeps an incident with its triage, and sends nothing again, if they %s', async (_, change) => {
    const disk = new Disk();
    const { engine, take } = await disk.start({ detectors: [stubDetector] });
    await take(board(new Scenario(), '/a/'));
    await take([resolve(disk.alerts[0].data.id)]);
    const next = await disk.start({ detectors: changed(change) });
    expect(plain([next.engine.incidents(), next.engine.findings()])).toEqual(verdictsIn(engine).slice(0, 2));
    expect(disk.alerts.map(({ type }) => type)).toEqual(['incident.opened', 'incident.resolved']);
  });

  it('gives the hints that were committed only to a detector that is new', async () => {
    const hinting = (name, heard = []) => ({
      name,
      blindSpots: () => [],
      watch: ({ hint }) => hint.bind(undefined, 'seen'),
      correlate: () => ({ onHint: () => heard.push(name) }),
    });
    const [disk, heard] = [new Disk(), []];
    const { take } = await disk.start({ detectors: [stubDetector, hinting('relay')] });
    await take(board(new Scenario(), '/a/'));
    await disk.start({ detectors: [stubDetector, hinting('relay', heard), hinting('resurrection', heard)] });
    expect(heard).toEqual(Array(3).fill('resurrection'));
  });

  it('keeps a decision on an incident that never alerted', async () => {
    const disk = new Disk();
    const { engine, take } = await disk.start({ detectors: [stubDetector] });
    await take(board(new Scenario(), '/a/', 'low'));
    await take([resolve(engine.incidents()[0].id)]);
    expect((await disk.start({ detectors: [] })).engine.incidents()).toMatchObject([{ status: 'benign' }]);
  });

  it('alerts once on what only they find, before and after the last alert', async () => {
    const [disk, scenario] = [new Disk(), new Scenario()];
    const { take } = await disk.start({ detectors: [stubDetector] });
    await take(board(scenario, '/before/', 'low', [4, 5]));
    await take(board(scenario, '/told/'));
    await take(board(scenario, '/after/', 'low', [6, 7]));
    const detectors = changed((act) => ({
      ...act,
      event: { ...act.event, agent: act.event.agent.replace('low', 'high') },
    }));
    disk.commitsLeft = 0;
    await expect(disk.start({ detectors })).rejects.toBe(KILLED);
    disk.commitsLeft = 2;
    await disk.start({ detectors });
    await disk.start({ detectors });
    expect(disk.alerts.map(({ data }) => data.places[0].prefix)).toEqual(['/told/', '/before/', '/after/']);
  });
});
