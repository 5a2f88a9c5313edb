import { z } from 'zod';
import type { Op } from '../../../model/event.js';
import { jsonOf, type StoreRequest, type StoreResponse } from '../http.js';
import { type Canaries, canaryContent } from './canary.js';
import type { CanaryLookup, FolderListing, Place, ProbeProtocol, Way } from './protocol.js';

const REFUSALS = [401, 403, 405];
const PROPERTY = 'spoor-canary';

const itemSchema = z.object({ repo: z.string(), path: z.string() });
/** The documents show `folder` as a string. */
const folderSchema = z.object({ children: z.array(z.object({ uri: z.string(), folder: z.unknown() })) });
const propertiesSchema = z.object({ properties: z.record(z.string(), z.array(z.string())) });
const repositoriesSchema = z.array(z.object({ key: z.string() }));

/** Where the REST API describes an item. */
const storagePath = ({ root }: Place, path: string): string => `${root}api/storage/${path.slice(root.length)}`;

export function artifactory(place: Place, canaries: Canaries): ProbeProtocol {
  const { namePrefix, mark } = canaries;
  const folder = place.url.pathname;
  const info = (path: string): StoreRequest => ({ method: 'GET', path: storagePath(place, path) });

  function making(name: string, op: Op, body?: string): Way {
    const entry = namePrefix + name;
    const path = `${folder}${entry}${body === undefined ? '/' : ''}`;
    const hasName = ({ text }: StoreResponse): boolean => text.includes(entry);
    const hasMark = ({ text }: StoreResponse): boolean => text.includes(mark);
    const lookups: CanaryLookup[] = [
      { name: 'listing', isListing: true, request: info(folder), shows: hasName },
      { name: 'index page', isListing: true, request: { method: 'GET', path: folder }, shows: hasName },
      { name: 'name', request: info(path), shows: (response) => jsonOf(response, itemSchema) !== undefined },
      ...(body === undefined ? [] : [{ name: 'reading', request: { method: 'GET', path }, shows: hasMark }]),
    ];
    return { name, op, request: { method: 'PUT', path, body }, makes: path, lookups };
  }

  return {
    folderRequest: info(folder),
    creations: [making('file', 'write', canaryContent(canaries)), making('directory', 'mkdir')],
    seed: making('source', 'write', canaryContent(canaries)),
    alterations({ path }) {
      const query = { properties: `${PROPERTY}=${mark}`, recursive: '0' };
      const reading: CanaryLookup = {
        name: 'reading',
        request: { ...info(path), query: { properties: PROPERTY } },
        shows: (response) => jsonOf(response, propertiesSchema)?.properties[PROPERTY]?.includes(mark) ?? false,
      };
      const request = { ...info(path), method: 'PUT', query };
      return [{ name: 'property', op: 'setprop', request, needsSource: true, lookups: [reading] }];
    },
    isRefusal: ({ status }) => REFUSALS.includes(status),
    refusesOutright: () => true,
    codeOf: () => undefined,
    deletesTrees: true,
    removal: ({ makes: path }) => (path === undefined ? [] : [{ method: 'DELETE', path }]),
  };
}

export function artifactoryListings(place: Place): FolderListing[] {
  const { root, url, prefix } = place;
  const repositories: FolderListing = {
    request: { method: 'GET', path: `${root}api/repositories` },
    loggedAs: '/api/repositories',
    read(response) {
      const folders = jsonOf(response, repositoriesSchema)?.map(({ key }) => `/${key}/`);
      return folders && { folders };
    },
  };
  const children: FolderListing = {
    request: { method: 'GET', path: storagePath(place, url.pathname) },
    read(response) {
      const found = jsonOf(response, folderSchema)?.children.filter(({ folder }) => String(folder) === 'true');
      return found && { folders: found.map(({ uri }) => `${prefix}${uri.slice(1)}/`) };
    },
  };
  return [prefix === '/' ? repositories : children];
}
