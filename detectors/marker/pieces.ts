import type { Act } from '../../model/act.js';
import type { ShardContext, Watcher } from '../../model/detector.js';
import { ellipsize } from '../../model/escape.js';
import { targetOf } from '../../model/event.js';
import type { Sign } from '../../model/finding.js';
import { hashText, placeHash, shortHash } from '../../model/hash.js';
import { isWordy, readName } from '../../model/name.js';
import { asEntry } from '../../model/path.js';
import { maskSecrets } from '../../model/secrets.js';
import { DAY_MS } from '../../model/time.js';
import { counted } from '../../model/wording.js';
import { distinctCount, shareWhere } from '../common/counting.js';
import type { KeyedEvidence } from '../common/evidence-window.js';
import { FolderAggregator, type FolderRule } from '../common/folder-aggregator.js';
import { attachedText, leavesName, mayLeaveName, supersedesRequest } from '../common/left-names.js';
import { decodePiece, decompressPieces, isDigest, startsCompressed } from './encodings.js';

const PIECES: Sign = {
  detector: 'marker',
  name: 'encoded-pieces',
  kind: 'names',
  headline: 'File carried in names',
  usual: 'Content goes in the body of a request. Encoded names are keys, each complete in itself.',
  innocent: 'A tool numbers its outputs and encodes a long key in each name.',
};

const MAX_PATH_CHARS = 1024;
const MAX_COMPRESSED_STARTS = 50_000;
const MAX_PREVIEW_CHARS = 400;
const MIN_PAYLOAD_CHARS = 14;
/** Data that does not decode to text could be hashes, so its pieces must be longer, and twice as many are needed. */
const BINARY = { shortestChars: 48, longChars: 130, factor: 2 };
const HASH_LENGTHS = new Set([52, 56, 64, 86, 88, 96, 103, 128]);

const LONG_RUN = /[A-Za-z0-9]{14}/;
const ONLY_LONG_RUN =
  /^(?:[A-Za-z0-9]{0,13}[^A-Za-z0-9]){0,8}([0-9a-f]{32,128})(?:[^A-Za-z0-9][A-Za-z0-9]{0,13}){0,8}$/;
const NUMBERED = /(?:^|[^A-Za-z0-9])[A-Za-z]{0,5}\d{1,8}(?:of\d{1,8})?(?:$|[^A-Za-z0-9])/;
/** In `file_0_3_DATA`, the `3_` would pass for base64url, but it belongs to the label. */
const LEADING_NUMBER = /^\d{1,2}[-_]/;
/**
 * What may follow the payload: a number, an extension, or both, as in `DATA.3of9.txt`. A word before the number is
 * cased as words are, since base64url itself may end in `_ZmXU1`.
 */
const TAIL =
  /(?:[-_.~/](?:[a-z]{0,5}|[A-Z][a-z]{0,4}|[A-Z]{2,5})\d{1,8}(?:(?:of|-of-|_of_)\d{1,8})?)?(?:\.[a-z][a-z0-9]{0,4})?$/;
const MAX_TAIL_CHARS = 32;
const STARTS = /(?<![A-Za-z0-9+=])[\w+-]/g;
const HEX = /^[0-9a-f]+$/;
const NUMBER = /\d+/g;
const MAX_STARTS = 12;

interface Piece extends KeyedEvidence {
  /** The path with `*` for the payload and `#` for each number: `/tmp/msg_#of#_*`. `numbers` holds those numbers. */
  stem: string;
  numbers: number[];
  payload: string;
  text?: string;
}

const isWords = (payload: string): boolean => !HEX.test(payload) && isWordy(readName(payload));

function startsIn(body: string): number[] {
  const starts: number[] = [];
  STARTS.lastIndex = 0;
  while (starts.length < MAX_STARTS && STARTS.test(body)) starts.push(STARTS.lastIndex - 1);
  return starts;
}

/**
 * Splits `msg_2of9_DATA` into the label `msg_2of9_*` and the payload `DATA`. The payload is the longest part that
 * decodes to text, or else the longest that looks encoded.
 */
function splitName(name: string): { label: string; payload: string; text?: string } | undefined {
  const tail = TAIL.exec(name.slice(-MAX_TAIL_CHARS))?.[0] ?? '';
  const body = name.slice(0, name.length - tail.length);
  const candidates: { label: string; payload: string }[] = [];
  for (const start of startsIn(body)) {
    if (body.length - start < MIN_PAYLOAD_CHARS) break;
    const label = `${body.slice(0, start)}*${tail}`;
    const payload = body.slice(start);
    if (NUMBERED.test(label) && !LEADING_NUMBER.test(payload)) candidates.push({ label, payload });
  }
  for (const { label, payload } of candidates) {
    const text = decodePiece(payload);
    if (text !== undefined) return { label, payload, text };
  }
  return candidates.find(({ payload }) => /^[A-Za-z0-9]{5}[\w+-]+=*$/.test(payload) && !isWords(payload));
}

/** The pieces whose labels differ from the last one's in just one number, sorted by that number if none repeats. */
function seriesOf(pieces: readonly Piece[]): Piece[] {
  const last = pieces.at(-1) as Piece;
  const { numbers } = last;
  const sameStem = pieces.filter(({ stem }) => stem === last.stem);
  const series = numbers.map((own, place) => {
    const placeOf = (piece: Piece): number => piece.numbers[place] ?? 0;
    const members = sameStem
      .filter((piece) => piece.numbers.every((number, index) => index === place || number === numbers[index]))
      .filter((piece) => Math.abs(placeOf(piece) - own) <= 2 * sameStem.length)
      .sort((a, b) => placeOf(a) - placeOf(b));
    return distinctCount(members, placeOf) === members.length ? members : [];
  });
  return series.reduce((longest, each) => (each.length > longest.length ? each : longest), []);
}

function piecesRule({ tuning }: ShardContext<'marker'>): FolderRule<Piece> {
  return {
    sign: PIECES,
    evaluate(pieces, { store }) {
      const series = seriesOf(pieces);
      const payloads = series.map(({ payload }) => payload);
      const minPieces = tuning(store).pieces;
      if (new Set(payloads).size < minPieces) return undefined;

      const texts = series.flatMap(({ text }) => text ?? []);
      // Encoded keys such as URLs all begin alike. The pieces of one text do not.
      if (texts.length >= minPieces && distinctCount(texts, (text) => text.slice(0, 4)) <= texts.length / 2)
        return undefined;
      const text =
        texts.length >= minPieces ? (decodePiece(payloads.join('')) ?? texts.join('')) : decompressPieces(payloads);
      const data = series.filter(
        ({ payload }) => payload.length >= BINARY.shortestChars && !HASH_LENGTHS.has(payload.length),
      );
      if (text === undefined && data.length < BINARY.factor * minPieces) return undefined;
      const isAllInName = ({ event, payload }: Piece): boolean =>
        event.op === 'mkdir' || event.bytes === 0 || payload.length >= BINARY.longChars;
      const isBulk = shareWhere(data, isAllInName) > 0.5;
      const what =
        text === undefined ? `${counted(payloads.join('').length, 'character')} of encoded data` : 'one text';
      return {
        severity: text !== undefined || isBulk ? 'medium' : 'low',
        observed: `${series[0]?.actor.id} left ${counted(series.length, 'numbered name')} that together hold ${what}.`,
        witnesses: series,
        preview: text === undefined ? undefined : ellipsize(maskSecrets(text), MAX_PREVIEW_CHARS),
      };
    },
  };
}

/**
 * Looks for a file sent as numbered, encoded names, such as `msg_1of9_S25lYWQgdGhl…` and `msg_2of9_IGRvdWdo…`. Three
 * pieces that decode to text alert, even from one actor, and the finding shows the decoded text.
 */
export function watchPieces(context: ShardContext<'marker'>): Watcher {
  const aggregator = new FolderAggregator(context, 'pieces', piecesRule(context));
  /** When each actor last left the first piece of a compressed stream in a folder. */
  const compressedAt = context.tables.openByHash<number>('packed-starts', MAX_COMPRESSED_STARTS);

  /** A cache is full of hashes. A hash counts as a piece only if its writer recently began a compressed stream here. */
  function isMereDigest({ event, actor, folder }: Act, carrier: string): boolean {
    const run = ONLY_LONG_RUN.exec(carrier)?.[1];
    if (run === undefined || !isDigest(run)) return false;
    const key = hashText(actor.id, placeHash(event.store, folder));
    if (startsCompressed(run)) compressedAt.set(key, event.time);
    return event.time - (compressedAt.get(key) ?? Number.NEGATIVE_INFINITY) > DAY_MS;
  }

  /**
   * The text that may hold a piece: the path below the folder (a piece may be a folder's name), or the attached text.
   */
  function carrierOf(act: Act): string | undefined {
    const mayBePiece = (name: string): boolean =>
      name.length <= MAX_PATH_CHARS && LONG_RUN.test(name) && NUMBERED.test(name);
    const [name, text] = [asEntry(targetOf(act.event)).slice(act.folder.length), attachedText(act)];
    if (mayBePiece(name)) return mayBePiece(act.entry.text) ? act.entry.path.slice(act.folder.length) : name;
    return text !== undefined && mayBePiece(text) ? text : undefined;
  }

  function watch(act: Act): void {
    const carrier = leavesName(act, context.findings) ? carrierOf(act) : undefined;
    if (carrier === undefined) return;
    const { event, actor, folder } = act;
    const piece = isMereDigest(act, carrier) ? undefined : splitName(carrier);
    if (!piece) return;
    const { payload, text } = piece;
    const label = folder + piece.label;
    const numbers = label.match(NUMBER)?.map((digits) => Math.min(Number(digits), Number.MAX_VALUE)) ?? [];
    const [key, stem] = [shortHash(folder + carrier), label.replace(NUMBER, '#')];
    const item = { event, actor, folder, key, stem, numbers, payload, text };
    aggregator.add(act, item, context.tuning(event.store).window, supersedesRequest(act));
  }

  return { wants: (kind) => mayLeaveName(kind) && !kind.isRevised, watch };
}
