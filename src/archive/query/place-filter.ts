import { UserError } from '../../../model/errors.js';
import { asFolder } from '../../../model/path.js';
import { unescapePattern } from '../../../model/pattern.js';
import { addressFault } from '../../../model/pattern-faults.js';

/** Selects an entry, or a folder with everything in it. */
export interface PlaceFilter {
  /** If it is left out, every store matches. */
  store?: string;
  /** With a slash at both ends. */
  prefix: string;
}

/** Reads `STORE:/PATH` or `/PATH`. An IPv6 address or an ARN never matches: no slash follows its first colon. */
export function parsePlace(text: string): PlaceFilter | undefined {
  const [, store, path] = /^(?:([^:/]+):)?(\/.*)$/s.exec(text) ?? [];
  return path === undefined ? undefined : { store, prefix: asFolder(path) };
}

/**
 * Reads a folder as people type it: `/x/`, `x`, `dav:/x/` as spoor prints it, or `/x/*`. `store` is the one that was
 * named beside it. Throws a UserError for a URL, or for two different stores.
 */
export function typedPlace(text: string, store?: string): PlaceFilter {
  const place = /^[^/]*:\/\//.test(text) ? undefined : parsePlace(text.includes('/') ? text : text.replace(/:$/, ':/'));
  const fault = place ? undefined : addressFault(text);
  if (fault) throw new UserError(fault);
  if (store !== undefined && store !== (place?.store ?? store)) {
    throw new UserError(`it is in the store ${place?.store}, and the store that was chosen is ${store}`);
  }
  const prefix = (place?.prefix ?? asFolder(`/${text}`)).replace(/\/(?:\*\*?\/)+$/, '/');
  return { store: place?.store ?? store, prefix: unescapePattern(prefix) };
}
