import { pino } from 'pino';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { toIso } from '../../../model/time.js';
import { accessSchema } from '../../../src/access/config.js';
import { ProblemTracker } from '../../../src/runtime/shared/health/problem-tracker.js';
import { WayChecks } from '../../../src/runtime/shared/health/way-checks.js';
import { probeJobs } from '../../../src/runtime/shared/probe-jobs.js';
import { wayChanges } from '../../../src/server/ways/known-ways.js';
import { recordProbe } from '../../../src/server/ways/record-probe.js';
import { serving } from '../../access/mock-stores.js';
import { HOUR } from '../../support/scenario.js';
import { rig } from './rig.js';

const DAY_MS = 24 * HOUR * 1000;
const SCHEDULED = { schedule: { probe: '0 3 * * *' } };

async function probed(keys = {}) {
  let config = {};
  const configure = (more: object) => {
    config = { stores: { dav: { access: accessSchema.parse({ url: 'http://127.0.0.1:1/', ...more }) } } };
  };
  configure(keys);
  const api = await rig({ backend: { accessOf: (store) => config.stores[store]?.access } });
  const { clock, post, get, backend } = api;
  const way = (prefix: string, name: string, state: string, more = {}) => ({
    ...{ store: 'dav', prefix, credential: null, way: name, op: 'write', state, foundBy: [], foundWith: [] },
    ...{ listable: state === 'open', accepted: false, detail: 'some answer', probedAt: toIso(clock.now), ...more },
  });
  const report = (...ways) => {
    clock.now += 1000;
    return post('stores/dav/probes', { ways: ways.map((each) => way(...each)), leftBehind: [] });
  };
  const [checks, tracker] = [new WayChecks(backend), new ProblemTracker([], pino({ enabled: false }))];
  const alerts = async () =>
    tracker
      .update(await checks.run(config, clock.now), clock.now)
      .messages.map(({ type, data }) => `${type} ${data.severity} ${data.summary}`);
  const surface = async (prefix: string) => (await get('surfaces')).items.find((each) => each.prefix === prefix);
  const stop = (prefix: string) => post('control', { type: 'stop', store: 'dav', prefix, time: toIso(clock.now) });
  return { ...api, configure, way, report, alerts, surface, stop };
}

describe('the results of probes', () => {
  it('rank an open, listable place below the boards, above the rest, and list places that no log has shown', async () => {
    const { report, get, surface } = await probed({ accept: ['/cache/'] });
    await report(
      ['/pub/', 'file', 'open'],
      ['/drop/', 'file', 'open', { listable: false }],
      ['/cache/', 'file', 'open'],
      ['/odd/', 'file', 'closed'],
      ['/odd/', 'copy', 'inconclusive'],
      ['/shut/', 'file', 'closed'],
      ['/one/', 'file', 'closed'],
    );
    const { items } = await get('surfaces');
    expect(items.slice(0, 3).map(({ prefix }) => prefix)).toEqual(expect.arrayContaining(['/one/', '/two/']));
    expect(items.slice(3).map(({ prefix, risk, probe }) => [prefix, risk, probe.state])).toEqual([
      ['/pub/', 41, 'open'],
      ['/drop/', 21, 'open'],
      ['/cache/', 10, 'open'],
      ['/odd/', 5, 'inconclusive'],
      ['/shut/', 0, 'closed'],
    ]);
    const pub = await surface('/pub/');
    expect(pub.reasons[0]).toBe(
      `a probe on ${pub.probe.probedAt.slice(0, 10)} found it open and listable (file, anonymously)`,
    );
    expect(await get(`surfaces/${pub.id}`)).toEqual(pub);
    expect(await surface('/one/')).toMatchObject({ writers: 3, probe: { state: 'closed' } });
  });

  it('never read as closed once they are old, from another URL, or followed by no answer', async () => {
    const { report, get, surface, clock, configure } = await probed();
    await report(['/shut/', 'file', 'closed'], ['/pub/', 'file', 'open']);
    await report(['/pub/', 'file', 'inconclusive']);
    expect(await surface('/pub/')).toMatchObject({ risk: 41, probe: { state: 'inconclusive', openWays: ['file'] } });

    const closed = async () => (await get('ways?state=closed')).total;
    expect(await closed()).toBe(1);
    configure({ url: 'http://127.0.0.1:2/' });
    expect(await closed()).toBe(0);
    configure({});
    clock.now += 8 * DAY_MS;
    expect(await closed()).toBe(0);
    expect((await surface('/shut/')).probe).toMatchObject({ state: 'inconclusive', outdated: true });
    configure({ schedule: { probe: '0 3 1 * *' } });
    expect(await closed()).toBe(1);
  });

  it('keep when each way opened and closed, whatever is sent twice or late', async () => {
    const { report, get, backend, clock } = await probed();
    const before = toIso(clock.now);
    await report(['/pub/', 'file', 'open'], ['/pub/', 'directory', 'closed']);
    await report(['/pub/', 'file', 'open']);
    const from = clock.now + 1;
    await report(['/pub/', 'file', 'closed'], ['/pub/', 'directory', 'open']);
    expect(await report(['/pub/', 'directory', 'closed', { probedAt: before }])).toEqual({ changes: [] });
    const brief = ({ way, change, first }) => [way, change, first];
    expect((await wayChanges(backend, { from })).map(brief)).toEqual([
      ['file', 'closed', undefined],
      ['directory', 'opened', undefined],
    ]);
    expect((await get(`ways/changes?to=${toIso(from)}`)).items.map(brief)).toEqual([['file', 'opened', true]]);
  });

  it('are refused if they are of another store, or name no folder', async () => {
    const { post, way, get } = await probed();
    const refusal = async (store, ...ways) => (await post(`stores/${store}/probes`, { ways })).message;
    expect(await refusal('dva')).toMatch('there is no store "dva"');
    expect(await refusal('git', way('/pub/', 'file', 'open'))).toMatch('of the store "dav"');
    expect(await refusal('dav', way('pub', 'file', 'open'))).toMatch('expected a folder');
    expect(await refusal('dav', way('/pub/', 'file', 'open', { probedAt: 'today' }))).toMatch('probedAt');
    expect((await get('ways')).total).toBe(0);
  });
});

describe('the alerts about ways', () => {
  it('come once for each opening, outlast doubt, and end when it closes or is accepted', async () => {
    const { report, alerts, configure } = await probed(SCHEDULED);
    await report(['/pub/', 'file', 'open'], ['/pub/', 'copy', 'open'], ['/pub/', 'directory', 'closed']);
    expect(await alerts()).toEqual([
      expect.stringMatching(/^health.open medium dav:\/pub\/ is open.* file and copy, anon/),
    ]);
    await report(['/pub/', 'file', 'inconclusive'], ['/pub/', 'copy', 'closed']);
    expect(await alerts()).toEqual([]);
    await report(['/pub/', 'directory', 'open']);
    expect(await alerts()).toEqual([expect.stringMatching(/^health.open .* by directory, anon/)]);
    await report(['/pub/', 'file', 'closed']);
    expect(await alerts()).toEqual([expect.stringMatching(/^health.recovered .* is closed again \(file and copy/)]);
    configure({ ...SCHEDULED, accept: ['/pub/'] });
    expect(await alerts()).toEqual([expect.stringMatching(/^health.recovered .* is open as the config accepts/)]);
  });

  it('are high at a place that was torn down, which alone alerts without a schedule', async () => {
    const { report, alerts, stop, get, surface } = await probed();
    await stop('/pub/board/');
    expect((await get('stores/dav/probes/places')).places[0]).toBe('/pub/board/');
    await report(['/other/', 'file', 'open'], ['/pub/', 'directory', 'open'], ['/pub/board/', 'directory', 'closed']);
    expect(await alerts()).toEqual([]);
    await report(['/pub/', 'directory', 'open'], ['/pub/board/', 'directory', 'inconclusive']);
    expect(await alerts()).toEqual([
      expect.stringMatching(/^health.reopened high .*though \/pub\/board\/ was torn down/),
    ]);
    expect(await surface('/pub/')).toMatchObject({ risk: 44, probe: { tornDown: true } });
  });

  it('say so when a place is no longer probed, or a named one cannot be judged', async () => {
    const { report, alerts, backend, way, clock } = await probed({ ...SCHEDULED, places: ['/a/', '/b/'] });
    await report(['/old/', 'file', 'open']);
    await alerts();
    const ways = [way('/a/', 'file', 'closed'), way('/b/', 'file', 'inconclusive')];
    await recordProbe(backend, 'dav', { ways, leftBehind: [], gaps: [] }, { now: clock.now, isComplete: true });
    expect(await alerts()).toEqual([
      expect.stringMatching('dav:/old/ is no longer probed, and may still be open'),
      expect.stringMatching('^health.unprobed medium The probe of dav settled nothing at /b/'),
    ]);
  });

  it('say so when nothing is settled for one credential', async () => {
    const { report, alerts } = await probed({ ...SCHEDULED, places: ['/a/'] });
    await report(['/a/', 'file', 'closed'], ['/a/', 'file', 'inconclusive', { credential: 'runner' }]);
    expect(await alerts()).toEqual([expect.stringMatching('^health.unprobed .* settled nothing at /a/ as runner')]);
  });

  it.each([403, 503])(
    'stand, and are joined by another, when the listing that found a place gets %i',
    async (status) => {
      const { origin } = await serving(({ url }, response) => response.writeHead(url === '/' ? status : 405).end());
      const keys = { ...SCHEDULED, url: origin, protocol: 'webdav', rate: 1000, places: ['/a/'] };
      const { report, alerts, backend, clock } = await probed({ ...keys, discover: { listing: ['/'] } });
      vi.useFakeTimers({ toFake: ['Date'], now: clock.now });
      onTestFinished(() => void vi.useRealTimers());
      await report(['/found/', 'file', 'open']);
      await alerts();
      const config = { stores: { dav: { access: backend.accessOf('dav') } } };
      const intents = { hold: async () => async () => {}, write: async () => {}, delete: async () => {} };
      const [job] = probeJobs({ config, backend, intents, log: pino({ enabled: false }) });
      await job.run(new AbortController().signal);
      expect(await alerts()).toEqual([
        expect.stringMatching('^health.unprobed medium The probe of dav failed.*: .*list'),
      ]);
    },
  );

  it('name a leftover until it is gone', async () => {
    const { post, alerts } = await probed();
    const url = 'http://127.0.0.1:1/pub/spoor-canary-0123456789ab-directory';
    await post('stores/dav/probes', { ways: [], leftBehind: [{ url: `${url}/`, reason: 'its delete got HTTP 405' }] });
    expect(await alerts()).toEqual([
      expect.stringMatching(`^health.leftover low .*${url}/ \\(its delete got HTTP 405`),
    ]);
    await post('stores/dav/leftovers', { removed: [url] });
    expect(await alerts()).toEqual([expect.stringMatching('^health.recovered')]);
  });
});
