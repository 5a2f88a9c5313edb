import { readName } from '../../model/name.js';
import { nameOf, parentOf } from '../../model/path.js';

/** A path with no long run and no capital has no hash in it. */
const MAY_HOLD_HASH = /(?:^|[^a-z0-9])[a-z0-9]{16}|[A-Z]/;
const LONG_RUNS = /[A-Za-z0-9]{16,}/g;
const HEX = /^[0-9a-f]+$/i;
/** Base64url contains `-` and `_` too, but has many more capitals than a name with a UUID or a time in it. */
const MAY_BE_BASE64 = /^(?:[^A-Z]*[A-Z]){6}/;
const DASHED_UUID = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/gi;
/** A random UUID without its dashes, or a ULID. One MD5 hash in 64 has the first shape too. */
const BARE_ID = /^(?:[0-9a-f]{12}4[0-9a-f]{3}[89ab][0-9a-f]{15}|01[0-9A-HJKMNP-TV-Z]{24})\.(?:json|md|txt)$/;
const DIGIT_THEN_LETTER = /\d[A-Za-z]/g;
const MIN_ENCODED_CHARS = 24;
/** A folder needs 40 hex digits to count as a hash. With fewer, it could be a run's own, named by its UUID. */
const DIGEST_FOLDER = /[0-9a-f]{40}/;
const MIN_SENTENCE_WORDS = 3;

const changesIn = (text: string): number => text.match(DIGIT_THEN_LETTER)?.length ?? 0;

function isDigest(run: string): boolean {
  return HEX.test(run)
    ? /[a-f]/i.test(run) || run.length >= 30
    : run.length >= MIN_ENCODED_CHARS && changesIn(run) >= 2;
}

const isBase64 = (text: string): boolean =>
  MAY_BE_BASE64.test(text) && /[a-z]/.test(text) && readName(text.replace(DASHED_UUID, '')).hasBlob;

/**
 * Whether an entry is named by a hash, as in a build cache or a backup. Whoever asks for such a name already knows the
 * content, so it carries no message. Counters, dates and UUIDs do not count, since notes have such names too.
 */
export function isHashNamed(path: string): boolean {
  if (!MAY_HOLD_HASH.test(path)) return false;
  const text = nameOf(path);
  if (BARE_ID.test(text)) return false;
  const hasDigest = text.match(LONG_RUNS)?.some(isDigest) || isBase64(text);
  if (!hasDigest) return DIGEST_FOLDER.test(parentOf(path)) && readName(text).form !== 'plain';
  const { form, words } = readName(text);
  return form === 'payload' || words < (form === 'plain' ? 1 : MIN_SENTENCE_WORDS);
}
