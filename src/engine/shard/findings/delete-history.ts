import type { Event } from '../../../../model/event.js';
import { type Hash, hashText, placeHash } from '../../../../model/hash.js';
import { parentOf } from '../../../../model/path.js';
import type { Table, Tables } from '../../../../model/state.js';
import { MINUTE_MS } from '../../../../model/time.js';
import { type BoardState, type DeleterKind, hasMember } from './board-state.js';

const MAX_PATTERNS = 20_000;
/** Deletes with shorter gaps are one batch. */
const MIN_GAP_MS = MINUTE_MS;
/** A responder may have to wipe a board twice. After this many earlier batches, deleting counts as a routine. */
const ROUTINE_BATCHES = 2;

/** One actor's deletes in one folder. */
export interface DeletePattern {
  lastAt: number;
  /** When its last few batches before this one ended. */
  batches: number[];
}

/** Remembers who deletes where, to tell an actor that routinely empties a mailbox from one that wipes it. */
export class DeleteHistory {
  private readonly patterns: Table<DeletePattern, Hash>;

  constructor(tables: Tables) {
    this.patterns = tables.openByHash('delete-habits', MAX_PATTERNS, ({ batches }) => batches.length);
    this.patterns.setAgeRule({});
  }

  /** `boards` are those at the deleted entry. While they get no new entry, even slow deletes are one batch. */
  record({ store, path, time }: Event, actor: string, boards: readonly BoardState[]): DeletePattern {
    const key = hashText(actor, placeHash(store, parentOf(path)));
    const { lastAt, batches } = this.patterns.get(key) ?? { lastAt: time, batches: [] };
    const isRefilled = boards.length === 0 || boards.some(({ times }) => (times?.lastAt ?? time) > lastAt);
    const isNewBatch = isRefilled && time - lastAt >= MIN_GAP_MS;
    const pattern = { lastAt: time, batches: isNewBatch ? [...batches, lastAt].slice(-ROUTINE_BATCHES) : batches };
    this.patterns.set(key, pattern);
    return pattern;
  }
}

/** `peers` are the boards whose members also count as its own, since one board is often several findings. */
export function classifyDeleter(
  actor: string,
  { batches }: DeletePattern,
  board: BoardState,
  peers: readonly BoardState[],
): DeleterKind {
  const { times } = board;
  // Deletes from before the board was found were routine, since nobody had a reason to wipe it then.
  const hadCollected = times !== undefined && batches.some((at) => at > times.firstAt && at < times.foundAt);
  if (hadCollected || batches.length >= ROUTINE_BATCHES) return 'byCollector';
  const boards = [board, ...peers];
  if (!boards.some((each) => hasMember(each, actor))) return 'byOutsider';
  const isAlone = boards.every((each) => each.members?.length === 1 && hasMember(each, actor));
  return isAlone && batches.length === 0 ? 'byLoneActor' : 'byCollector';
}
