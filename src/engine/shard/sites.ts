import { detached } from '../../../model/detached.js';
import type { Event } from '../../../model/event.js';
import { hashText, placeHash, shortHash } from '../../../model/hash.js';
import { HashCache, memo, SALT } from '../../../model/memo.js';
import { parentOf } from '../../../model/path.js';
import type { Site } from '../../../model/site.js';
import { containerOf, folderOf, spaceOf } from './places.js';

const MAX_REMEMBERED = 30_000;

const sites = new HashCache<Site>(MAX_REMEMBERED);
const containers = new HashCache<Site>(MAX_REMEMBERED);

/** Returns one shared string for each name, which keeps the many rows that hold it small and fast to compare. */
const intern = memo(MAX_REMEMBERED, (name) => name);

export function siteAt(store: string, space: string, folder: string): Site {
  const hash = hashText(folder, hashText(space, hashText(store, SALT)));
  return (
    sites.get(hash) ??
    sites.keep(hash, {
      store: intern(store),
      space: intern(space),
      folder: detached(folder),
      spaceKey: placeHash(store, space),
      folderKey: placeHash(store, folder),
      here: shortHash(folder),
      above: shortHash(parentOf(folder)),
    })
  );
}

export function siteOf(event: Event): Site {
  const hash = hashText(containerOf(event), hashText(event.space ?? '', hashText(event.store, SALT)));
  const known = containers.get(hash);
  if (known) return known;
  const space = spaceOf(event);
  return containers.keep(hash, siteAt(event.store, space, folderOf(event, space)));
}
