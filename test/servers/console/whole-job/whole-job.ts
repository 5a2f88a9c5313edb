import { expect } from 'vitest';
import { eventually } from '../../../support/member.js';
import { button, expectAccessible, type OpenPage, soon } from '../browser.js';
import { checkFigures, closeFalseAlerts, readAlert } from './analyst.js';
import { DRILLS } from './logs.js';
import { contain, handOver } from './responder.js';
import { type Arrangement, startSite } from './site.js';
import { mendDeliveries, undoBlindness } from './upkeep.js';

/**
 * An analyst's and a responder's whole job in a browser, from an alert's link to a bundle that verifies. Every figure
 * is checked against a count of the log files.
 */
export async function doWholeJob(open: OpenPage, arrangement: Arrangement) {
  // A cluster serves the same pages, and axe-core is slow.
  const check = arrangement.processes.length === 1 ? expectAccessible : async () => {};
  const site = await startSite(arrangement);
  const policy = (await fetch(`${site.url}/`)).headers.get('content-security-policy');
  expect(policy).toMatch(/^default-src 'none'; script-src 'self';/);
  const { token } = await site.post('/tokens', { name: 'responder', rights: ['triage', 'export', 'control'] });
  const responder = await open(`${site.url}/#token=${token}`);
  await responder.getByText('Nothing needs you').waitFor();

  const counted = await site.writeLogs();
  const opened = () => site.chat.of('incident.opened').map(({ body }) => body.data);
  await eventually(() => new Set(opened().map(({ id }) => id)).size === DRILLS.length + 1);
  const alert = opened().find(({ places }) => places[0].prefix === '/shared/');
  await eventually(async () => (await site.get(`/findings?incident=${alert.id}&detector=resurrection`)).total);

  const analyst = await open(alert.url, {}, [site.issuer]);
  await readAlert(analyst, site, alert, counted);
  await checkFigures(analyst, counted);
  const falseAlert = await closeFalseAlerts(analyst, site);
  expect(await site.cli('sessions end analyst@example.com')).toContain('Ended 1 session.');

  await soon(() => responder.locator('.queue li').allInnerTexts()).toEqual([expect.stringContaining('responder')]);
  await responder.locator('.queue a').click();
  await contain(responder, site, alert.id, counted);
  await handOver(responder, site, alert.id, counted);
  await check(responder);
  await analyst.getByText('Your session has ended').waitFor();

  const reader = await site.post('/tokens', { name: 'watcher', rights: ['read'] });
  await analyst.goto(alert.url);
  await analyst.getByLabel('Token').fill(reader.token);
  await button(analyst, 'Sign in').click();
  await analyst.getByText('You may not triage').waitFor();
  expect(await button(analyst, 'Reopen').count()).toBe(0);
  await site.api.request(`/api/v1/tokens/${reader.id}`, undefined, {}, 'DELETE');

  await undoBlindness(responder, site, falseAlert, check);
  await mendDeliveries(responder, site, check);
  await analyst.getByText('That token is no longer accepted').waitFor();
}
