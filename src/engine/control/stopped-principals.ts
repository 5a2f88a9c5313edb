import { isNamePattern } from '../../../model/pattern.js';
import type { Table, Tables, TextTable } from '../../../model/state.js';
import type { GrantEnds } from './grant-ends.js';
import type { Span } from './grants.js';
import { NamePatterns } from './name-patterns.js';

const MAX_STOPPED = 100_000;
const MAX_STOPS_EACH = 4;
/** A stop holds in every store. */
const SCOPE = '';

/** When each principal was stopped, by its name or by a pattern. */
export class StoppedPrincipals {
  private readonly stops: TextTable<number[]>;
  /** Who filed each principal's latest stop. */
  private readonly authors: Table<string>;
  private readonly patterns: NamePatterns;

  constructor(
    tables: Tables,
    private readonly ends: GrantEnds,
    onLoss: () => void,
  ) {
    this.authors = tables.open('stopped-principal-authors', MAX_STOPPED);
    this.stops = tables.open('stopped-principals', MAX_STOPPED, undefined, onLoss);
    this.patterns = new NamePatterns(tables, 'stopped-principal-patterns');
  }

  /** Returns false if an older pattern was dropped to make room. */
  stop(principal: string, time: number, author?: string): boolean {
    if (author === undefined) this.authors.delete(principal);
    else this.authors.set(principal, author);
    this.stops.set(
      principal,
      [...new Set([...(this.stops.get(principal) ?? []), time])].sort((a, b) => a - b).slice(-MAX_STOPS_EACH),
    );
    return !isNamePattern(principal) || this.patterns.add(SCOPE, principal) === undefined;
  }

  *rows(): Iterable<[principal: string, spans: Span[]]> {
    for (const [principal, stops] of this.stops.entries()) {
      const spans = stops.map((from) => ({ from, author: this.authors.get(principal) }));
      this.ends.apply({ type: 'stop', principal }, spans);
      yield [principal, spans];
    }
  }

  /** The latest stop of this account up to `time` that had not been ended by then. */
  stoppedAt(name: string, time: number): number | undefined {
    const isEnded = (principal: string, at: number): boolean =>
      (this.ends.endOf({ type: 'stop', principal }, at) ?? Number.NaN) <= time;
    const latestOf = (key: string): number | undefined =>
      this.stops.get(key)?.findLast((at) => at <= time && !isEnded(key, at));
    let latest = latestOf(name);
    for (const pattern of this.patterns.matching(SCOPE, [name])) {
      const at = latestOf(pattern);
      if (at !== undefined) latest = Math.max(at, latest ?? at);
    }
    return latest;
  }
}
