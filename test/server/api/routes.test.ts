import { once } from 'node:events';
import { request } from 'node:http';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { z } from 'zod';
import { inProcessQueries } from '../../../src/server/queries/queries.js';
import { HOUR, isoAt, markedBoard, Scenario } from '../../support/scenario.js';
import { rig } from './rig.js';

const prefixesOf = ({ items }) => items.map((item) => (item.places?.[0] ?? item).prefix).join(' ');
const SILENCE = { match: { store: 'dav' }, reason: 'a drill', for: '2h' };

describe('lists', () => {
  it('come in pages, newest first, which a new incident does not shift', async () => {
    const { get, scenario, play } = await rig();
    const first = await get('incidents?limit=2');
    markedBoard(scenario.wait(HOUR), '/four/', { clients: [10, 11] });
    play();
    const second = await get(`incidents?limit=2&cursor=${first.next}`);
    expect([prefixesOf(first), first.total, prefixesOf(second), second.next]).toEqual([
      '/three/ /two/',
      3,
      '/one/',
      null,
    ]);
  });

  it.each(['incidents?sort=severity', 'incidents?sort=lastAt', 'findings?', 'surfaces?', 'stores?', 'events?op=write'])(
    '%s gives the same one at a time as at once',
    async (path) => {
      const { get } = await rig();
      const items = [];
      for (let page = await get(`${path}&limit=1`); ; page = await get(`${path}&limit=1&cursor=${page.next}`)) {
        items.push(...page.items);
        if (page.next === null) break;
      }
      expect(items.length).toBeGreaterThan(1);
      expect(items).toEqual((await get(path)).items);
    },
  );

  it.each([
    ['incidents?store=git', '/three/'],
    ['incidents?severity=critical', ''],
    ['incidents?status=acknowledged,resolved', '/one/'],
    ['incidents?status=benign&status=open', '/three/ /two/'],
    ['incidents?assignee=soc', '/two/'],
    ['incidents?assignee=', '/three/ /one/'],
    ['incidents?actor=192.0.2.7', '/three/'],
    ['incidents?detector=fan-out', ''],
    ['incidents?q=DAV:/TW+soup', '/two/'],
    ['incidents?silenced=true&alerted=true&merged=false', '/three/'],
    [`incidents?from=${isoAt(HOUR)}&to=${isoAt(2 * HOUR)}`, '/two/'],
    ['findings?store=git&detector=marker&silenced=true', '/three/'],
    ['surfaces?q=one', '/one/'],
    ['surfaces?risk=100', ''],
  ])('%s gives "%s"', async (path, prefixes) => {
    const { get, post, ids } = await rig();
    await post(`incidents/${ids[0]}/acknowledge`);
    await post(`incidents/${ids[1]}/assign`, { assignee: 'soc' });
    await post('silences', { ...SILENCE, match: { store: 'git' } });
    expect([...new Set(prefixesOf(await get(path)).split(' '))].join(' ')).toBe(prefixes);
  });

  it.each(['limit=0', 'limit=many', 'cursor=abcd', 'severity=grave', 'from=yesterday', 'merged=perhaps', 'stroe=dav'])(
    'refuse %s, and name it',
    async (query) => {
      const refusal = await (await rig()).get(`incidents?${query}`);
      expect(refusal).toMatchObject({ statusCode: 400, message: expect.stringContaining(query.split('=')[0]) });
    },
  );

  it('answer 304 until something changes', async () => {
    const { ask, post, ids } = await rig();
    const headers = { 'if-none-match': (await ask('GET incidents')).headers.etag };
    expect(await ask('GET incidents', 'read', { headers })).toMatchObject({ statusCode: 304, body: '' });
    await post(`incidents/${ids[0]}/acknowledge`);
    expect((await ask('GET incidents', 'read', { headers })).statusCode).toBe(200);
  });
});

describe('the OpenAPI document', () => {
  it('describes every route, parameter and body field', async () => {
    const { paths } = await (await rig()).get('openapi.json');
    for (const { operationId, summary, parameters = [], requestBody } of Object.values(paths).flatMap(Object.values)) {
      const fields = Object.values(requestBody?.content['application/json'].schema.properties ?? {});
      expect(summary, operationId).toBeTruthy();
      expect(
        [...parameters, ...fields].filter(({ description }) => !description),
        operationId,
      ).toEqual([]);
    }
  });
});

describe('responses', () => {
  it('are what the OpenAPI document says, with no field that it leaves out', async () => {
    const { get, post, ids } = await rig();
    await post(`incidents/${ids[0]}/benign`, { note: 'a queue', sanctions: [{ store: 'dav', prefix: '/one/' }] });
    await post('silences', SILENCE);
    await post('tokens', { name: 'brief', rights: ['read'], for: '1h' });
    const text = JSON.stringify(await get('openapi.json'));
    const strict = text.replaceAll('"required":[', '"additionalProperties":false,"required":[');
    const { paths, components } = JSON.parse(strict.replaceAll('#/components/schemas/', '#/$defs/'));

    const checked = [];
    for (const [path, { get: route }] of Object.entries(paths)) {
      const schema = route?.responses[200]?.content?.['application/json']?.schema;
      if (!schema) continue;
      const [list, one] = path.split('/{');
      const [item] = one ? (await get(list)).items : [];
      const url = item ? path.replace(/\{\w+\}/, item.id ?? item.name) : path;
      const answer = await get(url.replace('/drills/{id}', '/drills/0123456789ab'));
      expect(z.fromJSONSchema({ ...schema, $defs: components.schemas }).safeParse(answer).error, path).toBeUndefined();
      checked.push(path);
    }
    expect(checked.length).toBeGreaterThan(15);
    expect(JSON.parse(text).components.schemas.Incident.additionalProperties).toBeUndefined();
  });

  it('keep logged text inert and secrets out of error responses', async () => {
    const scenario = markedBoard(new Scenario(), '/<b>\u009b2J\u202e/');
    const { ask, ids } = await rig({ scenario });
    for (const path of [`incidents/${ids[0]}`, 'surfaces', 'events', 'incidents?%C2%9B=1', '%C2%9B%zz']) {
      const { body, headers } = await ask(`GET ${path}`);
      expect(body).not.toMatch(/[\u009b\u202e]/);
      expect(headers['content-type']).toContain('application/json');
    }
    const broken = await rig({ backend: { surfaces: () => Promise.reject(new Error('redis://:hunter2@cache')) } });
    expect(await broken.get('surfaces')).toMatchObject({
      statusCode: 500,
      message: expect.not.stringContaining('hunter2'),
    });
  });

  it("give a store's health with its blind spots", async () => {
    expect(await (await rig()).get('stores/git')).toMatchObject({
      events: 12,
      coverage: { writes: 6, hasFeed: false, hasFleet: false, fleetEvents: 0, fleetActors: 0 },
      blindSpots: expect.arrayContaining([
        expect.objectContaining({ detector: 'coordination-ratio', extent: 'blind' }),
      ]),
    });
  });

  it('log no fault when a client leaves during a search', async () => {
    const log = { debug: vi.fn(), error: vi.fn() };
    const client = new AbortController();
    const events = async ({ signal }) => {
      client.abort();
      await once(signal, 'abort');
      signal.throwIfAborted();
    };
    const { api } = await rig({ log, backend: { queries: inProcessQueries({ events }) } });
    const url = await api.listen({ host: '127.0.0.1', port: 0 });
    const asking = request(`${url}/api/v1/events`, {
      headers: { authorization: 'Bearer read' },
      signal: client.signal,
    });
    await once(asking.end(), 'error');
    await vi.waitUntil(() => log.debug.mock.lastCall ?? log.error.mock.lastCall, 10_000);
    expect(log.error).not.toHaveBeenCalled();
  });

  it("give an incident's events from the archive", async () => {
    const { get, ids } = await rig();
    const { items } = await get(`events?incident=${ids[1]}&op=write`);
    expect(items.map(({ path }) => path.split('/')[1])).toEqual(Array(6).fill('two'));
  });

  it.each(['incidents', 'findings', 'surfaces', 'stores'])('are 404 for %s that are not there', async (list) => {
    expect((await (await rig()).get(`${list}/constructor`)).statusCode).toBe(404);
  });
});

describe('triage', () => {
  it("is recorded under the token's name, whatever the body's label", async () => {
    const { ask, post, ids } = await rig();
    await ask(`POST incidents/${ids[0]}/acknowledge`, 'triage');
    const form = { 'content-type': 'application/x-www-form-urlencoded' };
    await ask(`POST incidents/${ids[0]}/comment`, 'triage', { headers: form, payload: '{"note": "50% done"}' });
    expect(await post(`incidents/${ids[0]}/resolve`)).toMatchObject({
      status: 'resolved',
      resolution: { by: 'admin' },
      audit: [{ author: 'triage' }, { author: 'triage', note: '50% done' }, { author: 'admin', action: 'resolve' }],
    });
  });

  it.each([
    ['reopen', '{}', 409, 'cannot reopen an incident that is open'],
    ['comment', '{"note": " "}', 400, 'note: must not be empty'],
    ['assign', '', 400, 'assignee'],
    ['resolve', '{"author": "another"}', 400, 'author'],
    ['resolve', '{', 400, 'not JSON'],
    ['benign', '{"sanctions": [{"store": "dva", "prefix": "/"}]}', 400, 'no store "dva", only dav and git'],
    ['benign', '{"sanctions": [{"store": "dav", "prefix": "/", "until": "soon"}]}', 400, 'until'],
  ])('refuses %s with %s', async (action, payload, statusCode, message) => {
    const { ask, get, ids } = await rig();
    const answer = await ask(`POST incidents/${ids[0]}/${action}`, 'admin', { payload });
    expect(answer.json()).toMatchObject({ statusCode, message: expect.stringContaining(message) });
    expect((await get('audit')).total).toBe(0);
  });

  it('counts a request once when it is sent again with its Idempotency-Key', async () => {
    const { ask, get, ids } = await rig();
    const headers = { 'idempotency-key': 'k' };
    for (let n = 0; n < 2; n++) {
      expect((await ask(`POST incidents/${ids[0]}/resolve`, 'triage', { headers })).statusCode).toBe(200);
      expect((await ask('POST silences', 'triage', { headers, payload: SILENCE })).statusCode).toBe(201);
    }
    expect([(await get('audit')).total, (await get('silences')).total]).toEqual([2, 1]);
  });

  it('says to try again when a change cannot be made durable', async () => {
    const { post, ids } = await rig({ backend: { submit: () => Promise.reject(new Error('closed')) } });
    expect((await post(`incidents/${ids[0]}/resolve`)).statusCode).toBe(503);
  });

  it('offers a sanction to an analyst, and files it only for the control right', async () => {
    const { get, post, ids, ingestHandler, clock, scenario, play } = await rig();
    const path = `incidents/${ids[1]}`;
    const { offeredSanctions: sanctions } = await get(path, 'read');
    expect(sanctions).toEqual([{ store: 'dav', prefix: '/two/', principal: 'ci' }]);
    expect((await post(`${path}/benign`, { sanctions }, 'triage')).statusCode).toBe(403);
    expect([(await get(path)).status, ingestHandler.ingestControl.mock.calls]).toEqual(['open', []]);

    const { token } = await post('tokens', { name: 'lead', rights: ['triage', 'control'] });
    const { audit, lastAt } = await post(`${path}/benign`, { sanctions }, token);
    const until = new Date(clock.now + 90 * 24 * HOUR * 1000).toISOString();
    expect(audit).toMatchObject([{ author: 'lead', sanctions: [{ ...sanctions[0], until }] }]);
    markedBoard(scenario, '/two/', { clients: [1, 2, 3, 4, 5], notes: 16, principal: 'ci' });
    play();
    expect(await get(path)).toMatchObject({ status: 'benign', lastAt });
  });
});

describe('silences', () => {
  it('have an author, a reason and an expiry, and can be ended early', async () => {
    const { ask, get, post, scenario } = await rig();
    const made = await post('silences', { ...SILENCE, match: { store: 'dav', prefix: 'one' } }, 'triage');
    const until = isoAt(scenario.seconds + 2 * HOUR);
    expect(made).toMatchObject({ author: 'triage', reason: 'a drill', until, match: { prefix: '/one/' } });
    expect(prefixesOf(await get('incidents?silenced=true'))).toBe('/one/');
    expect((await ask(`DELETE silences/${made.id}`)).json()).toMatchObject({ endedBy: 'admin' });
    expect([(await get('silences?active=true')).total, (await get('silences')).total]).toEqual([0, 1]);
  });

  it('expire by themselves', async () => {
    vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
    onTestFinished(() => void vi.useRealTimers());
    const { get, post, clock } = await rig();
    const { until } = await post('silences', SILENCE);
    await vi.advanceTimersByTimeAsync(5000);
    expect((await get('silences?active=true')).total).toBe(1);
    clock.now = Date.parse(until);
    await vi.advanceTimersByTimeAsync(5000);
    expect((await get('silences')).items).toMatchObject([{ endedAt: until }]);
    expect((await get('audit?author=spoor')).items).toMatchObject([{ action: 'expire' }]);
  });

  it.each([
    [{ match: {} }, 'needs an incident, a store or a detector'],
    [{ match: { prefix: '/one/' } }, 'a prefix needs its store'],
    [{ match: { store: 'dva' } }, 'there is no store "dva"'],
    [{ match: { detector: 'markers' } }, 'expected unclaimed-write, marker'],
    [{ match: { incident: 'inc_0' } }, 'there is no such incident'],
    [{ reason: undefined }, 'reason'],
    [{ for: undefined }, 'give either "until" or "for"'],
    [{ for: '91d' }, '90 days at most'],
    [{ for: undefined, until: isoAt(0) }, 'must end in the future'],
  ])('are refused with %j', async (change, message) => {
    expect((await (await rig()).post('silences', { ...SILENCE, ...change })).message).toContain(message);
  });
});

describe('failed deliveries', () => {
  it('are listed, sent again and discarded, in the audit trail', async () => {
    const deliveries = {
      failed: async () => [{ id: 'pager/a', output: 'pager', failedAt: isoAt(0) }],
      resend: vi.fn(async () => ({ queued: ['pager/a'], superseded: [], noOutput: [], unknown: [] })),
      discard: vi.fn(async () => ['pager/b', 'pager/c']),
    };
    const { get, post } = await rig({ backend: { deliveries } });
    expect((await get('deliveries/failed?output=pager')).total).toBe(1);
    expect((await post('deliveries/discard')).statusCode).toBe(400);
    await post('deliveries/resend', { ids: ['pager/a'] });
    await post('deliveries/discard', { all: true });
    expect([deliveries.resend.mock.calls, deliveries.discard.mock.calls]).toEqual([[[['pager/a']]], [['all']]]);
    expect((await get('audit')).items).toMatchObject([
      { summary: 'discarded 2 failed deliveries', note: 'pager/b and pager/c' },
      { summary: 'sent 1 failed delivery again' },
    ]);
  });
});
