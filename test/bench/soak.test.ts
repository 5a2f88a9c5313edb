import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { HealthTally } from '../../bench/soak/health-tally.js';
import { runSoak } from '../../bench/soak/run-soak.js';
import { DAY_MS, toIso } from '../../model/time.js';

/** Months of three days need a memory as short. */
const settings = {
  forgetAfter: '2d',
  detectors: { marker: { window: '2d' }, relay: { window: '2d' }, resurrection: { memory: '2d' } },
  // It ends between two steps. On a step, a few milliseconds would decide whether a whole series of snapshots is kept.
  retention: { age: '18h', citedSize: '1kB' },
};

it('catches boards as early after wrong clocks, outages and restarts as at first, alerts on nothing else, and levels off', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'spoor-soak-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const months = [];
  for await (const month of runSoak({ seed: 1, months: 3, daysPerMonth: 3, runsPerDay: 170, settings }, folder))
    months.push(month);
  const [first, second, last] = months;
  expect(first.caughtAt).toEqual([1, expect.any(Number), 1, expect.any(Number)]);
  for (const { caughtAt, innocent, health } of months) {
    expect([caughtAt, innocent]).toEqual([first.caughtAt, []]);
    const due = expect.arrayContaining(['health.clock feed', 'health.silent feed']);
    expect(health).toEqual({ due, stray: [], stuck: [] });
  }
  // Without ageing, a month's 510 runs add over 3,000 rows. Its four boards stay.
  expect(last.stateRows - second.stateRows).toBeLessThan(400);
  // With no retention it is 1.7 times as large.
  expect(last.archiveBytes).toBeLessThan(1.25 * second.archiveBytes);
});

it('tells health alerts that are due from those with no cause and those that never end', () => {
  const tally = new HealthTally((time) => (time === 0 ? ['health.silent feed'] : []));
  const message = (type, day, alert, store?) => ({
    type,
    timestamp: toIso(day * DAY_MS),
    data: { alert, store, summary: 'why' },
  });
  const messages = [
    message('health.silent', 0, 'a'),
    message('health.late', 1, 'b', 's3'),
    message('health.recovered', 2, 'b', 's3'),
  ];
  expect(tally.take(messages, 5 * DAY_MS)).toEqual({
    due: ['health.silent feed'],
    stray: ['health.late s3: why'],
    stuck: ['health.silent feed: why'],
  });
});
