import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { PassThrough } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { LIMITS } from '../../../src/server/api/auth/access-control.js';
import { limitConnections } from '../../../src/server/api/auth/connection-limit.js';
import { createGrant } from '../../../src/server/api/auth/tokens.js';
import { MAX_PUSH_BYTES } from '../../../src/server/api/push/push-body.js';
import { RIGHTS, rig } from './rig.js';

/** The expected rights are written out, so that a new route or a changed right has to be confirmed here too. */
function whoMay(method: string, path: string) {
  if (path === '/healthz' || path === '/readyz' || path.startsWith('/auth')) return ['', 'wrong', ...RIGHTS];
  if (path === '/api/v1/me') return RIGHTS;
  if (path.startsWith('/ingest/')) return ['ingest:dav', 'admin'];
  // Only a webhook's secret opens it.
  if (path === '/ci') return [];
  if (/^\/api\/v1\/stores\/\{name\}\/(probes|leftovers)/.test(path)) return ['admin'];
  if (path === '/api/v1/control' || path === '/api/v1/stops/{id}') return ['control', 'admin'];
  if (/^\/api\/v1\/(tokens|sessions)/.test(path)) return ['admin'];
  if (path === '/api/v1/registrations' || path.includes('/drills')) return ['admin'];
  return method === 'GET' ? ['read', 'triage', 'admin'] : ['triage', 'admin'];
}

const statusesOf = async (answers) => (await Promise.all(answers)).map(({ statusCode }) => statusCode);

describe('every route in the OpenAPI document', () => {
  it('lets in just those with its right, so an ingest token reads nothing and files no claim', async () => {
    const { ask, get, ids, ingestHandler } = await rig();
    const routes = Object.entries((await get('openapi.json')).paths).flatMap(([path, methods]) =>
      Object.keys(methods).map((method) => [method.toUpperCase(), path]),
    );
    expect(routes.length).toBeGreaterThan(30);
    for (const [index, [method, path]] of routes.entries()) {
      const url = path.replace('{id}', ids[0]).replace(/\{\w+\}/, 'dav');
      for (const token of ['', 'wrong', ...RIGHTS]) {
        for (const verb of method === 'GET' ? ['GET', 'HEAD'] : [method]) {
          ingestHandler.ingestControl.mockClear();
          const { statusCode } = await ask(`${verb} ${url}`, token, { remoteAddress: `192.0.2.${index}` });
          const about = `${verb} ${path} with "${token}"`;
          if (whoMay(method, path).includes(token)) expect([401, 403, 429, 500], about).not.toContain(statusCode);
          else
            expect([statusCode, ingestHandler.ingestControl.mock.calls], about).toEqual([
              RIGHTS.includes(token) ? 403 : 401,
              [],
            ]);
        }
      }
    }
  });
});

describe('access', () => {
  it.each([
    ['GET /api/v1/%73tatus', [401, 403, 200]],
    ['GET /%61pi/v1/status', [401, 403, 200]],
    ['GET /api/v1/nothing', [401, 404, 404]],
    ['POST /ingest/other', [401, 403, 404]],
  ])('%s with no token, an ingest token and the admin token', async (route, statuses) => {
    const { ask } = await rig();
    expect(await statusesOf(['', 'ingest:dav', 'admin'].map((token) => ask(route, token)))).toEqual(statuses);
  });

  it("gives a token that is both a store's and the admin's no more than the store's right", async () => {
    const { get } = await rig({
      grants: () => [createGrant('t', 'admin', ['admin']), createGrant('t', 'dav', ['ingest:dav'])],
    });
    expect(await get('me', 't')).toEqual({ name: 'dav', rights: ['ingest:dav'] });
  });

  it("holds a plugin's routes to their right, and refuses one under /api/ that names none", async () => {
    const plugin = (api) => {
      api.get('/', () => 'page');
      api.get('/api/v1/more', { config: { access: 'read' } }, () => ({}));
    };
    const { ask } = await rig({ plugins: [plugin] });
    expect(await statusesOf([ask('GET /', ''), ask('GET more', 'control'), ask('GET more', 'read')])).toEqual([
      200, 403, 200,
    ]);
    const careless = await rig({ plugins: [(api) => void api.get('/api/v1/more', () => ({}))] });
    await expect(careless.api.ready()).rejects.toThrow('does not say who may use it');
  });

  it('is unready while starting or stopping', async () => {
    expect((await (await rig({ isReady: () => false })).ask('GET /readyz', '')).statusCode).toBe(503);
  });
});

describe('tokens', () => {
  it('are shown once, stored as hashes, audited, and stop working when revoked', async () => {
    const { ask, get, post, backend } = await rig();
    const { token, ...record } = await post('tokens', { name: 'night-shift', rights: ['triage'] });
    expect(await get('me', token)).toEqual({ name: 'night-shift', rights: ['read', 'triage'] });
    expect((await get('tokens')).items).toEqual([record]);
    expect(JSON.stringify([await backend.tokens.load(), await get('audit')])).not.toContain(token);

    expect((await ask('DELETE tokens/night-shift')).statusCode).toBe(200);
    expect((await get('me', token)).statusCode).toBe(401);
    expect((await get('audit')).items.map(({ author, summary }) => `${author} ${summary}`)).toEqual([
      'admin revoked the token night-shift',
      'admin made the token night-shift',
    ]);
  });

  it('expire, and stop working within a second of being revoked by another server', async () => {
    const { get, post, backend, clock } = await rig();
    const brief = await post('tokens', { name: 'brief', rights: ['read'], for: '1h' });
    const other = await post('tokens', { name: 'other', rights: ['read'] });
    const works = async () => [(await get('me', brief.token)).name, (await get('me', other.token)).name];
    expect(await works()).toEqual(['brief', 'other']);
    await backend.tokens.delete(other.id);
    clock.now += 1000;
    expect(await works()).toEqual(['brief', undefined]);
    clock.now += 3_600_000;
    expect(await works()).toEqual([undefined, undefined]);
  });

  it('go on working while their table cannot be read', async () => {
    const { get, post, backend, clock } = await rig();
    const { token } = await post('tokens', { name: 'shipper', rights: ['ingest:dav'] });
    await get('me', token);
    backend.tokens.load = () => Promise.reject(new Error('down'));
    clock.now += 5000;
    expect((await get('me', token)).name).toBe('shipper');
  });

  it.each([
    [{ name: 'a', rights: ['ingest:dav', 'read'] }, 'may ingest can have no other right'],
    [{ name: 'a', rights: ['ingest:dav', 'ingest:git'] }, 'may ingest can have no other right'],
    [{ name: 'a', rights: ['ingest:git'] }, 'no store "git" has a push source'],
    [{ name: 'a', rights: ['write'] }, 'expected read, triage'],
    [{ name: 'a', rights: ['read'], for: '0s' }, 'for: expected more than 0'],
    [{ name: 'Spoor', rights: ['read'] }, 'is taken'],
    [{ name: 'a\u001b[2J', rights: ['read'] }, 'name: expected'],
  ])('are not made for %j', async (body, message) => {
    const { post, backend } = await rig();
    expect((await post('tokens', body)).message).toContain(message);
    expect(await backend.tokens.load()).toEqual([]);
  });

  it('get different names even when asked for at once', async () => {
    const { ask } = await rig();
    const payload = { name: 'twin', rights: ['read'] };
    expect((await statusesOf([1, 2].map(() => ask('POST tokens', 'admin', { payload })))).sort()).toEqual([201, 409]);
  });

  it('leave one admin even when two are revoked at once', async () => {
    const { ask, backend } = await rig({ grants: () => [] });
    const names = ['first', 'second'];
    for (const name of names) await backend.tokens.put({ id: `tok_${name}`, ...createGrant(name, name, ['admin']) });
    const commit = backend.tokens.delete;
    backend.tokens.delete = (id) => sleep(50).then(() => commit(id));
    expect((await statusesOf(names.map((name) => ask(`DELETE tokens/${name}`, name)))).sort()).toEqual([200, 409]);
    expect(await backend.tokens.load()).toHaveLength(1);
  });

  it('always leave one admin', async () => {
    const { ask, backend } = await rig({ grants: () => [] });
    await backend.tokens.put({ id: 'tok_1', ...createGrant('first', 'admin', ['admin']) });
    expect((await ask('DELETE tokens/admin', 'first')).json().message).toContain('make another first');
  });
});

describe('limits', () => {
  it.each(['POST /ingest/dav', 'POST /api/v1/control'])('%s takes nothing when behind or too large', async (route) => {
    const { ask, ingestHandler } = await rig();
    const large = await ask(route, 'admin', { payload: Buffer.alloc(MAX_PUSH_BYTES + 1) });
    expect(large.json()).toMatchObject({ statusCode: 413, message: expect.stringContaining('25 MiB') });
    ingestHandler.isBehind = true;
    expect(await ask(route)).toMatchObject({ statusCode: 429, headers: { 'retry-after': '1' } });
    expect([ingestHandler.ingestEvents.mock.calls, ingestHandler.ingestControl.mock.calls]).toEqual([[], []]);
  });

  it('refuse any other body over 64 KiB', async () => {
    const { post } = await rig();
    expect(await post('silences', { reason: 'x'.repeat(70_000) })).toMatchObject({
      statusCode: 413,
      message: 'the body is over 64 KiB',
    });
  });

  const signature = (body) => ({
    'x-hub-signature-256': `sha256=${createHmac('sha256', 's').update(body).digest('hex')}`,
  });

  it('hold only so many unverified bodies at once, which keeps out no token holder and no ordinary webhook', async () => {
    const { ask } = await rig();
    const signed = (payload, headers = signature(payload)) => ask('POST /ingest/dav', '', { headers, payload });
    const large = 'x'.repeat(200_000);
    const bodies = Array.from({ length: 4 }, () => new PassThrough());
    const open = statusesOf(bodies.map((body) => signed(body, signature('other'))));
    await vi.waitUntil(async () => (await signed(large)).statusCode === 429, { timeout: 10_000 });
    expect(await statusesOf([ask('POST /ingest/dav', 'ingest:dav', { payload: large }), signed('{}')])).toEqual([
      200, 200,
    ]);
    for (const body of bodies) body.end('{}');
    expect(await open).toEqual([401, 401, 401, 401]);
    expect((await signed(large)).statusCode).toBe(200);
  });

  it('slow down wrong tokens, but no shipper, reader or probe at the same address', async () => {
    const { ask } = await rig();
    for (let n = 0; n < LIMITS.anonymous.max; n++)
      expect((await ask('POST /ingest/dav', `guess-${n}`)).statusCode).toBe(401);
    const refused = await ask('GET status', 'guess');
    expect(refused.json()).toMatchObject({
      statusCode: 429,
      message: expect.stringContaining('without a valid token'),
    });
    expect(Number(refused.headers['retry-after'])).toBeGreaterThan(0);
    const others = [
      ask('POST /ingest/dav', 'ingest:dav'),
      ask('POST /ingest/dav', '', { headers: signature('{}'), payload: '{}' }),
      ask('GET status', 'read'),
      ask('GET /healthz', 'guess'),
    ];
    expect(await statusesOf(others)).toEqual([200, 200, 200, 200]);
  });

  it("count each token's reads by themselves, and no pushes", async () => {
    vi.useFakeTimers({ toFake: ['Date'] });
    onTestFinished(() => void vi.useRealTimers());
    const { ask } = await rig();
    const many = (route, token) =>
      statusesOf(Array.from({ length: LIMITS.reads.max + 1 }, () => ask(route, token, { payload: '{}' })));
    expect((await many('GET me', 'read')).filter((status) => status === 429)).toHaveLength(1);
    expect(new Set(await many('POST /ingest/dav', 'ingest:dav'))).toEqual(new Set([200]));
    expect((await ask('GET me', 'triage')).statusCode).toBe(200);
    vi.advanceTimersByTime(LIMITS.reads.timeWindow);
    expect((await ask('GET me', 'read')).statusCode).toBe(200);
  });

  it('make room for a new connection by closing the oldest that has shown no token', async () => {
    const server = createServer().listen(0, '127.0.0.1');
    const markAuthenticated = limitConnections(server, 3);
    await once(server, 'listening');
    const accepted = [];
    onTestFinished(() => {
      for (const socket of accepted) socket.destroy();
      server.close();
    });
    for (let n = 0; n < 5; n++) {
      connect(server.address().port, '127.0.0.1').on('error', () => {});
      accepted.push((await once(server, 'connection'))[0]);
      if (n === 0) markAuthenticated(accepted[0]);
    }
    expect(accepted.map(({ destroyed }) => destroyed)).toEqual([false, true, true, false, false]);
  });
});
