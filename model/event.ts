export const OPS = [
  'read',
  'stat',
  'list',
  'write',
  'mkdir',
  'delete',
  'move',
  'copy',
  'setprop',
  'lock',
  'other',
] as const;
export type Op = (typeof OPS)[number];

export const OUTCOMES = ['ok', 'denied', 'missing', 'conflict', 'throttled', 'error'] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** One thing that one client did to one entry of a store. Every string in it is untrusted. */
export interface Event {
  /** Epoch milliseconds. */
  time: number;
  /** The log has no zone, and the time may be in either pass of autumn's repeated hour. `time` is in the first. */
  timeUnsure?: true;
  store: string;
  principal?: string;
  /** The server logged the principal without checking it, so the client may have made it up. */
  unverified?: true;
  /** A fingerprint of the key or token used, where the log tells them apart under one principal. */
  credential?: string;
  /** The credential was issued to one client for a while, so another of the same account may be another client's. */
  temporary?: true;
  /** When a temporary credential was issued or, if only that is logged, when it expires. ISO 8601. */
  credentialTime?: string;
  /** The name of the account's session, where the log has it apart from the principal. */
  session?: string;
  /** The run that acted, where the log itself says so. */
  run?: string;
  /** The client chose the run's name, as in a header, so it may be another's or made up. */
  runUnverified?: true;
  address?: string;
  op: Op;
  /** Decoded, from the store's root, with a leading slash and no query. A trailing slash is kept as logged. */
  path: string;
  /** The destination of a move or copy. */
  to?: string;
  outcome: Outcome;
  bytes?: number;
  /** The place only mirrors an upstream, so no client has a reason to create entries in it. */
  pullThrough?: true;
  /**
   * The space, as a folder, where it is not the path's top folder: `/owner/repo/` on a code host. It stands for as
   * many leading segments of the path, so `/npm-remote/` makes `/npm-remote-cache/x` the same entry as `/npm-remote/x`.
   */
  space?: string;
  /** The client's own description of itself. */
  agent?: string;
  /** The page that the client says it came from. */
  referer?: string;
  /** Other text that the client chose: a query, a comment, properties or metadata. */
  text?: string;
  /** The same in each record of an action that is logged more than once, as CloudTrail does across accounts. */
  sharedId?: string;
  /** The file as named, or the object's key. */
  source: string;
  /** 1-based. */
  line: number;
}

/** Whether the operation, if it succeeds, leaves something behind for others to find. */
export function leavesTrace(op: Op): boolean {
  return op === 'write' || op === 'mkdir' || op === 'move' || op === 'copy' || op === 'setprop';
}

/** Where the event lands: the destination of a move or copy if the log has it, else the path. */
export function targetOf(event: Event): string {
  return event.to ?? event.path;
}
