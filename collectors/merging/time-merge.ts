import TinyQueue from 'tinyqueue';
import type { Cursor } from './cursor.js';

/** How many cursors near the front are filled at once, which hides the latency of S3. */
const READ_AHEAD_CURSORS = 15;

interface HeapEntry<Input> {
  cursor: Input;
  /** Copies, since a key must not change inside the heap. A fill only makes them later; `front` reads them again. */
  time: number;
  firstTime: number;
  rank: number;
}

/**
 * Merges cursors by time: it says which one to take the next step from. At equal times control records come first,
 * then the stream that began earlier, such as a rotated log before the current one. Each stream keeps its own order.
 */
export class TimeMerge<Input extends Cursor> {
  private readonly heap: TinyQueue<HeapEntry<Input>>;
  private readonly timeOf: (cursor: Input) => number;

  /** A cursor whose time is infinite has left the merge. */
  constructor(cursors: Input[], timeOf = (cursor: Input): number => cursor.nextTime()) {
    this.timeOf = timeOf;
    const entries = cursors.map((cursor, rank) => ({
      cursor,
      rank,
      time: timeOf(cursor),
      firstTime: cursor.firstTime,
    }));
    this.heap = new TinyQueue(entries, (a, b) => (precedes(a, b) ? -1 : 1));
  }

  /** The cursor to take the next step from. If it `needsFill`, call `fill` and ask again. */
  front(): Input | undefined {
    const { heap } = this;
    for (let node = heap.peek(); node; node = heap.peek()) {
      node.time = this.timeOf(node.cursor);
      node.firstTime = node.cursor.firstTime;
      if (heap.length > 1) heap.push(heap.pop() as HeapEntry<Input>);
      if (heap.peek() === node) return node.time === Number.POSITIVE_INFINITY ? undefined : node.cursor;
    }
    return undefined;
  }

  /** Starts to fill the cursors near the front, and resolves when the front one has been filled. */
  async fill(): Promise<void> {
    const near = this.heap.data.slice(0, READ_AHEAD_CURSORS).filter(({ time }) => time < Number.POSITIVE_INFINITY);
    await near.map(({ cursor }) => cursor.needsFill && cursor.fill())[0];
  }
}

function precedes(a: HeapEntry<Cursor>, b: HeapEntry<Cursor>): boolean {
  if (a.time !== b.time) return a.time < b.time;
  if (a.cursor.isControl !== b.cursor.isControl) return a.cursor.isControl;
  return a.firstTime === b.firstTime ? a.rank < b.rank : a.firstTime < b.firstTime;
}
