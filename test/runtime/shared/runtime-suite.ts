import { expect, it } from 'vitest';
import { boardLines, combinedLine, ordinaryLines, START } from '../../support/board-log.js';
import { folderWith } from '../../support/cli.js';
import { configure } from '../../support/daemon.js';
import { eventually, launch } from '../../support/member.js';
import { startReceiver } from '../../support/receiver.js';

/** The later lines move the clock past all buffered events. */
const LINES = [...boardLines(), ...ordinaryLines(5, START + 3_600_000)];

export interface Arrangement {
  /** What to add to the config, for a deployment with nothing in it yet. */
  config(): object;
  /** The flags of each process. The first takes pushes, and the last serves the API. */
  processes: string[][];
}

/** What senders, receivers and the API's clients must see, whether spoor runs alone or as a cluster. */
export function runtimeSuite({ config, processes }: Arrangement) {
  async function deploy(output = {}, more = {}) {
    const folder = folderWith();
    const receiver = await startReceiver();
    const outputs = [{ webhook: receiver.url, ...output }];
    const settings = {
      stores: { dav: { sources: [{ push: {} }] } },
      control: [{ push: { token: 'control-token-for-tests' } }],
      outputs,
      ...more,
      ...config(),
    };
    configure(folder, settings);

    async function start() {
      const members = processes.map((flags) => launch(folder, ...flags));
      for (const member of members) await eventually(member.isReady);
      const [collector, api] = [members[0], members.at(-1)];
      const send = async (path: string, body: string | object, headers = {}, to = api) => {
        const response = await to.request(path, body, headers);
        expect(response.ok, await response.clone().text()).toBe(true);
        return response.json();
      };
      return {
        collector,
        api,
        get: api.get,
        post: (path: string, body: object | string, headers?: object) => send(`/api/v1${path}`, body, headers),
        push: (lines: string[], key: string) =>
          send('/ingest/dav', lines.join(''), { 'idempotency-key': key }, collector),
        /** Waits for at least this many events, and gives the store's status. */
        taken: (events: number) =>
          eventually(async () => {
            const { dav } = (await api.get('/status')).stores;
            return dav.events >= events && dav;
          }),
        reload(change: object) {
          configure(folder, { ...settings, ...change });
          for (const { child } of members) child.kill('SIGHUP');
        },
        stop: (signal?: NodeJS.Signals) => Promise.all(members.map((member) => member.stop(signal))),
      };
    }
    return { receiver, start };
  }

  it('counts a push once, alerts, takes triage, and keeps all of that across a kill', async () => {
    const { receiver, start } = await deploy();
    const first = await start();
    await first.push([...LINES, 'no log line\n'], 'a');
    await first.push([...LINES, 'no log line\n'], 'a');
    const { data: incident } = await eventually(() => receiver.of('incident.opened')[0]?.body);
    await first.taken(LINES.length);
    await eventually(async () => (await first.get('/status')).stores.dav.rejected);

    const path = `/incidents/${incident.id}`;
    // A worker that serves no console has no address to give.
    const home = processes.length === 1 ? first.api.last('listening').url : undefined;
    expect(incident.url).toBe(home && `${home}/#${path}`);
    expect(await first.post(`${path}/acknowledge`, { note: 'looking' })).toMatchObject({ status: 'acknowledged' });
    for (const _ of [1, 2]) await first.post(`${path}/comment`, { note: 'once' }, { 'idempotency-key': 'c' });
    await first.stop('SIGKILL');

    const second = await start();
    await second.push([...LINES, 'no log line\n'], 'a');
    await second.push(ordinaryLines(1, START + 7_200_000), 'b');
    expect(await second.taken(LINES.length + 1)).toMatchObject({ events: LINES.length + 1, rejected: 1 });
    const countsOf = async () => (await second.get('/status')).stores.dav.recordCounts;
    await eventually(async () => (await countsOf()).used > LINES.length);
    expect(await countsOf()).toMatchObject({ read: LINES.length + 2, used: LINES.length + 1, rejected: 1, ignored: 0 });
    expect((await second.get('/incidents')).items).toMatchObject([{ id: incident.id, status: 'acknowledged' }]);
    expect((await second.get(path)).audit.map(({ note }) => note).sort()).toEqual(['looking', 'once']);
    const { refs: incidents } = await second.get('/incidents?refs=true');
    const rivals = ['a', 'b'].map((assignee) => second.post('/bulk/assign', { incidents, assignee }));
    expect((await Promise.all(rivals)).map(({ results }) => results[0].outcome).sort()).toEqual(['done', 'stale']);
    await second.post(`${path}/resolve`, {});
    await eventually(() => receiver.of('incident.resolved').length);
    expect(new Set(receiver.of('incident.opened').map(({ id }) => id)).size).toBe(1);
    expect(await second.stop()).toEqual(processes.map(() => 0));
  });

  it('lists and ends a sanction, reports a failed reload, and alerts on leaving shadow, all of it audited', async () => {
    const { receiver, start } = await deploy();
    const { api, get, post, push, reload } = await start();
    const audit = async (action: string) => (await get(`/audit?action=${action}`)).items;
    const since = new Date(START).toISOString();
    await post('/control', { type: 'sanction', time: since, store: 'dav', prefix: '/' });
    const { id, ...listed } = await eventually(async () => (await get('/sanctions')).items[0]);
    expect(listed).toMatchObject({ store: 'dav', prefix: '/', author: 'admin', since, until: null });
    expect((await api.request(`/api/v1/sanctions/${id}`, undefined, {}, 'DELETE')).status).toBe(200);
    expect((await get('/sanctions')).items).toEqual([]);
    await eventually(async () => (await audit('sanction.end')).length);
    expect(await audit('sanction,sanction.end')).toMatchObject([1, 2].map(() => ({ author: 'admin', subject: id })));

    reload({ alertat: 'low' });
    const failed = await eventually(() => receiver.of('health.reload')[0]);
    expect(failed.body.data.summary).toContain('alertat: unknown key');
    const control = [{ push: { token: 'another-secret-for-tests' } }];
    reload({ control, stores: { dav: { mode: 'shadow', sources: [{ push: {} }] } } });
    await eventually(() => receiver.of('health.recovered').find(({ body }) => body.data.alert === failed.id));
    await eventually(async () => (await audit('config')).length === processes.length);
    expect((await audit('config'))[0]).toMatchObject({ summary: 'changed control and stores.dav.mode' });

    const now = Date.now() + 1000;
    await push([...boardLines('/shared/', now), ...ordinaryLines(5, now + 40_000)], 'a');
    const waiting = await eventually(async () => (await get('/incidents?shadow=true')).items[0]);
    const leftAt = new Date().toISOString();
    reload({});
    const { data } = await eventually(() => receiver.of('incident.opened')[0]?.body);
    expect([data.id, data.alertedAt >= leftAt]).toEqual([waiting.id, true]);
  });

  it('counts all the writers, accounts and removals of a surface, and says that an old log is stale', async () => {
    const { get, push } = await (await deploy()).start();
    const line = (seconds: number, n: number, method: string) =>
      combinedLine(START + seconds * 1000, n, `${method} /team/file${n}`, 204).replace(' ci ', ` user${n} `);
    const numbers = Array.from({ length: 41 }, (_, n) => n);
    await push([...numbers.map((n) => line(n, n, 'PUT')), ...numbers.map((n) => line(100 + 11 * n, n, 'DELETE'))], 'a');
    const { items } = await eventually(async () => {
      const found = await get('/surfaces?q=user7');
      return found.items[0]?.standing === 0 && found;
    });
    expect(items).toMatchObject([{ writers: 41, principals: { length: 41 }, removals: 41, lifetimeSeconds: 300 }]);
    expect((await get('/surfaces?q=user41')).items).toEqual([]);
    expect(await get('/stores/dav')).toMatchObject({
      lastEventAt: new Date(START + 540_000).toISOString(),
      stale: true,
    });
  });

  it("makes an ingest token that the store's collector takes, and sends a stray push there", async () => {
    const { collector, api, post, taken } = await (await deploy()).start();
    const { token } = await post('/tokens', { name: 'shipper', rights: ['ingest:dav'] });
    const pushTo = (member) => member.request('/ingest/dav', LINES[0], { authorization: `Bearer ${token}` });
    await eventually(async () => (await pushTo(collector)).ok);
    expect(await taken(1)).toMatchObject({ events: 1 });

    const stray = await (await pushTo(api)).json();
    expect(stray).toMatchObject(
      api === collector
        ? { accepted: 1 }
        : { statusCode: 404, message: expect.stringContaining('push to its collector') },
    );
  });

  it('warns of an unknown store or run in the receipt and the status, until the record is corrected', async () => {
    const { get, post } = await (await deploy()).start();
    const file = (record: object) => post('/control', { time: new Date(START).toISOString(), ...record });
    const claim = { type: 'claim', prefix: '/out/{run}/' };
    const warned = async () => ((await get('/status')).warnings ?? []).map(({ subject }) => subject).sort();
    expect(await file({ type: 'run.start', run: 'evals/g-3' })).not.toHaveProperty('warnings');
    expect((await file({ ...claim, store: 'DAV' })).warnings).toEqual([expect.stringContaining('name is "dav"')]);
    // A cluster that has just started may not have a worker for each shard yet.
    await eventually(async () =>
      (await file({ type: 'stop', run: 'g-3' })).warnings[0].includes('name is "evals/g-3"'),
    );
    expect(await warned()).toEqual(['DAV', 'g-3']);

    expect(await file({ ...claim, store: 'dav' })).not.toHaveProperty('warnings');
    await file({ type: 'stop', run: 'evals/g-3' });
    await eventually(async () => (await warned()).length === 0);
  });

  it('sends each digest once, with what the route for its period gives', async () => {
    const { receiver, start } = await deploy(
      { route: { digest: true } },
      { digest: { schedule: '*/2 * * * * *', period: '1h' } },
    );
    const { get, push } = await start();
    const since = Date.now() - 600_000;
    await push([...boardLines('/shared/', since), ...ordinaryLines(5, since + 300_000)], 'a');
    const digests = () => receiver.of('health.digest');
    const { data } = await eventually(() => digests().find(({ body }) => body.data.changes?.incidents.total)?.body);
    const { from, to } = data.changes.period;
    expect(data.summary).toContain('The record has gaps');
    expect(data.changes.surfaces.items).toMatchObject([{ prefix: '/shared/', contact: 'exchange' }]);
    expect((await get(`/changes?from=${from}&to=${to}`)).surfaces).toEqual(data.changes.surfaces);
    expect(await get(`/surfaces?from=${from}`)).toMatchObject({ items: [{ prefix: '/shared/' }], period: { from } });
    expect(await get(`/surfaces?to=${from}`)).toMatchObject({ items: [], period: { gaps: { length: 1 } } });
    const slots = digests().map(({ body }) => Math.floor((Date.parse(body.timestamp) + 250) / 2000));
    expect(new Set(slots).size).toBe(slots.length);
  });

  it('lists an alert for as long as its receiver is down', async () => {
    const { receiver, start } = await deploy();
    receiver.answer = (response) => response.writeHead(503).end();
    const { get, push } = await start();
    await push(LINES, 'a');
    const pending = async () => (await get('/deliveries/pending?output=webhook')).items;
    const waiting = await eventually(async () => (await pending()).find(({ reason }) => reason));
    const [{ id, body }] = receiver.requests;
    expect(waiting).toMatchObject({ alert: id, subject: body.data.id, type: 'incident.opened', reason: 'HTTP 503' });

    receiver.answer = (response) => response.end();
    await eventually(async () => (await pending()).length === 0);
  });

  it('takes control records, keeps an alert that was given up on, and sends it again under its id', async () => {
    const { receiver, start } = await deploy({ retryFor: '1s' });
    receiver.answer = (response) => response.writeHead(500).end();
    const { get, post, push } = await start();
    const run = {
      time: new Date(START - 60_000).toISOString(),
      type: 'run.start',
      run: 'run-1',
      addresses: ['192.0.2.10'],
    };
    await post('/control', `${JSON.stringify(run)}\n`);
    await push(LINES, 'a');
    const failed = await eventually(async () => (await get('/deliveries/failed')).items[0]);
    const refused = receiver.requests.splice(0)[0];

    receiver.answer = (response) => response.end();
    expect(await post('/deliveries/resend', { ids: [failed.id] })).toMatchObject({ queued: [failed.id] });
    const resent = await eventually(() => receiver.requests.find(({ id }) => id === refused.id));
    expect(resent.body).toEqual(refused.body);
    expect(resent.body.data.actors.join()).toContain('run-1');
    expect((await get('/deliveries/failed')).items.map(({ id }) => id)).not.toContain(failed.id);
  });
}
