/** An item's place in a list. Many share a time, so the order in which they came breaks the tie. */
export interface ListPosition {
  time: number;
  ordinal: number;
}

const newestFirst = (a: ListPosition, b: ListPosition): number => b.time - a.time || b.ordinal - a.ordinal;

/** Counts a stream of any length, and keeps one page of it: the newest items that are older than `before`. */
export class NewestPage<Item> {
  total = 0;
  private older = 0;
  private kept: (ListPosition & { item: Item })[] = [];

  constructor(
    private readonly limit: number,
    private readonly before?: ListPosition,
  ) {}

  add(time: number, item: Item): void {
    const positioned = { time, ordinal: this.total++, item };
    if (this.before && newestFirst(this.before, positioned) >= 0) return;
    this.older++;
    if (this.kept.push(positioned) >= 2 * this.limit) this.trim();
  }

  items(): Item[] {
    return this.trim().map(({ item }) => item);
  }

  /** The `before` of the next page; undefined if this is the last. */
  next(): ListPosition | undefined {
    return this.older > this.limit ? this.trim().at(-1) : undefined;
  }

  private trim(): typeof this.kept {
    this.kept = this.kept.sort(newestFirst).slice(0, this.limit);
    return this.kept;
  }
}
