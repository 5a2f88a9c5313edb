import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { loadConfig, loadDaemonConfig } from '../../../src/config/config.js';
import { oidcSchema, oidcSettingsOf } from '../../../src/server/api/auth/oidc/config.js';
import { admit } from '../../../src/server/api/auth/oidc/person.js';
import { checkProvider } from '../../../src/server/api/auth/oidc/provider.js';
import { MAX_SESSIONS_A_PERSON, Sessions } from '../../../src/server/api/auth/sessions.js';
import { memoryTable } from '../../../src/server/api/memory-backend.js';
import { folderWith } from '../../support/cli.js';
import { startProvider } from '../../support/oidc-provider.js';
import { HOUR } from '../../support/scenario.js';
import { rig } from './rig.js';

const publicUrl = 'https://example.com/spoor';
const MINIMAL = { issuer: 'https://login.example.com', clientId: 'spoor', groups: { soc: ['triage'] } };
const settingsWith = (keys) => oidcSettingsOf({ publicUrl, oidc: oidcSchema.parse(keys) });

async function setUp(providerOptions = {}) {
  const provider = await startProvider(publicUrl, providerOptions);
  const config = { ...provider.oidc };
  const api = await rig({ oidc: () => settingsWith(config) });
  const begin = async (account: string) => {
    const { url, secret } = await api.post('/auth/start', {}, '');
    return { url, body: { secret, query: await provider.logIn(url, account) } };
  };
  const finish = (body) => api.post('/auth/finish', body, '');
  const signIn = async (account: string) => finish((await begin(account)).body);
  const statusWith = async (token: string) => (await api.ask('GET me', token)).statusCode;
  return { ...api, provider, config, begin, finish, signIn, statusWith };
}

describe('a sign-in at a real provider', () => {
  it("gives the groups' rights, names the person in the audit trail, sets no cookie, and ends at sign-out", async () => {
    const { ask, get, post, begin, ids, backend, statusWith } = await setUp();
    const { url, body } = await begin('analyst');
    expect(Object.fromEntries(new URL(url).searchParams)).toMatchObject({
      response_type: 'code',
      code_challenge_method: 'S256',
      state: expect.any(String),
      nonce: expect.any(String),
      redirect_uri: `${publicUrl}/`,
    });
    const answer = await ask('POST /auth/finish', '', { payload: body });
    expect([answer.headers['set-cookie'], answer.headers['cache-control']]).toEqual([undefined, 'no-store']);
    const { token } = answer.json();
    expect(await get('me', token)).toMatchObject({ name: 'analyst@example.com', rights: ['read', 'triage'] });
    const { audit } = await post(`incidents/${ids[0]}/acknowledge`, {}, token);
    expect(audit).toMatchObject([{ author: 'analyst@example.com' }]);
    expect(await get('tokens', token)).toMatchObject({ statusCode: 403, message: expect.stringContaining('groups') });
    expect(JSON.stringify(await backend.sessions.load())).not.toContain(token);

    expect((await ask('DELETE me', token)).statusCode).toBe(200);
    expect(await statusWith(token)).toBe(401);
  });

  it.each([
    [
      'groups in the ID token',
      { conformIdTokenClaims: false, features: { devInteractions: { enabled: false }, userinfo: { enabled: false } } },
      {},
    ],
    ['only HTTP Basic', { clientAuthMethods: ['client_secret_basic'] }, {}],
    [
      'a public client',
      { client: { client_secret: undefined, token_endpoint_auth_method: 'none' } },
      { clientSecret: undefined },
    ],
  ])('works with %s', async (_case, options, keys) => {
    const { signIn, get, config } = await setUp(options);
    Object.assign(config, keys);
    expect(await get('me', (await signIn('auditor')).token)).toMatchObject({ rights: ['read'] });
  });

  it('expires, follows the config at once, and can be ended by an admin', async () => {
    const { ask, get, signIn, config, clock, statusWith } = await setUp();
    const [analyst, auditor] = [(await signIn('analyst')).token, (await signIn('auditor')).token];
    config.groups = { soc: ['read'] };
    expect([(await get('me', analyst)).rights, await statusWith(auditor)]).toEqual([['read'], 401]);
    expect((await get('sessions')).items).toMatchObject([{ name: 'analyst@example.com', groups: ['soc'] }]);
    await ask('DELETE sessions/analyst@example.com');
    expect(await statusWith(analyst)).toBe(401);
    expect((await get('audit')).items[0].summary).toBe('ended 1 session of analyst@example.com');

    const { token } = await signIn('analyst');
    clock.now += 12 * HOUR * 1000 - 1;
    expect(await statusWith(token)).toBe(200);
    clock.now++;
    expect(await statusWith(token)).toBe(401);
  });

  it("refuses another browser's answer, another nonce and a used code", async () => {
    const { begin, finish, post, provider } = await setUp();
    const [mine, other] = [await begin('analyst'), await begin('auditor')];
    expect((await finish({ ...mine.body, query: other.body.query })).message).toContain('"state"');
    const { url, secret } = await post('/auth/start', {}, '');
    const query = await provider.logIn(url.replace('nonce=', 'nonce=x'), 'analyst');
    expect((await finish({ secret, query })).message).toContain('"nonce"');
    expect(await finish(mine.body)).toHaveProperty('token');
    expect((await finish(mine.body)).message).toContain('invalid_grant');
  });

  it('says why a person is turned away', async () => {
    const { signIn, backend } = await setUp();
    expect((await signIn('visitor')).message).toMatch(/visitor@example.com is in no group .* 1 group: staff/);
    expect((await signIn('nobody')).message).toBe('the sign-in provider said no (access_denied)');
    expect(await backend.sessions.load()).toEqual([]);
  });

  it('names a wrong secret or issuer, in the check too, and never repeats the secret', async () => {
    const { signIn, config, provider } = await setUp();
    const checked = (keys) => checkProvider(settingsWith({ ...config, ...keys }));
    await checked({});
    await expect(checked({ clientId: 'other' })).rejects.toThrow('check oidc.clientId');
    await expect(checked({ issuer: `${provider.issuer}/realms/other` })).rejects.toThrow('check oidc.issuer');
    await expect(checked({ issuer: provider.issuer.replace('127.0.0.1', 'localhost') })).rejects.toThrow(
      `calls itself ${provider.issuer};`,
    );
    config.clientSecret = 'outdated';
    await expect(checked({})).rejects.toThrow('clientSecret');
    const { message } = await signIn('analyst');
    expect(message).toContain("refused spoor's client");
    expect(message).not.toContain('outdated');
  });

  it('says that the provider is down, while tokens and sessions go on', async () => {
    const { signIn, post, provider, statusWith } = await setUp();
    const { token } = await signIn('analyst');
    provider.stop();
    expect((await post('/auth/start', {}, '')).message).toMatch(/cannot be reached \(ECONN\w+\)/);
    expect([await statusWith(token), await statusWith('read')]).toEqual([200, 200]);
  });
});

describe('claims', () => {
  const email = 'analyst@example.com';
  const admitted = (claims, keys = {}) => admit({ sub: 'u1', ...claims }, oidcSchema.parse({ ...MINIMAL, ...keys }));

  it.each([
    [{ email, groups: 'soc' }, {}, email],
    [
      { preferred_username: 'analyst', realm_access: { roles: ['soc'] } },
      { groupsClaim: 'realm_access.roles' },
      'analyst',
    ],
    [{ 'https://example.com/groups': ['soc'] }, { groupsClaim: 'https://example.com/groups' }, 'u1'],
    [{ email, email_verified: true }, { groupsClaim: 'email', groups: { [email]: ['read'] } }, email],
    [{ email, email_verified: false, groups: ['soc'] }, {}, 'u1'],
    [{ preferred_username: 'Spoor', groups: ['soc'] }, {}, 'oidc:Spoor'],
  ])('%j admit a person (%#)', (claims, keys, name) => expect(admitted(claims, keys).name).toBe(name));

  it.each([
    [{ email }, {}, 'no groups in the claim "groups"'],
    [{ groups: ['constructor', 'SOC'] }, {}, 'is in no group'],
    [{ _claim_names: { groups: 'src1' } }, {}, 'too many groups'],
    [{ email, email_verified: false }, { groupsClaim: 'email', groups: { [email]: ['read'] } }, 'no groups'],
    [{ groups: ['soc'] }, { nameClaim: 'upn' }, 'no "upn" claim'],
  ])('%j admit nobody (%#)', (claims, keys, why) => expect(() => admitted(claims, keys)).toThrow(why));
});

describe('sessions', () => {
  it('are bounded for each person, are swept once expired, and end with their provider', async () => {
    const [table, settings, clock] = [memoryTable(), settingsWith(MINIMAL), { now: 0 }];
    const sessions = new Sessions(
      table,
      () => settings,
      () => clock.now++,
    );
    const start = (subject) => sessions.start({ name: subject, subject, groups: ['soc'] }, settings);
    const first = await start('a');
    for (let count = 0; count < MAX_SESSIONS_A_PERSON; count++) await start('a');
    expect([await sessions.authenticate(first), (await table.load()).length]).toEqual([
      undefined,
      MAX_SESSIONS_A_PERSON,
    ]);
    clock.now += settings.sessionLife;
    const last = await start('b');
    expect(await table.load()).toHaveLength(1);
    settings.issuer = 'https://other.example.com';
    expect(await sessions.authenticate(last)).toBeUndefined();
  });
});

describe('the config', () => {
  const fileWith = (keys, top = { publicUrl }) => {
    const config = { ...top, stores: { dav: { sources: [{ push: {} }] } }, oidc: { ...MINIMAL, ...keys } };
    return join(folderWith({ 'spoor.yaml': stringify(config), secret: 'from-a-file\n' }), 'spoor.yaml');
  };

  it.each([
    [{}, {}, 'oidc: needs "publicUrl"'],
    [{ issuer: 'http://login.example.com' }, undefined, 'oidc.issuer: expected an https://'],
    [{ issuer: 'https://example.com/.well-known/openid-configuration' }, undefined, 'without /.well-known'],
    [{ issuer: 'https://login.microsoftonline.com/common/v2.0' }, undefined, 'your own tenant'],
    [{ groups: {} }, undefined, 'at least one group'],
    [{ groups: { soc: ['ingest:dav'] } }, undefined, 'only a token'],
    [{ groups: { soc: 'triage' } }, undefined, 'expected a list of rights'],
  ])('refuses %j', (keys, top, why) => expect(() => loadDaemonConfig(fileWith(keys, top))).toThrow(why));

  it('fills in the secret, which only the daemon needs', () => {
    expect(loadDaemonConfig(fileWith({ clientSecret: `\${file:secret}` })).oidc.clientSecret).toBe('from-a-file');
    const lacking = fileWith({ clientSecret: `\${file:missing}` });
    expect(() => loadDaemonConfig(lacking)).toThrow('oidc.clientSecret: cannot fill in');
    expect(loadConfig(lacking).oidc).toBeUndefined();
  });
});
