import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { HOUR_MS } from '../../../../model/time.js';
import { configSchema } from '../../../../src/config/schema.js';
import { recordCountsOf, sumTotals, Totals } from '../../../../src/runtime/shared/commit/totals.js';
import { blindnessCheck } from '../../../../src/runtime/shared/health/blindness.js';
import { PushHandler } from '../../../../src/runtime/shared/ingest/push-handler.js';
import { gitea, minio, rclone } from '../../../collectors/formats/lines.js';
import { combinedLine, textOf } from '../../../collectors/formats/support.js';
import { Rig } from '../../../collectors/support/rig.js';
import { folderWith } from '../../../support/cli.js';

const logOf = (lines) => lines.map((line) => `${textOf(line)}\n`).join('');
const check = (source) => blindnessCheck(source, HOUR_MS, 0);
const request = rclone('PUT from 192.0.2.7:1', 'a');
const message = rclone('Using --user');

function polled(options = {}) {
  const baseDir = folderWith({ 'dav.log': '' });
  const rig = new Rig({ baseDir, stores: { dav: { sources: [{ config: { file: 'dav.log' }, options }] } } });
  return {
    rig,
    async bring(lines, afterMs = 250) {
      appendFileSync(join(baseDir, 'dav.log'), logOf(lines));
      await rig.drain(afterMs);
    },
    restart: () => rig.restart(),
    health: () => rig.collector.health()[0],
  };
}

function pushed() {
  const config = configSchema.parse({ stores: { dav: { sources: [{ push: { token: 'a-token-for-tests' } }] } } });
  const rows = [];
  const send = async ({ checkpoints }) => void rows.push(...JSON.parse(JSON.stringify(checkpoints)));
  const open = () => new PushHandler({ sender: { send }, config: () => config, observe: () => {} }, rows);
  let handler = open();
  return {
    bring: (lines) => handler.ingestEvents('dav', { kind: 'lines', content: Buffer.from(logOf(lines)) }),
    restart() {
      handler = open();
    },
    health: () => handler.health()[0],
  };
}

describe.each([
  ['polled', polled],
  ['pushed', pushed],
])('a %s source', (_, open) => {
  it.each([
    ['one line in no format', ['some words']],
    ['one server message', [message]],
    ['events, and then lines in no format', [request, 'some words', 'more words']],
    ['events, and then only messages', [request, ...Array(20).fill(message)]],
  ])('is blind with %s, across a restart, until an event comes', async (_, lines) => {
    const source = open();
    await source.bring(lines);
    expect(check(source.health()).isBad).toBe(true);
    await source.restart();
    expect(check(source.health()).isBad).toBe(true);
    await source.bring([request]);
    expect(check(source.health()).isBad).toBe(false);
  });

  it.each([
    ['nothing', []],
    ['a header', ['time,op,path']],
    ['one stray line after events', [request, 'some words']],
    ['the messages of a restart after events', [request, ...Array(8).fill(message)]],
    [
      'a long upload',
      [minio('PutObject', { object: 'a' }), ...Array(50).fill(minio('PutObjectPart', { object: 'b' }))],
    ],
  ])('is not blind with %s', async (_, lines) => {
    const source = open();
    await source.bring(lines);
    expect(check(source.health()).isBad).not.toBe(true);
  });

  it('says what came, and why it gave nothing', async () => {
    const source = open();
    await source.bring([message]);
    await source.bring(['some words']);
    expect(check(source.health()).summary).toMatch(
      /2 records and no event since .*: 1 rejected and 1 ignored \(server messages.*line 2 of .*rclone format/,
    );
  });
});

describe('a polled source', () => {
  it("is blind once the server's calls to itself have hidden a silence", async () => {
    const source = polled();
    await source.bring([gitea('GET /api/v1/user'), gitea('GET /api/internal/a')]);
    await source.bring([gitea('GET /api/internal/a')], HOUR_MS / 2);
    expect(check(source.health()).isBad).toBe(false);
    await source.bring([gitea('GET /api/internal/a')], HOUR_MS);
    expect(check(source.health()).isBad).toBe(true);
  });

  it('is not blind if it only repeats its primary log', async () => {
    const source = polled({ secondaryTo: 'gitea-webhook' });
    await source.bring([gitea('POST /acme/app/git-receive-pack')]);
    expect(check(source.health()).isBad).toBe(false);
  });

  it('is blind if its file is not text', async () => {
    const baseDir = folderWith({ 'dav.log': 'PK\x03\x04\n' });
    const rig = new Rig({ baseDir, stores: { dav: { sources: [{ config: { file: 'dav.log' } }] } } });
    await rig.drain();
    expect(check(rig.collector.health()[0])).toMatchObject({ isBad: true, summary: expect.stringContaining('zip') });
  });

  it('forgets a format as soon as the config no longer names it', async () => {
    const source = polled({ format: 'squid' });
    await source.bring([combinedLine('PUT /a')]);
    source.rig.options.stores.dav.sources[0].options = {};
    await source.restart();
    await source.bring([]);
    expect(source.health()).toMatchObject({ format: undefined });
    await source.bring([combinedLine('PUT /b')]);
    expect([source.health().format, source.rig.names]).toEqual(['combined', ['b']]);
  });

  it('counts each record once, though it restarts after every batch', async () => {
    const { rig, bring } = polled();
    await bring([]);
    rig.options.maxEntries = 3;
    appendFileSync(join(rig.options.baseDir, 'dav.log'), logOf(Array(4).fill([request, message, 'some words']).flat()));
    do await rig.restart();
    while (await rig.pull(0));
    const totals = new Totals([]);
    for (const counts of rig.batches.flatMap((batch) => batch.counts)) totals.addCounts(counts);
    totals.committed();
    expect(recordCountsOf(totals.ofStore('dav'))).toMatchObject({ read: 12, used: 4, rejected: 4, ignored: 4 });
  });
});

describe('a glob with a busy file', () => {
  function glob() {
    const baseDir = folderWith({ 'a.log': '', 'b.log': '' });
    const rig = new Rig({ baseDir, stores: { dav: { sources: [{ config: { file: '*.log' } }] } } });
    const append = async (file, lines, afterMs = 250) => {
      appendFileSync(join(baseDir, file), logOf(lines));
      await rig.drain(afterMs);
    };
    /** The busy file always has the last word. */
    const bring = async (lines, afterMs = 250) => {
      await append('b.log', lines);
      await append('a.log', [rclone('PUT from 192.0.2.8:1', 'busy')], afterMs);
      return check(rig.collector.health()[0]);
    };
    return { rig, bring };
  }

  it.each([
    ['lines in no format', ['some words']],
    ['events, and then lines in no format', [request, 'some words', 'more words']],
    ['only messages', Array(20).fill(message)],
  ])('is blind while another file has %s, across a restart', async (_, lines) => {
    const { rig, bring } = glob();
    expect(await bring(lines)).toMatchObject({ isBad: true, summary: expect.stringContaining('in b.log') });
    await rig.restart();
    expect((await bring([])).isBad).toBe(true);
    expect((await bring([request])).isBad).toBe(false);
  });

  it.each([
    ['the first messages of a new log', [message, message]],
    ['one stray line after events', [request, 'some words']],
  ])('is not blind if another file has %s', async (_, lines) => {
    expect((await glob().bring(lines)).isBad).toBe(false);
  });

  it('recovers a day after the blind file was last written', async () => {
    const { bring } = glob();
    await bring(['some words']);
    expect((await bring([], 2 * HOUR_MS)).isBad).toBe(true);
    expect((await bring([], 23 * HOUR_MS)).isBad).toBe(false);
  });
});

describe('totals', () => {
  const counts = { read: 3, used: 2, rejected: 0, ignored: 1, ignoredBy: { step: 1 } };
  const entry = (origin) => ({ kind: 'events', events: [{ store: 'dav', time: 0 }], origin });

  it('go on from those of the first release', () => {
    const totals = new Totals([{ table: 'totals', key: 'dav', value: { taken: 10, rejected: 2, samples: [] } }]);
    totals.count(entry(undefined), false);
    totals.addCounts({ store: 'dav', counts, samples: [] });
    totals.committed();
    expect(recordCountsOf(totals.ofStore('dav'))).toMatchObject({ read: 15, used: 12, rejected: 2, ignored: 1 });
  });

  it("join a collector's counts and a shard's redeliveries", () => {
    const [collector, shard] = [new Totals([]), new Totals([])];
    collector.addCounts({ store: 'dav', counts, samples: [] });
    shard.count(entry({ delivery: 'a' }), false);
    shard.countRedelivery(entry({ delivery: 'a' }));
    shard.countRedelivery(entry({ stream: 'a', offset: 0 }));
    const sum = sumTotals([collector, shard].flatMap((each) => each.entries().map(([, total]) => total)));
    expect(recordCountsOf(sum)).toEqual({ ...counts, used: 1, ignored: 2, ignoredBy: { step: 1, duplicate: 1 } });
  });
});
