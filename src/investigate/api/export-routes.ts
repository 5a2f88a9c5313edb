import { type FileHandle, mkdtemp, open, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { FastifyReply } from 'fastify';
import type { Content } from '../../../model/content.js';
import { contentSummary } from '../../../model/content-state.js';
import { messageOf } from '../../../model/errors.js';
import { MINUTE_MS } from '../../../model/time.js';
import type { ArchivedIncident, TimeWindow } from '../../archive/query/history.js';
import { hasRight } from '../../server/api/auth/tokens.js';
import type { Backend } from '../../server/api/backend.js';
import { HttpError, retryableError } from '../../server/api/http/http-error.js';
import { IdempotentCommand } from '../../server/api/idempotent-command.js';
import { type Api, requires, V1 } from '../../server/api/plugin.js';
import { incidentParams } from '../../server/api/schemas/common.js';
import type { ContentGatherer } from './content-routes.js';
import { findIncident, runQuery } from './run-query.js';
import { bundleQuerySchema, windowQuerySchema } from './schemas.js';

/** Each takes room on the disk until it has been sent. */
const MAX_BUNDLES_AT_ONCE = 2;
/** A client that stops reading must not keep its place for good. */
const MAX_STALL_MS = MINUTE_MS;

const shared = { tags: ['investigate'], params: incidentParams, querystring: windowQuerySchema };

/** Has a query write the bundle, and opens it. Its folder is gone by then, so closing the file frees all. */
async function openNewBundle(
  backend: Backend,
  reply: FastifyReply,
  request: { found: ArchivedIncident; ends: Partial<TimeWindow>; content?: Content },
): Promise<{ handle: FileHandle; bytes: number; sha256: string }> {
  const folder = await mkdtemp(join(tmpdir(), 'spoor-bundle-')).catch((error) => {
    throw new HttpError(409, `cannot make a temporary folder: ${messageOf(error)}. Set TMPDIR for the daemon.`);
  });
  try {
    const file = join(folder, 'bundle.tar.gz');
    const digest = await runQuery(backend, reply, 'bundle', { ...request, folder, file });
    return { ...digest, handle: await open(file) };
  } finally {
    await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

function asDownload(reply: FastifyReply, type: string, name: string): FastifyReply {
  return reply.type(type).header('content-disposition', `attachment; filename="${name}"`);
}

export function exportRoutes(api: Api, backend: Backend, gather: ContentGatherer): void {
  let bundles = 0;

  api.get(
    `${V1}/incidents/:id/bundle`,
    requires('export', {
      ...shared,
      querystring: bundleQuerySchema,
      operationId: 'exportBundle',
      summary: "Download an incident's bundle, which holds every store's requests of that time; this is audited",
    }),
    async (request, reply) => {
      const { content: withContent, ...ends } = request.query;
      if (withContent && !hasRight(request.caller, 'content')) {
        throw new HttpError(403, 'a bundle with content needs the content right too');
      }
      const found = await findIncident(backend, request.params.id);
      const { id } = found.incident;
      if (request.method === 'HEAD') return asDownload(reply, 'application/gzip', `${id}.tar.gz`).send();
      if (bundles >= MAX_BUNDLES_AT_ONCE) throw retryableError(429, 'too many bundles are being made or sent');
      bundles++;
      let handle: FileHandle | undefined;
      try {
        const content = withContent ? await gather(reply, found, 'fetch') : undefined;
        const bundle = await openNewBundle(backend, reply, { found, ends, content });
        handle = bundle.handle;
        // No byte leaves before the entry is durable. A repeated request gets a new bundle, so it gets a new entry.
        const command = new IdempotentCommand(backend, request, Date.now(), { honoursKey: false });
        const note = content && `With content. ${contentSummary(content.entries)}.`;
        await command.submit({ action: 'export', incident: id, subject: bundle.sha256, note });
        const stream = handle.createReadStream();
        reply.raw.setTimeout(MAX_STALL_MS, () => reply.raw.destroy());
        asDownload(reply, 'application/gzip', `${id}.tar.gz`)
          .headers({ 'content-length': bundle.bytes, 'spoor-sha256': bundle.sha256 })
          .send(stream);
        await new Promise<void>((resolve) => stream.once('close', resolve));
        return reply;
      } finally {
        bundles--;
        await handle?.close();
      }
    },
  );

  api.get(
    `${V1}/incidents/:id/report`,
    requires('read', {
      ...shared,
      operationId: 'exportReport',
      summary: "Download an incident's report as one HTML page, without the logs",
    }),
    async ({ params, query }, reply) => {
      const found = await findIncident(backend, params.id);
      const page = await runQuery(backend, reply, 'report', { found, ends: query });
      return asDownload(reply, 'text/html; charset=utf-8', `${found.incident.id}.html`).send(page);
    },
  );
}
