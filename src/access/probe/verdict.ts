import { ellipsize } from '../../../model/escape.js';
import type { Op } from '../../../model/event.js';
import type { WayRecord } from '../../../model/way.js';
import { isSuccess, noResponse, type StoreResponse } from '../http.js';
import { ANONYMOUS } from './config.js';
import type { CanaryLookup, ProbeProtocol, Way } from './protocol.js';
import type { ProbeClient, ProbeTarget } from './target.js';

export const NOT_SENT = noResponse('not sent');
const MAX_DETAIL_CHARS = 1000;
const EXPIRED = 'this temporary credential has run out, but those of runs may still work; renew it';
const NEEDS_SOURCE = "there was no canary to try it on; an owner's credential can lay one";

export interface WayResult extends Pick<WayRecord, 'foundBy' | 'foundWith' | 'listable' | 'detail'> {
  way: string;
  op: Op;
  method: string;
  /** `open` if the canary was found again; `closed` only if the server refused this verb to this client. */
  state: WayRecord['state'];
  /** Null if no response came. */
  status: number | null;
}

/** One client's finding of a canary. */
export interface CanarySighting {
  /** Left out, it is the client that wrote the canary. */
  other?: ProbeClient;
  lookup: CanaryLookup;
}

export interface Attempt {
  way: Way;
  response: StoreResponse;
  sightings: CanarySighting[];
}

/** What, besides an attempt itself, bears on its verdict. */
export interface Circumstances extends Pick<ProbeTarget, 'credential' | 'isStandIn'> {
  protocol: ProbeProtocol;
  folderResponse: StoreResponse;
  /** The attempt that made the canary for the ways that need one. */
  source?: Attempt;
  /** Why the probe was stopped, if it was. */
  stopReason: string;
}

export function describeResponse(protocol: ProbeProtocol, response: StoreResponse): string {
  if (response.status === 0) return `no answer (${response.text})`;
  const code = protocol.codeOf(response);
  return `HTTP ${response.status}${code ? ` (${code})` : ''}`;
}

export function judge({ way, response, sightings }: Attempt, circumstances: Circumstances): WayResult {
  const { protocol, credential, isStandIn, folderResponse, source, stopReason } = circumstances;
  const foundBy = [...new Set(sightings.map(({ lookup }) => lookup.name))];
  const foundWith = sightings.flatMap(({ other }) => (other ? [other.name] : []));
  // A property has no name of its own, so it is as easy to find as the entry that bears it.
  const named = way.makes === undefined ? (source?.sightings ?? []) : sightings;
  const listable = sightings.length > 0 && named.some(({ lookup }) => lookup.isListing);
  const result = (state: WayResult['state'], detail: string): WayResult => {
    const { name, op, request } = way;
    const status = response.status || null;
    return {
      way: name,
      op,
      method: request.method,
      state,
      status,
      foundBy,
      foundWith,
      listable,
      detail: ellipsize(detail, MAX_DETAIL_CHARS),
    };
  };

  if (sightings.length > 0) {
    const others = foundWith.map((name) => name ?? ANONYMOUS).join(', ');
    const share = sightings.some(({ other }) => !other) ? 'also' : 'only';
    return result('open', `left, and found again by ${foundBy.join(', ')}${others && `; ${share} as ${others}`}`);
  }
  if (response === NOT_SENT) {
    const isSilent = folderResponse !== NOT_SENT && folderResponse.status === 0;
    return result('inconclusive', `not tried: ${isSilent ? describeResponse(protocol, folderResponse) : stopReason}`);
  }
  const lacksSource = Boolean(way.needsSource) && !source;
  const described = describeResponse(protocol, response);
  if (isStandIn && credential && protocol.hasExpired?.(response, credential)) {
    return result('inconclusive', `${described}: ${EXPIRED}`);
  }
  if (protocol.isRefusal(response, credential)) {
    return lacksSource && !protocol.refusesOutright(way, response, folderResponse)
      ? result('inconclusive', `${described}, but ${NEEDS_SOURCE}`)
      : result('closed', `refused: ${described}${folderResponse.status === 404 ? '; the folder does not exist' : ''}`);
  }
  const doubt = protocol.doubtOf?.(response) ?? doubtOf(response, folderResponse, lacksSource);
  return result('inconclusive', doubt ? `${described}: ${doubt}` : described);
}

function doubtOf(response: StoreResponse, folderResponse: StoreResponse, lacksSource: boolean): string | undefined {
  if (isSuccess(response)) return 'accepted, but this client could not find it again, though another might';
  if (response.status >= 300 && response.status < 400) return 'a redirect, which is never followed';
  if (response.status === 401) return 'the server asks for another kind of credential';
  if (folderResponse.status === 404) return 'the folder does not exist; probe the one above it';
  return lacksSource && response.status === 404 ? `not refused, but ${NEEDS_SOURCE}` : undefined;
}
