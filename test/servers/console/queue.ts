import { expect, it } from 'vitest';
import { folderWith } from '../../support/cli.js';
import { filesOf, manyBoards, startConsole } from '../../support/console.js';
import { button, expectAccessible, goTo, type OpenPage, soon } from './browser.js';

const LAPTOP = { viewport: { width: 1366, height: 768 } };
const INCIDENTS = 130;

async function queueOf(open: OpenPage, boards: number) {
  const cwd = folderWith(filesOf(manyBoards(boards)));
  const server = await startConsole(['scan', '--serve', 'dav.log'], { cwd });
  const page = await open(server.link, LAPTOP);
  await page.locator('.queue').waitFor();
  const post = (path: string, body = {}) =>
    fetch(`${server.url}/api/v1${path}`, {
      method: 'POST',
      headers: { authorization: `Bearer ${server.token}` },
      body: JSON.stringify(body),
    });
  const ids = (await server.get('/incidents?sort=severity&refs=true')).refs.map(({ id }) => id);
  return { ...server, page, post, ids, dialog: page.getByRole('dialog'), rows: page.locator('.queue li') };
}

export function queueSuite(open: OpenPage) {
  it('keeps the search, the place and the selection, closes only what was seen, and stops polling what was left', async () => {
    // So many boards in one store are an incident of their own.
    const { page, get, post, ids, dialog, rows } = await queueOf(open, INCIDENTS - 1);
    expect(ids).toHaveLength(INCIDENTS);
    await post(`/incidents/${ids[0]}/assign`, { assignee: 'day-shift' });
    await post(`/incidents/${ids[1]}/resolve`);
    await page.getByRole('searchbox').fill('zzask');
    await page.getByLabel('Assignee').selectOption('Unassigned');
    await soon(() => page.url()).toMatch(/(?=.*q=zzask).*assigned=false/);
    await page.getByRole('link', { name: `To do ${INCIDENTS - 2}` }).waitFor();
    const queue = page.url();

    await button(page, 'Show more of the other 28').click();
    await rows.nth(110).getByRole('checkbox').check();
    const top = await page.evaluate(() => scrollY);
    await rows.nth(110).getByRole('link').click();
    await page.getByText('111 of 128').waitFor();
    await page.goBack();
    await soon(() => page.evaluate(() => [scrollY, document.activeElement.dataset.id])).toEqual([top, ids[112]]);
    expect(await rows.nth(110).getByRole('checkbox').isChecked()).toBe(true);

    await page.keyboard.press('Enter');
    await button(page, 'Next').click();
    await page.getByText('112 of 128').waitFor();
    expect(page.url()).toContain(ids[113]);
    await page.locator('canvas').waitFor();
    await page.keyboard.press('k');
    await page.getByText('111 of 128').waitFor();
    await page.keyboard.press('u');
    await soon(() => rows.count()).toBe(128);
    expect(page.url()).toBe(queue);

    await page.reload();
    await button(page, 'Select all 128 that match').click();
    await post(`/incidents/${ids[1]}/reopen`);
    await post(`/incidents/${ids[2]}/resolve`);
    await page.keyboard.press('b');
    await dialog.getByRole('textbox').fill('a drill');
    await button(dialog, 'Mark as benign').click();
    await page.getByText('Changed 127 of 128 incidents. 1 had changed since you looked.').waitFor();
    await soon(() => rows.count()).toBe(1);
    expect((await get('/incidents?status=open,resolved&sort=severity')).items.map(({ id }) => id)).toEqual(
      ids.slice(0, 3),
    );

    await rows.getByRole('link').focus();
    for (const key of ['x', 's']) await page.keyboard.press(key);
    await dialog.getByLabel('Reason').fill('being looked at');
    await button(dialog, 'Silence').click();
    await page.getByText('Changed 1 of 1 incident.').waitFor();
    await page.getByLabel('Assignee').selectOption('day-shift');
    await page.getByLabel('Silenced').selectOption('Not silenced');
    await soon(() => rows.getByRole('link').getAttribute('data-id')).toBe(ids[0]);
    await page.getByLabel('Select all shown').check();
    await expectAccessible(page);

    await page.clock.install();
    await rows.getByRole('link').click();
    await page.locator('canvas').waitFor();
    await goTo(page, 'Audit');
    await page.getByLabel('Action').selectOption('Resolved');
    await soon(() => page.locator('.trail li').count()).toBe(2);
    await page.getByRole('searchbox').fill(ids[2]);
    await soon(() => page.locator('.trail li').count()).toBe(1);
    await page.getByLabel('To', { exact: true }).fill('2020-01-01');
    await page.getByText('No change matches').waitFor();

    const asked = new Set();
    page.on('request', (request) => asked.add(new URL(request.url()).pathname));
    await page.clock.runFor(6000);
    await soon(() => asked.has('/api/v1/audit')).toBe(true);
    expect([...asked].filter((each) => each.includes('incidents'))).toEqual([]);
    await page.getByRole('button', { name: /^Sign out/ }).click();
    await page.getByLabel('Token').waitFor();
    await page.clock.runFor(200);
    asked.clear();
    await page.clock.runFor(60_000);
    expect([
      [...asked].filter((each) => /incidents|audit|status/.test(each)),
      await page.getByRole('alert').count(),
    ]).toEqual([[], 0]);
  });
}
