import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { MemoryBlobStore } from '../../src/adapters/blob-stores/memory.js';
import { compress, decodeFrames, decompress, encodeFrame } from '../../src/archive/formats/frame.js';
import { ArchivedHistory } from '../../src/archive/query/archived-history.js';
import { damage, damaged, edit, edited, place, unlessRefused } from './damage.js';
import { check } from './support.js';

const FOLDER = join(import.meta.dirname, '../archive/samples/engine');
const FILES = new Map(readdirSync(FOLDER).map((name) => [name, readFileSync(join(FOLDER, name))]));
const names = fc.constantFrom(...FILES.keys());

async function blobStoreWith(changed = {}) {
  const blobs = new MemoryBlobStore();
  for (const [name, bytes] of FILES) await blobs.put('engine', name, changed[name] ?? bytes);
  return blobs;
}

async function eventsOf(history) {
  const events = [];
  return { events, ...(await history.events({}, (event) => events.push(event))) };
}

/** The file with one value changed in one frame, under a checksum that is right. */
async function forged(bytes: Buffer, which: number, change) {
  const magic = bytes.toString('latin1', 0, 4);
  const frames = [...decodeFrames(magic, bytes, (frame) => frame)];
  const { header, body } = frames[which % frames.length];
  const split = body.length - (header.loggedBytes ?? 0);
  const next = edited({ header, ...(split > 0 && { json: JSON.parse(decompress(body.subarray(0, split))) }) }, change);
  const packed = split > 0 ? compress(JSON.stringify(next.json ?? null)) : Buffer.alloc(0);
  const frame = { header: next.header ?? null, body: Buffer.concat([packed, body.subarray(split)]) };
  return Buffer.concat(frames.with(which % frames.length, frame).map((each) => encodeFrame(magic, each)));
}

describe('blocks and snapshots', () => {
  it('that are damaged give only true events, and name a gap if any are lost', async () => {
    const whole = await eventsOf(new ArchivedHistory(await blobStoreWith()));
    const property = fc.asyncProperty(names, damage, async (name, how) => {
      const history = new ArchivedHistory(await blobStoreWith({ [name]: damaged(FILES.get(name), how) }));
      const { events, gaps } = await eventsOf(history);
      expect(whole.events).toEqual(expect.arrayContaining(events));
      expect(gaps.length > 0 || events.length === whole.events.length).toBe(true);
      await history.replay({});
      await history.verdicts();
    });
    await check(property, 25);
  });

  it('that a stranger forged are read or plainly refused', async () => {
    const property = fc.asyncProperty(names, place, edit, async (name, which, change) => {
      const blobs = await blobStoreWith({ [name]: await forged(FILES.get(name), which, change) });
      const history = new ArchivedHistory(blobs, true);
      for (const read of [() => eventsOf(history), () => history.replay({}), () => history.verdicts()]) {
        expect((await unlessRefused(read))?.gaps ?? []).toBeInstanceOf(Array);
      }
    });
    await check(property, 50);
  });
});
