import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { z } from 'zod';
import { DETECTORS_VERSION, UNRECORDED_VERSION } from '../../../model/detectors-version.js';
import { type ArchivedEntry, decodeEntries, encodeEntries } from './entries.js';
import { compressSync, type Damage, decodeFrames, decompress, encodeFrame } from './frame.js';

const MAGIC = 'SPJB';
/** Format 1 never cuts a path out of a line, so each of its blocks is also one of format 2. */
const FORMAT = 2;
/** A block is encoded and decoded without yielding to the event loop, so it must be small. */
const MAX_ENTRIES = 4096;
const MAX_CHARS = 4 * 2 ** 20;
/** The limit of a Date. A later time is in no window, and would not fit in a file name. */
const LATEST_TIME = 8.64e15;

/** What a reader needs in order to skip a block without unpacking it. */
const headerSchema = z.object({
  /** The number of its first entry. A journal's entries are numbered from 0. */
  first: z.int().min(0),
  count: z.int().min(1),
  /** The range of event times for each store, in epoch milliseconds. Control records are under no store. */
  index: z.array(z.object({ store: z.string().optional(), from: z.number(), to: z.number() })),
  /** The writer's position in its input after the block's last entry. */
  cursor: z.string().optional(),
  /** The version of the detectors that judged its entries. */
  detectorsVersion: z.int().min(1).default(UNRECORDED_VERSION),
  /** The length of the body's second part, which holds the remainders of the logged lines. */
  loggedBytes: z.int().min(0),
});
type BlockHeader = z.output<typeof headerSchema>;
export interface Block {
  header: BlockHeader;
  body: Buffer;
}

export function blockEnd({ header }: Block): number {
  return header.first + header.count;
}

function buildIndex(entries: readonly ArchivedEntry[]): BlockHeader['index'] {
  const index = new Map<string | undefined, BlockHeader['index'][number]>();
  let range: BlockHeader['index'][number] | undefined;
  const cover = (store: string | undefined, time: number): void => {
    if (!Number.isFinite(time) || Math.abs(time) > LATEST_TIME) return;
    if (!range || range.store !== store) {
      range = index.get(store) ?? { store, from: time, to: time };
      index.set(store, range);
    }
    if (time < range.from) range.from = time;
    if (time > range.to) range.to = time;
  };
  for (const entry of entries) {
    if (entry.kind === 'events') for (const { store, time } of entry.events) cover(store, time);
    else if (entry.kind === 'control') cover(undefined, entry.record.time);
    else if (entry.kind === 'tick') cover(entry.store, entry.time);
  }
  return [...index.values()];
}

function* splitForBlocks(entries: readonly ArchivedEntry[]): Generator<ArchivedEntry[]> {
  let [start, chars] = [0, 0];
  for (let end = 1; end <= entries.length; end++) {
    const entry = entries[end - 1] as ArchivedEntry;
    if (entry.kind === 'events') {
      chars += entry.logged?.length ?? 0;
      for (const { path, text } of entry.events) chars += path.length + (text?.length ?? 0);
    }
    if (end - start < MAX_ENTRIES && chars < MAX_CHARS && end < entries.length) continue;
    yield entries.slice(start, end);
    [start, chars] = [end, 0];
  }
}

/** Packs one commit's entries, numbered from `first`, into blocks. Only the last block carries the cursor. */
export async function buildBlocks(
  entries: readonly ArchivedEntry[],
  first: number,
  cursor?: string,
  detectorsVersion = DETECTORS_VERSION,
): Promise<Block[]> {
  const blocks: Block[] = [];
  let next = first;
  for (const portion of splitForBlocks(entries)) {
    if (blocks.length > 0) await yieldToEventLoop();
    const { json, logged } = encodeEntries(portion);
    const [body, lines] = [compressSync(json), compressSync(logged)];
    const header: BlockHeader = {
      first: next,
      count: portion.length,
      index: buildIndex(portion),
      detectorsVersion,
      loggedBytes: lines.length,
    };
    next += portion.length;
    if (next === first + entries.length) header.cursor = cursor;
    blocks.push({ header, body: Buffer.concat([body, lines]) });
  }
  return blocks;
}

/** The block's entries from number `from` on. Throws if the body does not match the header. */
export function unpackEntries({ header, body }: Block, { from = 0, withLogged = false } = {}): ArchivedEntry[] {
  const split = body.length - header.loggedBytes;
  const logged = withLogged ? decompress(body.subarray(split)) : undefined;
  const entries = decodeEntries(decompress(body.subarray(0, split)), logged);
  if (entries.length !== header.count) throw new Error('its count is wrong');
  return from > header.first ? entries.slice(from - header.first) : entries;
}

export function encodeBlocks(blocks: readonly Block[]): Buffer {
  return Buffer.concat(blocks.map((block) => encodeFrame(MAGIC, block, FORMAT)));
}

export function decodeBlocks(bytes: Buffer): Generator<Block | Damage> {
  return decodeFrames(MAGIC, bytes, ({ header, body }) => ({ header: headerSchema.parse(header), body }), FORMAT);
}
