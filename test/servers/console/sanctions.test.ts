import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { boardLines, ordinaryLines, START } from '../../support/board-log.js';
import { folderWith, spoor } from '../../support/cli.js';
import { ADMIN_TOKEN, configure, startDaemon, until } from '../../support/daemon.js';
import { button, expectAccessible, soon, useBrowser } from './browser.js';

const open = useBrowser();
const FEED = [
  { type: 'sanction', store: 'dav', prefix: '/team/' },
  { type: 'stop', store: 'dav', prefix: '/old/' },
  { type: 'claim', store: 'dav', prefix: '/', principal: 'ci' },
].map((record) => `${JSON.stringify({ time: new Date(START).toISOString(), ...record })}\n`);

it('shows what blinds a store on each page, and ends it', { timeout: 300_000 }, async () => {
  const log = [
    ...boardLines('/team/'),
    ...boardLines('/shared/', START + 60_000),
    ...ordinaryLines(30, START + 120_000),
  ];
  const cwd = folderWith({ 'dav.log': log.join(''), 'control.jsonl': FEED.join('') });
  const dav = { sources: [{ file: 'dav.log' }], sanctions: [{ prefix: '/queue/', principal: 'planner' }] };
  configure(cwd, { stores: { dav }, control: [{ file: 'control.jsonl' }] });
  const daemon = await startDaemon(cwd);
  const { id } = await until(async () => (await daemon.get('/incidents')).items[0]);
  const env = { SPOOR_URL: daemon.url, SPOOR_TOKEN: ADMIN_TOKEN };
  const page = await open(`${daemon.url}/#token=${ADMIN_TOKEN}`);
  const go = (name: string) => page.getByRole('navigation', { name: 'Pages' }).getByRole('link', { name }).click();
  const dialog = page.getByRole('dialog');
  const listed = () => page.locator('.grants li > div > bdi').allInnerTexts();

  await page.goto(`${daemon.url}/#/incidents/${id}`);
  await button(page, 'Benign').click();
  await dialog.getByLabel(/^Allow .* in dav:\/shared\//).check();
  await button(dialog, 'Mark as benign').click();
  await soon(listed).toEqual(['dav:/shared/ for the account ci', 'dav:/ for the account ci']);
  await button(page, 'Reopen').click();
  await button(page, 'End its sanctions').click();
  await soon(listed).toEqual(['dav:/ for the account ci']);

  await go('Surfaces');
  await page.locator('summary', { hasText: 'dav:/team/' }).getByText('Sanction', { exact: true }).click();
  await page.getByText('feed:control.jsonl').locator('visible=true').first().waitFor();
  await go('Stores');
  await soon(async () => (await listed()).length).toBe(4);
  await go('Sanctions');
  await soon(listed).toContain('dav:/queue/ for the account planner');
  await expectAccessible(page);
  await button(page, 'End the sanction of dav:/team/ for everyone').click();
  await button(dialog, 'End the sanction').click();
  await soon(listed).toEqual(['dav:/queue/ for the account planner', 'dav:/old/', 'dav:/ for the account ci']);

  const [stop] = (await daemon.get('/stops')).items;
  expect((await spoor(['stops'], { env })).stdout).toMatch(/feed:control.jsonl +2026-03-04 10:00 +no end +dav:\/old\//);
  expect((await spoor(['stops', 'end', stop.id], { env })).stdout).toContain('The stop of dav:/old/ has ended.');

  await spoor(['incident', id, 'benign', '--sanction'], { env });
  expect((await spoor(['incident', id, 'reopen'], { env })).stdout).toMatch(/spoor sanctions end san_/);

  await go('Silences');
  await button(page, 'New silence').click();
  await dialog.getByLabel('Folder').fill('dav:/shared/*');
  await dialog.getByLabel('Reason').fill('a drill');
  await button(dialog, 'Silence').click();
  await page.getByRole('link', { name: /findings? in 1 incident$/ }).waitFor();

  // The same record again does not bring the sanction back.
  appendFileSync(join(cwd, 'control.jsonl'), FEED[0]);
  await until(async () => (await daemon.get('/status')).control.records === FEED.length + 6);
  expect((await daemon.get('/sanctions')).items).toMatchObject([{ inConfig: true }, { prefix: '/shared/' }]);
});
