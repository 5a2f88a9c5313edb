import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import Provider from 'oidc-provider';
import { onTestFinished, vi } from 'vitest';

const KEY = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ format: 'jwk' });
const CLIENT = { clientId: 'spoor-console', clientSecret: 'client-secret-for-tests' };
const LOGIN_PAGE =
  '<title>Provider</title><link rel="icon" href="data:,"><form><input name="login" aria-label="Account"></form>';

const ACCOUNTS = {
  analyst: { email: 'analyst@example.com', email_verified: true, groups: ['staff', 'soc'] },
  auditor: { email: 'auditor@example.com', groups: ['audit'] },
  visitor: { email: 'visitor@example.com', groups: ['staff'] },
};

/** The certified oidc-provider on loopback. It demands PKCE, and its login page asks only for an account's name. */
export async function startProvider(publicUrl: string, { client = {}, tls = undefined, ...options } = {}) {
  const server = (tls ? createHttpsServer(tls) : createServer()).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const stop = () => void server.close().closeAllConnections();
  onTestFinished(stop);
  const issuer = `${tls ? 'https' : 'http'}://127.0.0.1:${server.address().port}`;
  // It warns that it keeps its state in memory.
  const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  const provider = new Provider(issuer, {
    clients: [
      { client_id: CLIENT.clientId, client_secret: CLIENT.clientSecret, redirect_uris: [`${publicUrl}/`], ...client },
    ],
    jwks: { keys: [KEY] },
    cookies: { keys: ['cookie-key-for-tests'] },
    claims: { email: ['email', 'email_verified'], profile: ['preferred_username', 'groups'] },
    features: { devInteractions: { enabled: false } },
    pkce: { required: () => true },
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
    findAccount: (_context, sub) => ({ accountId: sub, claims: () => ({ sub, ...ACCOUNTS[sub] }) }),
    ...options,
  });
  const answer = provider.callback();
  server.on('request', async (request, response) => {
    if (!request.url.startsWith('/interaction/')) return answer(request, response);
    const accountId = new URL(request.url, issuer).searchParams.get('login');
    if (accountId === null) return response.setHeader('content-type', 'text/html').end(LOGIN_PAGE);
    if (!ACCOUNTS[accountId]) return provider.interactionFinished(request, response, { error: 'access_denied' });
    const grant = new provider.Grant({ accountId, clientId: CLIENT.clientId });
    grant.addOIDCScope('openid profile email');
    await provider.interactionFinished(request, response, {
      login: { accountId },
      consent: { grantId: await grant.save() },
    });
  });

  /** Does a browser's part at the provider, and returns the query with which it is sent back. */
  async function logIn(start: string, account: string) {
    const cookies = [];
    let url = new URL(start);
    while (url.origin === issuer) {
      if (url.pathname.startsWith('/interaction/')) url.search = `login=${account}`;
      const { headers } = await fetch(url, { redirect: 'manual', headers: { cookie: cookies.join('; ') } });
      cookies.unshift(...headers.getSetCookie().map((cookie) => cookie.split(';')[0]));
      url = new URL(headers.get('location'), url);
    }
    return url.search;
  }
  return { issuer, logIn, stop, oidc: { issuer, ...CLIENT, groups: { soc: ['triage'], audit: ['read'] } } };
}
