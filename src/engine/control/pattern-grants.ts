import { asFolder } from '../../../model/path.js';
import { escapePattern, type PrefixPattern, prefixPattern } from '../../../model/pattern.js';
import { keyOf, type Tables, type TextTable } from '../../../model/state.js';
import { EVERYONE, isPrincipalPattern } from './grant-holders.js';
import {
  dropRowsOfRuns,
  type GrantContext,
  type GrantRow,
  Grants,
  grantRowOf,
  lastEndOf,
  prefixesOf,
  type Span,
  withSpan,
} from './grants.js';
import { MAX_PATTERNS, NamePatterns } from './name-patterns.js';

interface PatternSpans {
  prefix: string;
  spans: Span[];
}

const spansOf = (patterns: PatternSpans[]): Span[] => patterns.flatMap(({ spans }) => spans);

/**
 * Claims or sanctions, whose prefix and principal may have wildcards. A prefix with one is kept under its stem, so a
 * write is tried only against the patterns of its own holders and of the folders above it.
 */
export class PatternGrants extends Grants {
  private readonly patterns: TextTable<PatternSpans[]>;
  private readonly principals: NamePatterns;

  constructor(tables: Tables, name: string, context: GrantContext) {
    super(tables, name, context);
    this.patterns = this.openRows(tables, `${name}-patterns`, spansOf);
    this.principals = new NamePatterns(tables, `${name}-principals`);
  }

  /** Returns false if a pattern that may still be in force was dropped to make room. */
  grant(store: string, holder: string, prefix: string, span: Span): boolean {
    this.now = span.from;
    const dropped = isPrincipalPattern(holder) ? this.principals.add(store, holder) : undefined;
    // Its spans can no longer be found, and any account may have matched it.
    if (dropped !== undefined) this.forget(keyOf(store, EVERYONE, '/'), [{ from: this.since(store) }]);
    const fitsPrincipals = dropped === undefined;
    const { stem, isLiteral } = prefixPattern(prefix);
    if (isLiteral) {
      this.add(store, holder, stem, span);
      return fitsPrincipals;
    }
    const key = keyOf(store, holder, stem);
    const all = this.patterns.get(key) ?? [];
    const spans = withSpan(all.find((each) => each.prefix === prefix)?.spans ?? [], span, (lost) =>
      this.forget(key, [lost]),
    );
    const others = all.filter((each) => each.prefix !== prefix);
    const surplus = others.length < MAX_PATTERNS ? undefined : firstToEnd(others);
    if (surplus) this.forget(key, surplus.spans);
    this.patterns.set(key, [...others.filter((each) => each !== surplus), { prefix, spans }]);
    this.begin(store, span.from);
    return fitsPrincipals && (surplus === undefined || lastEndOf(surplus.spans) <= span.from);
  }

  override update(store: string, holder: string, prefix: string, change: (spans: readonly Span[]) => void): void {
    const { stem, isLiteral } = prefixPattern(prefix);
    if (isLiteral) super.update(store, holder, stem, change);
    // The first release kept every prefix as it was written.
    if (prefix !== stem) super.update(store, holder, prefix, change);
    const key = keyOf(store, holder, stem);
    const all = this.patterns.get(key);
    const own = all?.find((each) => each.prefix === prefix);
    if (!all || !own) return;
    change(own.spans);
    this.patterns.set(key, all);
  }

  /** Each prefix is given as a pattern. */
  override *rows(): Iterable<GrantRow> {
    for (const row of super.rows()) yield { ...row, prefix: escapePattern(row.prefix) };
    for (const [key, patterns] of this.patterns.entries()) {
      for (const { prefix, spans } of patterns) yield { ...grantRowOf(key, spans), prefix };
    }
  }

  override dropRuns(ends: ReadonlyMap<string, number>): void {
    super.dropRuns(ends);
    dropRowsOfRuns(this.patterns, ends, spansOf);
  }

  /** Whether one of the holders has a span over the path that passes the test. `covers` can say what `{run}` is. */
  has(
    store: string,
    named: readonly string[],
    path: string,
    test: (span: Span, holder: string) => boolean,
    covers = (pattern: PrefixPattern, _holder: string): boolean => pattern.covers(path),
  ): boolean {
    const matching = this.principals.matching(store, named);
    const holders = matching.length === 0 ? named : [...named, ...matching];
    if (this.find(store, holders, path, test)) return true;
    if (this.patterns.size === 0) return false;
    return prefixesOf(asFolder(path)).some((stem) =>
      holders.some((holder) =>
        this.patterns
          .get(keyOf(store, holder, stem))
          ?.some(
            ({ prefix, spans }) => spans.some((span) => test(span, holder)) && covers(prefixPattern(prefix), holder),
          ),
      ),
    );
  }

  /** Like `has`, for any holder. It reads every row. */
  anyHas(store: string, path: string, test: (span: Span) => boolean): boolean {
    for (const row of this.rows()) {
      if (row.store === store && row.spans.some(test) && prefixPattern(row.prefix).covers(path)) return true;
    }
    return false;
  }
}

function firstToEnd(patterns: PatternSpans[]): PatternSpans {
  return patterns.reduce((first, each) => (lastEndOf(each.spans) < lastEndOf(first.spans) ? each : first));
}
