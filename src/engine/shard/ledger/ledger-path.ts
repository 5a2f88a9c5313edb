import type { Trace } from '../../../../model/act.js';
import type { Event } from '../../../../model/event.js';
import { type Hash, hashText, placeHash } from '../../../../model/hash.js';
import { asFolder, parentOf } from '../../../../model/path.js';
import { canonical } from '../places.js';

/** An entry or a folder of a store, by its canonical path, with what the ledger needs to look it up. */
export interface LedgerPath {
  store: string;
  space: string;
  path: string;
  /** The folder that holds it, and that folder's key. */
  parent: string;
  parentKey: Hash;
  /** The key of the entry's own trace. */
  entryKey: Hash;
}

export function locate({ store }: Event, space: string, logged: string): LedgerPath {
  const path = canonical(space, logged);
  const parent = parentOf(path);
  return locateIn(store, space, path, parent, folderKey({ store, space }, parent));
}

/** `locate` for a canonical path whose parent and its key are known. */
export function locateIn(store: string, space: string, path: string, parent: string, parentKey: Hash): LedgerPath {
  const entryKey = xor(parentKey, hashText(path.slice(parent.length), SEEDS.entry));
  return { store, space, path, parent, parentKey, entryKey };
}

/** The folder whose listing exposes a trace, besides its parent. */
export const listedUnder = (space: string, { folder }: Trace): string =>
  folder.startsWith(space) ? folder : asFolder(canonical(space, folder));

/** The keys of the folders whose listings expose an entry's trace. */
export function foldersShowing(location: LedgerPath, trace: Trace | undefined): Hash[] {
  const above = trace ? listedUnder(location.space, trace) : location.parent;
  return above === location.parent ? [location.parentKey] : [location.parentKey, folderKey(location, above)];
}

/** An entry and its properties are two traces. */
export type TracePart = 'entry' | 'properties';

const HALF = 2 ** 32;
const SEEDS: Record<TracePart, Hash> = { entry: hashText('entry'), properties: hashText('properties') };

/** The space is in the key, so that one space never finds another's rows, whichever shard holds them. */
export function folderKey({ store, space }: Pick<LedgerPath, 'store' | 'space'>, folder: string): Hash {
  // A folder in the space begins with the space's name, so that name's length identifies it without hashing it.
  const scope = folder.length >= space.length ? hashText(store, space.length) : placeHash(store, space);
  return hashText(folder, scope);
}

export function traceKey({ path, parent, parentKey, entryKey }: LedgerPath, part: TracePart): Hash {
  return part === 'entry' ? entryKey : xor(parentKey, hashText(path.slice(parent.length), SEEDS.properties));
}

export function nameHash(location: LedgerPath, part: TracePart): Hash {
  return xor(location.parentKey, traceKey(location, part));
}

/**
 * A trace's key is the XOR of its folder's key and its name's hash. XOR with the folder's key gives the name's hash
 * back, so a trace can move to another folder although its name is not kept.
 */
export function xor(a: Hash, b: Hash): Hash {
  return ((a / HALF) ^ (b / HALF)) * HALF + ((a ^ b) >>> 0);
}
