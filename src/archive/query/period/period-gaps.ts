import { HOUR_MS, MINUTE_MS, toIso } from '../../../../model/time.js';
import { counted, formatSpan } from '../../../../model/wording.js';
import { readableTime } from '../../../util/text-page.js';
import type { TimeWindow } from '../history.js';
import { type FolderTally, MAX_FOLDERS } from './folder-tally.js';
import type { StoreTally } from './store-tally.js';

/** The default of `health.silence`, for logs that come with no config. */
const DEFAULT_SILENCE_MS = HOUR_MS;
/** A running daemon's archive is always a little behind the present. */
const END_SLACK_MS = 2 * MINUTE_MS;

/** For each store that should have a log, how long it may bring nothing. Null for any time; by default 1h. */
export type SilenceLimits = Record<string, number | null | undefined>;

const timeOf = (time: number): string => readableTime(toIso(time));
const lengthOf = ({ from, to }: TimeWindow): number => to - from;

export function spanGaps(window: TimeWindow, span: TimeWindow): string[] {
  if (span.to < window.from || span.from > window.to)
    return [`None of it is on record. The record runs from ${timeOf(span.from)} to ${timeOf(span.to)}.`];
  const slackMs = Math.min(END_SLACK_MS, lengthOf(window) / 10);
  return [
    ...(span.from > window.from ? [`The record begins only at ${timeOf(span.from)}.`] : []),
    ...(span.to < window.to - slackMs ? [`The record ends at ${timeOf(span.to)}.`] : []),
  ];
}

/** `recorded` is the part of the period that is on record. A store with no event in it is named whatever its limit. */
export function silenceGaps(
  stores: ReadonlyMap<string, StoreTally>,
  recorded: TimeWindow,
  limits: SilenceLimits,
): string[] {
  if (recorded.from > recorded.to) return [];
  return [...new Set([...Object.keys(limits), ...stores.keys()])].sort().flatMap((store) => {
    const tally = stores.get(store);
    if (!tally) return `The log of ${store} has no event.`;
    const given = Object.hasOwn(limits, store) ? limits[store] : undefined;
    const limitMs = given === undefined ? DEFAULT_SILENCE_MS : given;
    const silences = tally.silences(recorded, limitMs ?? Number.POSITIVE_INFINITY);
    const [longest] = silences.toSorted((a, b) => lengthOf(b) - lengthOf(a));
    if (!longest) return [];
    const total = formatSpan(silences.reduce((sum, each) => sum + lengthOf(each), 0));
    const often = silences.length > 1 ? ` in ${counted(silences.length, 'stretch', 'stretches')}, the longest` : ',';
    return `The log of ${store} was silent for ${total}${often} from ${timeOf(longest.from)} to ${timeOf(longest.to)}.`;
  });
}

export function budgetGaps({ overflowed }: FolderTally): string[] {
  const gaps = {
    named: `Over ${counted(MAX_FOLDERS.named, 'folder')} were used, and the rest are not counted. Ask for a shorter time.`,
    generated: `Over ${counted(MAX_FOLDERS.generated, 'folder')} with generated names were used, and the rest are counted with their parents.`,
  };
  return [...overflowed].map((kind) => gaps[kind]);
}
