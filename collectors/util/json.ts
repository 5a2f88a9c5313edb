import { ellipsize } from '../../model/escape.js';
import { type JsonObject, Unreadable } from '../../model/format.js';
import { maskSecrets } from '../../model/secrets.js';
import { whyTooComplex } from './json-bounds.js';

const ZERO = '0'.charCodeAt(0);
const NOTHING: JsonObject = Object.freeze({});

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The value if it is an object, else an empty one, so that a missing branch reads as missing fields. */
export function objectOf(value: unknown): JsonObject {
  return isObject(value) ? value : NOTHING;
}

export function arrayOf(value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : [];
}

/** The value if it is a string that is not empty. */
export function stringOf(value: unknown): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}

/** NaN unless the text is all digits. `Number` would leave compiled code for each new string, at ten times the cost. */
function fromDigits(text: string): number {
  let count = text === '' ? Number.NaN : 0;
  for (let at = 0; at < text.length; at++) {
    const digit = text.charCodeAt(at) - ZERO;
    if (digit < 0 || digit > 9) return Number.NaN;
    count = count * 10 + digit;
  }
  return count;
}

/** A size, given as a number or in digits. Logs spell "unknown" as `-`, `-1` or nothing. */
export function countOf(value: unknown): number | undefined {
  const count = typeof value === 'string' ? fromDigits(value) : value;
  return typeof count === 'number' && Number.isSafeInteger(count) && count >= 0 ? count : undefined;
}

/** Throws Unreadable for a status that is not a number. Leaving it out would make the request look successful. */
export function statusCodeOf(logged: unknown): number | undefined {
  const status = countOf(logged);
  if (status !== undefined || (logged ?? '') === '' || logged === '-') return status;
  const shown = typeof logged === 'object' ? 'an object' : `"${ellipsize(maskSecrets(String(logged)), 40)}"`;
  throw new Unreadable(`${shown} is not a status code`);
}

export function tryJson(text: string): unknown {
  if (whyTooComplex(text) !== undefined) return undefined;
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** The value at `a.b.0`. A key may itself hold dots, as in `http.request.method`. */
export function valueAt(value: unknown, path: string): unknown {
  const child = (key: string): unknown => (isObject(value) ? value[key] : arrayOf(value)[Number(key)]);
  let found = child(path);
  for (let dot = path.indexOf('.'); found === undefined && dot !== -1; dot = path.indexOf('.', dot + 1)) {
    const inner = child(path.slice(0, dot));
    if (inner !== undefined) found = valueAt(inner, path.slice(dot + 1));
  }
  return found;
}
