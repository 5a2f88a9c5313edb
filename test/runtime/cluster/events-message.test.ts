import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { defaultSettings } from '../../../model/settings.js';
import { buildBlocks, unpackEntries } from '../../../src/archive/formats/block.js';
import { encodeFrame } from '../../../src/archive/formats/frame.js';
import { eventSchema } from '../../../src/runtime/cluster/messages/entry-schema.js';
import { decodeEvents, encodeEvents, isPacked } from '../../../src/runtime/cluster/messages/events-message.js';
import { journalOf } from '../../../src/simulator/journal.js';
import { simulate } from '../../../src/simulator/world.js';

const EVENT = { time: 0, store: 'dav', op: 'read', path: '/a', outcome: 'ok', source: 'dav.log', line: 1 };
const entryOf = (fields = {}) => ({ kind: 'events', latenessMs: 0, events: [{ ...EVENT, ...fields }] });
const many = (count) => Array.from({ length: count }, (_, line) => entryOf({ line }));
const encode = (entries, options = {}) => encodeEvents(entries, { mayPack: true, onTooLarge: expect.fail, ...options });
const roundTrip = async (entries) => decodeEvents((await encode(entries))[0]);
const sample = (name) => readFileSync(new URL(`samples/${name}`, import.meta.url));

it.each([true, false])('carries every entry of a simulated world unchanged (packed: %s)', async (mayPack) => {
  const entries = [{ kind: 'settings', settings: defaultSettings() }, ...journalOf(simulate(3, { size: 'small' }))];
  const values = await encode(entries, { mayPack, historical: true });
  const bodies = values.map((value) => decodeEvents(value).body);
  expect(isPacked(values[0])).toBe(mayPack);
  expect(bodies.flatMap((body) => body.entries)).toEqual(entries);
  expect(bodies.every(({ historical }) => historical)).toBe(true);
  expect(bodies[0].packed !== undefined).toBe(mayPack);
});

it('cuts what compresses badly into messages that any broker takes, and leaves out only what could never fit', async () => {
  const noise = (seed, outputLength) => createHash('shake128', { outputLength }).update(`${seed}`).digest('base64');
  const entries = Array.from({ length: 100 }, (_, line) => entryOf({ line, agent: noise(line, 12_000) }));
  const leftOut = [];
  const values = await encode([...entries, entryOf({ line: -1, agent: 'x'.repeat(8 * 2 ** 20) + noise(0, 2 ** 20) })], {
    onTooLarge: ({ events }) => leftOut.push(events[0].line),
  });
  expect(Math.max(...values.map(({ length }) => length))).toBeLessThan(2 ** 20);
  expect(values.flatMap((value) => decodeEvents(value).body.entries)).toEqual(entries);
  expect(leftOut).toEqual([-1]);
});

describe("a message's block", () => {
  it('goes into a journal as it came, numbered among other entries', async () => {
    const [before, sent, after] = [many(2), many(600), many(1)];
    const { packed } = (await roundTrip(sent)).body;
    const blocks = await buildBlocks([...before, packed, ...after], 10, 'end');
    expect(blocks.map(({ header }) => [header.first, header.cursor])).toEqual([
      [10, undefined],
      [12, undefined],
      [612, 'end'],
    ]);
    expect(blocks[1].body).toBe(packed.body);
    expect(blocks.flatMap((block) => unpackEntries(block))).toEqual([...before, ...sent, ...after]);
  });

  it('is packed again if the shard takes something else than it holds', async () => {
    const tick = { kind: 'tick', store: 'dav', time: 1 };
    const { entries, packed } = (await roundTrip([...many(600), { ...tick, unknown: true }])).body;
    expect([entries.at(-1), packed]).toEqual([tick, undefined]);
  });
});

describe('a packed message that cannot be read', () => {
  it('is any with an event that the schema refuses', async () => {
    for (const field of Object.keys(eventSchema.shape)) {
      for (const value of [undefined, '', 'a', '/a', 'a/', false, true, 0.5, 1e300]) {
        if (field === 'path' && typeof value !== 'string') continue;
        const { body } = await roundTrip([...many(32), entryOf({ [field]: value })]);
        const { success } = eventSchema.safeParse({ ...EVENT, [field]: value });
        expect(body !== undefined, `${field}: ${value}`).toBe(success);
      }
    }
  });

  it.each([
    [entryOf({ op: 'sing' }), 'entries.32.events.0.op'],
    [{ ...entryOf(), latenessMs: undefined }, 'entries.32.latenessMs'],
    [{ ...entryOf(), origin: { stream: 'a' } }, 'entries.32.origin'],
    [{ kind: 'tick', store: 'dav' }, 'entries.32.time'],
    [{ kind: 'control', record: { type: 'run.start', time: 0 } }, 'entries.32.record'],
    [{ kind: 'control', record: { type: 'heartbeat' } }, 'Invalid time'],
  ])('gives its reason: %j', async (entry, reason) => {
    expect((await roundTrip([...many(32), entry])).reason).toContain(reason);
  });

  it('is one that is damaged, empty or from a newer spoor', async () => {
    const [value] = await encode(many(32));
    const frameOf = (format) => encodeFrame('SPEV', { header: {}, body: Buffer.alloc(0) }, format);
    expect(decodeEvents(value.subarray(0, -1)).reason).toContain('damaged');
    expect(decodeEvents(frameOf(2)).reason).toBe('expected one block');
    expect(decodeEvents(frameOf(3)).reason).toContain('a newer spoor (format 3)');
  });
});

it('reads the same entries from the committed samples of both formats, which are never rewritten', () => {
  const lines = String(sample('1/events.jsonl')).trim().split('\n');
  const entries = lines.flatMap((line) => decodeEvents(Buffer.from(line)).body.entries);
  const { body } = decodeEvents(sample('2/events.bin'));
  expect(body).toEqual({ entries: [...entries, ...entries, ...entries], historical: true });
});
