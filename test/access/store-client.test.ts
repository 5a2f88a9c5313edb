import { once } from 'node:events';
import { createServer } from 'node:http';
import fc from 'fast-check';
import { describe, expect, it, onTestFinished } from 'vitest';
import { accessSchema, clientOf } from '../../src/access/config.js';

const clientAt = (url, more = {}) => clientOf(accessSchema.parse({ url, ...more }));

async function serve(handle) {
  const server = createServer(handle).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${server.address().port}/`;
}

describe('a path from a log', () => {
  const client = clientAt('http://127.0.0.1:1/dav');

  it('is encoded below the root', () => {
    expect(client.locate('/pub/a b?#é.md')).toBe('/dav/pub/a%20b%3F%23%C3%A9.md');
    expect(client.locate('/pub/50% off')).toBe('/dav/pub/50%25%20off');
  });

  it.each(['/../x', '/a/..', '/a/..;/x', '//host/x', '/a\\..\\x', '/a/%2e%2e/x', '/a\r\nHost: x', 'x', '/\ud800'])(
    'is refused if it is %j',
    (path) => expect(client.locate(path)).toBeUndefined(),
  );

  it('never leaves the root, even on a server that decodes twice', () => {
    const part = fc.constantFrom('/', '.', '..', '%2e', '%2F', '%25', '\\', 'a', ';', '?', '@');
    const staysInside = (parts) => {
      const path = client.locate(`/${parts.join('')}`) ?? '/dav/';
      const decoded = decodeURIComponent(decodeURIComponent(path));
      expect(new URL(decoded, 'http://store').href).toMatch(/^http:\/\/store\/dav\//);
    };
    fc.assert(fc.property(fc.array(part, { maxLength: 8 }), staysInside), { seed: 1, numRuns: 500 });
  });

  it('must be in the bucket that the host name holds', () => {
    const bucket = clientAt('https://results.s3.eu-west-1.amazonaws.com/');
    expect([bucket.locate('/results/a'), bucket.locate('/other/a')]).toEqual(['/a', undefined]);
  });
});

describe('the client of a store', () => {
  it('follows no redirect', async () => {
    const paths = [];
    const url = await serve((request, response) => {
      paths.push(request.url);
      response.writeHead(302, { location: '/elsewhere' }).end();
    });
    expect((await clientAt(url).send({ method: 'GET', path: '/a' })).status).toBe(302);
    expect(paths).toEqual(['/a']);
  });

  it('reads no more than it is allowed, and says so', async () => {
    const client = clientAt(await serve((_, response) => response.end('tulips')));
    const read = (maxBytes) => client.send({ method: 'GET', path: '/', maxBytes });
    expect(await read(3)).toMatchObject({ text: 'tul', isWhole: false });
    expect(await read(6)).toMatchObject({ text: 'tulips', isWhole: true });
  });

  it('keeps to its rate when requests are made side by side', async () => {
    const client = clientAt(await serve((_, response) => response.end()), { rate: 50 });
    const start = performance.now();
    await Promise.all(Array.from({ length: 6 }, () => client.send({ method: 'GET', path: '/' })));
    expect(performance.now() - start).toBeGreaterThan(95);
  });
});

describe("a store's access", () => {
  it.each([
    [{ url: 'dav.example.com' }, "expected the store's address"],
    [{ url: 'https://ci:lentils@dav.example.com/' }, 'expected no credential'],
    [{ places: ['/pub/../etc/'] }, 'expected a folder'],
    [{ protocol: 'webdav', credentials: { runner: 'lentils' } }, 'expected USER:PASSWORD'],
    [{ owner: 'key:lentils' }, 'it needs "protocol"'],
    [{ protocol: 's3', owner: 'Bearer lentils' }, 'expected KEY_ID:SECRET'],
    [{ schedule: { probe: 'daily' } }, 'expected a cron expression'],
    [{ schedule: { drill: '0 3 * * *' } }, 'needs "drill"'],
  ])('is refused with %j', (access, message) => {
    const { error } = accessSchema.safeParse({ url: 'https://dav.example.com/', ...access });
    expect(error.issues.map((issue) => issue.message)).toEqual([expect.stringContaining(message)]);
    expect(error.message).not.toContain('lentils');
  });
});
