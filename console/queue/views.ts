import type { UrlQuery } from '../route.js';

const UNDECIDED = 'open,acknowledged';
const FILTERS = ['q', 'severity', 'store', 'detector', 'assignee', 'assigned', 'silenced', 'shadow'];

export const VIEWS: Record<string, { name: string; query: UrlQuery }> = {
  '': { name: 'To do', query: { status: UNDECIDED, alerted: 'true' } },
  weak: { name: 'Too weak to alert', query: { status: UNDECIDED, alerted: 'false' } },
  closed: { name: 'Closed', query: { status: 'resolved,benign' } },
  all: { name: 'All', query: {} },
};

export function viewOf(query: URLSearchParams): string {
  return Object.keys(VIEWS).find((each) => each === query.get('view')) ?? '';
}

export function filtersOf(query: URLSearchParams): UrlQuery {
  return Object.fromEntries(FILTERS.map((name) => [name, query.get(name) ?? undefined]));
}

/** What to ask the API for, to show the queue that a URL names. */
export function apiQueryOf(query: URLSearchParams): UrlQuery {
  const sort = query.get('sort') ?? 'severity';
  return { ...VIEWS[viewOf(query)]?.query, ...filtersOf(query), merged: 'false', sort, refs: 'true' };
}
