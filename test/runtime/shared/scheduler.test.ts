import { pino } from 'pino';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { Scheduler } from '../../../src/runtime/shared/scheduler.js';
import { memoryTable } from '../../../src/server/api/memory-backend.js';

const HOUR = 3_600_000;
const log = pino({ level: 'silent' });

let table = memoryTable();
let runs = [];
const hourly = (run = async () => void runs.push(new Date().toISOString().slice(11, 16))) => ({
  name: 'probe dav',
  cron: '0 * * * *',
  run,
});

async function started(jobs, leases = undefined) {
  const scheduler = new Scheduler({ table, leases, log });
  await scheduler.configure(jobs);
  await vi.advanceTimersByTimeAsync(0);
  return scheduler;
}

function leasesOf(holders, holder) {
  return {
    tryLease: async (name) => holders.set(name, holders.get(name) ?? holder).get(name) === holder,
    release: async (name) => void (holders.get(name) === holder && holders.delete(name)),
  };
}

beforeEach(() => {
  vi.useFakeTimers({ now: Date.parse('2026-03-04T00:30:00Z') });
  table = memoryTable();
  runs = [];
});
afterEach(() => vi.useRealTimers());

describe('a scheduled job', () => {
  it('runs at its times, and not at the first start', async () => {
    const scheduler = await started([hourly()]);
    await vi.advanceTimersByTimeAsync(2 * HOUR);
    await scheduler.stop();
    expect(runs).toEqual(['01:00', '02:00']);
  });

  it('makes up for the times that were missed with one run', async () => {
    await (await started([hourly()])).stop();
    await vi.advanceTimersByTimeAsync(5 * HOUR);
    await (await started([hourly()])).stop();
    await (await started([hourly()])).stop();
    expect(runs).toEqual(['05:30']);
  });

  it('runs once across a cluster', async () => {
    const holders = new Map();
    const schedulers = [
      await started([hourly()], leasesOf(holders, 1)),
      await started([hourly()], leasesOf(holders, 2)),
    ];
    await vi.advanceTimersByTimeAsync(HOUR);
    await schedulers[0].stop();
    await vi.advanceTimersByTimeAsync(HOUR);
    await schedulers[1].stop();
    expect(runs).toEqual(['01:00', '02:00']);
  });

  it('runs again after a failure', async () => {
    const run = vi.fn().mockRejectedValue(new Error('no answer'));
    const scheduler = await started([hourly(run)]);
    await vi.advanceTimersByTimeAsync(2 * HOUR);
    await scheduler.stop();
    expect(run).toHaveBeenCalledTimes(2);
  });

  it('is aborted, and waited for, when it leaves the config', async () => {
    const run = (signal) =>
      new Promise((resolve) => signal.addEventListener('abort', () => resolve(runs.push('ended'))));
    const scheduler = await started([hourly(run)]);
    await vi.advanceTimersByTimeAsync(HOUR);
    await scheduler.configure([]);
    await vi.advanceTimersByTimeAsync(HOUR);
    expect(runs).toEqual(['ended']);
  });
});
