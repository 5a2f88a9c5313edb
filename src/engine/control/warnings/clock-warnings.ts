import type { FeedWarning } from '../../../../model/feed-warning.js';
import type { ControlEntry } from '../../../../model/journal.js';
import { MINUTE_MS } from '../../../../model/time.js';
import { formatSpan } from '../../../../model/wording.js';
import type { FeedWarnings } from './feed-warnings.js';

/** Events that wait for less than this are not worth a warning. */
const MIN_HELD_MS = 10 * MINUTE_MS;

/** Something was `byMs` ahead of a clock that stood at `at`. */
export interface ClockFault {
  kind: 'set-back' | 'redated' | 'held' | 'passed-over' | 'brought-forward';
  at: number;
  byMs: number;
  /** The type of the control record, where it is known. */
  type?: string;
}

const WHAT_HAPPENED: Record<ClockFault['kind'], (owner: string, span: string, record: string) => string> = {
  'set-back': (owner, span) => `The clock of ${owner} had run ${span} ahead of its records, and was set back.`,
  redated: (owner, span) => `An event of ${owner} was dated ${span} ahead. It was judged as of when it came.`,
  held: (owner, span) => `An event of ${owner} was dated ${span} ahead of those after it. It waits for its time.`,
  'passed-over': (owner, span, record) =>
    `A ${record} of ${owner} was dated ${span} ahead. It takes effect only at that time: file it again if it is meant for now.`,
  'brought-forward': (owner, span, record) =>
    `A ${record} of ${owner} was dated ${span} ahead. It took effect as of when it came.`,
};

/** Warns of a wrong time in a store's log or, with no store, in the control feed. */
export function warnOfClock(warnings: FeedWarnings, store: string | undefined, fault: ClockFault): void {
  const { kind, at, byMs, type } = fault;
  if (byMs < MIN_HELD_MS) return;
  const what = WHAT_HAPPENED[kind](store ?? 'the control feed', formatSpan(byMs), type ? `${type} record` : 'record');
  const warning: Omit<FeedWarning, 'lastAt'> = {
    kind: 'wrong-clock',
    subject: store ?? '',
    summary: `${what} Check the clocks and time zones of the hosts that write it.`,
  };
  // The earlier warning may be dated by the wrong clock.
  if (kind === 'set-back') warnings.clear(warning.kind, warning.subject);
  warnings.raise(warning, at);
}

/** Warns of a control record that the collectors found to be from the future. */
export function warnOfFuture(warnings: FeedWarnings, { record: { time, type }, ahead }: ControlEntry): void {
  if (!ahead) return;
  const { byMs, isRedated } = ahead;
  const kind = isRedated ? 'brought-forward' : 'passed-over';
  warnOfClock(warnings, undefined, { kind, at: isRedated ? time : time - byMs, byMs, type });
}
