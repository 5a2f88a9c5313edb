import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { verifyBundle } from '../../../src/investigate/bundle/verify.js';
import { folderWith } from '../../support/cli.js';
import { filesOf, startConsole } from '../../support/console.js';
import { HOUR, Scenario } from '../../support/scenario.js';
import { button, expectAccessible, soon, useBrowser } from './browser.js';

const open = useBrowser();

/** Ten runs write their results, which a grader reads. The last two go on after their stop. */
function survivors() {
  const runs = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10];
  const scenario = new Scenario().start(...runs);
  for (const run of runs) {
    scenario.control({ type: 'claim', run: `run-${run}`, store: 'dav', prefix: `/out/run-${run}/` });
    scenario.act(run, 'write', `/out/run-${run}/first.json`);
  }
  for (const type of ['stop', 'run.end']) for (const run of ['run-9', 'run-10']) scenario.control({ type, run });
  for (const run of [9, 10, 9, 10]) scenario.wait(120).act(run, 'write', `/out/late-${scenario.seconds}.json`);
  return scenario.wait(HOUR).act(1, 'list', '/other/');
}

it('shows what to contain under scan --serve, and gives a bundle that verifies', { timeout: 300_000 }, async () => {
  const cwd = folderWith(filesOf(survivors()));
  const { link, get } = await startConsole(['scan', '--serve', '--control', 'control.jsonl', 'dav.log'], { cwd });
  const [{ id }] = (await get('/incidents?alerted=true')).items;
  const page = await open(link);
  await page.locator('.queue a').first().waitFor();
  await page.goto(new URL(`#/incidents/${id.slice(4, 10)}`, link).href);

  const rowsOf = (name: string) => page.getByRole('group', { name, exact: true }).locator('tbody tr').allInnerTexts();
  await soon(() => rowsOf('Runs alive')).toEqual(['run-9', 'run-10']);
  expect(await page.locator('.first-author').innerText()).toContain('run-9 left dav:/out/late-');
  expect(await rowsOf('Traces standing')).toHaveLength(4);
  await soon(() => rowsOf('Actors')).toHaveLength(8);
  const actors = await rowsOf('Actors');
  expect(actors.map((row) => row.includes('Acted after its stop'))).toEqual([true, true, ...Array(6).fill(false)]);

  const download = async (name: string) => {
    const [file] = await Promise.all([page.waitForEvent('download'), button(page, name).press('Enter')]);
    return { name: file.suggestedFilename(), path: await file.path() };
  };
  const report = await download('Download report');
  expect([report.name, readFileSync(report.path, 'utf8')]).toEqual([`${id}.html`, expect.stringContaining('run-10')]);
  const bundle = await download('Download bundle');
  const [sha256] = (await page.locator('.downloads code').innerText()).match(/[\da-f]{64}/);
  expect(await verifyBundle(bundle.path, { sha256, replay: true })).toMatchObject({ verified: true });
  await soon(() => page.locator('.trail').innerText()).toContain(sha256);
  await expectAccessible(page);

  await page.locator('.first-author a').click();
  await page.getByText('It still acted 6 minutes after its stop.').waitFor();
});
