import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { expect } from 'vitest';
import { folderWith } from '../../../support/cli.js';
import { eventually } from '../../../support/member.js';
import { button, card, download, factsOf, rowsOf, soon } from '../browser.js';
import { BYSTANDER, type Counted } from './logs.js';
import type { Site } from './site.js';

/** Reads what to contain, in the console and with the CLI. */
export async function contain(page: Page, { cli, get }: Site, id: string, counted: Counted) {
  const { notes, standing, alive, accounts, writers, survivor } = counted;
  const [first] = notes;
  const paths = standing.map(({ path }) => path).sort();
  await button(page, 'Go to the containment list and the evidence').click();
  const list = card(page, 'What to contain');
  await soon(() => factsOf(list)).toEqual({
    'Runs alive': String(alive.length),
    Credentials: String(accounts.length),
    'Traces standing': String(standing.length),
  });
  expect(await page.locator('.first-author').innerText()).toBe(
    `Wrote first: ${first.run} left dav:${first.path} at 2026-03-04 ${first.clock} UTC. It is gone.`,
  );
  expect((await rowsOf(page, 'Runs alive')).flat().sort()).toEqual(alive);
  expect((await rowsOf(page, 'Credentials')).map((row) => row.slice(0, 3))).toEqual([
    [accounts[0], 'dav', String(writers.length)],
  ]);
  await list.getByRole('button', { name: /^Show \d+ more$/ }).click();
  expect((await rowsOf(page, 'Traces standing')).sort()).toEqual(
    standing.map(({ path, run, clock }) => [`dav:${path}`, run, `2026-03-04 ${clock}`]).sort(),
  );
  const actors = await rowsOf(page, 'Actors');
  expect(actors.filter((row) => row.includes('Acted after its stop'))).toEqual([actors[0]]);
  expect(actors[0][0]).toBe(survivor);

  const traced = JSON.parse(await cli(`trace ${id.slice(4, 10)} --json`));
  expect([traced.firstAuthor, traced.containment.traces.map(({ path }) => path).sort()]).toEqual([first.run, paths]);

  const exposure = async () =>
    (await get('/exposure?store=dav')).items.map(({ run, exposed }) => [run, exposed]).sort();
  await soon(exposure).toEqual([...writers.map((run) => [run, true]), [`run-${BYSTANDER}`, false]]);
}

/** Downloads the report and the bundle, checks the bundle as its recipient would, and resolves the incident. */
export async function handOver(page: Page, { cli, get, chat }: Site, id: string, { notes, alive }: Counted) {
  const laptop = folderWith();
  expect(await download(page, 'Download report', laptop)).toBe(`${id}.html`);
  const report = readFileSync(join(laptop, `${id}.html`), 'utf8');
  for (const text of [notes[0].path, ...alive]) expect(report).toContain(text);

  await download(page, 'Download bundle', laptop);
  const command = await page.locator('.downloads code').innerText();
  await cli(command.replace('spoor ', ''), laptop);
  const [sha256] = command.match(/[\da-f]{64}/);
  expect((await get('/audit?action=export')).items).toMatchObject([{ author: 'responder', subject: sha256 }]);
  await soon(() => page.locator('.trail').innerText()).toContain(sha256);

  await button(page, 'Resolve').click();
  await button(page.getByRole('dialog'), 'Resolve').click();
  const resolved = await eventually(() => chat.of('incident.resolved').find(({ body }) => body.data.id === id));
  expect(resolved.body.data.resolution.by).toBe('responder');
  expect((await get(`/audit?incident=${id}`)).items.map(({ action }) => action).toReversed()).toEqual([
    'acknowledge',
    'assign',
    'comment',
    'comment',
    'export',
    'resolve',
  ]);
}
