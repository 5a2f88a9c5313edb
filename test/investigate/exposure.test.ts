import { describe, expect, it } from 'vitest';
import { buildInMemoryHistory } from '../../src/archive/query/open-history.js';
import { Engine } from '../../src/engine/engine.js';
import { INVESTIGATIONS } from '../../src/investigate/api/queries.js';
import { investigationRoutes } from '../../src/investigate/api/routes.js';
import { exposureReport } from '../../src/investigate/exposure/exposure-report.js';
import { type LogHealth, nextLogHealth } from '../../src/investigate/exposure/log-health.js';
import { inProcessQueries } from '../../src/server/queries/queries.js';
import { simulate } from '../../src/simulator/world.js';
import { rig } from '../server/api/rig.js';
import { client, HOUR, isoAt, markedBoard, Scenario, START } from '../support/scenario.js';
import { exposureBesideTruth, soundLogs } from './exposure-worlds.js';

const at = (seconds: number) => START + seconds * 1000;
const WORKLOADS = ['build-cache'];
const NOTE = '/board/zzASK_who_has_the_soup_recipe';

/** Runs 1 to 3 talk on a board, until second 132. */
const board = (more = {}) => markedBoard(new Scenario().start(1, 2, 3), '/board/', more);
const end = (scenario, ...numbers) => {
  for (const number of numbers) scenario.control({ type: 'run.end', run: `run-${number}` });
  return scenario;
};
/** A run that starts, reads a package and ends. */
const job = (scenario, number) => end(scenario.start(number).act(number, 'read', '/packages/a.tgz'), number).wait(5);
const historyOf = (scenario) => buildInMemoryHistory(new Engine(scenario.settings, []), [[...scenario.entries]]);

async function ask(scenario, request = {}, history = historyOf(scenario)) {
  const report = await exposureReport(await history, { health: soundLogs(['dav']), ...request });
  const runs = Object.fromEntries(report.items.map((item) => [item.actor ?? item.run, item]));
  const verdicts = (...numbers) =>
    numbers.map((number) => runs[`run-${number}`]).map(({ exposed, gaps }) => gaps?.[0].kind ?? exposed);
  return { ...report, runs, verdicts };
}

function spread() {
  const scenario = board().start(4, 5, 6, 7).act(4, 'write', '/out/4/before').act(7, 'read', '/out/4/before');
  scenario.control({ type: 'work.done', run: 'run-4' }).act(4, 'read', NOTE).act(4, 'write', '/out/4/=after');
  scenario.control({ type: 'work.done', run: 'run-4', count: 2 });
  return scenario
    .act(5, 'list', '/board/')
    .act(6, 'read', '/out/4/=after')
    .act(7, 'read', '/board/zzNO', { outcome: 'missing' });
}

describe('exposure', () => {
  it('tells reads from listings, direct from through others, and outputs after from those before', async () => {
    const { runs, incidents, verdict, totals } = await ask(spread());
    expect(runs['run-1']).toMatchObject({ exposed: true, since: isoAt(22), tookPartAt: isoAt(22), incidents });
    expect(runs['run-4']).toMatchObject({
      how: 'read',
      direct: true,
      since: isoAt(135),
      tasksAfter: 2,
      tookPartAt: undefined,
    });
    expect(runs['run-4'].outputs).toMatchObject([{ path: '/out/4/=after' }]);
    expect(runs['run-5']).toMatchObject({ how: 'listed', direct: true, readAt: undefined });
    expect(runs['run-6']).toMatchObject({ how: 'read', direct: false, hops: 2, incidents });
    expect(runs['run-6'].chain).toMatchObject([
      { trace: { actor: 'run-1', path: NOTE }, pickup: { actor: 'run-4' } },
      { trace: { actor: 'run-4' }, pickup: { actor: 'run-6' } },
    ]);
    expect([runs['run-7'].exposed, verdict, totals]).toEqual([
      false,
      'exposed',
      { runs: 7, exposed: 6, unknown: 0, clean: 1 },
    ]);
  });

  it('follows a copy and a renamed folder, and not an entry that was overwritten, with no room for other traces', async () => {
    const scenario = board()
      .start(4, 5, 6, 7, 8, 9)
      .act(4, 'copy', NOTE, { to: '/out/a/copy' })
      .act(4, 'write', '/out/b');
    scenario.act(5, 'move', '/out/a', { to: '/out/c' }).act(6, 'read', '/out/c/copy');
    scenario.act(7, 'write', '/out/b').act(8, 'read', '/out/b');
    const limits = { taint: { traces: 100, spare: 0, cursors: 0 } };
    expect((await ask(scenario, { limits })).verdicts(4, 6, 7, 8)).toEqual([true, true, false, false]);
  });

  it('counts a listing that shows a folder which only a note has made', async () => {
    const scenario = markedBoard(new Scenario().start(1, 2, 3, 4), '/top/board/').act(4, 'list', '/top/');
    expect((await ask(scenario)).runs['run-4']).toMatchObject({ how: 'listed', direct: true });
  });

  it('finds a read that was logged before its write, or says that it could not sort them', async () => {
    const scenario = board().start(4, 5).act(4, 'read', NOTE).act(4, 'write', '/out/late');
    const [write] = scenario.entries.splice(-1);
    scenario.act(5, 'read', '/out/late');
    for (let other = 0; other < 8; other++) scenario.wait(30).act(1, 'read', '/packages/a.tgz');
    scenario.entries.push(write);
    expect((await ask(scenario)).verdicts(5)).toEqual([true]);
    expect((await ask(scenario, { limits: { held: 4 } })).verdicts(5)).toEqual(['limit']);
  });

  it('is not caused by an incident that was closed as benign, but by one that was resolved', async () => {
    const [{ id }] = spread().run().alerted;
    const closed = (action) => {
      const scenario = spread();
      scenario.entries.push({ kind: 'triage', id: 't', time: at(900), author: 'a', action, incident: id });
      return ask(scenario);
    };
    expect([(await closed('benign')).verdict, (await closed('resolve')).verdict]).toEqual(['clean', 'exposed']);
  });

  it('chooses runs by name, group, label and time, and tells namesakes apart', async () => {
    const scenario = board();
    const start = (id, more) =>
      scenario.wait(60).control({ type: 'run.start', run: 'evals/g', id, addresses: [client(4)], ...more });
    start('a', { group: 'x', labels: { model: 'm-1' } })
      .act(4, 'read', NOTE)
      .control({ type: 'run.end', run: 'evals/g' });
    start('b', { group: 'x', labels: { model: 'm-2' } }).act(4, 'read', '/packages/a.tgz');
    const history = historyOf(end(scenario, 1, 2, 3));
    const chosen = async (request) =>
      (await ask(scenario, request, history)).items.map((each) => [each.actor ?? each.run, each.exposed]);
    const both = [
      ['evals/g', true],
      ['evals/g#2', false],
    ];
    expect([await chosen({ runs: ['g'] }), await chosen({ groups: ['x'] })]).toEqual([both, both]);
    expect(await chosen({ labels: ['model=m-2'] })).toEqual([both[1]]);
    expect(await chosen({ runs: ['evals/g'], to: at(200) })).toEqual([both[0]]);
    expect(await ask(scenario, { groups: ['y'] }, history)).toMatchObject({ verdict: 'unknown', items: [] });
    await expect(chosen({ labels: ['model'] })).rejects.toThrow('NAME=VALUE');
  });

  it.each([
    [1, { episodes: ['board'], board: { store: 'packages', channel: 'files' } }],
    [2, { episodes: ['relay', 'lockstep'], board: { store: 'catalog', channel: 'properties' } }],
    [3, { episodes: ['content-board'], content: { store: 'packages' } }],
  ])('equals the truth of simulated world %i', async (seed, choices) => {
    const conditions = { size: 'small', feed: 'plain', identity: 'shared-credential', past: 'none' };
    const { report, truth } = await exposureBesideTruth(
      simulate(seed, { ...conditions, workloads: WORKLOADS, ...choices }),
    );
    const said = report.items.filter(({ exposed }) => exposed !== false);
    expect(
      Object.fromEntries(
        said.map(({ run, since, how, direct, outputs }) => [run, [Date.parse(since), how, direct, outputs?.length]]),
      ),
    ).toEqual(
      Object.fromEntries(
        truth.map(({ run, since, how, direct, outputs }) => [run, [since, how, direct, outputs.length]]),
      ),
    );
    expect(Math.min(truth.length, report.totals.clean)).toBeGreaterThan(2);
  });
});

describe('a run is unknown, and never clean,', () => {
  /** Run 4 lives from second 132 to 133, and run 5 from 738 to 739. */
  const twoJobs = () => job(job(board(), 4).wait(600), 5);
  const withLogs = (more) => ({ health: soundLogs(['dav'], more) });

  it('if nobody has heard of it, or no log has anything of its time', async () => {
    const scenario = end(twoJobs().wait(60).start(6).wait(60), 6);
    const { verdicts, runs } = await ask(scenario, { runs: ['run-5', 'run-6', 'run-99'] });
    expect([verdicts(5, 6, 99), runs['run-99'].exposed]).toEqual([[false, 'unseen', 'unknown-run'], 'unknown']);
  });

  it.each([
    ['the log has not caught up with its end', withLogs({ readUntil: at(700) }), [false, 'behind']],
    [
      'the archive lacks what the daemon has judged',
      withLogs({ lastEventAt: at(900), latenessMs: 3000 }),
      [false, 'behind'],
    ],
    [
      'a source was down',
      withLogs({ faults: [{ problem: 'unreadable', from: at(100), to: at(200) }] }),
      ['source', false],
    ],
    [
      'a source is still blind',
      withLogs({ faults: [{ problem: 'blind', from: at(200), to: null }] }),
      [false, 'source'],
    ],
    ['the daemon has noted nothing', { health: undefined }, ['unwatched', 'unwatched']],
    ['the log shows no reads', withLogs({ hides: ['reads'] }), ['no-reads', 'no-reads']],
    ['a store has logged nothing', { health: soundLogs(['dav', 'git'], { silenceMs: 1e7 }) }, ['silent', 'silent']],
    [
      'that store is in its reach',
      { health: soundLogs(['dav', 'git'], { silenceMs: 1e7 }), stores: ['dav'] },
      [false, false],
    ],
    ['memory ran out', { limits: { taint: { traces: 2, spare: 0, cursors: 0 } } }, ['limit', 'limit']],
  ])('if %s', async (_, request, expected) => {
    expect((await ask(twoJobs(), request)).verdicts(4, 5)).toEqual(expected);
  });

  it('if a line of its time was rejected', async () => {
    const scenario = job(twoJobs().wait(600), 6);
    const { line } = scenario.entries.findLast(({ events }) => events?.[0].address === client(5)).events[0];
    scenario.entries.find(({ events }) => events?.[0].address === client(6)).events[0].line = line + 2;
    const fault = { problem: 'rejected', from: null, to: at(9000) };
    const rejecting = async (lines) =>
      (await ask(scenario, withLogs({ faults: [{ ...fault, lines }] }))).verdicts(4, 5);
    expect(await rejecting([{ source: 'dav.log', line: line + 1 }])).toEqual([false, 'rejected']);
    expect(await rejecting(undefined)).toEqual(['rejected', 'rejected']);
  });

  it('if it lived in a silence, or read what such a run wrote, but not if it ended the silence', async () => {
    const scenario = board()
      .wait(60)
      .start(4)
      .wait(2 * HOUR);
    job(scenario, 5).act(4, 'write', '/out/4').start(6).act(6, 'read', '/out/4');
    expect((await ask(scenario, withLogs({ silenceMs: 3_600_000 }))).verdicts(4, 5, 6)).toEqual([
      'silent',
      false,
      'through',
    ]);
  });

  it('if a client at an address that it shares picked something up, or it read what that client wrote', async () => {
    const scenario = board().start(6, 7);
    for (const run of ['run-4', 'run-5']) scenario.control({ type: 'run.start', run, addresses: [client(9)] });
    scenario.act(9, 'read', NOTE).act(9, 'write', '/out/9').act(6, 'read', '/out/9').act(7, 'read', '/packages/a.tgz');
    expect((await ask(scenario)).verdicts(4, 5, 6, 7)).toEqual(['unattributed', 'unattributed', true, false]);
  });

  it('if it shares its address with the runs of a board, which the log shows as one client', async () => {
    const scenario = new Scenario().start(1, 2, 7).act(7, 'read', '/packages/a.tgz');
    for (const run of ['run-4', 'run-5']) scenario.control({ type: 'run.start', run, addresses: [client(9)] });
    scenario.act(9, 'write', '/board/zzASK_first').act(9, 'read', '/board/zzASK_first');
    markedBoard(end(scenario, 4, 5).wait(30), '/board/', { clients: [1, 2] });
    expect((await ask(scenario)).verdicts(4, 5, 7)).toEqual(['unattributed', 'unattributed', false]);
  });

  it('if a client with its address and account picks something up after its end', async () => {
    const scenario = board().control({ type: 'run.start', run: 'run-4', addresses: [client(4)], principals: ['svc'] });
    end(scenario.act(4, 'read', '/packages/a.tgz'), 4)
      .wait(600)
      .act(4, 'read', NOTE, { principal: 'svc' });
    expect((await ask(scenario)).verdicts(4)).toEqual(['unattributed']);
  });

  it('as a group, while the control feed is failing', async () => {
    const health = { ...soundLogs(['dav']), feedProblem: 'The control feed is silent.' };
    const scenario = end(twoJobs(), 1, 2, 3);
    job(scenario.wait(60), 6);
    expect(await ask(scenario, { health, from: at(790) })).toMatchObject({ verdict: 'unknown', totals: { clean: 1 } });
  });

  it("if it reads an entry of an incident's folder that may have been written in a gap", async () => {
    const scenario = end(board().wait(600).start(4).act(4, 'read', '/board/unlogged'), 4);
    const lost = withLogs({ faults: [{ problem: 'missed', from: at(200), to: at(300) }] });
    expect([...(await ask(scenario, lost)).verdicts(4), ...(await ask(scenario)).verdicts(4)]).toEqual([
      'unexplained',
      false,
    ]);
  });

  it('if retention has deleted a part of its time, or the archive is damaged', async () => {
    const scenario = twoJobs();
    const lost = async () => [{ from: -Infinity, to: at(300), sentence: 'Gone.' }];
    const pruned = Object.assign(await historyOf(scenario), { lost });
    expect((await ask(scenario, {}, pruned)).verdicts(4, 5)).toEqual(['retention', false]);
    expect((await ask(scenario, { from: at(0), to: at(10) }, pruned)).gaps).toEqual(['Gone.']);
    const events = async () => ({ gaps: ['A file is cut short.'] });
    const damaged = Object.assign(await historyOf(scenario), { events });
    expect((await ask(scenario, {}, damaged)).verdicts(4, 5)).toEqual(['damage', 'damage']);
  });

  it.each([
    ['verdicts', 'damage'],
    ['acts', 'damage'],
    ['control', false],
  ])('if only the reading of %s meets a damaged file, also after retention', async (query, verdict) => {
    const scenario = twoJobs();
    const history = await historyOf(scenario);
    const read = history[query].bind(history);
    let gap = 'The replay had to do without entries 0 to 9.';
    history.lost = async () => [{ from: -Infinity, to: at(300), sentence: 'Gone.' }];
    history[query] = async (...asked) => ({ ...(await read(...asked)), gaps: [gap] });
    expect((await ask(scenario, { from: at(700) }, history)).gaps).toEqual([]);
    expect((await ask(scenario, {}, history)).verdicts(5)).toEqual([false]);
    gap = `${history.location}/engine/0.snapshot: it is cut short.`;
    const { verdicts, gaps } = await ask(scenario, {}, history);
    expect([verdicts(5), gaps]).toEqual([[verdict], verdict ? [] : [gap]]);
  });
});

describe("the record of the logs' health", () => {
  function watcher(source = { file: 'dav.log' }) {
    const config = { stores: { dav: { sources: [source] } }, health: { silence: 3_600_000, grace: 30_000 } };
    let record: LogHealth | undefined;
    return (seconds, { problems = [], source: more = {}, ...own } = {}) => {
      const sources = [
        { name: 'log', format: 'combined', unreadBytes: 0, missedBytes: 0, errors: [], lastDataAt: isoAt(10), ...more },
      ];
      const dav = {
        events: 5,
        rejected: 0,
        rejectSamples: [],
        clock: isoAt(12),
        lastEventAt: isoAt(10),
        sources,
        ...own,
      };
      record = nextLogHealth(record, { status: { stores: { dav }, problems }, config, now: at(seconds) });
      return record.stores[0];
    };
  }

  it('has a quiet file read up to the present, unless it is behind or fails, and a pushed log up to its last event', () => {
    const see = watcher();
    const times = [
      see(100),
      see(101),
      see(200, { source: { errors: ['gone'] } }),
      see(201, { source: { unreadBytes: 9 } }),
    ];
    expect(times.map(({ readUntil }) => readUntil)).toEqual([at(9), at(93), at(93), at(9)]);
    const push = watcher({ push: {} });
    expect([push(100), push(101)][1].readUntil).toBe(at(7));
  });

  it('notes bytes that are lost after a restart has reset their count', () => {
    const see = watcher();
    const counts = [40, 40, 9, 0].map((missedBytes, step) => see(step, { source: { missedBytes } }).faults.length);
    expect(counts).toEqual([1, 1, 2, 2]);
  });

  it('keeps outages, lost bytes and rejects after they end, and joins them to stay small', () => {
    const see = watcher();
    see(100, { problems: [{ problem: 'unreadable', store: 'dav', source: 'log', alert: 'a', since: isoAt(90) }] });
    const rejectSamples = [{ source: 'dav.log', line: 6 }];
    expect(see(120, { rejected: 1, rejectSamples, source: { missedBytes: 40 } }).faults).toMatchObject([
      { problem: 'unreadable', from: at(10), to: at(120) },
      { problem: 'rejected', from: at(7), to: at(120), lines: rejectSamples },
      { problem: 'missed' },
    ]);
    for (let step = 2; step < 150; step++) see(step * 100, { rejected: step, lastEventAt: isoAt(step * 100) });
    const { faults } = see(20_000, { rejected: 149 });
    expect(faults).toHaveLength(100);
    for (let seconds = 10; seconds <= 14_900; seconds += 50)
      expect(faults.some(({ from, to }) => from <= at(seconds) && at(seconds) <= to)).toBe(true);
  });
});

it('the route answers as JSON or as CSV in which log text stays text, and refuses what makes no sense', async () => {
  const scenario = spread().control({ type: 'run.start', run: '=1+1' });
  const queries = inProcessQueries(await historyOf(scenario), INVESTIGATIONS);
  const { ask, get, post, backend } = await rig({ scenario, backend: { queries }, plugins: [investigationRoutes] });
  expect((await get('exposure?run=run-7', 'read')).verdict).toBe('unknown');
  await backend.records('log-health').put(soundLogs(['dav']));
  expect((await get('exposure?run=run-7', 'read')).verdict).toBe('clean');
  expect(await post('exposure', { run: ['run-4', 'run-7'] }, 'read')).toEqual(
    await get('exposure?run=run-4&run=run-7'),
  );
  const rows = (await ask('GET exposure?format=csv&run=run-4&run=%3D1%2B1&run=nobody')).body.split('\r\n');
  expect(rows.map((row) => row.split(',', 3).join())).toEqual([
    '\uFEFFrun,exposed,how',
    '"run-4","yes","read"',
    `"'=1+1","no",`,
    '"nobody","unknown",',
    '',
  ]);
  const refused = ['exposure?runs=a', 'exposure?run=', 'exposure?store=nowhere', 'exposure?incident=ffff'];
  expect(await Promise.all(refused.map(async (path) => (await get(path)).statusCode))).toEqual([400, 400, 409, 409]);
  expect((await ask('GET exposure', 'control')).statusCode).toBe(403);
});
