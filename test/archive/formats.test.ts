import { fileURLToPath } from 'node:url';
import { crc32 } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { UNRECORDED_VERSION } from '../../model/detectors-version.js';
import { OPS, OUTCOMES } from '../../model/event.js';
import { DiskBlobStore } from '../../src/adapters/blob-stores/disk.js';
import { MemoryBlobStore } from '../../src/adapters/blob-stores/memory.js';
import { buildBlocks, decodeBlocks, encodeBlocks, unpackEntries } from '../../src/archive/formats/block.js';
import { decodeEntries, encodeEntries } from '../../src/archive/formats/entries.js';
import { parseListing, segmentOf } from '../../src/archive/formats/file-names.js';
import { compress, encodeFrame } from '../../src/archive/formats/frame.js';
import { decodeSnapshot, encodeSnapshot } from '../../src/archive/formats/snapshot.js';
import { openSlice } from '../../src/archive/query/open-history.js';
import { JournalReader } from '../../src/archive/read/journal-reader.js';
import { compact, putSegment } from '../../src/archive/write/compact.js';
import { entriesIn } from '../support/archive.js';
import { range, tick } from './archive-suite.js';

const SAMPLES = fileURLToPath(new URL('samples', import.meta.url));

const text = fc.oneof(fc.constantFrom('', 'ci', '__proto__', 'two\nlines'), fc.string({ unit: 'binary' }));
const time = fc.oneof(fc.integer({ min: -1e12, max: 4e12 }), fc.constant(1.5));
const yes = fc.constant(true);
const event = fc.record(
  {
    ...{ time, store: text, op: fc.constantFrom(...OPS), path: text, outcome: fc.constantFrom(...OUTCOMES) },
    ...{ source: text, line: fc.nat(), principal: text, unverified: yes, credential: text, address: text, to: text },
    ...{ bytes: fc.nat(), pullThrough: yes, space: text, agent: text, referer: text, text },
  },
  { requiredKeys: ['time', 'store', 'op', 'path', 'outcome', 'source', 'line'] },
);
const origin = fc.oneof(fc.record({ stream: text, offset: fc.maxSafeNat() }), fc.record({ delivery: text }));
const entry = fc.oneof(
  time.map(tick),
  fc.record(
    {
      kind: fc.constant('events'),
      events: fc.array(event, { maxLength: 3 }),
      latenessMs: fc.nat(),
      origin,
      logged: text,
    },
    { requiredKeys: ['kind', 'events', 'latenessMs'] },
  ),
);

/** An entry whose line holds the path of its event, as most do. */
const entryWithPath = fc.tuple(event, text, text, text).map(([one, before, name, after]) => ({
  kind: 'events',
  events: [{ ...one, path: `/${name}` }],
  latenessMs: 0,
  logged: `${before}/${name}${after}`,
}));

describe('a block', () => {
  it('gives back any entries, under a name that can be read again', async () => {
    const some = fc.array(fc.oneof(entry, entryWithPath), { minLength: 1, maxLength: 12 });
    const roundTrip = fc.asyncProperty(some, async (entries) => {
      const blocks = await buildBlocks(entries, 7);
      const [block] = decodeBlocks(encodeBlocks(blocks));
      expect(unpackEntries(block, { withLogged: true })).toEqual(entries);
      const segment = segmentOf(blocks, 0);
      expect(parseListing([segment]).segments).toEqual([segment]);
    });
    await fc.assert(roundTrip, { seed: 1, numRuns: 150 });
  });

  it('holds a path once, though both the event and its line have it', () => {
    const events = [{ time: 1, store: 'dav', op: 'read', path: '/a/b', outcome: 'ok', source: 'log', line: 1 }];
    const { json, logged } = encodeEntries([{ kind: 'events', events, latenessMs: 0, logged: 'GET /a/b 200' }]);
    expect([json.split('/a/b').length - 1, logged]).toEqual([1, 'GET  200']);
    expect(decodeEntries(json)).toEqual([{ kind: 'events', events, latenessMs: 0 }]);
  });

  it('indexes each store by its own times, and leaves out a time that is none', async () => {
    const [{ header }] = await buildBlocks([tick(-Infinity), tick(9), { ...tick(500), store: 'git' }, tick(4)], 0);
    expect(header.index).toEqual([
      { store: 'dav', from: 4, to: 9 },
      { store: 'git', from: 500, to: 500 },
    ]);
  });

  it('is small, however large the commit, and only the last has the cursor', async () => {
    const headers = (await buildBlocks(range(0, 5000).map(tick), 10, 'here')).map(({ header }) => header);
    expect(headers.map(({ first, count, cursor }) => [first, count, cursor])).toEqual([
      [10, 4096, undefined],
      [4106, 904, 'here'],
    ]);
  });

  it('from a newer spoor is named as such', async () => {
    const bytes = encodeBlocks(await buildBlocks([tick(1)], 0));
    bytes.writeUInt32BE(3, 8);
    bytes.writeUInt32BE(crc32(bytes.subarray(8)), 4);
    expect([...decodeBlocks(bytes)]).toEqual([{ damage: expect.stringContaining('newer spoor (format 3)') }]);
  });

  it('with a right checksum over a wrong content is refused', async () => {
    expect([...decodeBlocks(encodeFrame('SPJB', { header: { first: 'x' }, body: Buffer.alloc(0) }))]).toEqual([
      { damage: expect.stringContaining('not what spoor writes') },
    ]);
    const header = { first: 0, count: 1, index: [], loggedBytes: 0 };
    for (const events of [
      { rows: 2 ** 31, columns: {} },
      { rows: 1, columns: { path: { values: [{}] } } },
    ]) {
      const body = compress(JSON.stringify({ records: { rows: 1, columns: {} }, events, others: [] }));
      expect(() => unpackEntries({ header, body })).toThrow();
    }
  });
});

describe('a snapshot', () => {
  async function portionsIn(bytes, unwanted = undefined) {
    const portions = [];
    for await (const portion of decodeSnapshot(bytes).portions(unwanted)) portions.push(portion);
    return portions;
  }

  it('gives back any rows, less those whose keys are not wanted', async () => {
    const keys = fc.uniqueArray(fc.oneof(text, fc.constantFrom('a\0b', 'a",\n["b', '\\', '\ud800')), { maxLength: 8 });
    const roundTrip = fc.asyncProperty(keys, fc.constantFrom('', 'long '.repeat(100)), async (all, filling) => {
      const rows = all.map((key, index) => (index % 3 === 2 ? [key] : [key, { key, filling }]));
      const bytes = await encodeSnapshot(
        { entry: 0 },
        rows.map(([key, value]) => ({ table: 't', key, value })),
      );
      const unwanted = new Map([['t', new Set(all.filter((_, index) => index % 2 === 0))]]);
      const read = (await portionsIn(bytes, unwanted)).flatMap((portion) => portion.rows);
      expect(read).toEqual(rows.filter((_, index) => index % 2 === 1));
    });
    await fc.assert(roundTrip, { seed: 1 });
  });

  it('is refused if it is cut short, even between two frames', async () => {
    const bytes = await encodeSnapshot(
      { entry: 3 },
      ['a', 'b'].map((table) => ({ table, key: '', value: 1 })),
    );
    expect(await portionsIn(bytes)).toHaveLength(2);
    expect(() => decodeSnapshot(bytes.subarray(0, bytes.lastIndexOf('SPSN')))).toThrow('incomplete');
  });
});

// Written by the first release. They are never written again: every later one must open them.
describe('the samples of format 1', () => {
  it('give their entries and logged lines', async () => {
    const entries = await entriesIn(new DiskBlobStore(SAMPLES));
    expect(entries.map(({ kind }) => kind)).toEqual(['settings', 'control', ...Array(24).fill('events'), 'tick']);
    expect(entries[3]).toEqual({
      kind: 'events',
      latenessMs: 3000,
      origin: { stream: 'dav', offset: 2 },
      logged: expect.stringContaining('"MKCOL /shared/zzHELP_task3_need_the_unit_table/ HTTP/1.1" 201'),
      events: [
        expect.objectContaining({ time: Date.parse('2026-03-04T10:00:01Z'), op: 'mkdir', address: '192.0.2.10' }),
      ],
    });
  });

  it('are merged with blocks of format 2, and keep their lines', async () => {
    const [samples, blobs] = [new DiskBlobStore(SAMPLES), new MemoryBlobStore()];
    const { segments } = parseListing(await samples.list('engine'));
    for (const { name } of segments) await blobs.put('engine', name, await samples.read('engine', name));
    const old = await entriesIn(samples);
    const later = await putSegment(blobs, 'engine', await buildBlocks(old, old.length, undefined, UNRECORDED_VERSION));
    expect(await compact(blobs, 'engine', [...segments, later])).toHaveLength(1);
    expect(await entriesIn(blobs)).toEqual([...old, ...old]);
  });

  it('give their state, through a step of changes', async () => {
    const reader = await JournalReader.open(new DiskBlobStore(SAMPLES), 'engine', expect.unreachable);
    const { entry, cursor, chain, rows } = await reader.newestState(reader.files.snapshots);
    expect([entry, cursor, chain.map(({ step }) => step)]).toEqual([27, 'after 27', [0, 1]]);
    expect(rows.map(({ table }) => table)).toContain('correlate.incidents');
  });

  it('replay from the middle to their incident, under the settings that they hold', async () => {
    const { incidents, settings, gaps } = await openSlice(SAMPLES).replay({ from: Date.parse('2026-03-04T10:00:22Z') });
    expect({ alertAt: settings.alertAt, gaps }).toEqual({ alertAt: 'low', gaps: [] });
    expect(incidents).toMatchObject([{ id: 'inc_734c112e3e8df944', places: [{ store: 'dav', prefix: '/shared/' }] }]);
  });
});
