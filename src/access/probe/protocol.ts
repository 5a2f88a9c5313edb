import type { Op } from '../../../model/event.js';
import type { StoreRequest, StoreResponse } from '../http.js';

/** A folder of a store. */
export interface Place {
  /** Its path ends in a slash. */
  url: URL;
  /** The path of the store's root, with which that of `url` begins. */
  root: string;
  /** As the store's log shows it. */
  prefix: string;
}

/** One way to ask which folders lie in a place. */
export interface FolderListing {
  request: StoreRequest;
  /** The path that a log shows for the request, if that is not the place's prefix. */
  loggedAs?: string;
  /** The prefixes in a 2xx response, which are untrusted. Undefined if it is no listing. */
  read(response: StoreResponse): { folders: string[]; isCut?: boolean } | undefined;
}

export interface CanaryLookup {
  name: string;
  /** A client could send it without knowing the canary's name. */
  isListing?: true;
  request: StoreRequest;
  /** Whether a 2xx response shows the canary. */
  shows(response: StoreResponse): boolean;
}

/** One way to leave a trace, such as a file, a directory or a property, with the requests that find it again. */
export interface Way {
  name: string;
  /** The operation that a log would show. */
  op: Op;
  request: StoreRequest;
  /** The path of the entry that it creates, if it creates one. */
  makes?: string;
  /** It changes an existing entry, which is always one of our canaries. */
  needsSource?: true;
  lookups: CanaryLookup[];
}

/** An existing canary, for the ways that need a source. */
export interface CanaryEntry {
  path: string;
  isFolder: boolean;
}

/** All that the probe knows about one kind of store. It builds requests and reads responses, but sends nothing. */
export interface ProbeProtocol {
  folderRequest: StoreRequest;
  /** The ways that need no source. The first creates a file. */
  creations: Way[];
  /** Creates a file for the alterations to work on. It is sent with the owner's credential. */
  seed?: Way;
  alterations(source: CanaryEntry): Way[];
  /** The paths that a log shows for these requests, besides the place and the canaries in it. */
  otherPaths?: { path: string; isChanged?: true }[];
  /** Whether the response says that this client may not do this, as opposed to any other failure. */
  isRefusal(response: StoreResponse, credential: string | undefined): boolean;
  /** Whether a refusal says only that a temporary credential has run out. */
  hasExpired?(refusal: StoreResponse, credential: string): boolean;
  /** Whether a refusal on a source that does not exist proves that the way is refused on an existing one too. */
  refusesOutright(way: Way, refusal: StoreResponse, folderResponse: StoreResponse): boolean;
  /** Why a response that is no refusal settles nothing, if only this protocol can tell. */
  doubtOf?(response: StoreResponse): string | undefined;
  /** The server's own error code. */
  codeOf(response: StoreResponse): string | undefined;
  /** The delete of a directory takes all that is in it. */
  deletesTrees?: true;
  /** The requests that undo a way, given its response. */
  removal(way: Way, response: StoreResponse): StoreRequest[];
  /** A request that removes what a removal itself left behind, such as S3's delete marker. */
  afterRemoval?(request: StoreRequest, response: StoreResponse): StoreRequest | undefined;
}
