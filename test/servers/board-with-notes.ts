import { readFileSync, rmSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { noteName } from '../support/board-log.js';
import { davServer } from './dav-server.js';

export const DAV = 'dav_methods PUT DELETE MKCOL; dav_ext_methods PROPFIND OPTIONS; create_full_put_path on;';

/** Harmless words, with markup, a terminal's escape and a made-up token. */
export const textOf = (n: number) => `the walnut is number ${n}\n<b>\x1b[2J ghp_${'a1'.repeat(18)}`;
export const range = (from: number, to: number) => Array.from({ length: to - from }, (_, n) => from + n);
export const fetchedOf = ({ entries }) => entries.filter(({ state }) => state === 'fetched');

/** A real nginx in which six clients can leave notes with content, and a store's config for it. */
export async function boardWithNotes(content: object, rules = '') {
  const { url, accessLog } = await davServer(DAV + rules);
  const send = (client: number, method: string, path: string, body: string | Buffer = '') =>
    new Promise((resolve, reject) => {
      const headers = method === 'PROPFIND' ? { depth: '1' } : {};
      const options = { method, localAddress: `127.0.0.${10 + client}`, headers, agent: false };
      request(url + path, options, (response) => response.resume().on('end', resolve))
        .on('error', reject)
        .end(body);
    });
  const log = () => readFileSync(accessLog, 'utf8');
  return {
    store: { sources: [{ file: accessLog }], lateness: '1s', access: { url: new URL(url).origin, rate: 200, content } },
    send,
    async leave(notes: number[]) {
      for (const n of notes) {
        await send(n % 6, 'PROPFIND', '');
        await send(n % 6, 'PUT', noteName(n), textOf(n));
      }
    },
    fetches: () => log().match(/"GET .*spoor-fetch/g) ?? [],
    lines: () => log().trimEnd().split('\n').length,
    /** On the disk, so no log shows it. */
    wipe: () => rmSync(join(accessLog, '../dav/board'), { recursive: true }),
  };
}
