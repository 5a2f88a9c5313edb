import { toIso } from '../../model/time.js';
import { commonLogTime } from '../../src/simulator/logs/layout.js';

/** `dav` logs to a file, at once and in order. `s3` delivers its log hours late and out of order. */
export const STORES = ['dav', 's3'] as const;
export type Store = (typeof STORES)[number];

export interface Request {
  store: Store;
  time: number;
  address: string;
  principal?: string;
  method: 'GET' | 'PUT';
  path: string;
}

const OWNER = '5e1f'.repeat(16);

function nginxLine({ time, address, principal = '-', method, path }: Request): string {
  const status = method === 'PUT' ? 201 : 200;
  return `${address} - ${principal} [${commonLogTime(time)}] "${method} ${path} HTTP/1.1" ${status} 412 "-" "curl/8.5.0"`;
}

function s3Line({ time, address, principal, method, path }: Request, id: string): string {
  const [, bucket, ...key] = path.split('/');
  const requester = principal ? `arn:aws:iam::111122223333:user/${principal}` : '-';
  return (
    `${OWNER} ${bucket} [${commonLogTime(time)}] ${address} ${requester} ${id} REST.${method}.OBJECT ${key.join('/')} ` +
    `"${method} ${path} HTTP/1.1" 200 - 412 412 30 10 "-" "curl/8.5.0" - ${id}= SigV4 TLS_AES_128_GCM_SHA256 ` +
    'AuthHeader s3.us-east-1.amazonaws.com TLSv1.3 - -'
  );
}

export function logLineOf(request: Request, serial: number): string {
  return request.store === 'dav' ? nginxLine(request) : s3Line(request, String(serial).padStart(16, '0'));
}

export function feedLineOf(time: number, record: object): string {
  return JSON.stringify({ time: toIso(time), ...record });
}
