import { nameOf, segmentsOf } from '../../../model/path.js';
import type { Protocol } from '../credentials.js';
import { encodeStrictly, isSuccess, isUnanswered, type StoreRequest, type StoreResponse } from '../http.js';
import type { Send } from '../probe/channel.js';
import { HOLDS_ENTRIES, listingsOf, showsEntries } from '../probe/directory.js';
import { repositoryOf } from '../probe/oci.js';
import type { Place } from '../probe/protocol.js';
import type { StoreClient } from '../store-client.js';

const NOT_FOUND = 404;
const MAX_UPLOADS = 3;

interface Entry {
  client: StoreClient;
  place: Place;
  name: string;
  /** All paths of its registration. */
  noted: { paths: readonly string[] };
  /** The best to delete with first. */
  credentials: readonly (string | undefined)[];
  send: Send;
}

export interface Outcome {
  /** Why it is, or may be, still there. Left out if it is gone. */
  reason?: string;
  /** Another try would tell no more. */
  isFinal: boolean;
  isUnanswered?: true;
}

const GONE: Outcome = { isFinal: true };

const pathOf = ({ place, name }: Entry): string => place.url.pathname + encodeStrictly(name);
const isRedirect = ({ status }: StoreResponse): boolean => status >= 300 && status < 400;

/** Sends with one credential after another, until one is not refused. */
async function ask({ send, credentials }: Entry, request: StoreRequest): Promise<StoreResponse> {
  const responses: StoreResponse[] = [];
  for (const credential of credentials) {
    const response = await send(request, credential);
    if (isSuccess(response) || isUnanswered(response)) return response;
    responses.push(response);
  }
  // A server may say "not found" to hide an entry, so that counts only once no credential has found it.
  return responses.find(({ status }) => status === NOT_FOUND) ?? (responses[0] as StoreResponse);
}

function unanswered({ status, text }: StoreResponse): Outcome {
  const reason = `it may be left, and the store gave ${status === 0 ? `no answer (${text})` : `HTTP ${status}`}`;
  return { reason, isFinal: false, isUnanswered: true };
}

/** `sighting` is the answer to a request for the entry, and `deletions` are tried until one succeeds. */
async function remove(entry: Entry, sighting: StoreResponse, deletions: StoreRequest[]): Promise<Outcome> {
  if (isUnanswered(sighting)) return unanswered(sighting);
  if (sighting.status === NOT_FOUND) return GONE;
  const refusals: StoreResponse[] = [];
  for (const deletion of deletions) {
    const answer = await ask(entry, deletion);
    if (isSuccess(answer)) return GONE;
    refusals.push(answer);
  }
  const [response = sighting] = refusals;
  if (isUnanswered(response) || response.status >= 502) return unanswered(response);
  if (isSuccess(sighting)) return { reason: `its delete got HTTP ${response.status}`, isFinal: false };
  if (response.status === NOT_FOUND) return GONE;
  const reason = `it may not exist, and its delete got HTTP ${response.status}`;
  return { reason, isFinal: response.status < 500 };
}

async function removeFromTree(entry: Entry): Promise<Outcome> {
  const path = pathOf(entry);
  const head = await ask(entry, { method: 'HEAD', path });
  if (isUnanswered(head)) return unanswered(head);
  const [byProperties, byPage] = listingsOf(`${path}/`);
  const properties = await ask(entry, byProperties);
  if (isUnanswered(properties)) return unanswered(properties);
  // Some servers have no page for a directory.
  if (head.status === NOT_FOUND && !isSuccess(properties)) return GONE;
  const listing = isSuccess(properties) ? properties : await ask(entry, byPage);
  if (isUnanswered(listing)) return unanswered(listing);
  if (showsEntries(listing)) return { reason: HOLDS_ENTRIES, isFinal: false };
  const deletions = [path, `${path}/`].map((each) => ({ method: 'DELETE', path: each }));
  // A server sends a directory's name on to the same name with a slash.
  const isDirectory = isRedirect(head) && head.headers.location?.endsWith(`${path}/`);
  if (isDirectory) return remove(entry, { ...head, status: 200 }, deletions.slice(1));
  return remove(entry, isSuccess(listing) ? listing : head, deletions);
}

async function removeFromBucket(entry: Entry): Promise<Outcome> {
  const outcomes: Outcome[] = [];
  for (const path of [pathOf(entry), `${pathOf(entry)}/`]) {
    const head = await ask(entry, { method: 'HEAD', path });
    if (isUnanswered(head)) return unanswered(head);
    // In a bucket with versions, a plain delete only hides the entry.
    const versionId = head.headers['x-amz-version-id'];
    const plain = { method: 'DELETE', path };
    outcomes.push(
      await remove(entry, head, typeof versionId === 'string' ? [{ ...plain, query: { versionId } }, plain] : [plain]),
    );
  }
  if (entry.name.endsWith('-upload')) outcomes.push(await abortUploads(entry));
  return outcomes.find(({ isFinal }) => !isFinal) ?? outcomes.find(({ reason }) => reason) ?? GONE;
}

/** An upload that was begun makes no object, and only a listing gives the id to end it by. */
async function abortUploads(entry: Entry): Promise<Outcome> {
  const { client, place, name } = entry;
  const bucket = `/${segmentsOf(place.prefix)[0]}/`;
  const query = { uploads: '', prefix: place.prefix.slice(bucket.length) + name };
  const listing = await ask(entry, { method: 'GET', path: client.locate(bucket) as string, query });
  if (listing.status === NOT_FOUND) return GONE;
  if (isUnanswered(listing) || listing.status >= 500) return unanswered(listing);
  if (!isSuccess(listing))
    return { reason: `it may be an unfinished upload, and their listing got HTTP ${listing.status}`, isFinal: true };
  const uploads = listing.text.split('<Upload>').filter((upload) => upload.includes(`${name}</Key>`));
  for (const upload of uploads.slice(0, MAX_UPLOADS)) {
    const uploadId = /<UploadId>([^<]{1,1024})</.exec(upload)?.[1];
    const outcome = await remove(
      entry,
      listing,
      uploadId ? [{ method: 'DELETE', path: pathOf(entry), query: { uploadId } }] : [],
    );
    if (outcome.reason) return outcome;
  }
  return GONE;
}

/** A tag goes with its manifest. Only the digest that was noted is ours, whatever the tag points to now. */
async function removeTag(entry: Entry): Promise<Outcome> {
  const { place, name, noted } = entry;
  const manifests = `${place.root}v2/${repositoryOf(place)}/manifests/`;
  const digests = noted.paths.map(nameOf).filter((each) => /^sha256:[0-9a-f]{64}$/.test(each));
  const headers = { accept: 'application/vnd.oci.image.index.v1+json' };
  const head = await ask(entry, { method: 'HEAD', path: manifests + encodeStrictly(name), headers });
  return remove(
    entry,
    head,
    digests.map((digest) => ({ method: 'DELETE', path: manifests + digest })),
  );
}

/** Each removes one entry, whatever kind it is, if it exists. */
export const REMOVERS: Record<Protocol, (entry: Entry) => Promise<Outcome>> = {
  webdav: removeFromTree,
  artifactory: removeFromTree,
  s3: removeFromBucket,
  oci: removeTag,
};
