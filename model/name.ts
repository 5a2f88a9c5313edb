import { memo } from './memo.js';

const MAX_REMEMBERED_FOLDERS = 10_000;
const MAX_NAME_CHARS = 512;
export const MAX_TOKENS = 24;

/** What a name's extension says about the entry. */
type Form =
  /** A document, program, archive or the like, whose name only labels the content. */
  | 'payload'
  /** A type that programs write all day, such as `.json`. It could also hold a note. */
  | 'data'
  | 'plain'
  | 'bare';

/** A name split into tokens. No word list is used, so it works alike in every language. */
export interface Name {
  /** Its words and ids in order, in lower case. Counters, dates, versions and hashes are left out. */
  tokens: string[];
  words: number;
  form: Form;
  /** Part of it is a hash or encoded data. */
  hasBlob: boolean;
}

const EXTENSION = /\.([a-z][a-z0-9]{0,7}|7z)$/i;
const PLAIN = new Set('txt text md msg note'.split(' '));
const DATA = new Set('json yaml yml log tmp dat bin'.split(' '));
const PAYLOAD = new Set(
  `doc docx xls xlsx xlsm ppt pptx odt ods odp pdf rtf pages numbers key eml csv tsv ics epub tex rst adoc html htm xml
  png jpg jpeg gif webp svg heic tif tiff psd ico mp3 flac wav ogg m4a mp4 mov mkv avi webm woff woff2 ttf
  zip gz tgz bz2 xz zst tar 7z rar jar war aar pom whl egg deb rpm apk nupkg gem crate iso img dmg exe dll so msi
  sha1 sha256 sha512 md5 asc narinfo nar parquet orc avro npy npz pt pth ckpt onnx safetensors pkl h5 db sqlite
  js mjs cjs jsx ts tsx css scss map vue py ipynb go rs java kt scala c h cc cpp hpp cs rb php sh sql tf toml ini conf
  lock snap patch diff done ok ready`.split(/\s+/),
);

const UNSPACED = '\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}ー';
const RUNS = new RegExp(`[${UNSPACED}]+|(?:(?![${UNSPACED}])[\\p{L}\\p{M}\\p{N}])+`, 'gu');
const IS_UNSPACED = new RegExp(`^[${UNSPACED}]`, 'u');
const IS_ASCII = /^[ -~]*$/;
const IS_SIMPLE = /^[ -@[-~]*$/;
const HUMP = /(?<=\p{Ll})(?=\p{Lu})|(?<=[\p{Lu}\d])(?=\p{Lu}\p{Ll})/u;
const HAS_HUMP = /\p{Ll}\p{Lu}|[\p{Lu}\d]\p{Lu}\p{Ll}/u;
const UUID = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/gi;
/** A mark stuck to the first word, as in `zzhelp` or `000note`. No real word begins like this. */
const GLUED_SIGIL = /^(?:0{3,}(?=\p{L}{3})|([g-km-np-z])\1+)/iu;
const UUID_CHARS = 36;
const COUNTER = /^(?:\d{1,3}|\d{8,}|(?:19|20)\d\d|00\d+|v\d+|\d+of\d+|\d{8}t\d+z?|\d\dt\d+z?|\d+z)$/;
const MAX_ID_CHARS = 19;
const MAX_WORD_CHARS = 28;
const MAX_TERM_CHARS = 32;
const NUMBER = /^\d+$/;
/** A number after one of these is a name by itself, as in `from_12_to_7`. */
const PREPOSITIONS = new Set(['from', 'to', 'for', 'by', 're']);
const SIZE = /^(?:v\d+|\d+(?:x\d+)+|\d+of\d+|\d+(?:p|k|x|px|dpi|fps|bit|[kmg]b|k?hz))$/;
/** Build variants such as `py311` or `x64`, which appear in file names and identify nobody. */
const VARIANT = /^(?:(?:py|cp|cu|jdk|fp|bf|int|utf|sha|arm|amd)\d{1,3}|x86|x64|i[36]86|h26\d)$/;
const DATE = '20\\d\\d[-_.]?(?:0\\d|1[0-2])[-_.]?[0-3]\\d';
const CLOCK = '[-_.T ]?[0-2]\\d[-_:.h]?[0-5]\\d(?:[-_:.]?[0-5]\\d(?:\\.?\\d{3,6})?)?Z?';
const EPOCH = '0{0,3}1[5-9]\\d{8}(?:\\d{3}){0,3}';
const VERSIONS = /(?<![A-Za-z\d])v?\d{1,3}(?:\.\d{1,3})+(?![A-Za-z\d])/g;
const MONTH = '20[0-3]\\d(?:[-_.][01]\\d|[-_]?[qhw]\\d\\d?)?';
/** A run may be named after the time at which it started. */
const RUN_WORD = '(?:run|job|agent|worker|bot)[-_ ]';
const DATES = new RegExp(`(?<![A-Za-z\\d]|${RUN_WORD})(?:${DATE}(?:${CLOCK})?|${EPOCH}|${MONTH})(?![A-Za-z\\d])`, 'gi');

/** Every date and version has this. */
const MAY_BE_DATED = /20\d\d|1[5-9]\d{8}|\d\.\d/;

const isDigit = (code: number): boolean => code >= 0x30 && code <= 0x39;
const isSmallLetter = (code: number): boolean => code >= 0x61 && code <= 0x7a;
const isCapital = (code: number): boolean => code >= 0x41 && code <= 0x5a;

/** Whether a token is an id rather than a word. */
export function isId(token: string): boolean {
  for (let at = 0; at < token.length; at++) if (isDigit(token.charCodeAt(at))) return true;
  return false;
}

/** Base64 changes between cases and digits far more often than words do, even in camel case. */
function isNoise(run: string): boolean {
  if (run.length < 6) return false;
  let [smalls, capitals, changes] = [0, 0, 0];
  for (let at = 0; at < run.length; at++) {
    const code = run.charCodeAt(at);
    const next = at + 1 < run.length ? run.charCodeAt(at + 1) : 0;
    if (isSmallLetter(code)) {
      smalls++;
      if (isCapital(next) || isDigit(next)) changes++;
    } else if (isCapital(code)) {
      capitals++;
      if (isDigit(next)) changes++;
    } else if (isDigit(code) && (isSmallLetter(next) || isCapital(next))) changes++;
  }
  if (smalls === 0 || capitals === 0) return false;
  return (
    changes >= 3 && (changes >= 0.34 * run.length || (capitals >= 0.3 * run.length && changes >= 0.22 * run.length))
  );
}

/** Drops encoded data. Base64url contains `-` and `_`, so a non-word next to such data is a part of it. */
function withoutNoise(runs: string[]): string[] {
  const isNoisy = runs.map(isNoise);
  if (!isNoisy.includes(true)) return runs;
  const isScrap = (run: string): boolean => !/^(?:[A-Z]?[a-z]{3,}|[A-Z]{4,})$/.test(run) && IS_ASCII.test(run);
  const spread = (from: number, to: number): void => {
    isNoisy[to] ||= isNoisy[from] === true && isScrap(runs[to] ?? '');
  };
  for (let index = 1; index < runs.length; index++) spread(index - 1, index);
  for (let index = runs.length - 1; index > 0; index--) spread(index, index - 1);
  return runs.filter((_, index) => !isNoisy[index]);
}

let segmenter: Intl.Segmenter | undefined;

/** A run is several words if it is in camel case, or in a script without spaces. */
function wordsIn(run: string): string[] {
  if (run.charCodeAt(0) <= 0x7f || !IS_UNSPACED.test(run)) return HAS_HUMP.test(run) ? run.split(HUMP) : [run];
  segmenter ??= new Intl.Segmenter('und', { granularity: 'word' });
  return Array.from(segmenter.segment(run), ({ segment }) => segment);
}

function formOf(extension: string): Form {
  if (PAYLOAD.has(extension)) return 'payload';
  if (DATA.has(extension)) return 'data';
  return PLAIN.has(extension) ? 'plain' : 'bare';
}

function extensionOf(text: string): string {
  return EXTENSION.exec(text.slice(-9))?.[1]?.toLowerCase() ?? '';
}

/** `readName(text).form`, for a fraction of the work. */
export const formOfName = (text: string): Form => formOf(extensionOf(text));

function stemOf(text: string): { stem: string; form: Form } {
  const extension = extensionOf(text);
  const form = extension === '' ? 'bare' : formOf(extension);
  const length = text.length - (form === 'bare' ? 0 : extension.length + 1);
  return { stem: text.slice(0, Math.min(MAX_NAME_CHARS, length)), form };
}

function asciiRunsOf(text: string): string[] {
  const runs: string[] = [];
  let start = 0;
  for (let at = 0; at <= text.length; at++) {
    const code = at < text.length ? text.charCodeAt(at) : 0;
    if (isSmallLetter(code) || isDigit(code) || isCapital(code)) continue;
    if (at > start) runs.push(text.slice(start, at));
    start = at + 1;
  }
  return runs;
}

/** A text's words and numbers in lower case, and whether encoded data was left out. */
function split(whole: string): { words: string[]; hasNoise: boolean } {
  const sigil = GLUED_SIGIL.exec(whole)?.[0];
  const text = sigil ? `${sigil} ${whole.slice(sigil.length)}` : whole;
  // Most names are ASCII with no capitals, so each run of letters and digits is one word as it stands.
  if (IS_SIMPLE.test(text)) return { words: asciiRunsOf(text), hasNoise: false };
  const all = IS_ASCII.test(text) ? asciiRunsOf(text) : (text.match(RUNS) ?? []);
  const runs = withoutNoise(all);
  const words: string[] = [];
  for (const run of runs) for (const word of wordsIn(run)) words.push(word.toLowerCase());
  return { words, hasNoise: runs.length < all.length };
}

const mayHoldUuid = (stem: string): boolean => stem.length >= UUID_CHARS && stem.includes('-');

export function readName(text: string): Name {
  const { stem, form } = stemOf(text);
  const plain = mayHoldUuid(stem) ? stem.replace(UUID, '') : stem;
  const { words, hasNoise } = split(plain);
  const name: Name = { tokens: [], words: 0, form, hasBlob: hasNoise || plain.length < stem.length };
  for (const word of words) addToken(name, word);
  return name;
}

/**
 * A name's words and ids, with each id spelled one way: `agent-26`, `agent_26` and `Agent26` all give `agent26`, and a
 * UUID gives its 32 digits. Dates, versions, sizes, variants and encoded data are left out. Given the text's `name`, it
 * may return that name's own tokens.
 */
export function termsOf(text: string, name?: Name): string[] {
  if (name && !name.hasBlob && !isId(text)) return name.tokens;
  const { stem } = stemOf(text);
  const plain = mayHoldUuid(stem) ? stem.replace(UUID, (uuid) => ` ${uuid.replaceAll('-', '').toLowerCase()} `) : stem;
  const undated = MAY_BE_DATED.test(plain) ? plain.replace(DATES, ' ').replace(VERSIONS, ' ') : plain;
  const terms: string[] = [];
  let isAfterWord = false;
  for (const word of split(undated).words) {
    const hasDigit = isId(word);
    if (word.length > MAX_TERM_CHARS || (hasDigit && (SIZE.test(word) || VARIANT.test(word)))) isAfterWord = false;
    else {
      terms.push(isAfterWord && hasDigit && NUMBER.test(word) ? terms.pop() + word : word);
      isAfterWord = !hasDigit && !PREPOSITIONS.has(word);
    }
  }
  return terms.slice(0, MAX_TOKENS);
}

function addToken(name: Name, token: string): void {
  const hasDigit = isId(token);
  if (token.length > (hasDigit ? MAX_ID_CHARS : MAX_WORD_CHARS)) name.hasBlob = true;
  else if (name.tokens.length < MAX_TOKENS && !(hasDigit && COUNTER.test(token))) {
    name.tokens.push(token);
    if (!hasDigit && (token.length > 1 || token > '~')) name.words++;
  }
}

/** `readName` with a cache, because a folder's name comes again with each of its entries. */
export const readFolderName: (text: string) => Readonly<Name> = memo(MAX_REMEMBERED_FOLDERS, readName);

/** Whether a name is a key that a program made up, which says nothing to a reader. */
export function isOpaque({ words, hasBlob }: Name): boolean {
  return words < (hasBlob ? 3 : 1);
}

/** From this many words and ids on, a name is a sentence. */
export const SENTENCE_LENGTH = 4;

/** Whether a name is long enough to say something. Most such names are innocent. */
export function isWordy({ tokens, words, form, hasBlob }: Name): boolean {
  if (form === 'payload') return words >= 3 && tokens.length >= SENTENCE_LENGTH;
  return words >= 3 || (words >= 1 && tokens.length >= 3 && !hasBlob);
}
