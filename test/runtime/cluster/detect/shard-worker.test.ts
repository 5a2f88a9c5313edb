import { expect, it } from 'vitest';
import { defaultSettings } from '../../../../model/settings.js';
import { MemoryBlobStore } from '../../../../src/adapters/blob-stores/memory.js';
import { Archive } from '../../../../src/archive/write/archive.js';
import { ShardWorker } from '../../../../src/runtime/cluster/detect/shard-worker.js';
import { encodeInChunks } from '../../../../src/runtime/cluster/messages/envelope.js';
import { encodeEvents } from '../../../../src/runtime/cluster/messages/events-message.js';
import { recordingLog } from '../../../support/archive.js';
import { markedBoard, Scenario } from '../../../support/scenario.js';

/** The reports of a shard on one message, most of whose events give signals. */
async function reportsOnBoard(mayPack: boolean) {
  const { entries } = markedBoard(new Scenario(), '/board/', { notes: 400 });
  const [value] = await encodeEvents(entries, { mayPack, onTooLarge: expect.fail });
  const reports = [];
  const services = {
    config: defaultSettings,
    topics: { events: 'events', signals: 'signals', partitions: [{ index: 0, count: 1 }] },
    producer: { send: async (records) => reports.push(...records.map((each) => JSON.parse(each.value))) },
    archive: new Archive(new MemoryBlobStore(), recordingLog()),
  };
  const assignment = { partition: 0, signal: new AbortController().signal, markDurable: () => {} };
  const saved = { name: 'shard-0-of-1', store: { commit: async () => {} }, rows: [], daemon: [], entries: 0 };
  const worker = new ShardWorker(services, assignment, saved);
  await worker.begin(saved);
  await worker.take([{ offset: 0, value }], 1);
  return reports;
}

it('cuts its reports on a message of format 1 where the first release did, so that repeats are recognised', async () => {
  const reports = await reportsOnBoard(false);
  const signalled = reports.flatMap((report) => report.signalled);
  const bySizeAlone = encodeInChunks(signalled, { bodyOf: (part, from) => ({ part, from }) });
  expect(signalled.length).toBeGreaterThan(256);
  expect(reports.map(({ from }) => from)).toEqual(bySizeAlone.map((value) => JSON.parse(value).from));
});

it('cuts its reports on a packed message by their length', async () => {
  expect((await reportsOnBoard(true)).map(({ from }) => from).slice(0, 2)).toEqual([0, 256]);
});
