import { request as http, type IncomingHttpHeaders } from 'node:http';
import { request as https } from 'node:https';
import type { ZodType } from 'zod';
import { tryJson } from '../../collectors/util/json.js';
import { messageOf } from '../../model/errors.js';
import type { TlsOptions } from '../../model/tls.js';

/** Enough for a listing of some tens of thousands of names. */
const MAX_RESPONSE_BYTES = 16 * 2 ** 20;

/** A request has no host, so that nothing can be sent anywhere but to the store's origin. */
export interface StoreRequest {
  method: string;
  /** Percent-encoded, without a query. */
  path: string;
  query?: Record<string, string>;
  headers?: Record<string, string>;
  body?: string;
  /** No more of the response's body than this is read. */
  maxBytes?: number;
}

export interface StoreResponse {
  /** 0 if no response came, and then `text` says why. */
  status: number;
  headers: IncomingHttpHeaders;
  body: Buffer;
  text: string;
  /** False if the body was longer than allowed, or broke off. */
  isWhole: boolean;
}

export interface Connection {
  url: URL;
  timeoutMs: number;
  tls?: TlsOptions;
}

export const isSuccess = ({ status }: StoreResponse): boolean => status >= 200 && status < 300;

/** No response came, or that of a proxy in the place of the store's own. */
export const isUnanswered = ({ status }: StoreResponse): boolean => [0, 429, 502, 503, 504].includes(status);

/** Only a 3xx, a 4xx, a 501 or a refused connection proves that the store changed nothing. */
export function mayHaveChanged({ status, text }: StoreResponse): boolean {
  if (status === 0) return text !== 'ECONNREFUSED' && text !== 'ENOTFOUND' && !/CERT|SIGNATURE|ISSUER/.test(text);
  return status !== 501 && (status < 300 || status >= 500);
}

/** Undefined if the body is no JSON of this shape. */
export function jsonOf<Shape>({ text }: StoreResponse, schema: ZodType<Shape>): Shape | undefined {
  return schema.safeParse(tryJson(text)).data;
}

export function noResponse(reason: string): StoreResponse {
  return { status: 0, headers: {}, body: Buffer.alloc(0), text: reason, isWhole: false };
}

/** Percent-encodes strictly by RFC 3986, as S3's signatures require. */
export function encodeStrictly(text: string): string {
  return encodeURIComponent(text).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
}

export function requestTarget({ path, query = {} }: StoreRequest): string {
  const pairs = Object.entries(query).map(([name, value]) => `${name}=${encodeStrictly(value)}`);
  return pairs.length > 0 ? `${path}?${pairs.join('&')}` : path;
}

/**
 * Sends one request on its own connection, with no proxy, redirect or retry, and never rejects. It does not use
 * `fetch`, which refuses some ports, reuses connections and adds headers of its own.
 */
export function sendRequest({ url, timeoutMs, tls }: Connection, request: StoreRequest): Promise<StoreResponse> {
  const { method, body = '', maxBytes = MAX_RESPONSE_BYTES } = request;
  const signal = AbortSignal.timeout(timeoutMs);
  const headers = { ...request.headers, 'content-length': Buffer.byteLength(body) };
  const options = { ...tls, method, path: requestTarget(request), headers, signal, agent: false };
  return new Promise((resolve) => {
    let failure: string | undefined = 'the connection closed';
    (url.protocol === 'https:' ? https : http)(url.origin, options, (response) => {
      failure = undefined;
      const chunks: Buffer[] = [];
      let bytes = 0;
      response.on('data', (chunk: Buffer) => {
        chunks.push(chunk);
        bytes += chunk.length;
        if (bytes > maxBytes) response.destroy();
      });
      response.on('close', () => {
        const body = Buffer.concat(chunks, Math.min(bytes, maxBytes));
        const isWhole = response.complete && bytes <= maxBytes;
        resolve({ status: response.statusCode ?? 0, headers: response.headers, body, text: body.toString(), isWhole });
      });
    })
      .on('error', (error: NodeJS.ErrnoException) => {
        failure &&= signal.aborted ? 'timed out' : (error.code ?? messageOf(error));
      })
      .on('close', () => failure && resolve(noResponse(failure)))
      .end(body);
  });
}
