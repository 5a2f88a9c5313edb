import { type Event, targetOf } from '../../../model/event.js';
import { type Hash, hashText, placeHash, shortHash } from '../../../model/hash.js';
import { HashCache, lastResult, memo, SALT } from '../../../model/memo.js';
import { parentOf } from '../../../model/path.js';
import type { Site } from '../../../model/site.js';
import { folderKey, type LedgerPath, locate, locateIn } from './ledger/ledger-path.js';
import { containerOf, folderAbove, spaceOf } from './places.js';

const MAX_REMEMBERED = 30_000;

export interface EventSite extends Site {
  /** The length of the folder that holds the event's entry, which may lie below generated names. */
  readonly parentChars: number;
  /** Its key in the ledger. Undefined if the site is not the event's own, or the ledger has another path for it. */
  readonly parentKey: Hash | undefined;
}

const sites = new HashCache<EventSite>(MAX_REMEMBERED);
const saltOf = lastResult((store: string) => hashText(store, SALT));

/** Returns one shared string for each name, which keeps the many rows that hold it small and fast to compare. */
const intern = memo(MAX_REMEMBERED, (name) => name);

export function newSite(store: string, space: string, folder: string, parent?: string): EventSite {
  return {
    store,
    space,
    folder,
    spaceKey: placeHash(store, space),
    folderKey: placeHash(store, folder),
    here: shortHash(folder),
    above: shortHash(parentOf(folder)),
    parentChars: parent?.length ?? 0,
    parentKey: parent?.startsWith(space) ? folderKey({ store, space }, parent) : undefined,
  };
}

/** One look-up gives all that follows from an event's folder. */
export function siteOf(event: Event): EventSite {
  const container = containerOf(event);
  const salt = saltOf(event.store);
  const hash = hashText(container, event.space === undefined ? salt : hashText(event.space, salt));
  const known = sites.get(hash);
  if (known) return known;
  const space = intern(spaceOf(event));
  const folder = intern(folderAbove(container, space));
  return sites.keep(hash, newSite(intern(event.store), space, folder, container));
}

/** Where the ledger has an event's target. With the event's own site, only the entry's name has to be hashed. */
export function locateTarget(event: Event, { store, space, parentChars, parentKey }: EventSite): LedgerPath {
  const path = targetOf(event);
  if (parentKey === undefined || event.op === 'list' || path.endsWith('/')) return locate(event, space, path);
  return locateIn(store, space, path, path.slice(0, parentChars), parentKey);
}
