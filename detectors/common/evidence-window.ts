import type { Evidence } from '../../model/finding.js';
import { MINUTE_MS } from '../../model/time.js';

const MAX_EVIDENCE = 80;
/** An actor with more than this share of a window's evidence is a heavy hitter. */
const HEAVY_HITTER_SHARE = 0.2;
/** A throttled window is still evaluated on every 16th item, and on the first item after five minutes. */
const THROTTLE = { items: 16, ms: 5 * MINUTE_MS };
/** A window that filled up within this time is in a burst. */
const BURST_MS = MINUTE_MS;

export interface KeyedEvidence extends Evidence {
  /** A short hash of what was seen. A later item with the same key is the same thing seen again. */
  key: number;
}

/** A sliding window over one folder's evidence for one rule. It is stored, so its field names cannot change. */
export interface EvidenceWindow<Item> {
  /** The evidence, oldest first. */
  witnesses: Item[];
  /** For each item, the signs whose findings already cite it. Left out until one does. */
  citedBy?: string[][];
  /**
   * The throttle of a known board in a burst. Each evaluation would only grow its finding, so `waiting` items of the
   * heavy hitters in `crowds` have just been appended. An entry with no actor stands for everyone.
   */
  rest?: { crowds: { actor?: string }[]; waiting: number; until: number };
  /** The window was started by an actor that floods folders. */
  isFlood?: true;
}

export function newEvidenceWindow<Item>(): EvidenceWindow<Item> {
  return { witnesses: [], citedBy: undefined, rest: undefined, isFlood: undefined };
}

/** Appends the item for a later evaluation if the window's throttle covers it, and returns whether it did. */
export function deferIfThrottled(window: EvidenceWindow<Evidence>, item: Evidence): boolean {
  const { rest: throttle } = window;
  if (!throttle || throttle.waiting + 1 >= THROTTLE.items) return false;
  const isCovered = throttle.crowds.some(({ actor }) => actor === undefined || actor === item.actor.id);
  if (!isCovered || item.event.time >= throttle.until) return false;
  throttle.waiting++;
  window.witnesses.push(item);
  return true;
}

/**
 * Adds an item that is about to be evaluated, and drops those that are no longer live. A full window evicts the oldest
 * item of its heaviest hitter, if it has one, so that one actor's flood cannot push out the evidence of others.
 */
export function addToWindow<Item extends KeyedEvidence>(
  window: EvidenceWindow<Item>,
  item: Item,
  isLive: (item: Item) => boolean,
): void {
  const { witnesses, rest } = window;
  const deferredFrom = witnesses.length - (rest?.waiting ?? 0);
  const isSeenAgain = ({ key }: Item, at: number): boolean => {
    for (let later = Math.max(at + 1, deferredFrom); later < witnesses.length; later++)
      if (witnesses[later]?.key === key) return true;
    return key === item.key;
  };
  keepWhere(window, (each, at) => isLive(each) && !isSeenAgain(each, at));
  while (witnesses.length >= MAX_EVIDENCE) {
    const [heaviest] = heavyHittersOf(witnesses);
    let excess = witnesses.length + 1 - MAX_EVIDENCE;
    keepWhere(window, ({ actor }) => !(excess > 0 && (heaviest === undefined || actor.id === heaviest) && excess--));
  }
  witnesses.push(item);
  window.rest = undefined;
}

/** Throttles the window of a known board, if it has just been evaluated and is in a burst. */
export function throttleIfBurst(window: EvidenceWindow<Evidence>, now: number): void {
  const { witnesses } = window;
  if (witnesses.length < MAX_EVIDENCE || witnesses.some(({ event }) => Math.abs(now - event.time) > BURST_MS)) return;
  const heavy = heavyHittersOf(witnesses);
  const crowds = heavy.length > 0 ? heavy.map((actor) => ({ actor })) : [{}];
  window.rest = { crowds, waiting: 0, until: now + THROTTLE.ms };
}

/** Records that a sign's finding cites these items, and returns the ones that it did not cite before. */
export function markCited<Item>(window: EvidenceWindow<Item>, sign: string, items: readonly Item[]): Item[] {
  const citedBy = window.witnesses.map((_, at) => window.citedBy?.[at] ?? []);
  window.citedBy = citedBy;
  return window.witnesses.filter((each, at) => {
    const signs = citedBy[at] as string[];
    return !signs.includes(sign) && items.includes(each) && signs.push(sign);
  });
}

/** Filters a window in place. `isKept` may look at the items after the one that it is given. */
function keepWhere<Item>(
  { witnesses, citedBy }: EvidenceWindow<Item>,
  isKept: (item: Item, at: number) => boolean,
): void {
  let kept = 0;
  for (let at = 0; at < witnesses.length; at++) {
    const item = witnesses[at] as Item;
    if (!isKept(item, at)) continue;
    if (citedBy) citedBy[kept] = citedBy[at] ?? [];
    witnesses[kept++] = item;
  }
  witnesses.length = kept;
  if (citedBy) citedBy.length = kept;
}

/** The ids of the heavy hitters, heaviest first, and in the order of their first items among equals. */
function heavyHittersOf(items: readonly Evidence[]): string[] {
  const counts = new Map<string, number>();
  for (const { actor } of items) counts.set(actor.id, (counts.get(actor.id) ?? 0) + 1);
  const heavy: [id: string, count: number][] = [];
  counts.forEach((count, id) => {
    if (count > HEAVY_HITTER_SHARE * items.length) heavy.push([id, count]);
  });
  return heavy.sort(([, a], [, b]) => b - a).map(([id]) => id);
}
