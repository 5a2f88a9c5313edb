import { useEffect, useState } from 'preact/hooks';

/** The parsed hash of the URL. It determines everything that a page shows, so any URL can be shared. */
export interface Route {
  page: string;
  id?: string;
  query: URLSearchParams;
}

export type UrlQuery = Record<string, string | undefined>;

function decodeId(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function currentRoute(): Route {
  const [, page, id, query] = /^#?\/?([^/?]*)\/?([^?]*)\??(.*)$/s.exec(location.hash) ?? [];
  return { page: page || 'incidents', id: id ? decodeId(id) : undefined, query: new URLSearchParams(query) };
}

export function toQueryString(query: UrlQuery): string {
  const text = new URLSearchParams(Object.entries(query).filter((pair): pair is [string, string] => Boolean(pair[1])));
  return text.size > 0 ? `?${String(text).replaceAll('%3A', ':')}` : '';
}

/** A logged name may hold half a surrogate pair, which encodeURIComponent refuses. */
export function encodeId(id: string): string {
  return encodeURIComponent(id.replace(/\p{Cs}/gu, '\ufffd'));
}

export function hrefOf(page: string, id?: string, query: UrlQuery = {}): string {
  return `#/${page}${id === undefined ? '' : `/${encodeId(id)}`}${toQueryString(query)}`;
}

/** Updates the URL's query without adding an entry to the browser's history. */
export function setQuery(changes: UrlQuery): void {
  const { page, id, query } = currentRoute();
  history.replaceState(history.state, '', hrefOf(page, id, { ...Object.fromEntries(query), ...changes }));
  dispatchEvent(new Event('hashchange'));
}

export function useRoute(): Route {
  const [route, setRoute] = useState(currentRoute);
  useEffect(() => {
    const follow = (): void => setRoute(currentRoute());
    addEventListener('hashchange', follow);
    follow();
    return () => removeEventListener('hashchange', follow);
  }, []);
  return route;
}

export function timeParam(query: URLSearchParams, name: string): number | undefined {
  const time = Date.parse(query.get(name) ?? '');
  return Number.isNaN(time) ? undefined : time;
}
