import { percentDecoded } from '../../../collectors/formats/common/text.js';
import type { Op } from '../../../model/event.js';
import { asFolder, nameOf, parentOf } from '../../../model/path.js';
import { schemeOf } from '../credentials.js';
import type { StoreRequest, StoreResponse } from '../http.js';
import { type Canaries, canaryContent } from './canary.js';
import type { CanaryLookup, FolderListing, Place, ProbeProtocol, Way } from './protocol.js';

const REFUSALS = [401, 403, 405, 501];
const MULTI_STATUS = 207;
const COLLECTION = /<(?:\w{1,32}:)?collection[\s/>]/;
const HREF = /<(?:\w{1,32}:)?href[^<>]{0,256}>([^<]{1,4096})</;
const PROPERTY = 'xmlns:s="urn:spoor:probe"';

const xml = (root: string, content: string): string =>
  `<?xml version="1.0" encoding="utf-8"?><D:${root} xmlns:D="DAV:">${content}</D:${root}>`;

function withXml(method: string, path: string, body: string, headers: Record<string, string> = {}): StoreRequest {
  return { method, path, body, headers: { 'content-type': 'application/xml', ...headers } };
}

function propfind(path: string, depth: '0' | '1', property = '<D:resourcetype/>'): StoreRequest {
  return withXml('PROPFIND', path, xml('propfind', `<D:prop>${property}</D:prop>`), { depth });
}

/** A 207 carries the real status in its body. */
function statusOf({ status, text }: StoreResponse): number {
  return status === MULTI_STATUS ? Number(/HTTP\/[\d.]+ (\d{3})/.exec(text)?.[1] ?? status) : status;
}

export function webdav({ url }: Place, canaries: Canaries): ProbeProtocol {
  const { origin, pathname: folder } = url;
  const { namePrefix, mark } = canaries;
  const hasMark = ({ text }: StoreResponse): boolean => text.includes(mark);

  function making(name: string, op: Op, isFolder: boolean, requestFor: (path: string) => StoreRequest): Way {
    const path = `${folder}${namePrefix}${name}${isFolder ? '/' : ''}`;
    const hasName = ({ text }: StoreResponse): boolean => text.includes(namePrefix + name);
    const isEntry = (response: StoreResponse): boolean =>
      response.status === MULTI_STATUS && statusOf(response) === 200;
    const lookups: CanaryLookup[] = [
      { name: 'listing', isListing: true, request: propfind(folder, '1'), shows: hasName },
      { name: 'index page', isListing: true, request: { method: 'GET', path: folder }, shows: hasName },
      { name: 'name', request: propfind(path, '0'), shows: isEntry },
      ...(isFolder ? [] : [{ name: 'reading', request: { method: 'GET', path }, shows: hasMark }]),
    ];
    return { name, op, request: requestFor(path), makes: path, lookups };
  }

  const put = (path: string): StoreRequest => ({ method: 'PUT', path, body: canaryContent(canaries) });
  const lock = xml('lockinfo', '<D:lockscope><D:exclusive/></D:lockscope><D:locktype><D:write/></D:locktype>');

  return {
    folderRequest: propfind(folder, '0'),
    creations: [
      making('file', 'write', false, put),
      making('directory', 'mkdir', true, (path) => ({ method: 'MKCOL', path })),
      // Locking a name that does not exist creates an empty file (RFC 4918, section 7.3).
      making('lock', 'lock', false, (path) => withXml('LOCK', path, lock, { depth: '0', timeout: 'Second-60' })),
    ],
    seed: making('source', 'write', false, put),

    alterations({ path, isFolder }) {
      const set = xml('propertyupdate', `<D:set><D:prop><s:canary ${PROPERTY}>${mark}</s:canary></D:prop></D:set>`);
      const property: Way = {
        name: 'property',
        op: 'setprop',
        request: withXml('PROPPATCH', path, set),
        lookups: [{ name: 'reading', request: propfind(path, '0', `<s:canary ${PROPERTY}/>`), shows: hasMark }],
      };
      const transfer = (op: 'copy' | 'move'): Way =>
        making(op, op, isFolder, (to) => ({
          method: op.toUpperCase(),
          path,
          headers: { destination: origin + to, overwrite: 'F' },
        }));
      // The move comes last, since it takes the source away.
      return [property, transfer('copy'), transfer('move')].map((way) => ({ ...way, needsSource: true }));
    },

    isRefusal(response, credential) {
      // A server that asks for another scheme, such as Digest, has not looked at the credential.
      const offered = response.headers['www-authenticate']?.toLowerCase();
      if (response.status === 401 && credential && offered) return offered.includes(schemeOf(credential).toLowerCase());
      return REFUSALS.includes(statusOf(response));
    },
    refusesOutright: () => true,
    codeOf: (response) => (response.status === MULTI_STATUS ? `${statusOf(response)} inside` : undefined),

    deletesTrees: true,
    removal({ makes: path }, { headers }) {
      if (path === undefined) return [];
      const token = headers['lock-token'];
      const unlock = typeof token === 'string' ? [{ method: 'UNLOCK', path, headers: { 'lock-token': token } }] : [];
      return [...unlock, { method: 'DELETE', path }];
    },
  };
}

/** Only the name is taken from a link, and only if the link leads to an entry of this folder. */
function childrenOf({ url, prefix }: Place, links: string[]): { folders: string[] } {
  const folder = percentDecoded(url.pathname);
  const paths = links
    .map((link) => link.replaceAll('&amp;', '&'))
    .filter((link) => URL.canParse(link, url.href))
    .map((link) => asFolder(percentDecoded(new URL(link, url).pathname)))
    .filter((path) => path !== folder && parentOf(path) === folder);
  return { folders: paths.map((path) => `${prefix}${nameOf(path)}/`) };
}

export function webdavListings(place: Place): FolderListing[] {
  const path = place.url.pathname;
  const properties: FolderListing = {
    request: propfind(path, '1'),
    read({ status, text }) {
      const folders = text.split(/<(?:\w{1,32}:)?response[\s>]/).filter((entry) => COLLECTION.test(entry));
      const links = folders.flatMap((entry) => HREF.exec(entry)?.[1] ?? []);
      return status === MULTI_STATUS ? childrenOf(place, links) : undefined;
    },
  };
  const indexPage: FolderListing = {
    request: { method: 'GET', path },
    read({ text }) {
      const links = [...text.matchAll(/href="([^"?#]{1,4096}\/)"/g)].map(([, link = '']) => link);
      return links.length > 0 ? childrenOf(place, links) : undefined;
    },
  };
  return [properties, indexPage];
}
