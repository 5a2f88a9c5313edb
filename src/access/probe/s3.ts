import { createHash } from 'node:crypto';
import { percentDecoded } from '../../../collectors/formats/common/text.js';
import { UserError } from '../../../model/errors.js';
import type { Op } from '../../../model/event.js';
import { awsHostOf, isTemporary } from '../credentials.js';
import { encodeStrictly, isSuccess, type StoreRequest, type StoreResponse } from '../http.js';
import { type Canaries, canaryContent } from './canary.js';
import type { CanaryLookup, FolderListing, Place, ProbeProtocol, Way } from './protocol.js';

/** For an expired key, MinIO gives the first of these and Amazon the second. */
const DEAD_KEY = ['InvalidAccessKeyId', 'ExpiredToken'];
/** Refusals that do not depend on the request. A wrong signature or clock also gets a 403, but proves nothing. */
const OUTRIGHT = [...DEAD_KEY, 'AllAccessDisabled', 'MethodNotAllowed', 'NotImplemented'];

const element = (name: string, { text }: StoreResponse): string | undefined =>
  new RegExp(`<${name}>([^<]{1,1024})</${name}>`).exec(text)?.[1];
const codeOf = (response: StoreResponse): string | undefined => element('Code', response);

/** Takes the bucket from an AWS host name that has one, and otherwise from the first segment below the root. */
function locate({ url, root: storeRoot }: Place): { bucket: string; root: string; prefix: string } {
  const { pathname } = url;
  const inHost = awsHostOf(url)?.bucket;
  const bucket = inHost ?? pathname.slice(storeRoot.length).split('/')[0];
  if (!bucket) throw new UserError('--probe: name the bucket, as in https://HOST/BUCKET/PREFIX/.');
  const root = inHost ? storeRoot : `${storeRoot}${bucket}/`;
  return { bucket, root, prefix: decodeURIComponent(pathname.slice(root.length)) };
}

export function s3(place: Place, canaries: Canaries): ProbeProtocol {
  const { namePrefix, mark } = canaries;
  const { bucket, root, prefix } = locate(place);
  const folder = root + prefix.split('/').map(encodeStrictly).join('/');
  const hasMark = ({ text }: StoreResponse): boolean => text.includes(mark);
  const listing = (query: Record<string, string>): StoreRequest => ({ method: 'GET', path: root, query });

  function making(name: string, op: Op, request: Omit<StoreRequest, 'path'>, slash = ''): Way {
    const entry = namePrefix + name + slash;
    const path = folder + entry;
    const hasKey = ({ text }: StoreResponse): boolean => text.includes(`${entry}</Key>`);
    const lookups: CanaryLookup[] = request.query
      ? [{ name: 'listing', isListing: true, request: listing({ uploads: '', prefix: prefix + entry }), shows: hasKey }]
      : [
          {
            name: 'listing',
            isListing: true,
            request: listing({ 'list-type': '2', prefix: prefix + entry }),
            shows: hasKey,
          },
          { name: 'reading', request: { method: 'GET', path }, shows: slash ? isEmptyObject : hasMark },
        ];
    return { name, op, request: { ...request, path }, makes: path, lookups };
  }

  const put = { method: 'PUT', body: canaryContent(canaries) };
  return {
    folderRequest: listing({ 'list-type': '2', prefix, 'max-keys': '1' }),
    creations: [
      making('file', 'write', put),
      making('directory', 'mkdir', { method: 'PUT' }, '/'),
      // An upload that is never finished makes no object, yet its name can be listed.
      making('upload', 'other', { method: 'POST', query: { uploads: '' } }),
    ],
    seed: making('source', 'write', put),

    alterations({ path }) {
      const body = `<Tagging><TagSet><Tag><Key>spoor-canary</Key><Value>${mark}</Value></Tag></TagSet></Tagging>`;
      const headers = { 'content-md5': createHash('md5').update(body).digest('base64') };
      const query = { tagging: '' };
      const tag: Way = {
        name: 'tag',
        op: 'setprop',
        request: { method: 'PUT', path, query, headers, body },
        lookups: [{ name: 'reading', request: { method: 'GET', path, query }, shows: hasMark }],
      };
      const from = { 'x-amz-copy-source': `/${bucket}/${path.slice(root.length)}` };
      const copy = making('copy', 'copy', { method: 'PUT', headers: from });
      return [tag, copy].map((way) => ({ ...way, needsSource: true }));
    },

    otherPaths: [{ path: `/${bucket}/` }],
    isRefusal(response) {
      const code = codeOf(response);
      // With no code, the answer is from a proxy in front of the store.
      return code ? code === 'AccessDenied' || OUTRIGHT.includes(code) : [403, 405].includes(response.status);
    },
    hasExpired: (refusal, credential) => isTemporary(credential) && DEAD_KEY.includes(codeOf(refusal) ?? ''),
    // S3 can answer "access denied" for a missing key if the client may not list. That doubt does not apply to a copy:
    // it needs the right to put, and a client with that right has already made a source.
    refusesOutright: ({ op }, refusal, folderResponse) =>
      op === 'copy' || codeOf(refusal) !== 'AccessDenied' || isSuccess(folderResponse),
    codeOf,

    removal({ makes: path, request }, response) {
      if (path === undefined) return [];
      const uploadId = element('UploadId', response);
      if (request.query) return uploadId ? [{ method: 'DELETE', path, query: { uploadId } }] : [];
      return [{ method: 'DELETE', path, query: versionOf(response) }];
    },
    afterRemoval(request, response) {
      const query = versionOf(response);
      return !request.query && query && response.headers['x-amz-delete-marker'] ? { ...request, query } : undefined;
    },
  };
}

function isEmptyObject({ headers, text }: StoreResponse): boolean {
  return text === '' && headers.etag !== undefined;
}

/** In a bucket with versions, a plain delete would only hide the canary. */
function versionOf({ headers }: StoreResponse): Record<string, string> | undefined {
  const versionId = headers['x-amz-version-id'];
  return typeof versionId === 'string' ? { versionId } : undefined;
}

export function s3Listings(place: Place): FolderListing[] {
  const all = (pattern: RegExp, { text }: StoreResponse): string[] =>
    [...text.matchAll(pattern)].map(([, value = '']) => value);
  if (place.prefix === '/') {
    const read: FolderListing['read'] = (response) =>
      response.text.includes('<ListAllMyBucketsResult')
        ? { folders: all(/<Name>([^<]{1,255})<\/Name>/g, response).map((name) => `/${name}/`) }
        : undefined;
    return [{ request: { method: 'GET', path: place.root }, read }];
  }
  const { bucket, root, prefix } = locate(place);
  const query = { 'list-type': '2', prefix, delimiter: '/', 'encoding-type': 'url' };
  const read: FolderListing['read'] = (response) => {
    if (!response.text.includes('<ListBucketResult')) return undefined;
    const folders = all(/<CommonPrefixes>\s*<Prefix>([^<]{1,4096})</g, response)
      .map((key) => `/${bucket}/${percentDecoded(key.replaceAll('+', ' '))}`)
      .filter((folder) => folder.startsWith(place.prefix) && folder.endsWith('/'));
    return { folders, isCut: element('IsTruncated', response) === 'true' };
  };
  return [{ request: { method: 'GET', path: root, query }, read }];
}
