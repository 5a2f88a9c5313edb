import { createHash } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { isGzip, isZstd } from '../../../../collectors/sources/content.js';
import { unzstdWhole } from '../../../../collectors/sources/unzstd.js';
import { tryJson } from '../../../../collectors/util/json.js';
import { whyTooComplex } from '../../../../collectors/util/json-bounds.js';
import { toIso } from '../../../../model/time.js';
import { isWebhook } from '../auth/webhook-secret.js';
import { HttpError } from '../http/http-error.js';
import { decodeOtlp } from './otlp-protobuf.js';

/** Applies both before and after decompression. GitHub's largest webhook is 25 MB. */
export const MAX_PUSH_BYTES = 25 * 2 ** 20;
export const PUSH_TOO_LARGE = `the body is over ${MAX_PUSH_BYTES / 2 ** 20} MiB; send smaller batches`;

/** The webhook headers that the log formats read. Gitea sends GitHub's headers too. */
const WEBHOOK_HEADERS = [
  'X-Gitea-Event',
  'X-Gitea-Event-Type',
  'X-Gitea-Delivery',
  'X-GitHub-Event',
  'X-GitHub-Delivery',
  'X-Gitlab-Event',
  'Idempotency-Key',
];

/** The headers that stay the same when a request is sent again. */
const DELIVERY_HEADERS = ['x-gitea-delivery', 'x-github-delivery', 'x-amz-firehose-request-id', 'idempotency-key'];
/** Firehose may give a retry a new time. */
const FIREHOSE_TIME = /"timestamp"\s*:\s*"?\d+/;

/** The body of a push request, converted to log lines. */
export interface PushBody {
  kind: 'webhook' | 'lines';
  content: Buffer;
  /** An id for deduplication that is the same on each retry. Absent if the sender gave no delivery id or key. */
  delivery?: string;
  /** The name of the token with which control records were pushed. */
  author?: string;
  /** Is told the size of the parsed records. It can exceed the content's, since Firehose's hold gzip of their own. */
  onParsed?(bytes: number): void;
}

export function isProtobuf(headers: IncomingHttpHeaders): boolean {
  return /^application\/(x-)?protobuf\b/i.test(headers['content-type'] ?? '');
}

/** Throws a 413 for a body that inflates to more than `maxBytes`. */
export async function readPushBody(
  headers: IncomingHttpHeaders,
  body: Buffer,
  receivedAt: number,
  maxBytes = MAX_PUSH_BYTES,
): Promise<PushBody> {
  const content = await decompressBody(body, maxBytes, headers['content-encoding']);
  const key = DELIVERY_HEADERS.map((name) => headers[name]).find((value) => value !== undefined);
  // The content is part of the id, so a key that is reused for other content is not dropped as a duplicate.
  const hashed = headers['x-amz-firehose-request-id'] ? content.toString('latin1').replace(FIREHOSE_TIME, '') : content;
  const delivery = key ? createHash('sha256').update(`${key}\n`).update(hashed).digest('base64url') : undefined;
  if (!isWebhook(headers)) {
    const lines = isProtobuf(headers) ? toJsonLines([await decodeOtlp(content)]) : splitJsonDocument(content);
    return { kind: 'lines', content: lines, delivery };
  }

  const text = content.toString();
  const payload = tryJson(text.startsWith('payload=') ? `${new URLSearchParams(text).get('payload')}` : text);
  if (payload === undefined) throw new HttpError(400, "the webhook's payload is not JSON");
  const kept = Object.fromEntries(WEBHOOK_HEADERS.map((name) => [name, headers[name.toLowerCase()]]));
  return {
    kind: 'webhook',
    content: toJsonLines([{ received_at: toIso(receivedAt), headers: kept, body: payload }]),
    delivery,
  };
}

async function decompressBody(body: Buffer, maxBytes: number, encoding = 'identity'): Promise<Buffer> {
  if (!/^(identity|(x-)?gzip|zstd)$/i.test(encoding))
    throw new HttpError(415, 'send the body plain, or with gzip or zstd');
  if (body.length > maxBytes) throw new HttpError(413, PUSH_TOO_LARGE);
  try {
    if (isGzip(body)) return await promisify(gunzip)(body, { maxOutputLength: maxBytes });
    return isZstd(body) ? await unzstdWhole(body, maxBytes) : body;
  } catch (error) {
    throw error instanceof RangeError
      ? new HttpError(413, PUSH_TOO_LARGE)
      : new HttpError(400, `the ${isGzip(body) ? 'gzip' : 'zstd'} body is damaged`);
  }
}

/** A body that is one JSON document, perhaps indented, becomes one line; an array becomes a line for each item. */
function splitJsonDocument(content: Buffer): Buffer {
  if (!/^\s*[[{]/.test(content.toString('latin1', 0, 64))) return content;
  const text = content.toString();
  // A body of several lines is not checked here: the parser rejects an over-complex line and keeps the others.
  const excess = text.trim().includes('\n') ? undefined : whyTooComplex(text);
  if (excess !== undefined) throw new HttpError(400, excess);
  const json = tryJson(text);
  return json === undefined ? content : toJsonLines(Array.isArray(json) ? json : [json]);
}

function toJsonLines(items: unknown[]): Buffer {
  try {
    return Buffer.from(items.map((item) => (typeof item === 'string' ? item : JSON.stringify(item))).join('\n'));
  } catch {
    throw new HttpError(400, 'the JSON is nested too deeply');
  }
}
