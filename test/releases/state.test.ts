import { appendFileSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { extract } from 'tar';
import { describe, expect, it } from 'vitest';
import { DATA_FORMAT } from '../../src/adapters/lmdb/data-folder.js';
import { folderWith, spoor } from '../support/cli.js';
import { ADMIN_TOKEN, journalledEvents, startDaemon, until } from '../support/daemon.js';
import { startReceiver } from '../support/receiver.js';
import { factsOf, makeStateSample, push } from './state-sample.js';

// Users have data like these samples, so one that has been released is never made again. If it no longer opens, the
// code needs a migration. For a new format, raise DATA_FORMAT and run "npm run sample".

const sampleOf = (format: number) => join(import.meta.dirname, `state-${format}`);
const FORMATS = Array.from({ length: DATA_FORMAT }, (_, n) => n + 1);

if (process.env.npm_lifecycle_event === 'sample')
  it('makes a sample', () => makeStateSample(sampleOf(DATA_FORMAT)), 600_000);

describe.each(FORMATS)('state of format %i', (format) => {
  it.each(['data folder', 'backup'])('opens whole from its %s, and goes on', { timeout: 180_000 }, async (kind) => {
    const sample = sampleOf(format);
    const expected = JSON.parse(readFileSync(join(sample, 'expected.json'), 'utf8'));
    const folder = folderWith();
    await extract({ file: join(sample, 'deployment.tar.gz'), cwd: folder, preserveOwner: false });
    if (kind === 'backup') {
      rmSync(join(folder, 'data'), { recursive: true });
      const restore = ['restore', '--data-dir', 'data', join(sample, 'backup.tar.gz')];
      expect(await spoor(restore, { cwd: folder })).toMatchObject({ status: 0 });
    }
    const receiver = await startReceiver();
    const daemon = await startDaemon(folder, { WEBHOOK_URL: receiver.url });

    expect(await factsOf(folder, daemon, expected.token)).toEqual(expected.facts);
    expect((await daemon.request('/api/v1/status', { token: expected.revokedToken })).status).toBe(401);
    expect(await push(daemon, 'first')).toMatchObject({ duplicate: true });

    const inForce = async (path: string) => (await daemon.get(path)).items;
    expect(await inForce('/claims')).toMatchObject([{ prefix: '/out/run-7/', run: 'run-7' }]);
    for (const [path, prefix] of [
      ['/sanctions', '/queue/'],
      ['/stops', '/old/'],
    ]) {
      const listed = await inForce(path);
      expect(listed).toMatchObject([{ store: 'dav', prefix, until: null }]);
      await fetch(`${daemon.url}/api/v1${path}/${listed[0].id}`, {
        method: 'DELETE',
        headers: { authorization: `Bearer ${ADMIN_TOKEN}` },
      });
      expect(await inForce(path)).toEqual([]);
    }

    appendFileSync(join(folder, 'dav.log'), expected.nextLines.join(''));
    const isSlow = ({ body }) => body.data.places[0].prefix === '/slow/';
    const { data } = (await until(() => receiver.requests.find(isSlow))).body;
    const { findingRecords } = await daemon.get(`/incidents/${data.id}`);
    const cited = findingRecords.flatMap(({ evidence }) => evidence.map(({ line }) => line));
    expect(cited).toEqual(expect.arrayContaining(expected.nextEvidence));

    // The sample's silence runs out one day, and what it held back is then sent too.
    const earlier = receiver.requests.filter(({ body }) => !['/slow/', '/muted/'].includes(body.data.places[0].prefix));
    expect(earlier.map(({ id }) => id)).toEqual(expected.pendingAlerts);

    const [dav, pushed] = expected.facts.totals;
    const events = dav.events + expected.nextLines.length;
    expect((await daemon.taken('dav', events)).events).toBe(events);
    expect(await daemon.stop()).toMatchObject({ status: 0, stderr: expect.not.stringContaining('damaged') });
    expect(await journalledEvents(folder)).toHaveLength(events + pushed.events);
    // So that the release which wrote the sample refuses the folder.
    expect(JSON.parse(readFileSync(join(folder, 'data/format.json'), 'utf8'))).toEqual({ format: DATA_FORMAT });
  });
});
