import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { boardLines, ordinaryLines, START } from '../../support/board-log.js';
import { folderWith } from '../../support/cli.js';
import { ADMIN_TOKEN, configure, startDaemon, until } from '../../support/daemon.js';
import { startReceiver } from '../../support/receiver.js';
import { button, expectAccessible, soon, useBrowser } from './browser.js';

const open = useBrowser();
const stores = { dav: { sources: [{ file: 'dav.log' }] } };
const board = [...boardLines('/shared/', START + 60_000), ...ordinaryLines(30, START + 120_000)].join('');

describe("a daemon's console", { timeout: 300_000 }, () => {
  it('shows an incident as it arrives, and takes every kind of triage into the audit trail', async () => {
    const cwd = folderWith({ 'dav.log': ordinaryLines(5).join('') });
    configure(cwd, { stores });
    const daemon = await startDaemon(cwd);
    const policy = (await fetch(daemon.url)).headers.get('content-security-policy');
    expect(policy).toMatch(/^default-src 'none'; script-src 'self';/);
    const page = await open(`${daemon.url}/#token=${ADMIN_TOKEN}`);
    await page.getByText('Nothing needs you').waitFor();

    appendFileSync(join(cwd, 'dav.log'), board);
    await page.locator('.queue a').waitFor();
    await page.getByRole('searchbox').fill('elsewhere');
    await page.getByText('No incident matches').waitFor();
    expect(page.url()).toContain('#/incidents?q=elsewhere');
    await page.getByText('Clear the filters').click();
    await page.locator('.queue a').click();
    await soon(() => page.locator('canvas').getAttribute('aria-label')).toMatch(/^6 lanes with 12 traces/);
    expect(await page.locator('.timeline .notice').count()).toBe(0);

    const dialog = page.getByRole('dialog');
    const standing = () => page.locator('.standing').innerText();
    await page.keyboard.press('a');
    await soon(standing).toContain('Acknowledged');
    await page.keyboard.press('i');
    await dialog.getByRole('textbox').fill('night-shift');
    await page.keyboard.press('Enter');
    await soon(standing).toContain('Assigned to night-shift');
    await page.keyboard.press('c');
    await page.keyboard.type('a <b>second</b> look\nis due');
    await page.keyboard.press('Control+Enter');
    await soon(() => page.locator('.trail blockquote p').allInnerTexts()).toEqual(['a <b>second</b> look', 'is due']);

    await button(page, 'Silence').click();
    await dialog.getByLabel('Reason').fill('being looked at');
    await button(dialog, 'Silence').click();
    await soon(standing).toContain('Silenced');
    await button(page, 'Resolve').click();
    await button(dialog, 'Resolve').click();
    await button(page, 'Reopen').click();
    await button(page, 'Benign').click();
    await dialog.getByLabel(/^Allow .* in dav:\/shared\//).check();
    await expectAccessible(page);
    await button(dialog, 'Mark as benign').click();
    await soon(standing).toContain('Benign');

    await page.getByRole('link', { name: 'Silences' }).click();
    await button(page, 'End now').click();
    await page.getByText(/^Ended by/).waitFor();
    await page.getByRole('link', { name: 'Audit' }).click();
    await soon(() => page.locator('.trail li').count()).toBe(9);
    await expectAccessible(page);
    const audit = (await daemon.get('/audit')).items.toReversed();
    expect(audit.map(({ action }) => action)).toEqual([
      'acknowledge',
      'assign',
      'comment',
      'silence',
      'resolve',
      'reopen',
      'benign',
      'sanction',
      'unsilence',
    ]);
    expect(audit[6].sanctions).toMatchObject([{ store: 'dav', prefix: '/shared/' }]);
  });

  it('sends a failed delivery again, and offers a reader no change', async () => {
    const receiver = await startReceiver((response) => response.writeHead(503).end());
    const outputs = [{ name: 'pager', webhook: receiver.url }];
    const cwd = folderWith({ 'dav.log': board });
    configure(cwd, { stores, outputs });
    const daemon = await startDaemon(cwd);
    await daemon.taken('dav', 54);
    await until(() => receiver.of('incident.opened')[0]);
    const page = await open(`${daemon.url}/#token=${ADMIN_TOKEN}`);
    await page.getByRole('link', { name: 'Deliveries' }).click();
    const waiting = page.getByRole('group', { name: 'Waiting deliveries' });
    await waiting.getByText('incident.opened: HTTP 503').waitFor();
    const { url } = receiver.of('incident.opened')[0].body.data;
    expect(`${daemon.url}/${await waiting.getByRole('link').first().getAttribute('href')}`).toBe(url);
    expect(await page.locator('.empty-check').count()).toBe(0);
    await expectAccessible(page);
    // Removing an output from the config gives up its pending deliveries at once.
    configure(cwd, { stores });
    daemon.child.kill('SIGHUP');
    await until(async () => (await daemon.get('/deliveries/failed')).total > 0);
    receiver.answer = (response) => response.end();
    configure(cwd, { stores, outputs });
    daemon.child.kill('SIGHUP');
    await until(() => daemon.logs().filter(({ msg }) => msg === 'reloaded the config').length === 2);

    const body = JSON.stringify({ name: 'watcher', rights: ['read'] });
    const { id, token } = await (await daemon.request('/api/v1/tokens', { body })).json();
    const reader = await open(`${daemon.url}/#token=${token}`);
    await reader.locator('.queue a').click();
    await reader.getByText('This token may only read').waitFor();
    expect(await button(reader, 'Acknowledge').count()).toBe(0);
    await fetch(`${daemon.url}/api/v1/tokens/${id}`, {
      method: 'DELETE',
      headers: { authorization: `Bearer ${ADMIN_TOKEN}` },
    });

    await page.reload();
    await button(page, 'Discard').first().click();
    await page.getByRole('dialog').getByText('This cannot be undone').waitFor();
    await expectAccessible(page);
    await page.keyboard.press('Escape');
    expect((await daemon.get('/audit?action=delivery.discard')).total).toBe(0);
    receiver.requests.length = 0;
    await button(page, 'Resend all').click();
    await page.getByText('No alert was given up, and none is waiting').waitFor();
    await until(() => receiver.of('incident.')[0]);
    await reader.getByText('That token is no longer accepted').waitFor();
  });
});
