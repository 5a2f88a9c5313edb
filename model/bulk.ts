import { counted } from './wording.js';

/** The most incidents that one request may change. With their revisions and a note, they fit into a body. */
export const MAX_BULK_INCIDENTS = 500;

export const BULK_OUTCOMES = ['done', 'unchanged', 'stale', 'refused'] as const;
type BulkOutcome = (typeof BULK_OUTCOMES)[number];

/** Whether the incident is not as the change wanted it. */
export const isLeftOver = ({ outcome }: { outcome: BulkOutcome }): boolean =>
  outcome === 'stale' || outcome === 'refused';

/** Splits a selection into the parts that one request each can take. */
export function bulkParts<Item>(items: readonly Item[]): Item[][] {
  const parts = Math.ceil(items.length / MAX_BULK_INCIDENTS);
  return Array.from({ length: parts }, (_, part) =>
    items.slice(part * MAX_BULK_INCIDENTS, (part + 1) * MAX_BULK_INCIDENTS),
  );
}

/** "Changed 38 of 40 incidents. 1 was so already. 1 had changed since you looked." */
export function bulkSummary(results: readonly { outcome: BulkOutcome }[]): string {
  const count = (wanted: BulkOutcome): number => results.filter(({ outcome }) => outcome === wanted).length;
  const rest: [count: number, one: string, many: string][] = [
    [count('unchanged'), 'was so already', 'were so already'],
    [count('stale'), 'had changed since you looked', 'had changed since you looked'],
    [count('refused'), 'was refused', 'were refused'],
  ];
  return [
    `Changed ${count('done').toLocaleString('en-US')} of ${counted(results.length, 'incident')}.`,
    ...rest.filter(([each]) => each > 0).map((each) => `${counted(...each)}.`),
  ].join(' ');
}
