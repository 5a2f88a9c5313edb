import { promisify } from 'node:util';
import zlib from 'node:zlib';

/** Byte offsets of the big-endian 32-bit fields that follow the magic. The checksum covers all that comes after it. */
const OFFSETS = { checksum: 4, format: 8, headerBytes: 12, bodyBytes: 16, header: 20 } as const;

/** On Node.js 20, Brotli at this level compresses logs better than deflate's fastest level, in half the time. */
const COMPRESSION = { params: { [zlib.constants.BROTLI_PARAM_QUALITY]: 1 } };
/** Guards against a decompression bomb, as a file may come from a stranger's bundle. */
const MAX_DECOMPRESSED_BYTES = 256 * 2 ** 20;
/** Limits the search for the next intact frame, as each match of the magic costs a checksum. */
const MAX_FALSE_STARTS = 64;

/** Every archive file is a sequence of frames. A frame is a JSON header and a body under one checksum. */
export interface Frame {
  header: unknown;
  body: Buffer;
}

/** Describes a part of a file that cannot be read. */
export interface Damage {
  damage: string;
}

/** Blocks the event loop, and takes half the processor time of the thread pool. */
export function compress(text: string): Buffer {
  return zlib.brotliCompressSync(text, COMPRESSION);
}

function decompressionOptions({ length }: Buffer): zlib.BrotliOptions {
  const chunkSize = Math.max(zlib.constants.Z_DEFAULT_CHUNK, Math.min(16 * length, 2 ** 21));
  return { maxOutputLength: MAX_DECOMPRESSED_BYTES, chunkSize };
}

export function decompress(bytes: Buffer): string {
  return zlib.brotliDecompressSync(bytes, decompressionOptions(bytes)).toString();
}

/** Starts decompressing in the thread pool. The promise may be left unawaited without an unhandled rejection. */
export function decompressAhead(bytes: Buffer): Promise<Buffer> {
  const pending = promisify(zlib.brotliDecompress)(bytes, decompressionOptions(bytes));
  pending.catch(() => {});
  return pending;
}

export function encodeFrame(magic: string, frame: Frame, format = 1): Buffer {
  const header = Buffer.from(JSON.stringify(frame.header));
  const bytes = Buffer.concat([
    Buffer.from(magic),
    Buffer.alloc(OFFSETS.header - OFFSETS.checksum),
    header,
    frame.body,
  ]);
  bytes.writeUInt32BE(format, OFFSETS.format);
  bytes.writeUInt32BE(header.length, OFFSETS.headerBytes);
  bytes.writeUInt32BE(frame.body.length, OFFSETS.bodyBytes);
  bytes.writeUInt32BE(zlib.crc32(bytes.subarray(OFFSETS.format)), OFFSETS.checksum);
  return bytes;
}

/** Yields `read(frame)` for each frame. For a damaged part it yields a `Damage`, and resumes at the next frame. */
export function* decodeFrames<Item>(
  magic: string,
  bytes: Buffer,
  read: (frame: Frame) => Item,
  newestFormat = 1,
): Generator<Item | Damage> {
  for (let start = 0; start < bytes.length; ) {
    const length = intactLength(magic, bytes.subarray(start));
    const end = length === undefined ? nextIntact(magic, bytes, start) : start + length;
    const place = `bytes ${start} to ${end}`;
    if (length === undefined) yield { damage: `${place} are damaged` };
    else yield decode(bytes.subarray(start, end), place, read, newestFormat);
    start = end;
  }
}

function decode<Item>(bytes: Buffer, place: string, read: (frame: Frame) => Item, newestFormat: number): Item | Damage {
  const format = bytes.readUInt32BE(OFFSETS.format);
  if (format > newestFormat) return { damage: `${place} were written by a newer spoor (format ${format})` };
  const body = OFFSETS.header + bytes.readUInt32BE(OFFSETS.headerBytes);
  try {
    return read({ header: JSON.parse(bytes.toString('utf8', OFFSETS.header, body)), body: bytes.subarray(body) });
  } catch {
    return { damage: `${place} are not what spoor writes` };
  }
}

function intactLength(magic: string, bytes: Buffer): number | undefined {
  if (bytes.length < OFFSETS.header || bytes.toString('latin1', 0, OFFSETS.checksum) !== magic) return undefined;
  const length = OFFSETS.header + bytes.readUInt32BE(OFFSETS.headerBytes) + bytes.readUInt32BE(OFFSETS.bodyBytes);
  const isIntact =
    length <= bytes.length &&
    zlib.crc32(bytes.subarray(OFFSETS.format, length)) === bytes.readUInt32BE(OFFSETS.checksum);
  return isIntact ? length : undefined;
}

function nextIntact(magic: string, bytes: Buffer, after: number): number {
  let start = after;
  for (let tries = 0; tries < MAX_FALSE_STARTS; tries++) {
    start = bytes.indexOf(magic, start + 1);
    if (start < 0) break;
    if (intactLength(magic, bytes.subarray(start)) !== undefined) return start;
  }
  return bytes.length;
}
