// One DELETE removes a whole tree, and spoor never puts anything into a directory of its own. So it looks first.

import { isSuccess, type StoreRequest, type StoreResponse } from '../http.js';

const MULTI_STATUS = 207;

export const HOLDS_ENTRIES = 'someone has put entries into it, so it stays';

/** The ways to list a directory, in the order to try them. */
export function listingsOf(path: string): [properties: StoreRequest, indexPage: StoreRequest] {
  return [
    { method: 'PROPFIND', path, headers: { depth: '1' } },
    { method: 'GET', path },
  ];
}

/** Whether a listing of a directory shows anything but the directory itself and the way up. */
export function showsEntries(listing: StoreResponse): boolean {
  if (listing.status === MULTI_STATUS) return (listing.text.match(/<(?:\w+:)?response[\s>]/g)?.length ?? 0) > 1;
  return isSuccess(listing) && /<a href="(?!\.\.\/?"|[/?]|\w+:)/i.test(listing.text);
}
