import { promisify } from 'node:util';
import { gunzip, gunzipSync } from 'node:zlib';
import { unzstdWhole } from '../../../collectors/sources/unzstd.js';
import { messageOf } from '../../../model/errors.js';

const MAX_INFLATED_BYTES = 256 * 2 ** 20;
/** A smaller gzip batch is inflated synchronously, because the thread pool would cost more than the work. */
const SMALL_GZIP_BYTES = 128 * 1024;

/** The Java client frames snappy as the xerial library does: this magic, two version numbers, then sized blocks. */
const XERIAL_MAGIC = Buffer.from('\x82SNAPPY\0', 'latin1');
const XERIAL_HEADER_BYTES = 16;

const LZ4_FLAGS = { blockChecksum: 0x10, contentSize: 0x08, dictionary: 0x01 };
const LZ4_MAX_EXPANSION = 255;

/** Each loads its library at the first batch, and throws a RangeError where the content may be over `maxBytes`. */
const DECOMPRESSORS = {
  gzip: ungzip,
  snappy: unsnappy,
  lz4: unlz4,
  zstd: unzstdWhole,
};

export type Codec = keyof typeof DECOMPRESSORS;

/** The records of one compressed batch. A failure's message names the codec. */
export async function decompressBatch(codec: Codec, batch: Buffer, maxBytes = MAX_INFLATED_BYTES): Promise<Buffer> {
  try {
    return await DECOMPRESSORS[codec](batch, maxBytes);
  } catch (error) {
    const fault =
      error instanceof RangeError
        ? `inflates to over ${maxBytes / 2 ** 20} MiB; have the producer send smaller batches`
        : `cannot be decompressed: ${messageOf(error)}`;
    throw new Error(`it holds a ${codec} batch that ${fault}`);
  }
}

async function ungzip(batch: Buffer, maxOutputLength: number): Promise<Buffer> {
  if (batch.length < SMALL_GZIP_BYTES) return gunzipSync(batch, { maxOutputLength });
  return promisify(gunzip)(batch, { maxOutputLength });
}

async function unsnappy(batch: Buffer, maxBytes: number): Promise<Buffer> {
  const { default: snappy } = await import('snappyjs');
  let room = maxBytes;
  const parts = snappyBlocksOf(batch).map((block) => {
    room -= snappyLengthOf(block);
    if (room < 0) throw new RangeError();
    return snappy.uncompress(block);
  });
  return Buffer.concat(parts);
}

/** Other clients, such as librdkafka, send one bare block. */
function snappyBlocksOf(batch: Buffer): Buffer[] {
  if (!batch.subarray(0, XERIAL_MAGIC.length).equals(XERIAL_MAGIC)) return [batch];
  const blocks: Buffer[] = [];
  for (let at = XERIAL_HEADER_BYTES; at < batch.length; ) {
    const end = at + 4 <= batch.length ? at + 4 + batch.readUInt32BE(at) : Number.POSITIVE_INFINITY;
    if (end > batch.length) throw new Error('it is cut off');
    blocks.push(batch.subarray(at + 4, end));
    at = end;
  }
  return blocks;
}

/** A block begins with its content's length, seven bits to a byte. */
function snappyLengthOf(block: Buffer): number {
  let length = 0;
  for (const [at, byte] of block.subarray(0, 5).entries()) {
    length += (byte & 0x7f) * 128 ** at;
    if (byte < 0x80) break;
  }
  return length;
}

async function unlz4(batch: Buffer, maxBytes: number): Promise<Buffer> {
  if (lz4BoundOf(batch) > maxBytes) throw new RangeError();
  const { decompressFrame } = await import('lz4-napi');
  return decompressFrame(batch);
}

/** The most that a frame can inflate to, going by its blocks' headers. The library takes no limit. */
function lz4BoundOf(frame: Buffer): number {
  const [flags = 0, blockCode = 0] = frame.subarray(4);
  const maxBlockBytes = 256 * 4 ** ((blockCode >> 4) & 7);
  let at = 7 + (flags & LZ4_FLAGS.contentSize ? 8 : 0) + (flags & LZ4_FLAGS.dictionary ? 4 : 0);
  for (let bound = 0; at + 4 <= frame.length; ) {
    const blockBytes = frame.readUInt32LE(at) & 0x7fffffff;
    if (blockBytes === 0) return bound;
    bound += Math.min(maxBlockBytes, blockBytes * LZ4_MAX_EXPANSION);
    at += 4 + blockBytes + (flags & LZ4_FLAGS.blockChecksum ? 4 : 0);
  }
  throw new Error('it is cut off');
}
