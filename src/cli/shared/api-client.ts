import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { request as http, type IncomingMessage } from 'node:http';
import { request as https } from 'node:https';
import type { Writable } from 'node:stream';
import { text as textOf } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { tryJson } from '../../../collectors/util/json.js';
import { messageOf, UserError } from '../../../model/errors.js';
import { SECOND_MS } from '../../../model/time.js';
import type { ApiClientFlags } from '../definitions/flags.js';

const MAX_ATTEMPTS = 4;
const TIMEOUT_MS = 30 * SECOND_MS;
const MAX_WAIT_MS = 10 * SECOND_MS;
const PAGE_ITEMS = 500;

export type ApiQuery = Record<string, string | number | boolean | string[] | undefined>;

/** The result of one HTTP attempt. If no response came, `status` is 0 and `text` says why. */
interface AttemptResult {
  status: number;
  text: string;
  waitMs?: number;
  /** The failure is permanent, so the request is not retried. */
  isFinal?: boolean;
  /** The unread body of an answer that is a file. */
  file?: IncomingMessage;
}

interface ClientOptions {
  /** Lets a script wait for a daemon that is starting. By default a failed connect is final. */
  retriesConnect?: boolean;
  timeoutMs?: number;
}

/** The daemon answered, and said no. */
export class RefusedError extends UserError {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(`${message} (HTTP ${status})`);
  }
}

function withQuery(path: string, query: ApiQuery): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined);
  const search = new URLSearchParams(given.map(([name, value]): [string, string] => [name, String(value)]));
  return search.size > 0 ? `${path}?${search}` : path;
}

/** An HTTP client for a daemon's API. Paths are relative to /api/v1. Every failure is thrown as a UserError. */
export class ApiClient {
  /** Set it to repeat the change of an earlier process. Otherwise each request has a key of its own. */
  idempotencyKey?: string;
  /** Whether any request has left this machine. */
  hasSent = false;
  private readonly base: string;

  constructor(
    url: string,
    private readonly token: string,
    private readonly options: ClientOptions = {},
  ) {
    if (!/^https?:\/\//.test(url) || !URL.canParse(url)) {
      throw new UserError("--url: expected the daemon's address, such as http://127.0.0.1:7117.");
    }
    if (!/^[ -~]+$/.test(token)) throw new UserError('the token is empty, or is not one line of ASCII.');
    this.base = `${url.replace(/\/+$/, '')}/api/v1`;
  }

  get<Result>(path: string, query: ApiQuery = {}): Promise<Result> {
    return this.request('GET', withQuery(path, query));
  }

  /** Streams a file into `output`. Once its first byte has come, a failure is not retried. */
  async download(path: string, query: ApiQuery, output: Writable): Promise<void> {
    await pipeline(await this.request<IncomingMessage>('GET', withQuery(path, query), undefined, true), output);
  }

  /** Follows the cursors and returns the items of all pages, up to `max`. */
  async getAll<Item>(path: string, query: ApiQuery = {}, max = Number.POSITIVE_INFINITY): Promise<Item[]> {
    const items: Item[] = [];
    let cursor: string | undefined;
    do {
      const limit = Math.min(PAGE_ITEMS, max - items.length);
      const page = await this.get<{ items: Item[]; next: string | null }>(path, { ...query, limit, cursor });
      items.push(...page.items);
      cursor = page.next ?? undefined;
    } while (cursor && items.length < max);
    return items;
  }

  post<Result>(path: string, body: object, query: ApiQuery = {}): Promise<Result> {
    return this.request('POST', withQuery(path, query), JSON.stringify(body));
  }

  delete<Result>(path: string): Promise<Result> {
    return this.request('DELETE', path);
  }

  private async request<Result>(method: string, path: string, body?: string, isFile = false): Promise<Result> {
    const url = new URL(this.base + path);
    const key = this.idempotencyKey ?? randomUUID();
    // All attempts share one idempotency key, so a retry after a lost response changes nothing twice.
    const headers = { authorization: `Bearer ${this.token}`, 'idempotency-key': key, 'user-agent': 'spoor' };
    for (let attempt = 1; ; attempt++) {
      const {
        status,
        text,
        waitMs = attempt * SECOND_MS,
        isFinal,
        file,
      } = await this.attempt(url, method, headers, body);
      if (file && isFile) return file as Result;
      file?.destroy();
      const json = tryJson(text) as { message?: unknown } | undefined;
      if (status >= 200 && status < 300 && json) return json as Result;
      const isRetryable = !isFinal && (status === 0 || status === 429 || status > 500) && waitMs <= MAX_WAIT_MS;
      if (isRetryable && attempt < MAX_ATTEMPTS) await sleep(waitMs);
      else if (status === 0) throw new UserError(`cannot reach ${url.origin}: ${text}`);
      else if (typeof json?.message === 'string') throw new RefusedError(status, json.message);
      else throw new UserError(`${url.origin} did not answer as spoor does (HTTP ${status}); check --url.`);
    }
  }

  /** Uses node:http because fetch blocks some ports. Redirects are not followed, so the token cannot leak. */
  private attempt(url: URL, method: string, headers: Record<string, string>, body?: string): Promise<AttemptResult> {
    const labelled = body === undefined ? headers : { ...headers, 'content-type': 'application/json' };
    const options = { method, headers: labelled, signal: AbortSignal.timeout(this.options.timeoutMs ?? TIMEOUT_MS) };
    return new Promise<AttemptResult>((resolve, reject) => {
      const request = (url.protocol === 'https:' ? https : http)(url, options, (response) => {
        const isFile = response.statusCode === 200 && response.headers['content-disposition']?.startsWith('attachment');
        if (isFile) return resolve({ status: 200, text: '', file: response });
        const seconds = Number(response.headers['retry-after']);
        const waitMs = seconds >= 0 ? seconds * SECOND_MS : undefined;
        textOf(response).then((text) => resolve({ status: response.statusCode ?? 0, text, waitMs }), reject);
      });
      request.on('error', reject).end(body, () => {
        this.hasSent = true;
      });
    }).catch((error: NodeJS.ErrnoException) => {
      const { code = '' } = error;
      if (/CERT|SIGNATURE|ISSUER/.test(code)) {
        const text = `${messageOf(error)}. To trust a private CA, set NODE_EXTRA_CA_CERTS.`;
        return { status: 0, text, isFinal: true };
      }
      const text =
        code === 'ECONNREFUSED' ? 'nothing listens there. Start "spoor run", or set --url.' : messageOf(error);
      return { status: 0, text, isFinal: !this.options.retriesConnect && code !== 'ECONNRESET' };
    });
  }
}

const tokenFromEnvironment = (): string | undefined => process.env.SPOOR_TOKEN || process.env.SPOOR_ADMIN_TOKEN;

export function hasToken({ tokenFile }: Pick<ApiClientFlags, 'tokenFile'>): boolean {
  return Boolean(tokenFile ?? tokenFromEnvironment());
}

export function createApiClient({ url, tokenFile }: ApiClientFlags, options?: ClientOptions): ApiClient {
  let token = tokenFromEnvironment();
  try {
    if (tokenFile !== undefined) token = readFileSync(tokenFile, 'utf8');
  } catch (error) {
    throw new UserError(`--token-file: ${messageOf(error)}`);
  }
  if (token === undefined) {
    throw new UserError("set SPOOR_TOKEN, or give --token-file. The daemon's first start logs an admin token.");
  }
  return new ApiClient(url, token.trim(), options);
}
