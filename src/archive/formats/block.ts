import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { z } from 'zod';
import { DETECTORS_VERSION, UNRECORDED_VERSION } from '../../../model/detectors-version.js';
import { type ArchivedEntry, decodeEntries, encodeEntries } from './entries.js';
import { compress, type Damage, decodeFrames, decompress, encodeFrame } from './frame.js';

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

/** Entries that are packed already, and need only their numbers. */
export interface Packed extends Pick<BlockHeader, 'count' | 'index' | 'loggedBytes'> {
  kind: 'packed';
  body: Buffer;
}

/** Lets a block from elsewhere go into a journal as it is. `entries` are those that it unpacks to. */
export function asPacked({ header, body }: Block, entries: readonly ArchivedEntry[]): Packed {
  return { kind: 'packed', count: entries.length, index: buildIndex(entries), loggedBytes: header.loggedBytes, body };
}

function pack(entries: readonly ArchivedEntry[]): Packed {
  const { json, logged } = encodeEntries(entries);
  const lines = compress(logged);
  const body = Buffer.concat([compress(json), lines]);
  return { kind: 'packed', count: entries.length, index: buildIndex(entries), loggedBytes: lines.length, body };
}

function* packEach(items: readonly (ArchivedEntry | Packed)[]): Generator<Packed> {
  const portion: ArchivedEntry[] = [];
  let chars = 0;
  for (const item of items) {
    if (portion.length > 0 && (item.kind === 'packed' || portion.length >= MAX_ENTRIES || chars >= MAX_CHARS)) {
      yield pack(portion.splice(0));
      chars = 0;
    }
    if (item.kind === 'packed') yield item;
    else portion.push(item);
    if (item.kind !== 'events') continue;
    chars += item.logged?.length ?? 0;
    for (const { path, text } of item.events) chars += path.length + (text?.length ?? 0);
  }
  if (portion.length > 0) yield pack(portion);
}

/** Packs one commit's entries, numbered from `first`, into blocks. Only the last block carries the cursor. */
export async function buildBlocks(
  entries: readonly (ArchivedEntry | Packed)[],
  first: number,
  cursor?: string,
  detectorsVersion = DETECTORS_VERSION,
): Promise<Block[]> {
  const blocks: Block[] = [];
  let next = first;
  for (const { count, index, loggedBytes, body } of packEach(entries)) {
    if (blocks.length > 0) await yieldToEventLoop();
    blocks.push({ header: { first: next, count, index, detectorsVersion, loggedBytes }, body });
    next += count;
  }
  const last = blocks.at(-1);
  if (last) last.header.cursor = cursor;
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
