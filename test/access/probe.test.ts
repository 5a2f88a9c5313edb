import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { planProbe, probe } from '../../src/access/probe/probe.js';
import { parseProbeTarget } from '../../src/access/probe/target.js';
import { folderWith } from '../support/cli.js';
import { serving } from './mock-stores.js';

const statesOf = ({ ways }) => [...new Set(ways.map(({ state }) => state))];

describe.each([false, true])('the probe (s3: %s)', (s3) => {
  it.each([400, 404, 409, 423, 429, 500, 503, 507])('does not take HTTP %i for closed', async (status) => {
    const { url } = await serving((_, response) => response.writeHead(status).end());
    expect(statesOf(await probe(parseProbeTarget({ probe: url, s3 })))).toEqual(['inconclusive']);
  });

  it('follows no redirect', async () => {
    const other = await serving((_, response) => response.end());
    const { url } = await serving((_, response) => response.writeHead(307, { location: other.url }).end());
    const result = await probe(parseProbeTarget({ probe: url, s3 }));
    expect(statesOf(result)).toEqual(['inconclusive']);
    expect(result.ways[0].detail).toContain('redirect');
    expect(other.requests).toEqual([]);
  });

  it('is not fooled by a page that answers everything and repeats its URL, and changes only canaries', async () => {
    const { url, requests } = await serving((request, response) => response.end(`Sign in to see ${request.url}`));
    expect(statesOf(await probe(parseProbeTarget({ probe: url, s3 })))).toEqual(['inconclusive']);
    const changes = requests.filter(({ method }) => !['GET', 'PROPFIND'].includes(method));
    expect(changes.length).toBeGreaterThan(5);
    for (const { url } of changes) expect(url).toMatch(/^\/share\/board\/spoor-canary-[0-9a-f]{12}-[a-z]+\/?(\?.*)?$/);
  });

  it('gives up on a silent server without writing', async () => {
    const { url, requests } = await serving(() => {});
    const result = await probe(parseProbeTarget({ probe: url, s3, timeout: '200ms' }));
    expect(result.ways[0]).toMatchObject({ state: 'inconclusive', detail: 'not tried: no answer (timed out)' });
    expect(requests.length).toBeLessThanOrEqual(1);
  });
});

describe('the probe', () => {
  it('cleans up when it is interrupted', async () => {
    const interrupt = new AbortController();
    const { url, requests } = await serving(({ method }, response) => {
      if (method === 'PUT') interrupt.abort();
      response.end();
    });
    const { ways } = await probe(parseProbeTarget({ probe: url }), interrupt.signal);
    const changes = requests.map(({ method }) => method).filter((method) => !['GET', 'PROPFIND'].includes(method));
    expect(changes).toEqual(['PUT', 'DELETE']);
    expect(ways[1].detail).toBe('not tried: interrupted');
  });

  it.each([
    ['<a href="../"><a href="soup.txt">', 0],
    ['<a href="../">', 1],
  ])('deletes its directory only if nobody has put anything into it: %s', async (page, deletes) => {
    let made = '';
    const { url, requests } = await serving(({ method, url }, response) => {
      if (method === 'MKCOL') made = url;
      if (method === 'DELETE') made = '';
      response.writeHead(['GET', 'MKCOL', 'DELETE'].includes(method) ? 200 : 405).end(url === made ? page : made);
    });
    const { leftBehind } = await probe(parseProbeTarget({ probe: url }));
    expect(requests.filter(({ method }) => method === 'DELETE')).toHaveLength(deletes);
    expect(leftBehind).toMatchObject(deletes ? [] : [{ reason: expect.stringContaining('someone has put entries') }]);
  });

  it('names a canary whose write was never answered', async () => {
    const { url } = await serving(({ method, socket }, response) =>
      method === 'PUT' ? socket.destroy() : response.writeHead(403).end(),
    );
    const { ways, leftBehind } = await probe(parseProbeTarget({ probe: url }));
    expect(ways[0].state).toBe('inconclusive');
    expect(leftBehind).toEqual([
      { url: expect.stringMatching(/-file$/), reason: 'it may not exist, and its delete got HTTP 403' },
    ]);
  });

  it('does not call a credential refused by a server that wants another scheme', async () => {
    const { url } = await serving((_, response) => response.writeHead(401, { 'www-authenticate': 'Digest' }).end());
    const credential = `file:${join(folderWith({ secret: 'ci:word\r\n' }), 'secret')}`;
    expect(statesOf(await probe(parseProbeTarget({ probe: url, credential })))).toEqual(['inconclusive']);
    expect(statesOf(await probe(parseProbeTarget({ probe: url })))).toEqual(['closed']);
  });

  it('plans for a bucket that is named in the host', () => {
    const [first] = planProbe(parseProbeTarget({ probe: 'https://cache.s3.eu-west-1.amazonaws.com/team' }));
    expect(first.request).toMatch(/^PUT https:\/\/cache\.s3\.eu-west-1\.amazonaws\.com\/team\/spoor-canary-\w+-file$/);
  });

  it.each([
    [{ probe: 'https://ci:hunter2@dav.test/a/' }, 'take the credential out'],
    [{ probe: 'https://dav.test/a/', credential: 'ci:hunter2' }, 'expected env:NAME or file:PATH'],
    [{ probe: 'https://dav.test/a/', owner: 'env:SPOOR_NOT_SET' }, 'set the environment variable SPOOR_NOT_SET'],
    [{ probe: 'https://dav.test/a/?token=hunter2' }, 'a folder has no'],
    [{ probe: 'https://dav.test/100%/' }, '%25'],
    [{ probe: 's3://cache/a/' }, 'https://HOST/BUCKET/PREFIX/ and --s3'],
    [{ probe: 'https://dav.test/a/', timeout: '0s' }, '--timeout'],
  ])('refuses %j without repeating a secret', (flags, message) => {
    expect(() => parseProbeTarget(flags)).toThrow(message);
    expect(() => parseProbeTarget(flags)).not.toThrow('hunter2');
  });
});
