import type { Act } from './act.js';
import type { Actor } from './actor.js';
import { type Hash, hashText, placeHash, shortHash } from './hash.js';
import { lastResult } from './memo.js';

/** A folder of a space, with its table keys. */
export interface Site {
  readonly store: string;
  readonly space: string;
  readonly folder: string;
  /** `placeHash` of the space and of the folder. */
  readonly spaceKey: Hash;
  readonly folderKey: Hash;
  /** `shortHash` of the folder and of its parent, so that comparing two folders reads no text. */
  readonly here: number;
  readonly above: number;
}

/** What the shard stage's acts know already. A copy of an act, which may have another actor or folder, has none of it. */
interface KnownKeys {
  readonly site?: Site;
  readonly actorKey?: Hash;
}

type Keyed<Field extends keyof Act> = Pick<Act, Field> & KnownKeys;

export function spaceKeyOf(act: Keyed<'event' | 'space'>): Hash {
  return act.site?.spaceKey ?? placeHash(act.event.store, act.space);
}

/** The key of the act's folder, or of another in its store. */
export function folderKeyOf(act: Keyed<'event' | 'folder'>, folder = act.folder): Hash {
  const { site } = act;
  return site?.folder === folder ? site.folderKey : placeHash(act.event.store, folder);
}

/** The key of the act's actor in its space. */
export function actorKeyOf(act: Keyed<'event' | 'space' | 'actor'>): Hash {
  return act.actorKey ?? hashText(act.actor.id, spaceKeyOf(act));
}

/** `shortHash` of an actor's id. One act asks for it many times. */
export const idHashOf = lastResult(({ id }: Actor) => shortHash(id));
