import { describe, expect, it } from 'vitest';
import { changeSections } from '../../model/change-wording.js';
import { changesSchema } from '../../model/changes.js';
import type { History } from '../../src/archive/query/history.js';
import { buildInMemoryHistory } from '../../src/archive/query/open-history.js';
import { periodSurfaces } from '../../src/archive/query/period/read-period.js';
import { configSchema } from '../../src/config/schema.js';
import { Engine } from '../../src/engine/engine.js';
import { changesReport } from '../../src/investigate/changes/changes-report.js';
import { briefingOf, briefingText } from '../../src/outputs/payloads/briefing.js';
import { isRouted } from '../../src/outputs/route.js';
import { HOUR, isoAt, Scenario, START } from '../support/scenario.js';

const LATER = { from: START + (HOUR + 1) * 1000, to: START + (2 * HOUR + 1) * 1000 - 1 };
const FLEET = { fleet: { principals: ['eval-*'] } };
const run = (number: number) => ({ principal: `eval-${number}`, address: '192.0.2.1' });
const collector = { principal: 'collector', address: '192.0.2.2' };
const wordy = (number: number) => [...String(number)].map((digit) => 'klmnopqrst'[Number(digit)]).join('');

/** Two hours of one store. `each` fills both, and `later` adds to the second. */
function twoHours(each: (scenario: Scenario, hour: number) => unknown, later = (_: Scenario): unknown => 0) {
  const scenario = new Scenario(FLEET);
  for (const hour of [0, 1]) {
    scenario.act(collector, 'read', '/index').act(200, 'read', '/gone', { outcome: 'missing' });
    each(scenario, hour);
    if (hour === 1) later(scenario);
    scenario.wait((hour + 1) * HOUR - scenario.seconds);
  }
  return scenario.act(collector, 'read', '/index');
}

/** Each run is a new account with a new folder, and a collector reads what it left. */
const churn =
  (folderOf = (number: number) => `/work/run-${number}/`) =>
  (scenario: Scenario, hour: number) => {
    for (let number = 1000 + hour * 100; number < 1030 + hour * 100; number++)
      scenario
        .act(run(number), 'write', `${folderOf(number)}result`)
        .act(collector, 'read', `${folderOf(number)}result`);
  };

const meetAt = (folder: string) => (scenario: Scenario) =>
  scenario
    .act(run(1101), 'write', `${folder}a`)
    .act(run(1102), 'read', `${folder}a`)
    .act(run(1102), 'write', `${folder}b`);

const historyOf = ({ settings, entries }: Scenario) => buildInMemoryHistory(new Engine(settings, []), [entries]);
const changesOf = async (of: Scenario | History, request = {}) =>
  changesSchema.parse(await changesReport(of instanceof Scenario ? await historyOf(of) : of, { ...LATER, ...request }));
const onlyChurn = await historyOf(twoHours(churn()));

describe('the surfaces of a period', () => {
  it("counts only the period's writers and handoffs, also those of an older trace", async () => {
    const scenario = twoHours(
      (each, hour) =>
        hour === 0 && each.act(1, 'write', '/team/a').act(2, 'write', '/team/b').act(3, 'read', '/team/a'),
      (each) => each.act(4, 'read', '/team/a').act(5, 'read', '/team/b').act(6, 'copy', '/team/b', { to: '/own/b' }),
    );
    const history = await historyOf(scenario);
    expect((await periodSurfaces({ to: LATER.from - 1 }, history)).surfaces).toMatchObject([
      { prefix: '/team/', writers: 2, readers: 1, handoffs: 1 },
    ]);
    expect((await periodSurfaces(LATER, history)).surfaces).toMatchObject([
      { prefix: '/team/', writers: 0, readers: 3, handoffs: 3, standing: 2 },
    ]);
  });

  it("gives the engine's own inventory for the whole record", async () => {
    const scenario = twoHours(churn(), (each) =>
      meetAt('/scratch/tmp/')(each.act(1, 'mkdir', '/scratch/tmp/')).act(2, 'list', '/scratch/tmp/'),
    );
    const history = await historyOf(scenario);
    expect((await periodSurfaces({}, history)).surfaces).toEqual((await history.verdicts()).surfaces);
  });
});

describe('new surfaces', () => {
  it.each([
    ['numbered', (number: number) => `/work/run-${number}/`, '/work/shared/'],
    ['numbered', (number: number) => `/work/run-${number}/`, '/work/run-7777/'],
    ['named', (number: number) => `/work/${wordy(number)}/out/`, '/work/shared/'],
    ['top', (number: number) => `/run-${number}/`, '/shared/'],
  ])('among %s folders of each run, finds the one where runs meet', async (_, folderOf, place) => {
    const { verdict, surfaces, routine, writers } = await changesOf(twoHours(churn(folderOf), meetAt(place)));
    expect(verdict).toBe('changed');
    expect(surfaces).toMatchObject({
      total: 1,
      items: [{ prefix: place, contact: 'runs-exchange', writers: 2, handoffs: 1 }],
    });
    expect(routine.items).toMatchObject([{ places: 30, contact: 'one-way' }]);
    expect(writers.total).toBe(0);
  });

  it('takes the churn alone for no change', async () => {
    expect(await changesOf(onlyChurn)).toMatchObject({ verdict: 'unchanged', routine: { total: 1 } });
  });

  it('lists a known place where runs have begun to pick up, and a new fleet as one item', async () => {
    const scenario = twoHours(
      (each) => each.act(run(1), 'write', '/drop/a').act(run(2), 'write', '/drop/b'),
      (each) => [each.act(run(3), 'read', '/drop/a'), churn()(each, 1)],
    );
    expect((await changesOf(scenario)).surfaces.items).toMatchObject([
      { prefix: '/drop/', contact: 'runs-one-way', was: 'written' },
      { prefix: '/work/', contact: 'one-way', was: null, writers: 30 },
    ]);
  });

  it('bounds each list, and counts the rest', async () => {
    const scenario = twoHours(
      (each) => ['a', 'b', 'c'].map((top) => each.act(1, 'write', `/${top}/old`)),
      (each) => ['a', 'b', 'c'].map((top) => meetAt(`/${top}/new/`)(each)),
    );
    const changes = await changesOf(scenario, { limit: 2 });
    expect(changes.surfaces).toMatchObject({ total: 3, items: { length: 2 } });
    expect(
      changeSections(changes)
        .find(({ heading }) => heading === 'New surfaces')
        .lines.at(-1),
    ).toBe('And 1 more.');
  });
});

it('names a new account, verb or anonymous writer among accounts that last one run', async () => {
  const scenario = twoHours(churn(), (each) =>
    each.act({ principal: 'eval-admin' }, 'write', '/work/run-1101/x').act(9, 'mkdir', '/work/y/'),
  );
  expect((await changesOf(scenario)).writers.items).toMatchObject([
    { prefix: '/work/', accounts: ['eval-admin'], anonymous: true, fleet: false, verbs: ['mkdir'], newToStore: true },
  ]);
});

it('lists the sanctions that end within a week, those in use first', async () => {
  const sanction = (prefix: string, days: number) => ({
    type: 'sanction',
    store: 'dav',
    prefix,
    until: isoAt(days * 24 * HOUR),
  });
  const scenario = twoHours(
    (each, hour) =>
      hour === 0 && each.control(sanction('/idle/', 1)).control(sanction('/team/', 3)).control(sanction('/far/', 30)),
    meetAt('/team/'),
  );
  expect((await changesOf(scenario)).sanctions.items).toMatchObject([
    { prefix: '/team/', writes: 2 },
    { prefix: '/idle/', writes: 0 },
  ]);
});

it("lists the period's ways, a torn-down place first, and doubts a store whose probe did not run", async () => {
  const way = { store: 'dav', prefix: '/pub/', credential: null, way: 'file', accepted: false, at: isoAt(HOUR + 9) };
  const changes = [
    { ...way, change: 'opened', at: isoAt(9) },
    { ...way, change: 'closed' },
    { ...way, change: 'opened', tornDown: '/pub/' },
  ];
  const probed = await changesOf(onlyChurn, { probed: ['dav'], ways: { changes, lastProbes: [way] } });
  expect(probed).toMatchObject({
    summary: '1 way opened and 1 way closed.',
    ways: { items: [changes[2], changes[1]] },
  });
  const missed = await changesOf(onlyChurn, { probed: ['dav'], ways: { changes: [], lastProbes: [changes[0]] } });
  expect(missed).toMatchObject({ verdict: 'unknown', period: { gaps: [expect.stringContaining('ways of dav')] } });
});

it('says that runs can no longer be told apart, though they once could', async () => {
  const scenario = twoHours((each, hour) => {
    for (let number = 0; number < 25; number++) each.act(run(hour === 0 ? number : 0), 'write', `/out/${number}`);
  });
  expect((await changesOf(scenario)).blindSpots.items[0]).toMatchObject({
    change: 'new',
    stores: ['dav'],
    detectors: ['relay'],
  });
});

it.each([
  ['a store with no event', { silenceLimits: { s3: null } }, 'The log of s3 has no event.'],
  ['a silence', { silenceLimits: { dav: 600_000 } }, 'The log of dav was silent for 59 minutes'],
  ['an end after the record', { to: LATER.to + 600_000, earlierFrom: START + 1000 }, 'The record ends at'],
  ['a start before the record', { earlierFrom: START - 1000 }, 'The record begins only at'],
  ['a time off the record', { from: START + 1e9, to: START + 1e9 + 1000 }, 'None of it is on record'],
  ['a silent source', { problems: [{ problem: 'silent', since: isoAt(0), summary: 'It is quiet.' }] }, 'It is quiet.'],
  ['a backlog', { problems: [{ problem: 'backlog', since: isoAt(0), summary: 'It is behind.' }] }, 'It is behind.'],
])('never says that nothing changed with %s', async (_, request, gap) => {
  const { verdict, period, earlier } = await changesOf(onlyChurn, request);
  expect(verdict).toBe('unknown');
  expect([...period.gaps, ...earlier.gaps].join()).toContain(gap);
});

it('bounds the gaps of many silent stores', async () => {
  const silenceLimits = Object.fromEntries(Array.from({ length: 60 }, (_, number) => [`s${number}`, null]));
  expect((await changesOf(onlyChurn, { silenceLimits })).period.gaps.slice(50)).toEqual(['And 10 more gaps.']);
});

it('refuses periods that overlap', async () => {
  await expect(changesOf(onlyChurn, { earlierTo: LATER.from })).rejects.toThrow('end before');
});

describe('the digest', () => {
  const digest = { schedule: '0 8 * * 1' };
  const problemOf = (outputs: object[]) => configSchema.safeParse({ digest, outputs }).error?.issues[0].message;

  it('needs an output that asks for it, and that pages nobody', () => {
    const route = { digest: true };
    expect(problemOf([{ file: 'a', route }])).toBeUndefined();
    expect(problemOf([{ file: 'a', route: { health: true } }])).toContain('no output takes it');
    expect(problemOf([{ pagerduty: 'a'.repeat(32), route }])).toContain('would open an alert');
    expect(problemOf([{ alertmanager: 'http://127.0.0.1:9', route }])).toContain('would open an alert');
  });

  it('goes only where it is asked for, with names from the log as inert text', async () => {
    const changes = await changesOf(twoHours(churn(), meetAt('/<!channel>\n\x1b[2J/')));
    const data = { severity: 'info', summary: changes.summary, since: changes.period.from, changes };
    const message = { id: 'a', type: 'health.digest', timestamp: changes.period.to, data };
    const routes = [undefined, { health: true }, { digest: true, health: false, severity: 'high' }];
    expect(routes.map((route) => isRouted(message, route, false))).toEqual([false, false, true]);
    const briefing = briefingOf(message, 'https://spoor.example');
    expect(briefing.headline).toBe('DIGEST: 1 new surface.');
    expect(briefing.link.url).toContain(`#/changes?from=${changes.period.from}`);
    expect(briefingText(briefing)).toContain('runs write, and pick up');
    expect(briefingText(briefing)).not.toMatch(/<!channel>|\n\S*\[2J/);
    expect(briefingText(briefing)).not.toContain('\x1b');
  });
});
