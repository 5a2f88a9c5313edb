import { describe, expect, it } from 'vitest';
import { accessSchema } from '../../src/access/config.js';
import { isAccepted } from '../../src/access/probe/config.js';
import { planStoreProbe, probeStore } from '../../src/access/probe/probe-store.js';
import { probeHeadline } from '../../src/cli/probe/describe.js';
import { eventsOf } from '../collectors/formats/support.js';
import { Scenario, verdictsOf } from '../support/scenario.js';
import { mockArtifactory, mockTokenRegistry, serving } from './mock-stores.js';

const ALL = 'read deploy annotate delete';

const probed = (config: object, more = {}) =>
  probeStore({ store: 'lab', access: accessSchema.parse({ rate: 1000, ...config }), ...more });
const summaryOf = ({ ways }) => ways.map(({ credential, way, state }) => `${credential ?? 'anyone'} ${way} ${state}`);
const placesOf = ({ ways }) => [...new Set(ways.map(({ prefix }) => prefix))];

describe('a probe of a mock of Artifactory', () => {
  const on = ({ url }, config = {}) => ({ url, protocol: 'artifactory', places: ['/libs/'], ...config });

  it('finds properties open where nothing can be deployed', async () => {
    const mock = await mockArtifactory({ anonymous: 'read annotate', ops: ALL });
    const result = await probed(on(mock, { owner: 'ops:word' }));
    expect(summaryOf(result)).toEqual(['anyone file closed', 'anyone directory closed', 'anyone property open']);
    expect(result.ways[2].listable).toBe(true);
    expect([result.leftBehind, mock.paths()]).toEqual([[], ['/libs']]);
  });

  it('finds that one credential reads what another leaves, and cleans up with the one that may', async () => {
    const mock = await mockArtifactory({ writer: 'deploy', reader: 'read delete' });
    const result = await probed(on(mock, { credentials: { writer: 'writer:word', reader: 'reader:word' } }));
    expect(result.ways.filter(({ state }) => state !== 'closed')).toMatchObject([
      { credential: 'writer', way: 'file', state: 'open', foundWith: ['reader'], listable: true },
      { way: 'directory', state: 'open', detail: 'left, and found again by listing; only as reader' },
    ]);
    expect([result.leftBehind, mock.paths()]).toEqual([[], ['/libs']]);
  });

  it.each(['with', 'without'])('registers all that it sends, for a log %s agents', async (agents) => {
    const mock = await mockArtifactory({ anonymous: 'read', ci: ALL });
    const entries = [];
    const register = async (registration) => {
      entries.push({ kind: 'registration', registration });
    };
    await probed(on(mock, { credentials: { ci: 'ci:word' }, discover: { listing: ['/'] } }), {
      store: 'dav',
      register,
    });
    const lines = agents === 'with' ? mock.log : mock.log.map((line) => line.replace(/[^|]*$/, ''));
    const scenario = new Scenario();
    scenario.entries.push(...entries);
    for (const { op, path, ...event } of eventsOf(lines, { format: 'artifactory' })) {
      scenario.act({ address: event.address, agent: event.agent, principal: event.principal }, op, path);
    }
    scenario.act(1, 'write', '/libs/soup');
    const acts = [];
    verdictsOf(scenario.entries, scenario.settings, { onAct: ({ event }) => acts.push(event.path) });
    expect(lines.length).toBeGreaterThan(20);
    expect(acts).toEqual(['/libs/soup']);
  });

  it('goes beyond the named places only with permission, and says what the limit left out', async () => {
    const mock = await mockArtifactory({ anonymous: 'read' }, ['/libs', '/libs/a', '/libs/a/deep', '/docs']);
    const inventory = ['/libs/', '/busy/', '/libs/../api/'];
    expect(placesOf(await probed(on(mock), { inventory }))).toEqual(['/libs/']);

    const discover = { inventory: true, listing: ['/'], depth: 2 };
    const wide = await probed(on(mock, { discover }), { inventory });
    expect(placesOf(wide)).toEqual(['/libs/', '/busy/', '/docs/', '/libs/a/']);
    expect(wide.gaps).toEqual(['1 place left out, with a name that could lead elsewhere']);

    const narrow = await probed(on(mock, { discover: { ...discover, maxPlaces: 1 } }));
    expect(placesOf(narrow)).toEqual(['/libs/', '/docs/']);
    expect(narrow.gaps).toEqual([expect.stringContaining('no daemon'), expect.stringContaining('discover.maxPlaces')]);
    expect(probeHeadline('lab', narrow)).toBe('lab: unknown, since not every place was probed');
  });

  it('writes nothing that the daemon was not told of', async () => {
    const mock = await mockArtifactory({ anonymous: ALL }, ['/libs', '/docs']);
    let allowed = 1;
    const register = async () => {
      if (allowed-- <= 0) throw new Error('the journal is full');
    };
    const { ways } = await probed(on(mock, { places: ['/libs/', '/docs/'] }), { register });
    expect(ways.at(-1)).toMatchObject({ prefix: '/docs/', detail: 'not tried: the journal is full' });
    await expect(probed(on(mock, { places: ['/docs/'] }), { register })).rejects.toThrow('the journal is full');
    expect(mock.log.filter((line) => line.includes('/docs'))).toEqual([]);
  });
});

describe('a probe of a registry that wants tokens', () => {
  const config = { protocol: 'oci', places: ['/team/app/'], credentials: { ci: 'ci:word' } };

  it("gets them on the registry's own origin", async () => {
    const { origin: url } = await mockTokenRegistry((origin) => `${origin}/token`);
    const result = await probed({ url, ...config });
    expect(summaryOf(result)).toEqual(['anyone tag closed', 'ci tag open']);
    expect(result).toMatchObject({ ways: [{}, { foundWith: [null] }], leftBehind: [] });
  });

  it('contacts no other origin, and says so', async () => {
    const other = await serving((_, response) => response.end('{"token":"ci"}'));
    const { origin: url } = await mockTokenRegistry(() => `${other.origin}/token`);
    const result = await probed({ url, ...config });
    expect(summaryOf(result)).toEqual(['anyone tag inconclusive', 'ci tag inconclusive']);
    expect(result.ways[1].detail).toContain(`${other.origin}, which is another origin and is not contacted`);
    expect(other.requests).toEqual([]);
  });
});

describe('a probe of a store', () => {
  it('takes only the names of its own folders from a listing', async () => {
    const links = ['../', 'soup%20pot/', '/elsewhere/', 'a%2F..%2F..%2Fb/', 'x%252e/', 'http://other.test/share/stew/'];
    const page = links.map((link) => `<a href="${link}">`).join('');
    const { origin: url } = await serving(({ method }, response) =>
      response.writeHead(method === 'GET' ? 200 : 405).end(page),
    );
    const result = await probed({ url, discover: { listing: ['/share/'] } });
    expect(placesOf(result)).toEqual(['/share/soup pot/', '/share/stew/']);
  });

  it('gives up on a store that does not answer', async () => {
    const { origin: url, requests } = await serving(({ socket }) => socket.destroy());
    const { ways } = await probed({ url, protocol: 'webdav', places: ['/a/', '/b/', '/c/', '/d/'] });
    expect(requests).toHaveLength(3);
    expect(ways.at(-1)).toMatchObject({ state: 'inconclusive', detail: 'not tried: the store does not answer' });
  });

  it('writes nothing until the server has shown what it is', async () => {
    const { origin: url, requests } = await serving((_, response) => response.writeHead(502).end());
    const { ways } = await probed({ url, places: ['/bucket/'] });
    expect(requests).toMatchObject([{ method: 'HEAD' }]);
    expect(ways[0]).toMatchObject({ state: 'inconclusive', detail: 'not tried: the store gave HTTP 502' });
  });

  it.each([
    ['x-amz-request-id', 'upload'],
    ['docker-distribution-api-version', 'tag'],
  ])('tries the ways of a server that names itself with %s', async (header, way) => {
    const { origin: url } = await serving((_, response) => response.writeHead(403, { [header]: '1' }).end());
    const names = (await probed({ url, places: ['/team/app/'] })).ways.map((each) => each.way);
    expect(names).toContain(way);
    expect(names).not.toContain('lock');
  });

  it.each([
    ['ExpiredToken', 'id:secret:session', 'inconclusive'],
    ['InvalidAccessKeyId', 'id:secret:session', 'inconclusive'],
    ['InvalidAccessKeyId', 'id:secret', 'closed'],
  ])('takes %s for the key %s as %s', async (code, runner, state) => {
    const { origin } = await serving(({ headers }, response) => {
      response.writeHead(403).end(`<Error><Code>${headers.authorization ? code : 'AllAccessDisabled'}</Code></Error>`);
    });
    const { ways } = await probed({ url: origin, protocol: 's3', places: ['/lab/'], credentials: { runner } });
    const statesOf = (name) => [...new Set(ways.filter((way) => way.credential === name).map((way) => way.state))];
    expect([statesOf(null), statesOf('runner')]).toEqual([['closed'], [state]]);
  });

  it('names the places that it cannot reach', () => {
    const access = accessSchema.parse({ url: 'https://cache.s3.amazonaws.com/', places: ['/', '/other/', '/cache/a'] });
    const { writes, gaps } = planStoreProbe({ store: 'lab', access });
    expect(writes[0].request).toMatch(/^PUT https:\/\/cache\.s3\.amazonaws\.com\/a\/spoor-canary-\w+-file$/);
    expect(gaps).toEqual([expect.stringContaining('name a bucket'), expect.stringContaining('/other/ was not probed')]);
  });
});

describe('accept', () => {
  const parse = (config: object) => accessSchema.safeParse({ url: 'http://dav.test/', protocol: 'webdav', ...config });

  it.each([
    ['/cache/ab/', 'move', null, true],
    ['/cache-2/', 'file', null, false],
    ['/runs/r1/out/', 'file', 'ci', true],
    ['/runs/r1/out/', 'file', null, false],
    ['/runs/r1/out/', 'directory', 'ci', false],
    ['/runs/', 'file', 'ci', false],
  ])('of %s %s as %s is %s', (prefix, way, credential, wanted) => {
    const accept = ['/cache', { prefix: '/runs/*/out/', ways: ['file'], credentials: ['ci'] }];
    const { data } = parse({ credentials: { ci: 'ci:word' }, accept });
    expect(isAccepted(data, { prefix, way, credential })).toBe(wanted);
  });

  it.each([
    [{ accept: [{ prefix: '/a/', credentials: ['typo'] }] }, 'expected some of: anonymous'],
    [{ accept: ['cache/'] }, 'such as /cache/'],
    [{ credentials: { anonymous: 'a:b' } }, 'stands for no credential'],
  ])('refuses %j', (config, message) => {
    expect(parse(config).error.message).toContain(message);
  });
});
