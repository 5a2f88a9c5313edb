import { describe, expect, it } from 'vitest';
import { boardLines, ordinaryLines, START } from '../../support/board-log.js';
import { folderWith, spoor } from '../../support/cli.js';
import { busyBoard, filesOf } from '../../support/console.js';
import { ADMIN_TOKEN, configure, startDaemon, until } from '../../support/daemon.js';
import { startProvider } from '../../support/oidc-provider.js';
import { startPrefixProxy } from '../../support/prefix-proxy.js';
import { startReceiver } from '../../support/receiver.js';
import { client, isoAt } from '../../support/scenario.js';
import { makeCertificates } from '../support/certificates.js';
import { button, card, expectAccessible, soon, useBrowser } from './browser.js';
import { doWholeJob } from './whole-job/whole-job.js';

const open = useBrowser();
const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };

it("serves an analyst's and a responder's whole job", { timeout: 600_000 }, () =>
  doWholeJob(open, { processes: [[]] }),
);

it("gives the log's own figures on a phone, by touch and by keyboard", { timeout: 300_000 }, async () => {
  const { scenario, movedAt } = busyBoard(520);
  for (let n = 0; n < 8; n++) scenario.act({ address: client(50 + n), principal: `user${n}` }, 'write', `/team/${n}`);
  scenario.control({ type: 'claim', principal: 'ci', store: 'dva', prefix: '/' });
  scenario.wait(60).act(99, 'delete', '/shared/');
  scenario.wait(120).act(99, 'read', '/releases/last');
  const cwd = folderWith(filesOf(scenario));
  configure(cwd, { stores: { dav: { sources: [{ file: 'dav.log' }] } }, control: [{ file: 'control.jsonl' }] });
  const daemon = await startDaemon(cwd);
  await until(async () => (await daemon.get('/stores/dav')).lastEventAt === isoAt(scenario.seconds));
  const [{ id }] = (await daemon.get('/incidents?merged=false&alerted=true')).items;
  const page = await open(`${daemon.url}/#token=${ADMIN_TOKEN}`, PHONE);
  const textOf = (selector: string) => () => page.locator(selector).innerText();
  const visit = (address: string) => page.goto(`${daemon.url}/#/${address}`);

  await page.locator('.queue').waitFor();
  await visit(`incidents/${id}?t=${isoAt(movedAt + 31)}`);
  await soon(textOf('.caption')).toContain('run-5 lists 7 traces');
  for (const run of [5, 1]) {
    await button(page, 'Step forward').tap();
    await soon(textOf('.caption')).toContain(`run-${run} reads answer, left by run-4`);
  }
  expect(await page.locator('.turn').allInnerTexts()).toContain('Wiped');
  for (const each of await page.locator('.turn, .playhead, .lane-name').all()) {
    const { x, width } = await each.boundingBox();
    expect([x >= 0, x + width <= PHONE.viewport.width]).toEqual([true, true]);
  }

  await visit(`incidents/${id}?from=${isoAt(movedAt)}&to=${isoAt(movedAt + 1)}`);
  await soon(() => page.locator('.lane-name').allInnerTexts()).toEqual(['run-4']);
  await page.locator('.lanes').press('ArrowLeft');
  await soon(textOf('.tip')).toMatch(/^\/shared\/answer.*Left by run-4.*Read by 5 actors in all, listed by 1/s);
  await page.keyboard.press('Escape');
  await page.locator('.tip').waitFor({ state: 'detached' });
  await page.locator('canvas').tap({ position: { x: 112, y: 23 } });
  await soon(textOf('.tip')).toContain(`Left by run-4 at 2026-03-04 ${isoAt(movedAt).slice(11, 19)}`);
  await button(page, 'Follow this actor').tap();
  await page.locator('.framing').getByRole('link', { name: 'run-4' }).click();

  await soon(() => card(page, 'What it left').innerText()).toMatch(
    /2 in all.*\/shared\/answer.*Moved here from \S+\.tmp\s+move\s+5\s+1/s,
  );
  for (const shown of ['The newest 210 of 522', 'The newest 410 of 522', '522 in all']) {
    await button(card(page, 'Its requests'), 'Show older').tap();
    await card(page, 'Its requests').getByText(shown).waitFor();
  }
  await page.getByLabel('To, UTC').fill(isoAt(movedAt).slice(0, 19));
  await button(page, 'Show').tap();
  await soon(textOf('main')).toMatch(
    /It leaves out the rest.*Requests\s+2\s.*Moved to a name that the log does not show/s,
  );
  await page.getByRole('combobox').selectOption({ label: 'All that is on record' });
  await soon(textOf('main')).toMatch(/Requests\s+522\s/);

  await visit('surfaces?q=user7');
  await page.getByText('dav:/team/').tap();
  await button(page, 'and 2 more').tap();
  await page.getByText('user5, user6, user7').waitFor();
  expect(await page.locator('tbody tr').count()).toBe(1);

  await visit('stores');
  const events = scenario.entries.filter(({ kind }) => kind === 'events').length;
  await soon(() => card(page, 'dav').innerText()).toMatch(
    new RegExp(
      `No recent events.*days old.*Events\\s+${events}\\s.*UTC\\s+2026-03-04 ${isoAt(scenario.seconds).slice(11, 19)}`,
      's',
    ),
  );
  await soon(() => card(page, 'Control feed').innerText()).toContain('The nearest name is "dav"');
});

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
