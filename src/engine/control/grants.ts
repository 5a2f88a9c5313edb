import { asFolder } from '../../../model/path.js';
import { MAX_PREFIX_DEPTH } from '../../../model/pattern-faults.js';
import { keyOf, type Table, type Tables, type TextTable } from '../../../model/state.js';
import { Forgotten } from './forgotten.js';
import { runOfHolder } from './grant-holders.js';

const MAX_GRANTS = 500_000;
const MAX_SPANS = 8;

export interface Span {
  from: number;
  until?: number;
  author?: string;
  /** The future time that its record bore before it was redated. A feed that is read again is redated anew. */
  dated?: number;
  /** Its `until` was set by an end, so it is no longer listed, however far behind a store's log is. */
  isEnded?: true;
}

/** What is known of a record beside its content. */
export type Filing = Pick<Span, 'author' | 'dated'>;

/** The spans of one holder at one place. */
export interface GrantRow {
  store: string;
  holder: string;
  prefix: string;
  spans: readonly Span[];
}

/** What grants need to know of the rest of the control state when they must make room. */
export interface GrantContext {
  /** When the run of this name ended; undefined if it lives, or is not known. */
  endOfRun(run: string): number | undefined;
  /** A span that may still be in force was dropped. */
  onLoss(store: string, time: number): void;
}

const endOf = ({ until = Number.POSITIVE_INFINITY }: Span): number => until;

export const isInForce = (span: Span, time: number): boolean => span.from <= time && time < endOf(span);

export const lastEndOf = (spans: readonly Span[]): number => Math.max(...spans.map(endOf));

/** Adds a span. If there are too many, the one that ends first is dropped, and given to `forget` unless it was renewed. */
export function withSpan(spans: Span[], span: Span, forget: (dropped: Span) => void): Span[] {
  if (spans.length === MAX_SPANS) {
    const shortest = spans.reduce((first, each) => (endOf(each) < endOf(first) ? each : first));
    spans.splice(spans.indexOf(shortest), 1);
    // A renewal takes over the start of the span that is dropped, so that the claim still covers the whole time.
    const renewal = spans.find(({ from }) => from >= shortest.from && from <= endOf(shortest));
    if (renewal) renewal.from = shortest.from;
    else forget(shortest);
  }
  return [...spans, span];
}

export function endSpans(spans: readonly Span[], time: number): void {
  for (const span of spans) if (span.from <= time) span.until = Math.min(span.until ?? time, time);
}

/** A folder and those above it, from the root down. */
export function prefixesOf(folder: string): string[] {
  const prefixes: string[] = [];
  for (let end = 0; end >= 0 && prefixes.length <= MAX_PREFIX_DEPTH; end = folder.indexOf('/', end + 1)) {
    prefixes.push(folder.slice(0, end + 1));
  }
  return prefixes;
}

/** A row's store, holder and prefix. */
const partsOf = (key: string): [string, string, string] => key.split('\0', 3) as [string, string, string];

export function grantRowOf(key: string, spans: readonly Span[]): GrantRow {
  const [store, holder] = partsOf(key);
  return { store, holder, prefix: key.slice(store.length + holder.length + 2), spans };
}

/** Runs are many, so what is forgotten of them is kept apart from what is forgotten of other holders. */
const scopeOf = (store: string, holder: string): string =>
  keyOf(store, runOfHolder(holder) === undefined ? 'others' : 'runs');

/** What is forgotten is noted by holder and top folder. */
const subjectOf = (holder: string, folder: string): string =>
  keyOf(holder, folder.slice(0, folder.indexOf('/', 1) + 1) || '/');

/** Spans of time by store, holder and prefix. Claims, sanctions and stops of places are each kept in one of these. */
export class Grants {
  private readonly spans: TextTable<Span[]>;
  /** When each store had its first span. It also saves the search in a store that has none. */
  private readonly firstAt: Table<number>;
  private readonly forgotten: Forgotten;
  /** The start of the span that is being added. A full table judges by it which of its rows are over. */
  protected now = 0;

  constructor(
    tables: Tables,
    name: string,
    private readonly context: GrantContext,
  ) {
    this.spans = this.openRows<Span[]>(tables, name, (spans) => spans);
    this.forgotten = new Forgotten(tables, name);
    this.firstAt = tables.open(`${name}-stores`, MAX_GRANTS);
  }

  add(store: string, holder: string, prefix: string, span: Span): void {
    const key = keyOf(store, holder, prefix);
    this.now = span.from;
    const forget = (dropped: Span): void => this.forget(key, [dropped]);
    this.spans.set(key, withSpan(this.spans.get(key) ?? [], span, forget));
    this.begin(store, span.from);
  }

  /** Lets `change` alter the spans that a holder has at a prefix. */
  update(store: string, holder: string, prefix: string, change: (spans: readonly Span[]) => void): void {
    const key = keyOf(store, holder, prefix);
    const spans = this.spans.get(key);
    if (!spans) return;
    change(spans);
    this.spans.set(key, spans);
  }

  *rows(): Iterable<GrantRow> {
    for (const [key, spans] of this.spans.entries()) yield grantRowOf(key, spans);
  }

  since(store: string): number {
    return this.firstAt.get(store) ?? Number.POSITIVE_INFINITY;
  }

  /** The widest prefix above the path at which one of the holders has a span that passes the test. */
  find(
    store: string,
    holders: readonly string[],
    path: string,
    test: (span: Span, holder: string) => boolean,
  ): { prefix: string; span: Span } | undefined {
    if (this.firstAt.get(store) === undefined) return undefined;
    for (const prefix of prefixesOf(asFolder(path))) {
      for (const holder of holders) {
        const span = this.spans.get(keyOf(store, holder, prefix))?.findLast((each) => test(each, holder));
        if (span) return { prefix, span };
      }
    }
    return undefined;
  }

  /** Whether a span that this holder had over the path may have been dropped. `since` is the start of a holding run. */
  mayHaveHad(store: string, holder: string, path: string, time: number, since?: number): boolean {
    if (this.forgotten.isEmpty) return false;
    const scope = scopeOf(store, holder);
    return ['/', asFolder(path)].some((folder) =>
      this.forgotten.mayInclude(scope, subjectOf(holder, folder), time, since),
    );
  }

  /** Drops the spans that these runs had up to the given times. For runs that are being forgotten themselves. */
  dropRuns(ends: ReadonlyMap<string, number>): void {
    dropRowsOfRuns(this.spans, ends, (spans) => spans);
  }

  /** Rows that are over go first, then those of runs, and last those that stand for an account, a group or everyone. */
  protected openRows<Row>(tables: Tables, name: string, spansOf: (row: Row) => Span[]): TextTable<Row> {
    const priority = (row: Row, key: string): number => {
      const [, holder] = partsOf(key);
      if (this.lastUseOf(holder, spansOf(row)) <= this.now) return 0;
      return runOfHolder(holder) === undefined ? 2 : 1;
    };
    const forgetAll = (rows: [string, Row][]): void => {
      for (const [key, row] of rows) this.forget(key, spansOf(row), true);
    };
    const table = tables.open<Row>(name, MAX_GRANTS, priority, forgetAll);
    table.setAgeRule({
      stays: (row, key, horizon) => this.lastUseOf(partsOf(key)[1], spansOf(row)) > horizon,
      onAged: (rows, horizon) => {
        this.now = horizon;
        forgetAll(rows);
      },
    });
    return table;
  }

  /** With `isBulk`, spans that are over leave one note for their whole store. */
  protected forget(key: string, spans: readonly Span[], isBulk = false): void {
    const [store, holder, prefix] = partsOf(key);
    const scope = scopeOf(store, holder);
    const from = Math.min(...spans.map((span) => span.from));
    const until = this.lastUseOf(holder, spans);
    if (until > this.now) this.context.onLoss(store, this.now);
    if (isBulk && until <= this.now) this.forgotten.addPast(scope, { from, until });
    else
      this.forgotten.add(scope, subjectOf(holder, prefix), { from, until: Number.isFinite(until) ? until : undefined });
  }

  protected begin(store: string, time: number): void {
    this.firstAt.set(store, Math.min(time, this.firstAt.get(store) ?? time));
  }

  /** A run's spans end with it, except one that was filed later, for its next start. */
  private lastUseOf(holder: string, spans: readonly Span[]): number {
    const run = runOfHolder(holder);
    const end = run === undefined ? undefined : this.context.endOfRun(run);
    const isCut = end !== undefined && spans.every(({ from }) => from <= end);
    return Math.min(lastEndOf(spans), isCut ? end : Number.POSITIVE_INFINITY);
  }
}

export function dropRowsOfRuns<Row>(
  table: TextTable<Row>,
  ends: ReadonlyMap<string, number>,
  spansOf: (row: Row) => Span[],
): void {
  const keys: string[] = [];
  for (const [key, row] of table.entries()) {
    const end = ends.get(runOfHolder(partsOf(key)[1]) ?? '');
    if (end !== undefined && spansOf(row).every(({ from }) => from <= end)) keys.push(key);
  }
  for (const key of keys) table.delete(key);
}
