import { describe, expect, it } from 'vitest';
import { boardLines, ordinaryLines, START } from '../../support/board-log.js';
import { folderWith, spoor } from '../../support/cli.js';
import { ADMIN_TOKEN, configure, startDaemon, until } from '../../support/daemon.js';
import { startProvider } from '../../support/oidc-provider.js';
import { startPrefixProxy } from '../../support/prefix-proxy.js';
import { startReceiver } from '../../support/receiver.js';
import { makeCertificates } from '../support/certificates.js';
import { button, expectAccessible, soon, useBrowser } from './browser.js';

const open = useBrowser();

describe('single sign-on behind a proxy', { timeout: 300_000 }, () => {
  it("leads from an alert's link to its incident, lasts through a restart and an outage, and ends at sign-out", async () => {
    const [proxy, receiver] = await Promise.all([startPrefixProxy(), startReceiver()]);
    const provider = await startProvider(proxy.url);
    const cwd = folderWith({ 'dav.log': [...boardLines(), ...ordinaryLines(5, START + 3_600_000)].join('') });
    const stores = { dav: { sources: [{ file: 'dav.log' }] } };
    configure(cwd, {
      stores,
      publicUrl: proxy.url,
      oidc: provider.oidc,
      outputs: [{ webhook: receiver.url }],
      logLevel: 'debug',
    });
    const first = await startDaemon(cwd);
    proxy.targets = [first.url];
    const { url, id } = (await until(() => receiver.of('incident.opened')[0])).body.data;

    const page = await open(url, {}, [provider.issuer]);
    const singleSignOn = button(page, 'Sign in with single sign-on');
    async function signIn(account: string) {
      await page.context().clearCookies();
      await singleSignOn.press('Enter');
      await page.getByLabel('Account').fill(account);
      await page.keyboard.press('Enter');
    }
    await signIn('visitor');
    await page.getByText('visitor@example.com is in no group that may use spoor').waitFor();
    await expectAccessible(page);
    await signIn('analyst');
    await button(page, 'Acknowledge').click();
    expect(page.url()).toBe(url);
    await soon(async () => (await first.get(`/incidents/${id}`)).audit).toMatchObject([
      { author: 'analyst@example.com' },
    ]);
    const token = await page.evaluate(() => localStorage.getItem('spoor.token'));

    const env = { SPOOR_URL: first.url, SPOOR_TOKEN: ADMIN_TOKEN };
    expect((await spoor(['sessions'], { cwd, env })).stdout).toMatch(/analyst@example.com +read, triage/);

    provider.stop();
    await first.stop();
    for (const secret of [token, provider.oidc.clientSecret]) expect(first.output.stderr).not.toContain(secret);
    const second = await startDaemon(cwd);
    proxy.targets = [second.url];
    await page.reload();
    await button(page, 'Sign out analyst@example.com').click();
    await soon(async () => (await second.request('/api/v1/me', { token })).status).toBe(401);

    await singleSignOn.click();
    await page.getByText('The sign-in provider cannot be reached').waitFor();
    await page.getByLabel('Token').fill(ADMIN_TOKEN);
    await button(page, 'Sign in').click();
    await button(page, 'Resolve').waitFor();

    await page.evaluate((old) => sessionStorage.setItem('spoor.token', old), token);
    await page.reload();
    await page.getByText('Your session has ended').waitFor();
  });
});

describe('a provider with a private authority', () => {
  it('passes the check only once that authority is named', async () => {
    const cwd = folderWith();
    const { ca, cert, key } = makeCertificates(cwd);
    const publicUrl = 'https://spoor.example.com';
    const { oidc } = await startProvider(publicUrl, { tls: { cert, key } });
    const check = async (tls) => {
      configure(cwd, { stores: { dav: { sources: [{ push: {} }] } }, publicUrl, oidc: { ...oidc, tls } });
      return (await spoor(['check', '--config', 'spoor.yaml'], { cwd })).stdout;
    };
    expect(await check(undefined)).toMatch(/^failed +oidc: .*cannot be reached \(UNABLE_TO_VERIFY/m);
    expect(await check({ ca })).toMatch(/^ok +oidc: .* https:\/\/spoor.example.com\/$/m);
  });
});
