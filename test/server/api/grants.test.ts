import { describe, expect, it } from 'vitest';
import { Engine } from '../../../src/engine/engine.js';
import { HOUR, isoAt, markedBoard, Scenario, START, settled } from '../../support/scenario.js';
import { rig } from './rig.js';

const sanction = (prefix: string, more = {}) => ({ type: 'sanction', store: 'dav', prefix, ...more });
const scenarioWith = (records: object[], config = {}) =>
  records.reduce((scenario, record) => scenario.control(record), new Scenario(config).act(9, 'read', '/a'));
const restored = (engine: Engine) => new Engine(engine.settings, JSON.parse(JSON.stringify([...engine.rows()])));

describe('sanctions', () => {
  it('are listed with place, holder, author and end, from the feed, a push and the config', async () => {
    const config = { stores: { dav: { sanctions: [{ prefix: '/queue/*/' }] } } };
    const over = sanction('/over/', { until: isoAt(2) });
    const scenario = scenarioWith([sanction('/team/', { group: 'evals', until: isoAt(HOUR) }), over], config).wait(9);
    const { get, post } = await rig({ scenario });
    await post('control', sanction('/', { principal: 'ci', time: isoAt(5) }), 'control');

    expect((await get('sanctions', 'read')).items).toMatchObject([
      { store: 'dav', prefix: '/queue/*/', holder: 'everyone', author: 'config', inConfig: true, until: null },
      { prefix: '/', principal: 'ci', holder: 'the account ci', author: 'control', since: isoAt(5), until: null },
      { prefix: '/team/', group: 'evals', until: isoAt(HOUR) },
    ]);
    expect((await get('sanctions?prefix=dav:/queue/a/')).items.map(({ prefix }) => prefix)).toEqual(['/queue/*/', '/']);
    expect((await get('audit?action=sanction')).items[0]).toMatchObject({
      author: 'control',
      summary: 'sanctioned dav:/ for the account ci, with no end',
    });
  });

  it.each(['/', '/pub/', '/p*/'])(
    'on %s blinds no longer once it is ended, even if the feed is read again',
    async (prefix) => {
      const scenario = markedBoard(scenarioWith([sanction(prefix)]), '/pub/old/');
      const filed = scenario.entries[1];
      const { ask, get, engine } = await rig({ scenario });
      const [{ id }] = (await get('sanctions')).items;
      expect(engine.incidents()).toEqual([]);
      expect((await get('stores/dav')).coverage.isSanctioned).toBe(prefix === '/');

      expect((await ask(`DELETE sanctions/${id}`, 'read')).statusCode).toBe(403);
      expect((await ask(`DELETE sanctions/${id.slice(4, 10)}`, 'triage')).json()).toMatchObject({ id });
      expect((await ask(`DELETE sanctions/${id}`)).statusCode).toBe(404);
      expect((await get('stores/dav')).blindSpots.filter(({ why }) => why.includes('sanctioned'))).toEqual([]);

      const next = restored(engine);
      for (const entry of [filed, ...markedBoard(scenario, '/pub/new/').entries]) next.take(entry);
      expect(next.grants('sanction', START)).toEqual([]);
      expect(settled(next).alerted).toMatchObject([{ places: [{ prefix: '/pub/new/' }] }]);
      expect(next.verdicts.audit().map(({ action }) => action)).toEqual(['sanction', 'sanction.end']);
    },
  );

  it('end even if dated in the future or named with a star, and can be filed again', async () => {
    const records = [sanction('/a/'), sanction('/a/', { time: isoAt(HOUR) }), sanction('/b\\*/'), sanction('/c\\{d}/')];
    const { ask, get, post } = await rig({ scenario: scenarioWith(records) });
    const { items } = await get('sanctions');
    for (const { id } of items) expect((await ask(`DELETE sanctions/${id}`)).statusCode).toBe(200);
    expect([items.length, (await get('sanctions')).total]).toEqual([3, 0]);
    await post('control', sanction('/a/', { time: isoAt(2) }));
    expect((await get('sanctions')).items).toMatchObject([{ id: items.find(({ prefix }) => prefix === '/a/').id }]);
  });

  it('stay ended if their record was dated far ahead, and is redated at each reading', async () => {
    const readAt = (seconds: number) => {
      const [entry] = new Scenario().wait(seconds).control(sanction('/')).entries;
      return { ...entry, ahead: { byMs: (99 * HOUR - seconds) * 1000, isRedated: true } };
    };
    const { ask, get, engine } = await rig({ scenario: scenarioWith([]) });
    engine.take(readAt(0));
    await ask(`DELETE sanctions/${(await get('sanctions')).items[0].id}`);
    engine.take(readAt(60));
    expect((await get('sanctions')).items).toEqual([]);
  });

  it('of the config say where they end, and one on the root shows in the coverage', async () => {
    const { ask, get } = await rig({
      scenario: scenarioWith([], { stores: { dav: { sanctions: [{ prefix: '/' }] } } }),
    });
    const answer = await ask(`DELETE sanctions/${(await get('sanctions')).items[0].id}`);
    expect(answer.json()).toMatchObject({ statusCode: 409, message: expect.stringContaining('stores.dav.sanctions') });
    expect((await get('stores/dav')).blindSpots).toContainEqual(
      expect.objectContaining({
        detector: 'marker',
        extent: 'blind',
        why: 'the whole store is sanctioned for everyone',
      }),
    );
  });

  it('that an incident filed name it, and end with its reopening if that is asked for', async () => {
    const { ask, get, post, ids, clock } = await rig();
    const path = `incidents/${ids[1]}`;
    await post('control', sanction('/two/sub/', { time: isoAt(0) }));
    await post(`${path}/benign`, { sanctions: (await get(path)).offeredSanctions });
    const listed = async () =>
      (await get(`sanctions?incident=${ids[1]}`)).items.map(({ prefix, incident }) => [prefix, incident]);
    expect(await listed()).toEqual([
      ['/two/', ids[1]],
      ['/two/sub/', undefined],
    ]);
    expect((await get(`sanctions?incident=${ids[0]}`)).items).toEqual([]);

    clock.now += 5000;
    await post(`${path}/reopen`);
    expect(await listed()).toHaveLength(2);
    await post(`${path}/resolve`);
    const reopened = (await ask(`POST ${path}/reopen`, 'triage', { payload: { endSanctions: true } })).json();
    expect(reopened.audit.at(-1).summary).toBe('reopened it and ended its sanctions');
    expect(await listed()).toEqual([['/two/sub/', undefined]]);
  });
});

describe('stops', () => {
  const targets = [
    { run: 'run-1' },
    { group: 'evals' },
    { principal: 'ci' },
    { principal: 'c*' },
    { store: 'dav', prefix: '/pub/' },
  ];
  it.each(targets)('of %j are listed, and hold up to their end and not after', async (target) => {
    const start = { type: 'run.start', run: 'run-1', group: 'evals', addresses: ['192.0.2.1'] };
    const scenario = scenarioWith([start])
      .wait(5)
      .control({ type: 'stop', ...target });
    const filed = scenario.entries.slice(1);
    const { ask, get, engine } = await rig({ scenario: scenario.wait(HOUR) });
    const { items } = await get('stops');
    expect(items).toMatchObject([{ ...target, since: isoAt(6), until: null }]);
    expect((await ask(`DELETE stops/${items[0].id}`, 'triage')).statusCode).toBe(403);
    expect((await ask(`DELETE stops/${items[0].id}`, 'control')).statusCode).toBe(200);

    const returnsAt = (seconds: number, ...more: object[]) => {
      const next = restored(engine);
      const later = more.reduce((each, record) => each.control(record), new Scenario().wait(seconds)).wait(90);
      for (const name of ['a', 'b', 'c']) later.act(1, 'write', `/pub/${name}`, { principal: 'ci' });
      for (const entry of [...filed, ...later.entries]) next.take(entry);
      return [next.grants('stop', START).length, settled(next).signs.some((sign) => sign.startsWith('stopped'))];
    };
    expect(returnsAt(HOUR / 2)).toEqual([0, true]);
    expect(returnsAt(2 * HOUR)).toEqual([0, false]);
    expect(returnsAt(2 * HOUR, { type: 'stop', ...target })).toEqual([1, true]);
  });
});

describe('claims', () => {
  const claim = (run: string) => ({ type: 'claim', run, store: 'dav', prefix: `/out/${run}/` });

  it('are listed until they are released or their run ends', async () => {
    const scenario = new Scenario({ stores: { dav: { claims: [{ prefix: '/own/{run}/' }] } } }).start(1, 2, 3);
    for (const run of ['run-1', 'run-2', 'run-3']) scenario.control(claim(run));
    scenario
      .wait(5)
      .control({ type: 'run.end', run: 'run-2' })
      .control({ ...claim('run-3'), type: 'release' });
    const { get } = await rig({ scenario });
    expect((await get('claims')).items.map(({ holder }) => holder)).toEqual(['each run', 'the run run-1']);
    expect((await get('claims?prefix=/own/run-1/x/')).total).toBe(1);
  });

  it('in a flood neither push anything else out of the audit trail nor bury it', async () => {
    const { get, post, ids, engine, scenario, play } = await rig();
    await post(`incidents/${ids[0]}/acknowledge`);
    scenario.control(sanction('/team/'));
    for (let run = 0; run < 2100; run++) scenario.control(claim(`run-${run}`));
    play();
    expect((await get('audit')).items.map(({ action }) => action)).toEqual(['sanction', 'acknowledge']);
    expect(await get('audit?action=run.claim&limit=1')).toMatchObject({ total: 2000, items: [{ number: 2102 }] });
    expect(engine.dropped()).toEqual([]);
  });
});

describe('leaving shadow mode', () => {
  const inShadow = () => {
    const scenario = markedBoard(new Scenario({ stores: { dav: { mode: 'shadow' } } }), '/one/').wait(HOUR);
    return markedBoard(scenario, '/two/', { clients: [4, 5, 6], principal: 'ci' });
  };
  const goLive = { kind: 'settings', settings: new Scenario().settings, time: START + 5 * HOUR * 1000 };

  it('alerts once on what is waiting, as of then, and on a closed incident only when it is reopened', async () => {
    const { get, post, ids, engine, clock } = await rig({ scenario: inShadow() });
    await post(`incidents/${ids[1]}/benign`);
    expect((await get('incidents?shadow=true')).total).toBe(2);
    const next = restored(engine);
    for (const _ of [1, 2]) next.take(goLive);
    const at = isoAt(5 * HOUR);
    expect(next.takeAlerts()).toMatchObject([
      { type: 'incident.opened', timestamp: at, data: { id: ids[0], alertedAt: at, shadow: undefined } },
    ]);

    engine.take(goLive);
    clock.now = goLive.time + 1000;
    expect(await post(`incidents/${ids[1]}/reopen`)).toMatchObject({ alertedAt: isoAt(5 * HOUR + 1) });
  });
});

describe('a typed place', () => {
  const silence = (post, match) => post('silences', { match, reason: 'a drill', for: '1h' });

  it.each(['dav:/one/', 'dav:/one/*', '/one/*', 'one', '/one/**'])(
    '%s silences, and says what it matches',
    async (prefix) => {
      const { get, post, ids } = await rig();
      const store = prefix.startsWith('dav') ? undefined : 'dav';
      const expected = { match: { store: 'dav', prefix: '/one/' }, matches: { incidents: [ids[0]] } };
      expect(await silence(post, { store, prefix })).toMatchObject(expected);
      expect((await get('silences')).items).toMatchObject([expected]);
      expect((await get('incidents?silenced=true')).items).toMatchObject([{ id: ids[0] }]);
    },
  );

  it('is refused if it can match nothing, and is read alike in a search', async () => {
    const { get, post } = await rig();
    for (const [prefix, why] of [
      ['git:/one/', 'it is in the store git'],
      ['/o*/x/', 'no wildcards'],
      ['/out/{run}/', 'no wildcards'],
      ['https://dav.example.com/one/', 'not a URL'],
      ['/two/../one/', 'no . or ..'],
    ]) {
      expect(await silence(post, { store: 'dav', prefix })).toMatchObject({
        statusCode: 400,
        message: expect.stringContaining(why),
      });
    }
    expect(await silence(post, { store: 'dav', prefix: '/o\\*/' })).toMatchObject({
      match: { prefix: '/o*/' },
      matches: { findings: 0 },
    });
    expect((await get('events?prefix=dav:/one/*')).items).toHaveLength(12);
  });
});
