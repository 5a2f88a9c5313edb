import type { ContentEntry } from '../../../model/content.js';
import { asEntry } from '../../../model/path.js';
import type { StoreRequest } from '../http.js';
import type { StoreClient } from '../store-client.js';

const ALL_PROPERTIES = '<?xml version="1.0" encoding="utf-8"?><D:propfind xmlns:D="DAV:"><D:allprop/></D:propfind>';
/** It leaves room for a random name within the 4,096 characters that a registered path may have. */
const MAX_PATH_CHARS = 4000;
/** Below these, Artifactory serves itself and no repository, and the owner's credential may read its settings. */
const ARTIFACTORY_ROUTES = /^\/(?:api|ui|webapp|access|router)(?:[/;]|$)/i;

export type Outcome = Pick<ContentEntry, 'state' | 'detail'>;

/** The one request that reads an entry, or why none is sent. */
export function requestFor(client: StoreClient, { path: logged, kind }: ContentEntry): StoreRequest | Outcome {
  const { protocol } = client.options;
  const path = client.locate(logged);
  if (path === undefined || (protocol === 'artifactory' && ARTIFACTORY_ROUTES.test(logged))) {
    return { state: 'unsafe-name', detail: "the name could lead outside the store's root" };
  }
  if (logged.length > MAX_PATH_CHARS) return { state: 'unsafe-name', detail: 'the name is too long' };
  if (logged.includes('[secret:')) return { state: 'unnamed', detail: 'a secret in its name was masked' };
  if (protocol === 'oci') return { state: 'name-only', detail: "a registry's manifests and layers are not fetched" };
  if (kind === 'properties') {
    if (protocol === 's3') return { method: 'GET', path, query: { tagging: '' } };
    if (protocol === 'artifactory') {
      return {
        method: 'GET',
        path: client.locate(`/api/storage${asEntry(logged)}`) ?? path,
        query: { properties: '' },
      };
    }
    const headers = { depth: '0', 'content-type': 'application/xml' };
    return { method: 'PROPFIND', path, headers, body: ALL_PROPERTIES };
  }
  // A folder in a bucket is an object, and can have a body. A GET of a bucket itself would list it.
  const isObject = protocol === 's3' && asEntry(logged).lastIndexOf('/') > 0;
  if (kind === 'directory' && !isObject) return { state: 'name-only', detail: 'a directory has no content' };
  return { method: 'GET', path };
}
