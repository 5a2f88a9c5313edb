import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { expect } from 'vitest';
import { eventually } from '../../../support/member.js';
import { button, goTo, soon } from '../browser.js';
import { FEED } from './logs.js';
import type { Site } from './site.js';

/** Checks the page's accessibility. */
type Check = (page: Page) => Promise<void>;

/** Files, finds and ends sanctions, a stop and silences. `id` is an incident that is marked as benign. */
export async function undoBlindness(page: Page, { url, folder, get, post, cli }: Site, id: string, check: Check) {
  const dialog = page.getByRole('dialog');
  const listed = () => page.locator('.grants li > div > bdi').allInnerTexts();
  const { places, principals, offeredSanctions } = await get(`/incidents/${id}`);
  const place = `wiki:${places[0].prefix}`;
  await page.goto(`${url}/#/incidents/${id.slice(4, 10)}`);
  await button(page, 'Reopen').click();
  await button(page, 'Silence').click();
  await dialog.getByLabel('Reason').fill('being looked at');
  await button(dialog, 'Silence').click();
  await soon(() => page.locator('.incident-head').innerText()).toContain('Silenced');
  await button(page, 'Benign').click();
  await dialog.getByLabel(`to coordinate in ${place}`).check();
  await check(page);
  await button(dialog, 'Mark as benign').click();
  await soon(listed).toEqual([`${place} for the account ${principals[0]}`]);
  await button(page, 'Reopen').click();
  await button(page, 'End its sanctions').click();
  await soon(listed).toEqual([]);

  const sanctioned = async () => (await get(`/sanctions?incident=${id}`)).total;
  await post(`/incidents/${id}/benign`, { sanctions: offeredSanctions });
  await eventually(sanctioned);
  expect(await cli(`incident ${id} reopen`)).toMatch(/spoor sanctions end san_/);
  await post(`/incidents/${id}/benign`);
  expect(await cli(`incident ${id} reopen --end-sanctions`)).not.toContain('Still sanctioned');
  expect(await sanctioned()).toBe(0);

  await goTo(page, 'Surfaces');
  await page.locator('summary', { hasText: 'dav:/team/' }).getByText('Sanction', { exact: true }).click();
  await page.getByText('feed:control.jsonl').locator('visible=true').first().waitFor();
  const others = ['dav:/old/', 'dav:/builds/ for the account ci', 'dav:/queue/ for the account planner'];
  await goTo(page, 'Stores');
  await soon(listed).toEqual(expect.arrayContaining([...others, 'dav:/team/ for everyone']));
  await goTo(page, 'Sanctions');
  await button(page, 'End the sanction of dav:/team/ for everyone').waitFor();
  await check(page);
  await button(page, 'End the sanction of dav:/team/ for everyone').click();
  await button(dialog, 'End the sanction').click();
  await soon(async () => (await listed()).sort()).toEqual([...others, 'the run run-4'].sort());
  const [, stop] = /(stp_\w{6})\w+ +feed:control.jsonl +2026-03-04 10:00 +no end +dav:\/old\//.exec(await cli('stops'));
  expect(await cli(`stops end ${stop}`)).toContain('The stop of dav:/old/ has ended.');

  // The same record again does not bring the sanction back.
  const records = async () => (await get('/status')).control.recordCounts.read;
  const before = await records();
  appendFileSync(join(folder, 'control.jsonl'), FEED[0]);
  await eventually(async () => (await records()) > before);

  await goTo(page, 'Silences');
  await button(page, 'End now').click();
  await page.getByText('Ended by responder').waitFor();
  await button(page, 'New silence').click();
  await dialog.getByLabel('Folder').fill('dav:/shared/*');
  await dialog.getByLabel('Reason').fill('being cleaned');
  await button(dialog, 'Silence').click();
  await page
    .locator('tr', { hasText: 'being cleaned' })
    .getByText(/findings? in 1 incident$/)
    .waitFor();
  expect((await get('/sanctions')).items).toMatchObject([{ inConfig: true }]);

  await goTo(page, 'Audit');
  await page.getByLabel('Author').selectOption('responder');
  const { items } = await get('/audit?author=responder');
  await soon(() => page.locator('.trail li').count()).toBe(items.length);
  await check(page);
  expect(items.map(({ action }) => action).toReversed()).toEqual([
    ...['export', 'resolve', 'reopen', 'silence', 'benign', 'sanction', 'reopen', 'sanction.end'],
    ...['sanction.end', 'unsilence', 'silence'],
  ]);
  expect(items.find(({ action }) => action === 'benign').sanctions).toMatchObject([{ prefix: places[0].prefix }]);
}

/** Sees which alerts wait for the pager, which is down, and sends them again once they have been given up. */
export async function mendDeliveries(page: Page, { url, get, cli, reload, pager, outputs }: Site, check: Check) {
  await goTo(page, 'Deliveries');
  const { id, url: link } = pager.of('incident.opened')[0].body.data;
  const waiting = page.getByRole('group', { name: 'Waiting deliveries' });
  await waiting.getByText('incident.opened: HTTP 503').first().waitFor();
  expect(await waiting.locator(`a[href="${link.replace(`${url}/`, '')}"]`).count()).toBeGreaterThan(0);
  expect(await page.locator('.empty-check').count()).toBe(0);
  await check(page);
  expect(await cli('outputs pending')).toContain(id);

  // Removing an output from the config gives up its pending deliveries at once.
  await reload({ outputs: outputs.filter(({ name }) => name !== 'pager') });
  await eventually(async () => (await get('/deliveries/pending')).total === 0);
  pager.answer = (response) => response.end();
  await reload({});
  await page.reload();
  await button(page, 'Discard').first().click();
  await page.getByRole('dialog').getByText('This cannot be undone').waitFor();
  await check(page);
  await page.keyboard.press('Escape');
  expect((await get('/audit?action=delivery.discard')).total).toBe(0);
  pager.requests.length = 0;
  await button(page, 'Resend all').click();
  await page.getByText('No alert was given up, and none is waiting').waitFor();

  const lastWords = () =>
    new Map(pager.of('incident.').map(({ body }) => [body.data.id, body.type === 'incident.resolved']));
  const { items } = await get('/incidents?alerted=true&merged=false');
  await soon(lastWords).toEqual(new Map(items.map((each) => [each.id, each.status !== 'open'])));
}
