import type { GrantSubject } from '../../../model/grant.js';
import { keyOf, type Table, type Tables } from '../../../model/state.js';
import type { Span } from './grants.js';

const MAX_SUBJECTS = 100_000;
const MAX_ENDS_EACH = 16;

interface End {
  time: number;
  since?: number;
}

const subjectKey = ({ type, store = '', run = '', group = '', principal = '', prefix = '' }: GrantSubject): string =>
  keyOf(type, store, run, group, principal, prefix);

const reaches = ({ time, since }: End, from: number): boolean => from <= time || from === since;

/** Remembers when sanctions and stops were ended, so that a feed which is read again does not bring one back. */
export class GrantEnds {
  /** Earliest first. */
  private readonly ends: Table<End[]>;

  constructor(tables: Tables) {
    this.ends = tables.open('grant-ends', MAX_SUBJECTS);
  }

  add(subject: GrantSubject, { time, since }: End): void {
    const key = subjectKey(subject);
    const others = (this.ends.get(key) ?? []).filter((end) => end.time !== time || end.since !== since);
    this.ends.set(key, [...others, { time, since }].sort((a, b) => a.time - b.time).slice(-MAX_ENDS_EACH));
  }

  /** When the grant that began at `from` was ended, if it was. */
  endOf(subject: GrantSubject, from: number): number | undefined {
    return this.ends.size === 0
      ? undefined
      : this.ends.get(subjectKey(subject))?.find((end) => reaches(end, from))?.time;
  }

  /** Cuts short each of the subject's spans that was ended. */
  apply(subject: GrantSubject, spans: readonly Span[]): void {
    for (const span of spans) {
      const end = this.endOf(subject, span.from) ?? this.endOf(subject, span.dated ?? span.from);
      if (end !== undefined) Object.assign(span, { until: Math.min(end, span.until ?? end), isEnded: true });
    }
  }
}
