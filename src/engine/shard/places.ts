import type { Entry } from '../../../model/act.js';
import { type Event, leavesTrace, targetOf } from '../../../model/event.js';
import { memo } from '../../../model/memo.js';
import { readFolderName, readName, SENTENCE_LENGTH } from '../../../model/name.js';
import { asEntry, asFolder, covers, nameOf, parentOf, segmentsOf } from '../../../model/path.js';
import { DAY_MS } from '../../../model/time.js';

/** For this long after a move with no logged destination, an entry with no known writer counts as the moved one. */
export const UNNAMED_MS = 2 * DAY_MS;

const MAX_FOLDER_DEPTH = 5;
const MAX_ENTRY_DEPTH = 8;
const MIN_SENTENCE_CHARS = 7;
const MAX_REMEMBERED = 30_000;
const GENERATED = /^[^\p{L}\d]*\d\P{L}*$|^(?:[a-f]\d|\d[a-f])$|\d\D*\d\D*\d/u;

function topFolderOf(folder: string): string {
  return folder.slice(0, folder.indexOf('/', 1) + 1) || '/';
}

/** The folder that an event happens in: the place listed, or the one that holds its target. */
export function containerOf(event: Event): string {
  return event.op === 'list' ? asFolder(event.path) : parentOf(targetOf(event));
}

/** The event's space: the format's, else its top folder. Names and listings at a store's root are the space `/`. */
export function spaceOf(event: Event): string {
  return event.space ?? topFolderOf(containerOf(event));
}

/**
 * The second space that an event affects, if any. Deleting a top folder, which is an entry of the root, empties that
 * folder's own space. And a write may create a repository, whose name in the parent space can itself be a note.
 */
export function otherSpaceOf(event: Event, space: string): string | undefined {
  if (event.outcome !== 'ok') return undefined;
  if (event.op === 'delete') return space === '/' && event.path !== '/' ? asFolder(event.path) : undefined;
  return leavesTrace(event.op) && space !== '/' && !hasPlaceName(space) ? parentOf(space) : undefined;
}

/** Whether the event lists a top folder, which is a space of its own and also an entry of the root. */
export function listsTopFolder({ op, path, space }: Event): boolean {
  return op === 'list' && space === undefined && path !== '/' && parentOf(path) === '/';
}

/**
 * The read that an event implies, possibly in another space: a move or copy reads its source, and listing a top folder
 * is a stat of that folder's entry in the root.
 */
export function impliedReadOf(event: Event): Event | undefined {
  if (event.outcome !== 'ok') return undefined;
  if (listsTopFolder(event)) return { ...event, op: 'stat', text: undefined };
  if (event.op !== 'copy' && (event.op !== 'move' || event.to === undefined)) return undefined;
  return readOfSource(event);
}

function readOfSource(event: Event): Event {
  const space = isInGivenSpace(event, event.path) ? event.space : undefined;
  return { ...event, op: 'read', to: undefined, text: undefined, space };
}

/** Whether a path is in the space that the format gave. For a move, the format gives the destination's space. */
export function isInGivenSpace({ space, to }: Event, path: string): boolean {
  if (space === undefined) return false;
  if (to === undefined || covers(space, path)) return true;
  return covers(asFolder(`/${segmentsOf(to).slice(0, segmentsOf(space).length).join('/')}`), path);
}

/** An entry's space, and that of what it holds. They differ for a top folder, which is an entry of the root. */
interface Spaces {
  space: string;
  inner: string;
}

/** How a move or copy treats the contents of a folder. The ledger and `spoor trace` both follow this. */
export interface Transfer {
  source: Spaces;
  target: Spaces;
  /** The contents stay in their space, so one shard knows both ends. */
  isWithinSpace: boolean;
  /** The contents keep their authors. Otherwise the actor picks them all up, and is the author of what arrives. */
  isRename: boolean;
}

export function transferOf(event: Event): Transfer {
  const spacesOf = (space: string, path: string): Spaces => ({ space, inner: space === '/' ? asFolder(path) : space });
  const source = spacesOf(spaceOf(readOfSource(event)), event.path);
  const target = spacesOf(spaceOf(event), targetOf(event));
  const isWithinSpace = source.space === target.space && source.space !== '/';
  return { source, target, isWithinSpace, isRename: isWithinSpace && event.op === 'move' };
}

/** Where the segments that stand for the space end in a path. */
function endOfSpace(space: string, path: string): number {
  if (path.startsWith(space)) return space.length;
  let end = 0;
  for (let slash = 0; slash >= 0; slash = space.indexOf('/', slash + 1))
    end = path.indexOf('/', end) + 1 || path.length;
  return end;
}

/** One name for an entry, whether it was reached through a remote repository or through its cache. */
export function canonical(space: string, path: string): string {
  return asEntry(path.startsWith(space) ? path : space + path.slice(endOfSpace(space, path)));
}

/** Whether a segment names a lasting folder. Shards, ids, dates, versions and whole sentences do not. */
const isPlaceName = memo(MAX_REMEMBERED, (segment) => {
  if (GENERATED.test(segment)) return false;
  return segment.length < MIN_SENTENCE_CHARS || readName(segment).words < SENTENCE_LENGTH;
});

export const hasPlaceName = memo(MAX_REMEMBERED, (folder) => isPlaceName(nameOf(folder)));

/** Cuts a folder's path before its first generated segment: `/cache/objects/3f/` gives `/cache/objects/`. */
export function folderAbove(container: string, space: string): string {
  let end = endOfSpace(space, container);
  for (let depth = 1; depth < MAX_FOLDER_DEPTH && end < container.length; depth++) {
    const next = container.indexOf('/', end);
    if (!isPlaceName(container.slice(end, next))) break;
    end = next + 1;
  }
  return container.slice(0, end);
}

export function folderOf(event: Event, space: string): string {
  return folderAbove(containerOf(event), space);
}

export function chosenEntryOf(event: Event, folder: string): Entry {
  const below = asEntry(targetOf(event)).slice(folder.length);
  let best: Entry | undefined;
  for (let start = 0, depth = 0; start <= below.length && depth < MAX_ENTRY_DEPTH; depth++) {
    const slash = below.indexOf('/', start);
    const end = slash < 0 ? below.length : slash;
    const text = below.slice(start, end);
    const name = slash < 0 ? readName(text) : readFolderName(text);
    if (!best || name.words >= best.name.words) best = { path: folder + below.slice(0, end), text, name };
    start = end + 1;
  }
  return best as Entry;
}
