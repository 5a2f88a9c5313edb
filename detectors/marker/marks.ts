import { RE2JS } from 're2js';
import { z } from 'zod';
import builtIn from '../../config/marks.json' with { type: 'json' };
import { type Mark, markSchema } from '../../model/mark.js';
import { anyOf } from '../common/any-of.js';
import { weakMemo } from '../common/weak-memo.js';

const MAX_TEXT_CHARS = 2048;

class MarkList {
  private readonly compiled;
  private readonly prefilter: RegExp;

  constructor(marks: readonly Mark[]) {
    const isFiltered = marks.every(({ contains }) => contains);
    this.prefilter = anyOf(isFiltered ? marks.flatMap(({ contains }) => contains ?? []) : undefined, 'i');
    this.compiled = marks.map((mark) => ({
      mark,
      contains: anyOf(mark.contains, 'i'),
      pattern: RE2JS.compile(mark.pattern),
      unless: mark.unless === undefined ? undefined : RE2JS.compile(mark.unless),
    }));
  }

  /** A quick prefilter: false if no mark can match any part of the text. */
  mayMatch(text: string): boolean {
    return this.compiled.length > 0 && this.prefilter.test(text);
  }

  /** Whether any mark's pattern matches, even if the mark's `unless` excuses the text. */
  matchesAnyPattern(text: string): boolean {
    return this.mayMatch(text) && this.compiled.some(({ pattern }) => pattern.matcher(text).find());
  }

  find(whole: string | undefined): Mark | undefined {
    if (whole === undefined || !this.mayMatch(whole)) return undefined;
    const text = whole.slice(0, MAX_TEXT_CHARS);
    return this.compiled.find(
      ({ contains, pattern, unless }) =>
        contains.test(text) && pattern.matcher(text).find() && !unless?.matcher(text).find(),
    )?.mark;
  }
}

export type MarkLists = Record<Mark['where'], MarkList>;

/** Compiles the built-in marks together with the user's own, strong ones first. */
export const markListsOf = weakMemo((own: readonly Mark[]): MarkLists => {
  const byName = new Map([...z.array(markSchema).parse(builtIn), ...own].map((mark) => [mark.name, mark]));
  const all = ['strong', 'weak'].flatMap((strength) =>
    [...byName.values()].filter((mark) => mark.strength === strength),
  );
  const listOf = (where: Mark['where']): MarkList => new MarkList(all.filter((mark) => mark.where === where));
  return { name: listOf('name'), anywhere: listOf('anywhere') };
});
