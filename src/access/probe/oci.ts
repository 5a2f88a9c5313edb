import { createHash } from 'node:crypto';
import { z } from 'zod';
import { schemeOf } from '../credentials.js';
import { jsonOf, type StoreRequest, type StoreResponse } from '../http.js';
import type { Canaries } from './canary.js';
import type { FolderListing, Place, ProbeProtocol, Way } from './protocol.js';

const INDEX = 'application/vnd.oci.image.index.v1+json';
const REFUSALS = [401, 403, 405];
const CATALOG_PAGE = 1000;

const errorsSchema = z.object({ errors: z.array(z.object({ code: z.string().max(64) })) });
const catalogSchema = z.object({ repositories: z.array(z.string()).nullable() });

/** The folder in which a log shows the tags of the repository that a prefix names, with or without `tags/`. */
export function tagsFolderOf(prefix: string): string {
  return prefix === '/' ? prefix : `${prefix.replace(/(?<=.\/)(?:tags|manifests|blobs)\/$/, '')}tags/`;
}

/** Percent-encoded. */
export function repositoryOf({ url, root }: Place): string {
  return url.pathname.slice(root.length, -'/tags/'.length);
}

/** The parameters of a response's demand for a token. Undefined if it makes none. */
export function tokenChallengeOf({ status, headers }: StoreResponse): Record<string, string> | undefined {
  const challenge = headers['www-authenticate'] ?? '';
  if (status !== 401 || !/^Bearer /i.test(challenge)) return undefined;
  return Object.fromEntries([...challenge.matchAll(/(\w{1,32})="([^"]*)"/g)].map(([, name, value]) => [name, value]));
}

export function oci(place: Place, { namePrefix, mark }: Canaries): ProbeProtocol {
  const base = `${place.root}v2/${repositoryOf(place)}`;
  const tag = `${namePrefix}tag`;
  const path = `${base}/manifests/${tag}`;
  // An empty index needs no blob. The mark makes its digest unique, so deleting by digest takes no other tag along.
  const body = JSON.stringify({ schemaVersion: 2, mediaType: INDEX, manifests: [], annotations: { canary: mark } });
  const digest = `sha256:${createHash('sha256').update(body).digest('hex')}`;
  const tags: StoreRequest = { method: 'GET', path: `${base}/tags/list` };
  const way: Way = {
    name: 'tag',
    op: 'write',
    request: { method: 'PUT', path, headers: { 'content-type': INDEX }, body },
    makes: path,
    lookups: [
      { name: 'listing', isListing: true, request: tags, shows: ({ text }) => text.includes(`"${tag}"`) },
      {
        name: 'reading',
        request: { method: 'GET', path, headers: { accept: INDEX } },
        shows: ({ text }) => text.includes(mark),
      },
    ],
  };
  return {
    folderRequest: tags,
    creations: [way],
    alterations: () => [],
    otherPaths: [{ path: `${place.prefix.slice(0, -'tags/'.length)}manifests/${digest}`, isChanged: true }],
    isRefusal(response, credential) {
      const challenge = tokenChallengeOf(response);
      if (!challenge) return REFUSALS.includes(response.status);
      // Without a valid token, the registry has not decided anything: even an anonymous client may be given one.
      return credential !== undefined && schemeOf(credential) === 'Bearer' && challenge.error !== 'invalid_token';
    },
    doubtOf(response) {
      const { realm = '', error } = tokenChallengeOf(response) ?? {};
      if (error === 'invalid_token') return 'the registry does not take this token';
      const origin = URL.canParse(realm) ? new URL(realm).origin : undefined;
      if (origin === undefined) return undefined;
      return origin === place.url.origin
        ? "the registry's token service gave no token"
        : `the registry wants a token from ${origin}, which is another origin and is not contacted`;
    },
    refusesOutright: () => true,
    codeOf: (response) => jsonOf(response, errorsSchema)?.errors[0]?.code,
    removal: () => [{ method: 'DELETE', path: `${base}/manifests/${digest}` }],
  };
}

/** The catalog names every repository at once, however deep. */
export function ociListings({ root, prefix }: Place): FolderListing[] {
  const listing: FolderListing = {
    request: { method: 'GET', path: `${root}v2/_catalog`, query: { n: String(CATALOG_PAGE) } },
    loggedAs: '/',
    read(response) {
      const catalog = jsonOf(response, catalogSchema);
      const folders = (catalog?.repositories ?? []).map((name) => `/${name}/tags/`);
      const isCut = response.headers.link !== undefined;
      return catalog && { folders: folders.filter((folder) => folder.startsWith(prefix)), isCut };
    },
  };
  return [listing];
}
