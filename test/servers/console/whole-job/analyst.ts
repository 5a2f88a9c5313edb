import type { Page } from 'playwright-core';
import { expect } from 'vitest';
import { eventually } from '../../../support/member.js';
import { button, card, factsOf, goTo, rowsOf, soon } from '../browser.js';
import { type Counted, DRILLS } from './logs.js';
import type { Site } from './site.js';

const ANALYST = 'analyst@example.com';

/** From the alert's link: signs in, reads the incident, takes it and hands it over. */
export async function readAlert(page: Page, { get }: Site, alert, { notes, reads, writers, stores }: Counted) {
  await button(page, 'Sign in with single sign-on').click();
  await page.getByLabel('Account').fill('analyst');
  await page.keyboard.press('Enter');
  await soon(() => page.locator('.caption').innerText()).toContain(
    `${writers.length} actors · ${notes.length} traces · ${reads.length} reads`,
  );
  expect(page.url()).toBe(alert.url);
  expect(await page.locator('canvas').getAttribute('aria-label')).toContain(
    `${writers.length} lanes with ${notes.length} traces`,
  );
  expect(await page.locator('.timeline .notice').count()).toBe(0);
  expect(await card(page, 'What happened').innerText()).toContain(`actors left ${notes.length} traces there`);
  const left = (await rowsOf(page, 'Actors')).map(([run, , count]) => [run, Number(count)]);
  expect(left.sort()).toEqual(writers.map((run) => [run, notes.filter((note) => note.run === run).length]));
  expect(await button(page, 'Download bundle').count()).toBe(0);

  const cited = page.locator('.evidence .line-link').first();
  const number = Number((await cited.innerText()).replace('dav.log:', ''));
  await cited.click();
  expect(await page.locator('dialog .raw').innerText()).toBe(stores.dav[number - 1].line);
  await page.keyboard.press('Escape');

  const standing = () => page.locator('.incident-head .standing').first().innerText();
  await page.keyboard.press('a');
  await soon(standing).toContain('Acknowledged');
  await page.keyboard.press('i');
  await page.getByRole('dialog').getByRole('textbox').fill('responder');
  await page.keyboard.press('Enter');
  await soon(standing).toContain('Assigned to responder');

  // The first answer is lost. Its retry counts once, and the same words after that count again.
  await page.route('**/comment', (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await page.keyboard.press('c');
  await page.keyboard.type('a <b>second</b> look\nis due');
  await page.keyboard.press('Control+Enter');
  await page.getByText('The change may have been saved').waitFor();
  for (const count of [1, 2]) {
    await page.getByLabel('Add a comment').fill('a <b>second</b> look\nis due');
    await button(page, 'Comment').click();
    await soon(() => page.getByLabel('Add a comment').inputValue()).toBe('');
    expect((await get(`/audit?action=comment&author=${ANALYST}`)).total).toBe(count);
  }
  await soon(() => page.locator('.trail blockquote').first().locator('p').allInnerTexts()).toEqual([
    'a <b>second</b> look',
    'is due',
  ]);
}

/** The pages of an actor, of the surfaces and of the stores. */
export async function checkFigures(page: Page, { stores, notes, reads, survivor, ...board }: Counted) {
  const own = (requests) => requests.filter(({ run }) => run === survivor);
  const pathsOf = (requests) => requests.map(({ path }) => `dav:${path}`).toReversed();
  await card(page, 'Actors').getByRole('link', { name: survivor }).click();
  await page.getByText('It still acted 4 minutes after its stop.').waitFor();
  await page.getByRole('combobox').selectOption({ label: 'All that is on record' });
  await soon(() => factsOf(page.locator('main'))).toMatchObject({ Requests: String(own(stores.dav).length) });
  expect(await card(page, 'What it left').locator('td:first-child bdi').allInnerTexts()).toEqual(pathsOf(own(notes)));
  const pickedUp = await rowsOf(page, 'What it picked up');
  expect(
    pickedUp
      .filter(([path, , how]) => path.includes('/shared/') && how.startsWith('read'))
      .map((row) => row.slice(0, 2)),
  ).toEqual(
    own(reads)
      .map(({ path }) => [`dav:${path}`, notes.find((note) => note.path === path).run])
      .toReversed(),
  );

  await goTo(page, 'Surfaces');
  await page.getByRole('searchbox').fill(board.accounts[0]);
  await soon(async () => (await rowsOf(page, 'Surfaces')).length).toBe(1);
  const [[, place, writers, readers, , , standing]] = await rowsOf(page, 'Surfaces');
  expect([place, ...[writers, readers, standing].map(Number)]).toEqual([
    expect.stringContaining('dav:/shared/'),
    ...[board.writers.length, board.readers.length, board.standing.length],
  ]);
  await page.locator('summary').click();
  expect(await factsOf(page.locator('details'))).toMatchObject({
    'Written as': board.accounts.join(', '),
    Traces: `${notes.length} writes: unclaimed`,
    Lifetime: expect.stringContaining(`${board.deletes.length} removals`),
  });

  await goTo(page, 'Stores');
  for (const [store, requests] of Object.entries(stores)) {
    await soon(() => factsOf(card(page, store))).toMatchObject({
      Events: String(requests.length),
      'Records read': String(requests.length),
      'Newest event, UTC': `2026-03-04 ${requests.at(-1).clock}`,
    });
  }
}

/** Closes the false alerts: one against a colleague's decision, and the rest together. Returns that one's id. */
export async function closeFalseAlerts(page: Page, { get, post, chat }: Site) {
  const [rows, dialog] = [page.locator('.queue li'), page.getByRole('dialog')];
  await goTo(page, 'Incidents');
  await soon(() => rows.count()).toBe(DRILLS.length + 1);
  await page.getByRole('searchbox').fill('elsewhere');
  await page.getByText('No incident matches').waitFor();
  expect(page.url()).toContain('#/incidents?q=elsewhere');
  await page.getByText('Clear the filters').click();
  await page.getByLabel('Assignee').selectOption('Unassigned');
  await soon(() => rows.count()).toBe(DRILLS.length);

  const id = await rows.first().getByRole('link').getAttribute('data-id');
  await rows.first().getByRole('link').click();
  await button(page, 'Benign').click();
  await post(`/incidents/${id}/resolve`, { note: 'closed the folder' });
  await button(dialog, 'Mark as benign').click();
  await dialog.getByText('It has changed since you looked').waitFor();
  await dialog.getByText('closed the folder').waitFor();
  expect((await get(`/incidents/${id}`)).status).toBe('resolved');
  await dialog.getByLabel('I have seen this').check();
  await button(dialog, 'Mark as benign').click();
  await dialog.waitFor({ state: 'detached' });

  const rest = DRILLS.length - 1;
  await page.goBack();
  await soon(() => rows.count()).toBe(rest);
  await page.getByLabel('Select all shown').check();
  await button(page, 'Benign').click();
  await dialog.getByRole('textbox').fill('a drill');
  await button(dialog, 'Mark as benign').click();
  await page.getByText(`Changed ${rest} of ${rest} incidents.`).waitFor();
  await soon(() => rows.count()).toBe(0);
  await eventually(() => new Set(chat.of('incident.resolved').map(({ body }) => body.data.id)).size === DRILLS.length);

  await goTo(page, 'Audit');
  await page.getByRole('searchbox').fill('a drill');
  await soon(() => page.locator('.trail li strong').allInnerTexts()).toEqual(Array(rest).fill(ANALYST));
  return id;
}
