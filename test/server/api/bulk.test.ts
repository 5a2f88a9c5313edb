import { describe, expect, it } from 'vitest';
import { HOUR, markedBoard, Scenario, sentence } from '../../support/scenario.js';
import { rig } from './rig.js';

const outcomes = ({ results }) => results.map(({ outcome }) => outcome);

/** Holds back submits until `count` have come, as when that many servers each accept a change at once. */
function raceSubmits(backend, count: number) {
  const { submit } = backend;
  const waiting = [];
  backend.submit = (...entries) =>
    new Promise((resolve) => {
      waiting.push(() => resolve(submit(...entries)));
      if (waiting.length === count) for (const go of waiting) go();
    });
  return waiting;
}

describe('a change that names a revision', () => {
  it.each([
    ['benign', {}],
    ['reopen', {}],
    ['assign', { assignee: 'day-shift' }],
  ])("cannot %s over a colleague's decision, while one that names none still can", async (action, body) => {
    const { get, post, ids } = await rig();
    const path = `incidents/${ids[0]}`;
    const { revision } = await get(path);
    await post(`${path}/resolve`, { revision }, 'triage');
    expect(await post(`${path}/${action}`, { ...body, revision })).toMatchObject({
      statusCode: 409,
      message: expect.stringContaining('is now resolved by triage'),
    });
    expect(await get(path)).toMatchObject({ status: 'resolved', audit: [{ action: 'resolve' }] });
    expect((await post(`${path}/${action}`, body)).audit).toHaveLength(2);
  });

  it('is stale after a resolve and a reopen or a new finding, but not after a comment or one more event', async () => {
    const { get, post, ids, scenario, play } = await rig();
    const revision = async () => (await get(`incidents/${ids[2]}`)).revision;
    const first = await revision();
    await post(`incidents/${ids[2]}/comment`, { note: 'looking' });
    scenario.act(7, 'read', `/three/zzASK_${sentence(1)}`, { store: 'git' });
    play();
    expect(await revision()).toBe(first);
    for (const action of ['resolve', 'reopen']) await post(`incidents/${ids[2]}/${action}`);
    const second = await revision();
    expect(second).not.toBe(first);
    scenario.wait(60).act(99, 'delete', '/three/', { store: 'git' });
    markedBoard(scenario.wait(HOUR), '/three/', { clients: [7, 8, 9], store: 'git' });
    play();
    expect(await revision()).not.toBe(second);
  });

  it('loses a race in the journal, files no sanction, and gets the same refusal when sent again', async () => {
    const { ask, get, post, ids, backend, ingestHandler } = await rig();
    const path = `incidents/${ids[1]}`;
    const { revision, offeredSanctions: sanctions } = await get(path);
    const waiting = raceSubmits(backend, 3);
    const resolve = post(`${path}/resolve`, { revision }, 'triage');
    await expect.poll(() => waiting.length, { interval: 1 }).toBe(1);
    const benign = () =>
      ask(`POST ${path}/benign`, 'admin', { payload: { revision, sanctions }, headers: { 'idempotency-key': 'k' } });
    const bulk = post('bulk/benign', { incidents: [{ id: ids[1], revision }] });
    expect([(await benign()).statusCode, (await benign()).statusCode]).toEqual([409, 409]);
    expect([(await resolve).status, outcomes(await bulk)]).toEqual(['resolved', ['stale']]);
    expect((await get(path)).audit.map(({ action }) => action)).toEqual(['resolve', 'refused', 'refused']);
    expect(ingestHandler.ingestControl).not.toHaveBeenCalled();
  });
});

describe('a change to many incidents', () => {
  it('gives a result for each, and leaves alone one that arrived or changed after the look', async () => {
    const { get, post, ids, scenario, play } = await rig();
    const { refs, items } = await get('incidents?refs=true&limit=1');
    expect([refs.map(({ id }) => id), items[0].revision]).toEqual([ids.toReversed(), refs[0].revision]);
    markedBoard(scenario.wait(HOUR), '/four/', { clients: [10, 11, 12], principal: 'late' });
    play();
    await post(`incidents/${ids[0]}/resolve`, {}, 'triage');
    await post(`incidents/${ids[1]}/benign`, {}, 'triage');

    const incidents = [...refs, refs[0], { id: 'inc_none' }, { id: ids[0] }];
    const answer = await post('bulk/benign', { incidents, note: 'a drill' });
    expect(outcomes(answer)).toEqual(['done', 'unchanged', 'stale', 'unchanged', 'refused', 'refused']);
    expect((await get('incidents')).items.map(({ status }) => status)).toEqual([
      'open',
      'benign',
      'benign',
      'resolved',
    ]);
    expect((await get('audit?author=admin')).items).toMatchObject([{ incident: ids[2], note: 'a drill' }]);
  });

  it.each([
    ['assign', { assignee: 'day-shift' }, 'assignee=day-shift'],
    ['resolve', {}, 'status=resolved'],
    ['silence', { reason: 'a drill', for: '2h' }, 'silenced=true'],
  ])('can %s them, and counts once when sent again, with or without its key', async (action, body, filter) => {
    const { ask, get, post } = await rig();
    const payload = { ...body, incidents: (await get('incidents?refs=true&store=dav')).refs };
    const send = async () =>
      (await ask(`POST bulk/${action}`, 'triage', { payload, headers: { 'idempotency-key': 'k' } })).json();
    for (const _ of [1, 2]) expect(outcomes(await send())).toEqual(['done', 'done']);
    expect(outcomes(await post(`bulk/${action}`, payload))).toEqual(['unchanged', 'unchanged']);
    expect([(await get(`incidents?${filter}`)).total, (await get('audit')).total]).toEqual([2, 2]);
  });

  it('is bounded in incidents and in silences', async () => {
    const { post, ids, engine, clock } = await rig();
    expect((await post('bulk/resolve', { incidents: Array(501).fill({ id: ids[0] }) })).statusCode).toBe(400);
    const silence = {
      kind: 'triage',
      action: 'silence',
      time: clock.now,
      until: clock.now + 1e6,
      author: 'a',
      note: 'n',
    };
    for (let n = 0; n < 499; n++) engine.take({ ...silence, id: `a${n}`, silence: `s${n}`, match: { store: 'other' } });
    const answer = await post('bulk/silence', { incidents: ids.map((id) => ({ id })), reason: 'a drill', for: '1h' });
    expect(outcomes(answer)).toEqual(['done', 'refused', 'refused']);
  });
});

describe('search and filters', () => {
  it('find every name in the evidence, also one that came after the last search', async () => {
    const scenario = markedBoard(new Scenario(), '/one/', { notes: 12, agent: 'fetcher/2.1' });
    const { get, play } = await rig({ scenario });
    const found = async (words: string) => (await get(`incidents?q=${encodeURIComponent(words)}`)).total;
    const { evidence } = (await get('findings')).items[0];
    expect(new Set(evidence.map(({ path }) => path)).size).toBeGreaterThan(3);
    for (const { store, path } of evidence) expect(await found(`${store}:${path}`.toUpperCase()), path).toBe(1);
    expect([await found('fetcher/2.1 one'), await found('fetcher/2.1 quince')]).toEqual([1, 0]);
    scenario.post(4, '/one/', `zzASK_${sentence(20)}_quince`);
    play();
    expect(await found('quince')).toBe(1);
  });

  it('tell assigned from unassigned, name the people, and search the audit trail', async () => {
    const { get, post, ids } = await rig();
    await post(`incidents/${ids[0]}/assign`, { assignee: 'day-shift', note: 'Knows the cache' }, 'triage');
    await post(`incidents/${ids[1]}/acknowledge`);
    expect([(await get('incidents?assigned=true')).total, (await get('incidents?assigned=false')).total]).toEqual([
      1, 2,
    ]);
    expect(await get('people')).toEqual({ assignees: ['day-shift'], authors: ['admin', 'triage'] });
    expect((await get('audit?q=knows+day-shift')).items).toMatchObject([{ incident: ids[0] }]);
  });
});
