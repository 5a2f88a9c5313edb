import { partyOf } from '../../model/actor.js';
import type { Evidence } from '../../model/finding.js';

export function distinctCount<Item>(items: readonly Item[], keyOf: (item: Item) => unknown): number {
  const keys = new Set<unknown>();
  for (const item of items) keys.add(keyOf(item));
  return keys.size;
}

export const countActors = (items: readonly Evidence[]): number => distinctCount(items, ({ actor }) => actor.id);

/** As `countActors`, but a client that makes up user names counts once. */
export const countParties = (items: readonly Evidence[]): number => distinctCount(items, ({ actor }) => partyOf(actor));

/** Items without a key are left out. Groups, and the items in them, keep their order. */
export function groupBy<Item, Key>(items: readonly Item[], keyOf: (item: Item) => Key | undefined): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (key === undefined) continue;
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** The first of the largest groups. */
export function largestGroup<Item>(items: readonly Item[], keyOf: (item: Item) => unknown): Item[] {
  const [first] = items;
  const key = first === undefined ? undefined : keyOf(first);
  if (key !== undefined && items.every((item) => keyOf(item) === key)) return [...items];
  let largest: Item[] = [];
  for (const group of groupBy(items, keyOf).values()) if (group.length > largest.length) largest = group;
  return largest;
}

export function shareWhere<Item>(items: readonly Item[], test: (item: Item) => unknown): number {
  let count = 0;
  for (const item of items) if (test(item)) count++;
  return count && count / items.length;
}
