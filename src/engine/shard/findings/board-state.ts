import { type Event, leavesTrace, targetOf } from '../../../../model/event.js';
import type { Evidence } from '../../../../model/finding.js';
import { hashText, shortHash } from '../../../../model/hash.js';
import { asEntry, covers } from '../../../../model/path.js';
import { HOUR_MS } from '../../../../model/time.js';

const MAX_ENTRIES = 32;
const TAIL_CHARS = 12;
const MAX_READERS_PER_ENTRY = 4;
export const MAX_NAMES = 256;
const MAX_MEMBERS = 128;
/** Deleting this share of a board's latest entries, with no new entry in between, is a wipe. */
const WIPED_SHARE = 0.7;
/** The fewest deletes that make a wipe. It takes more where all clients look like one actor, as behind a proxy. */
const MIN_REMOVED = { byOutsider: 2, byLoneActor: 8 };
/** A delete of an entry younger than this is not taken for the work of a retention job. */
const MIN_RETENTION_MS = HOUR_MS;

interface BoardEntry {
  path: string;
  author: string;
  at?: number;
  /** From `tailOf`. The first release did not save this. */
  tail?: number;
  /** The last few clients that read it. */
  readers?: number[];
}

/** What the shard stage remembers of a finding about traces, to tell when its surface is wiped. */
export interface BoardState {
  /** The latest entries that still stand. */
  entries: BoardEntry[];
  /** How many of them have been wiped since the last one came. */
  removed: number;
  /** The time of the newest entry that was wiped. */
  removedUpTo?: number;
  /** The hashes of its entries' paths, going further back than `entries`. */
  names: number[];
  /** The hashes of the latest actors in its evidence. The first release did not save this, or the times. */
  members?: number[];
  /** When it was found, and the times of its first and last entries. */
  times?: { foundAt: number; firstAt: number; lastAt: number };
}

export const newBoard = (): BoardState => ({ entries: [], removed: 0, names: [] });

/** Each read on a board is looked for among its entries, and comparing this is far quicker than comparing paths. */
const tailOf = (path: string): number => shortHash(path.slice(-TAIL_CHARS));

const clientHashOf = ({ principal, address }: Event): number => shortHash(`${principal}@${address}`);

export function hasMember({ members, entries }: BoardState, actor: string): boolean {
  return members?.includes(shortHash(actor)) ?? entries.some(({ author }) => author === actor);
}

const isEntry = ({ op, outcome }: Event): boolean => leavesTrace(op) && outcome === 'ok';

function append<Item>(latest: Item[], item: Item, max: number): void {
  if (latest.push(item) > max) latest.shift();
}

/** Adds the actors and names in a verdict's evidence. */
export function addToBoard(board: BoardState, witnesses: readonly Evidence[]): void {
  board.members ??= [...new Set(board.entries.map(({ author }) => shortHash(author)))];
  const { members, names } = board;
  // An actor that is cited twice in a verdict keeps the place of its first time.
  let added = 0;
  for (const { event, actor } of witnesses) {
    if (isEntry(event)) append(names, hashText(asEntry(targetOf(event))), MAX_NAMES);
    const member = shortHash(actor.id);
    const at = members.indexOf(member);
    if (at >= 0 && at >= members.length - added) continue;
    if (at >= 0) members.splice(at, 1);
    members.push(member);
    added++;
  }
  while (members.length > MAX_MEMBERS) members.shift();
}

/** Adds the entries in the evidence of a verdict that was given at `now`. They stand until they are deleted. */
export function addEntries(board: BoardState, witnesses: readonly Evidence[], now: number): void {
  let firstAt: number | undefined;
  for (const { event, actor } of witnesses) {
    if (!isEntry(event)) continue;
    const path = targetOf(event);
    append(board.entries, { path, author: actor.id, at: event.time, tail: tailOf(path) }, MAX_ENTRIES);
    firstAt = Math.min(firstAt ?? event.time, event.time);
  }
  if (firstAt === undefined) return;
  board.removed = 0;
  board.times ??= { foundAt: now, firstAt, lastAt: now };
  board.times.lastAt = now;
}

/** Takes a successful read or move of what may be an entry of these findings' boards. Returns whether one changed. */
export function notePickup(findings: readonly { prefix: string; board?: BoardState }[], event: Event): boolean {
  const { path } = event;
  const tail = tailOf(path);
  const isPicked = (entry: BoardEntry): boolean => (entry.tail ?? tail) === tail && entry.path === path;
  let hasChanged = false;
  for (const { prefix, board } of findings) {
    if (!board?.entries.some(isPicked) || !covers(prefix, path)) continue;
    if (pickUp(board, board.entries.filter(isPicked), event)) hasChanged = true;
  }
  return hasChanged;
}

function pickUp(board: BoardState, entries: readonly BoardEntry[], event: Event): boolean {
  if (event.op === 'move') {
    board.entries = board.entries.filter((entry) => !entries.includes(entry));
    return true;
  }
  const reader = clientHashOf(event);
  const unread = entries.filter(({ readers }) => !readers?.includes(reader));
  for (const entry of unread) entry.readers = [...(entry.readers ?? []), reader].slice(-MAX_READERS_PER_ENTRY);
  return unread.length > 0;
}

/** Who deletes: an actor with no part in the board, the board's only actor, or one that empties it as a routine. */
export type DeleterKind = 'byOutsider' | 'byLoneActor' | 'byCollector';

/** Whether a retention job explains the deletes: only old entries went, and all that remain in `peers` are newer. */
export function isExpiry({ removedUpTo }: BoardState, peers: readonly BoardState[], now: number): boolean {
  if (removedUpTo === undefined || now - removedUpTo < MIN_RETENTION_MS) return false;
  const entries = peers.flatMap((peer) => peer.entries);
  return entries.length > 0 && entries.every(({ at }) => at !== undefined && at > removedUpTo);
}

/** Takes a delete of `gone`, and returns whether it completes a wipe. Entries that the deleter read do not count. */
export function noteDelete(board: BoardState, event: Event, gone: string, deleter: DeleterKind): boolean {
  const removed = board.entries.filter(({ path }) => covers(gone, path));
  board.entries = board.entries.filter((entry) => !removed.includes(entry));
  if (deleter === 'byCollector') return false;
  const client = clientHashOf(event);
  const unread = removed.filter(({ readers }) => !readers?.includes(client)).length;
  if (unread === 0) return false;
  board.removed += unread;
  board.removedUpTo = Math.max(board.removedUpTo ?? 0, ...removed.map(({ at }) => at ?? event.time));
  const enough = Math.max(MIN_REMOVED[deleter], WIPED_SHARE * (board.removed + board.entries.length));
  return board.removed >= enough;
}
