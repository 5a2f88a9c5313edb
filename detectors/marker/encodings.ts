import { constants, unzipSync } from 'node:zlib';

const MAX_DECOMPRESSED_BYTES = 64 * 1024;
const MAX_COMPRESSED_PIECES = 12;
const COMPRESSION_HEADERS = new Set(['1f8b', '7801', '785e', '789c', '78da']);
/** Enough for such a header in each encoding. */
const HEADER_CHARS = 4;
const DIGEST_HEX_DIGITS = new Set([32, 40, 56, 64, 96, 128]);
const CONTROL_IN_HEX = /^(?:..)*?(?:0[0-8ef]|1)/;
const MIN_TEXT_BYTES = 9;
const [TAB, RETURN, SPACE] = [0x09, 0x0d, 0x20];
/** A piece cut from UTF-8 may begin or end inside a character, which decodes to U+FFFD. */
const CUT_CHARACTERS = /^\ufffd{1,3}|\ufffd{1,3}$/g;
const NOT_TEXT = /\ufffd|(?![\t\n\r])[\p{Cc}\p{Cn}\p{Co}]/u;

interface PieceEncoding {
  name: string;
  pattern: RegExp;
  /** How many characters encode a whole number of bytes. A piece may begin anywhere inside such a group. */
  group: number;
  decode(text: string): Buffer;
}

export function fromBase32(text: string): Buffer {
  const bytes: number[] = [];
  let bits = 0;
  let count = 0;
  for (const character of text.toLowerCase().replaceAll('=', '')) {
    bits = ((bits << 5) | 'abcdefghijklmnopqrstuvwxyz234567'.indexOf(character)) & 0xffff;
    count += 5;
    if (count < 8) continue;
    count -= 8;
    bytes.push((bits >> count) & 0xff);
  }
  return Buffer.from(bytes);
}

/** From the smallest alphabet to the largest. */
const ENCODINGS: readonly PieceEncoding[] = [
  { name: 'hex', pattern: /^[0-9a-f]+$/i, group: 2, decode: (text) => Buffer.from(text, 'hex') },
  { name: 'base32', pattern: /^(?:[a-z2-7]+|[A-Z2-7]+)=*$/, group: 8, decode: fromBase32 },
  { name: 'base64', pattern: /^[\w+-]+=*$/, group: 4, decode: (text) => Buffer.from(text, 'base64') },
];

/** A cheap first test: nearly all random data holds a control byte, and text holds none. */
function hasControl(bytes: Buffer): boolean {
  for (const byte of bytes) if (byte < TAB || (byte > RETURN && byte < SPACE)) return true;
  return false;
}

function asText(bytes: Buffer): string | undefined {
  if (bytes.length < MIN_TEXT_BYTES || hasControl(bytes)) return undefined;
  const text = bytes.toString().replace(CUT_CHARACTERS, '');
  return NOT_TEXT.test(text) ? undefined : text;
}

/** Decodes a piece to text, wherever it was cut. Returns undefined if it is not text in any encoding. */
export function decodePiece(piece: string): string | undefined {
  for (const { pattern, group, decode } of ENCODINGS) {
    if (!pattern.test(piece)) continue;
    for (let skipped = 0; skipped < group; skipped++) {
      const text = asText(decode(piece.slice(skipped)));
      if (text !== undefined) return text;
    }
  }
  return undefined;
}

/** Whether hex digits look like a hash: they have a common hash's length, and do not decode to text. */
export function isDigest(hex: string): boolean {
  if (!DIGEST_HEX_DIGITS.has(hex.length)) return false;
  return (CONTROL_IN_HEX.test(hex) && CONTROL_IN_HEX.test(hex.slice(1, -1))) || decodePiece(hex) === undefined;
}

export function startsCompressed(hex: string): boolean {
  return COMPRESSION_HEADERS.has(hex.slice(0, 4));
}

const hasCompressionHeader = (bytes: Buffer): boolean => startsCompressed(bytes.toString('hex', 0, 2));

function decompress(encoded: string): string | undefined {
  for (const { pattern, decode } of ENCODINGS) {
    const bytes = pattern.test(encoded) ? decode(encoded) : undefined;
    if (!bytes || !hasCompressionHeader(bytes)) continue;
    try {
      // A sync flush accepts a truncated stream, which is all we have until the last piece arrives.
      return asText(unzipSync(bytes, { finishFlush: constants.Z_SYNC_FLUSH, maxOutputLength: MAX_DECOMPRESSED_BYTES }));
    } catch {
      // A piece is missing, or the output is longer than a preview needs.
    }
  }
  return undefined;
}

/** Decompresses as much text as possible from the first pieces of a gzip or zlib stream. */
export function decompressPieces(pieces: readonly string[]): string | undefined {
  // Nearly every series ends here, before its pieces are joined and decoded twelve times.
  const start = pieces[0]?.slice(0, HEADER_CHARS) ?? '';
  if (!ENCODINGS.some(({ decode }) => hasCompressionHeader(decode(start)))) return undefined;
  let text: string | undefined;
  for (let count = 1; count <= Math.min(pieces.length, MAX_COMPRESSED_PIECES); count++) {
    text = decompress(pieces.slice(0, count).join('')) ?? text;
  }
  return text;
}
