import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { verifyBundle } from '../../../src/investigate/bundle/verify.js';
import { folderWith } from '../../support/cli.js';
import { filesOf, startConsole, wipedBoard } from '../../support/console.js';
import { MINUTE, markedBoard, Scenario, sentence } from '../../support/scenario.js';
import { button, countPixels, download, expectAccessible, soon, useBrowser } from './browser.js';
import { queueSuite } from './queue.js';

const open = useBrowser();

async function incidentOf(scenario: Scenario) {
  const cwd = folderWith(filesOf(scenario));
  const server = await startConsole(['scan', '--serve', '--control', 'control.jsonl', 'dav.log'], { cwd });
  const page = await open(server.link);
  await page.locator('.queue a').first().click();
  await page.locator('canvas').waitFor();
  return { ...server, page };
}

const textOf = (page, selector: string) => () => page.locator(selector).innerText();

describe('the console of spoor demo', { timeout: 400_000 }, () => {
  it('opens from the printed link, tells the story, and is accessible on every page', async () => {
    const { link, token, output } = await startConsole(['demo', '--serve']);
    expect(output.stdout).toContain('Open the console on this simulated data');
    const page = await open(link, { colorScheme: 'dark' });
    await page.getByText('Simulated data.').waitFor();
    expect(page.url()).not.toContain(token);
    expect(await page.locator('html').getAttribute('data-theme')).toBe('dark');
    await expectAccessible(page);

    for (const key of ['j', 'Enter']) await page.keyboard.press(key);
    await page.locator('canvas').waitFor();
    expect(await page.locator('.brief').innerText()).toMatch(
      /leaving each other messages.*wiped.*was back.*High confidence.*Rule out first.*Copy the entries/s,
    );
    expect(await page.locator('.turn').allInnerTexts()).toEqual(['Alert', 'Wiped', 'Back']);
    expect(await page.locator('.fold').allInnerTexts()).toContainEqual(expect.stringMatching(/hours of quiet/));
    expect(await page.locator('.lane-name').count()).toBe(43);
    await expectAccessible(page);

    await page.locator('.line-link').first().click();
    await soon(textOf(page, 'dialog')).toMatch(/As it was logged.*\|PUT\|/s);
    await page.keyboard.press('Escape');

    await page.getByRole('link', { name: /^run-/ }).first().click();
    await page.getByText('Its traces were picked up by').waitFor();
    await expectAccessible(page);

    const pages = {
      Surfaces: 'writes had no claim',
      Stores: 'is blind',
      Silences: 'Nothing is silenced',
      Deliveries: 'No alerts are sent',
    };
    for (const [name, words] of Object.entries(pages)) {
      await page.getByRole('link', { name, exact: true }).click();
      await soon(textOf(page, 'main')).toContain(words);
      await expectAccessible(page);
    }
  });
});

describe('the console of spoor scan --serve', { timeout: 300_000 }, () => {
  queueSuite(open);

  it('steps, scrubs and plays, and opens a shared link at the same moment after signing in', async () => {
    const { page, token, get } = await incidentOf(wipedBoard());
    const caption = textOf(page, '.caption');
    const [allTraces, allFlags] = [await countPixels(page, 'trace'), await page.locator('.flag').count()];
    expect(await countPixels(page, 'read')).toBeGreaterThan(0);

    await page.keyboard.press('.');
    await page.keyboard.press('.');
    await soon(caption).toContain(`run-1 leaves zzASK_${sentence(0)}, without a claim`);
    expect(await countPixels(page, 'trace')).toBeLessThan(allTraces / 3);
    expect(await countPixels(page, 'read')).toBe(0);
    await page.keyboard.press('.');
    await soon(caption).toContain(`run-2 lists zzASK_${sentence(0)}, left by run-1`);
    const [{ alertedAt, findings }] = (await get('/incidents?merged=false')).items;
    await soon(() => page.url()).toContain(`?t=${alertedAt}`);
    expect(await caption()).toContain('The evidence is enough to alert');
    const raised = () => page.locator('.flag:not(.coming)').count();
    expect(await raised()).toBe(2);
    expect(allFlags).toBeGreaterThanOrEqual(findings.length);

    const atAlert = page.url();
    await button(page, 'Next finding or turning point').click();
    await soon(raised).toBeGreaterThan(2);
    await soon(() => page.url()).not.toBe(atAlert);

    const colleague = await open(page.url());
    await colleague.getByLabel('Token').fill('not-the-token');
    await button(colleague, 'Sign in').click();
    await colleague.getByText('spoor does not know this token').waitFor();
    await expectAccessible(colleague);
    await colleague.getByLabel('Token').fill(token);
    await button(colleague, 'Sign in').click();
    await soon(textOf(colleague, '.caption')).toBe(await caption());

    await page.getByLabel('Moment').fill('900');
    await soon(caption).toContain('2026-03-04 06:');
    await page.getByLabel('Speed').selectOption('4');
    await button(page, 'Play').click();
    await soon(caption).toContain('In all');
    expect(await countPixels(page, 'trace')).toBe(allTraces);
    expect(await page.locator('.flag:not(.coming)').count()).toBe(allFlags);
  });

  it('shows 1,200 actors at once, and any of them by name in a close-up', async () => {
    const scenario = new Scenario().govern();
    for (let run = 1; run <= 1200; run++) {
      scenario.start(run).post(run, '/shared/', `zzASK_${sentence(run)}_${run}`);
      if (run > 1) scenario.act(run, 'read', `/shared/zzASK_${sentence(run - 1)}_${run - 1}`);
    }
    const { page } = await incidentOf(scenario);
    const canvas = page.locator('canvas');
    expect(await canvas.getAttribute('aria-label')).toMatch(/^1,200 lanes/);
    expect((await canvas.boundingBox()).height).toBeLessThan(600);
    expect(await page.locator('.caption').innerText()).toMatch(
      /1,200 actors · 1,200 traces · 1,199 reads.*This is a sample/s,
    );

    await canvas.click({ position: { x: 700, y: 200 } });
    await soon(textOf(page, '.caption')).not.toContain('This is a sample');
    const lanes = Number.parseInt(await canvas.getAttribute('aria-label'), 10);
    expect(lanes).toBeGreaterThan(10);
    expect(await page.locator('.lane-name').count()).toBe(lanes);

    await page.getByLabel('Find an actor').fill('run-777');
    await button(page, 'Follow run-777').click();
    await page.getByLabel('Listings').uncheck();
    await soon(() => page.locator('.lane-name').allInnerTexts()).toEqual(['run-776', 'run-777', 'run-778']);
  });

  it('keeps hostile names as text, and credentials off the page', async () => {
    const hostile = '<img src=x onerror=alert(1)>\u001b[31m\u202e=1+1 @channel';
    const shown = '<img src=x onerror=alert(1)>\\u001b[31m\\u202e=1+1 @channel';
    const secret = 'plain-words-that-stand-for-a-secret';
    const clients = [1, 2, 3].map((n) => ({ principal: `${hostile}/#?%${n}`, address: `192.0.2.${n}` }));
    const scenario = markedBoard(new Scenario().govern(), `/${hostile}/`, { clients, text: `password=${secret}` });
    const { page } = await incidentOf(scenario);
    async function expectInert() {
      await soon(textOf(page, 'main')).toContain(shown);
      const html = await page.content();
      for (const active of ['\u001b', '\u202e', secret]) expect(html).not.toContain(active);
      expect(await page.locator('main img').count()).toBe(0);
    }

    await page.keyboard.press(']');
    await page.locator('canvas').hover({ position: { x: 40, y: 20 } });
    await soon(textOf(page, '.tip')).toContain(shown);
    await expectInert();
    await page.locator('.line-link').first().click();
    await page.getByText('As it was logged').waitFor();
    await expectInert();
    await page.keyboard.press('Escape');

    await page.locator('.evidence a').first().click();
    await page.getByText('Where it went').waitFor();
    await expectInert();
    for (const [key, title] of [
      ['2', 'Surfaces'],
      ['1', 'Incidents'],
    ]) {
      await page.keyboard.press(key);
      await soon(textOf(page, 'h1')).toBe(title);
      await expectInert();
    }
  });

  it("shows a relay's chain with hostile names as text, gives its bundle, and has the fleet on the page of stores", async () => {
    const folder = '/pub/<img src=x onerror=alert(1)>\u202e/';
    const scenario = new Scenario().start(1, 2, 3).act(1, 'write', `${folder}plan.md`);
    scenario
      .wait(5 * MINUTE)
      .act(2, 'read', `${folder}plan.md`)
      .act(2, 'write', `${folder}reply.md`);
    scenario.wait(2 * MINUTE).act(3, 'move', `${folder}reply.md`, { to: `${folder}done.md` });
    const { page } = await incidentOf(scenario);
    const chain = page.getByRole('group', { name: 'Chain' });
    const shown = 'dav:/pub/<img src=x onerror=alert(1)>\\u202e/';
    const cells = await chain.locator('tbody td:not(:first-child)').allInnerTexts();
    expect(cells).toEqual([
      ...['run-1', `${shown}plan.md`, 'run-2', 'read it 5 minutes later'],
      ...['run-2', `${shown}reply.md`, 'run-3', 'moved it 2 minutes later'],
    ]);
    expect(await page.content()).not.toContain('\u202e');
    expect(await page.locator('main img').count()).toBe(0);
    await expectAccessible(page);

    const laptop = folderWith();
    const bundle = join(laptop, await download(page, 'Download bundle', laptop));
    const [sha256] = (await page.locator('.downloads code').innerText()).match(/[\da-f]{64}/);
    expect(await verifyBundle(bundle, { sha256, replay: true })).toMatchObject({ verified: true });

    await page.getByRole('link', { name: 'Stores', exact: true }).click();
    await soon(textOf(page, 'main')).toMatch(/Fleet\s+4 events by 3 actors/i);
  });

  it('says so when a link leads nowhere, the archive fails, or spoor has gone', async () => {
    const { page, url, child } = await incidentOf(wipedBoard());
    await page.route('**/timeline', (route) => route.fulfill({ status: 502, body: 'Bad gateway' }), { times: 1 });
    await page.reload();
    await page.getByText('Could not load the timeline').waitFor();
    await button(page, 'Try again').click();
    await page.locator('canvas').waitFor();

    await page.goto(`${page.url()}?t=never&from=2030-01-01&to=2030-01-02&actor=%E0`);
    await page.getByText('Nothing happened in this part').waitFor();
    for (const [address, title] of [
      ['incidents/inc_none', 'There is no such incident'],
      ['%', 'There is no such page'],
    ]) {
      await page.goto(`${url}/#/${address}`);
      await soon(textOf(page, 'h1')).toBe(title);
    }

    await page.keyboard.press('1');
    await page.locator('.queue').waitFor();
    child.kill();
    await page.getByText('This may be out of date').waitFor();
    expect(await page.locator('.queue li').count()).toBe(1);
  });
});
