import { keyOf, type Table, type Tables } from '../../../model/state.js';
import { DAY_MS } from '../../../model/time.js';

const MAX_SUBJECTS = 250_000;
const MAX_SCOPES = 10_000;
/** A claim may be filed this long before its run starts. */
const FILED_AHEAD_MS = DAY_MS;
const NEVER = Number.POSITIVE_INFINITY;

/** The time that some forgotten records were about. */
interface Gap {
  from: number;
  until?: number;
  /** When the latest of them began. */
  latest: number;
}

type Period = Pick<Gap, 'from' | 'until'>;

function joined(gap: Gap | undefined, added: Gap): Gap {
  if (!gap) return added;
  const until = gap.until === undefined || added.until === undefined ? undefined : Math.max(gap.until, added.until);
  return { from: Math.min(gap.from, added.from), until, latest: Math.max(gap.latest, added.latest) };
}

const covers = (gap: Gap | undefined, time: number): gap is Gap =>
  gap !== undefined && gap.from <= time && time < (gap.until ?? NEVER);

/**
 * Notes what a table has dropped, for its budget or for age, so that a lookup that finds nothing can tell "no" from
 * "not known any more". A note is about one subject, such as a holder. When the notes fill up too, they merge into one
 * for their whole scope.
 */
export class Forgotten {
  private readonly subjects: Table<Gap & { scope: string }>;
  private readonly scopes: Table<Gap>;

  constructor(tables: Tables, name: string) {
    this.scopes = tables.open(`${name}-forgotten-scopes`, MAX_SCOPES);
    this.subjects = tables.open(
      `${name}-forgotten`,
      MAX_SUBJECTS,
      ({ until }) => Number(until === undefined),
      (rows) => {
        for (const [, { scope, ...gap }] of rows) this.scopes.set(scope, joined(this.scopes.get(scope), gap));
      },
    );
  }

  get isEmpty(): boolean {
    return this.subjects.size + this.scopes.size === 0;
  }

  add(scope: string, subject: string, { from, until }: Period): void {
    const key = keyOf(scope, subject);
    this.subjects.set(key, { ...joined(this.subjects.get(key), { from, until, latest: from }), scope });
  }

  /** For what is over. Only a log that comes very late can ask about it, so its subject is not worth a row. */
  addPast(scope: string, { from, until }: Required<Period>): void {
    const key = keyOf(scope, 'past');
    this.scopes.set(key, joined(this.scopes.get(key), { from, until, latest: from }));
  }

  hasPast(scope: string): boolean {
    return this.scopes.get(keyOf(scope, 'past')) !== undefined;
  }

  /** Whether something about the subject at this time may have been dropped. `since` is when the subject came to be. */
  mayInclude(scope: string, subject: string, time: number, since = -NEVER): boolean {
    if (covers(this.subjects.get(keyOf(scope, subject)), time)) return true;
    return [scope, keyOf(scope, 'past')].some((key) => {
      const gap = this.scopes.get(key);
      return covers(gap, time) && since - FILED_AHEAD_MS <= gap.latest;
    });
  }
}
