import { expect, it } from 'vitest';
import { folderWith } from '../../support/cli.js';
import { busyBoard, filesOf } from '../../support/console.js';
import { ADMIN_TOKEN, configure, startDaemon, until } from '../../support/daemon.js';
import { client, isoAt } from '../../support/scenario.js';
import { button, soon, useBrowser } from './browser.js';

const open = useBrowser();
const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };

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

  const card = (name: string) => page.getByRole('region', { name, exact: true });
  await soon(() => card('What it left').innerText()).toMatch(
    /2 in all.*\/shared\/answer.*Moved here from \S+\.tmp\s+move\s+5\s+1/s,
  );
  for (const shown of ['The newest 210 of 522', 'The newest 410 of 522', '522 in all']) {
    await button(card('Its requests'), 'Show older').tap();
    await card('Its requests').getByText(shown).waitFor();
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
  await soon(() => card('dav').innerText()).toMatch(
    new RegExp(
      `No recent events.*days old.*Events\\s+${events}\\s.*UTC\\s+2026-03-04 ${isoAt(scenario.seconds).slice(11, 19)}`,
      's',
    ),
  );
  await soon(() => card('Control feed').innerText()).toContain('The nearest name is "dav"');
});
