import { setTimeout as sleep } from 'node:timers/promises';
import { asFolder } from '../../model/path.js';
import { agentOf, type Registration } from '../../model/synthetic.js';
import { SECOND_MS } from '../../model/time.js';
import { authorize, awsHostOf, type StoreAddress } from './credentials.js';
import { type Connection, encodeStrictly, type StoreRequest, type StoreResponse, sendRequest } from './http.js';

/** A server may take any of these for a step out of a folder, some only after decoding the name once more. */
const UNSAFE_PATH = /(?:^|\/)\.\.?(?:[/;]|$)|\/\/|\\|%(?:2e|2f|5c|25)|[\p{Cc}\p{Cs}]/iu;

export interface StoreClientOptions extends StoreAddress, Connection {
  /** Requests a second. By default, each follows the last at once. */
  rate?: number;
}

export interface Sender {
  /** Left out, the request is anonymous. */
  credential?: string;
  /** The registration that announced the request. */
  registration?: Pick<Registration, 'purpose' | 'id' | 'proof'>;
  /** What the server has shown that it speaks. By default, the client's protocol. */
  protocol?: StoreAddress['protocol'];
}

/** Whether a path, which may come from a log, stays below any root that it is put under. */
export function isSafePath(path: string): boolean {
  return path.startsWith('/') && !UNSAFE_PATH.test(path);
}

/** The only way by which spoor contacts a store: one origin, at a set rate. All work on a store shares one client. */
export class StoreClient {
  private nextSlot = 0;

  constructor(readonly options: StoreClientOptions) {}

  /** The request path of a path as events have it. Undefined if that would not be inside the store's root. */
  locate(path: string): string | undefined {
    const { url, protocol } = this.options;
    // A log begins each path with its bucket, which a host name such as BUCKET.s3.amazonaws.com already holds.
    const bucket = protocol === 's3' ? awsHostOf(url)?.bucket : undefined;
    const root = bucket === undefined ? '/' : `/${bucket}/`;
    if (!isSafePath(path) || !path.startsWith(root)) return undefined;
    return asFolder(url.pathname) + path.slice(root.length).split('/').map(encodeStrictly).join('/');
  }

  /** Never rejects: a failure is a response with the status 0. */
  async send(request: StoreRequest, { credential, registration, protocol }: Sender = {}): Promise<StoreResponse> {
    await this.awaitSlot();
    const agent = registration ? agentOf(registration) : 'spoor-probe';
    const named = { ...request, headers: { 'user-agent': agent, ...request.headers } };
    const options = protocol ? { ...this.options, protocol } : this.options;
    return sendRequest(options, credential === undefined ? named : await authorize(named, credential, options));
  }

  private async awaitSlot(): Promise<void> {
    const { rate } = this.options;
    if (rate === undefined) return;
    const now = performance.now();
    const slot = Math.max(now, this.nextSlot);
    this.nextSlot = slot + SECOND_MS / rate;
    await sleep(slot - now);
  }
}
