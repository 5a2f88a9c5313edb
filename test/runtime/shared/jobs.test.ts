import { pino } from 'pino';
import { describe, expect, it, vi } from 'vitest';
import { accessSchema } from '../../../src/access/config.js';
import { MemoryBlobStore } from '../../../src/adapters/blob-stores/memory.js';
import { KeptContent } from '../../../src/archive/kept-content.js';
import { Engine } from '../../../src/engine/engine.js';
import { citedEntries } from '../../../src/investigate/content/logged-entries.js';
import { passTable } from '../../../src/runtime/shared/content-passes.js';
import { contentChecks } from '../../../src/runtime/shared/health/content-checks.js';
import { drillChecks } from '../../../src/runtime/shared/health/drill-checks.js';
import { jobsOf } from '../../../src/runtime/shared/jobs.js';
import { drillTable } from '../../../src/server/api/drills.js';
import { memoryBackend } from '../../../src/server/api/memory-backend.js';
import { serving } from '../../access/mock-stores.js';
import { markedBoard, Scenario } from '../../support/scenario.js';

/** The one job that `keys` ask for, in a daemon that has alerted on a board. Its store answers all with `status`. */
async function jobFor(keys: object, status = 200) {
  const { origin: url, requests } = await serving((_, response) => response.writeHead(status).end());
  const access = accessSchema.parse({ url, rate: 1000, ...keys });
  const config = { stores: { dav: { access } }, health: { grace: 0 } };
  const { settings, entries } = markedBoard(new Scenario(), '/board/');
  const engine = new Engine(settings);
  for (const entry of entries) engine.take(entry);
  engine.settle();
  const backend = {
    ...memoryBackend(engine),
    accessOf: () => access,
    register: async () => {},
    content: new KeptContent(new MemoryBlobStore()),
    queries: { run: async (_, { found }) => ({ entries: citedEntries(found), gaps: [] }) },
  };
  const intents = { hold: () => Promise.reject(new Error('the disk is full')) };
  const logged = [];
  const log = pino({}, { write: (line) => logged.push(JSON.parse(line).msg) });
  const [job] = jobsOf({ config, backend, intents, log });
  return { job, backend, config, requests, logged };
}

describe('the automatic fetch of content', () => {
  async function checksAfterPass({ job, backend, config }) {
    const stopping = new AbortController();
    const saved = async () => JSON.stringify(await passTable(backend).load());
    const before = await saved();
    const running = job.run(stopping.signal);
    await vi.waitUntil(async () => (await saved()) !== before, { timeout: 10_000 });
    stopping.abort();
    await running;
    const rows = await passTable(backend).load();
    expect(rows).toHaveLength(1);
    expect(contentChecks(rows, { ...config, stores: {} }, Date.now())).toEqual([]);
    return contentChecks(rows, config, Date.now());
  }

  it.each([
    [200, false],
    [404, false],
    [403, true],
    [503, true],
  ])('with the answer %i is a health problem: %s', async (status, isBad) => {
    const checks = await checksAfterPass(await jobFor({ content: { onAlert: true } }, status));
    expect(checks).toMatchObject([{ problem: 'unfetched', store: 'dav', isBad }]);
    if (isBad) expect(checks[0].summary).toMatch(new RegExp(`inc_\\w+ \\(\\d+ entries: HTTP ${status}\\)`));
  });

  it('is a health problem if what it got cannot be kept', async () => {
    const daemon = await jobFor({ content: { onAlert: true } });
    daemon.backend.content.add = () => Promise.reject(new Error('the disk is full'));
    expect(await checksAfterPass(daemon)).toMatchObject([{ isBad: true, summary: expect.stringContaining('is full') }]);
  });

  it('says that the content was kept when a later try works', async () => {
    const daemon = await jobFor({ content: { onAlert: true } });
    vi.spyOn(daemon.backend.queries, 'run').mockRejectedValueOnce(new Error('the archive is empty'));
    await checksAfterPass(daemon);
    const [failed] = await passTable(daemon.backend).load();
    await passTable(daemon.backend).put({ ...failed, notBefore: 0 });
    expect(await checksAfterPass(daemon)).toMatchObject([{ isBad: false }]);
    expect(daemon.logged).toEqual(['could not keep content; will try again', 'kept the content of an incident']);
  });
});

it('a scheduled drill that cannot begin is a health problem, unless the daemon is stopping', async () => {
  const { job, backend, config, requests } = await jobFor({ drill: '/drill/', schedule: { drill: '0 3 * * *' } });
  const checks = async () => drillChecks(await drillTable(backend).load(), config, Date.now());
  await expect(job.run(AbortSignal.abort())).rejects.toThrow();
  expect(await checks()).toEqual([]);
  await job.run(new AbortController().signal);
  const summary = 'failed at the stage daemon. The drill broke off: the disk is full.';
  expect([await checks(), requests]).toMatchObject([[{ isBad: true, summary }], []]);
});
