import { ellipsize } from './escape.js';
import { rangeOf } from './fleet.js';
import { segmentsOf } from './path.js';
import { hasRun, hasStar } from './pattern.js';

/** No claim, sanction or stop is looked for below this depth. */
export const MAX_PREFIX_DEPTH = 63;
const MAX_QUOTED_CHARS = 40;

/** What a prefix is for. That decides which wildcards it may have. */
export type PrefixUse = 'claim' | 'governed' | 'sanction' | 'stop';

/** Text in braces, unless it is escaped or a GUID, which Windows writes so. */
const BRACES = /\$?(?<!\\)\{(?![\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\})[^/}]*\}*/gi;
/** The placeholders of shells, Kubernetes and manuals. */
const FOREIGN_PLACEHOLDER = /\$\(\w+\)|\$(?:run|pod|job)\w*|<[\w-]+>/i;

const NO_RUN_HERE: Record<PrefixUse, string | undefined> = {
  claim: undefined,
  governed: '{run} is for claims; write * to govern the folder of every run',
  sanction: '{run} is for claims; a sanction is for several runs, so write * instead',
  stop: '{run} is for claims; a stop names one folder',
};

const quoted = (text: string): string => ellipsize(text, MAX_QUOTED_CHARS);

/** Why a prefix, as it was written, cannot do what its writer means. Undefined if it can. */
export function prefixFault(prefix: string, use: PrefixUse): string | undefined {
  return (
    addressFault(prefix) ??
    wildcardFault(prefix, use) ??
    (use === 'claim' || use === 'governed' ? spellingFault(prefix) : undefined)
  );
}

export function addressFault(prefix: string): string | undefined {
  if (/^[a-z][a-z\d+.-]*:\/\//i.test(prefix)) {
    return 'expected a path and not a URL; "spoor parse" shows the paths of a log, such as /bucket/out/';
  }
  return /^[^/]+:\//.test(prefix) ? "expected a path such as /out/, without the store's name before it" : undefined;
}

function wildcardFault(prefix: string, use: PrefixUse): string | undefined {
  const unknown = prefix.match(BRACES)?.find((braces) => braces !== '{run}');
  if (unknown !== undefined) {
    return `${quoted(unknown)} is no placeholder; there are only {run} and *, and \\{ is a brace itself`;
  }
  if (/(?<!\\)\*\*/.test(prefix)) return '** is no wildcard; a prefix covers all below it, and * is any one segment';
  if (use === 'stop' && hasStar(prefix)) return 'a stop names one folder, so * is no wildcard; \\* is a star itself';
  return hasRun(prefix) ? NO_RUN_HERE[use] : undefined;
}

/** Sanctions and stops are spared these, because they are also filed for whatever folder a board was found in. */
function spellingFault(prefix: string): string | undefined {
  const segments = segmentsOf(prefix);
  const placeholder = FOREIGN_PLACEHOLDER.exec(prefix)?.[0];
  if (placeholder !== undefined) return `${quoted(placeholder)} is no placeholder; there are only {run} and *`;
  if (segments.includes('..') || segments.includes('.'))
    return "expected a path from the store's root, with no . or ..";
  if (prefix !== prefix.trim()) return 'it begins or ends with a space';
  if (!prefix.includes('/') && /\\(?![*{])/.test(prefix)) return 'expected / between folders';
  return segments.length > MAX_PREFIX_DEPTH ? `expected at most ${MAX_PREFIX_DEPTH} segments` : undefined;
}

/** Why no account can match this principal of a claim, a sanction or a stop. */
export function principalFault(principal: string): string | undefined {
  if (hasRun(principal)) return '{run} is only for a prefix; in a principal, * is any text';
  return principal.includes('/') && rangeOf(principal)
    ? 'expected an account, and not a range of addresses'
    : undefined;
}

/** Why no run or group can match this holder of a claim or a sanction. */
export function holderFault(name: string): string | undefined {
  return hasStar(name) || hasRun(name)
    ? 'expected a whole name; only a prefix or a principal has wildcards'
    : undefined;
}
