import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { type Content, contentListSchema, shownContentSchema } from '../../../model/content.js';
import { isFetched } from '../../../model/content-state.js';
import { UserError } from '../../../model/errors.js';
import type { Decision } from '../../../model/triage.js';
import { counted } from '../../../model/wording.js';
import type { ArchivedIncident } from '../../archive/query/history.js';
import type { Backend } from '../../server/api/backend.js';
import { retryableError } from '../../server/api/http/http-error.js';
import { IdempotentCommand } from '../../server/api/idempotent-command.js';
import { type Api, requires, V1 } from '../../server/api/plugin.js';
import { incidentParams } from '../../server/api/schemas/common.js';
import { gatherInDaemon } from '../content/in-daemon.js';
import { citedEntries } from '../content/logged-entries.js';
import { showContent } from '../content/show.js';
import { findIncident, runQuery } from './run-query.js';

/** Each holds an incident's content in memory. */
const MAX_AT_ONCE = 4;

const shared = { tags: ['investigate'], params: incidentParams };

const fetchBodySchema = z.strictObject({
  dryRun: z.boolean().default(false).describe('Send nothing. What would be fetched has the state `pending`.'),
});

/** `show` and `plan` contact no store. They differ in whether an earlier failure is given, or planned again. */
type Purpose = 'show' | 'plan' | 'fetch';

export type ContentGatherer = (reply: FastifyReply, found: ArchivedIncident, purpose: Purpose) => Promise<Content>;

function audit(backend: Backend, request: FastifyRequest, decision: Decision): Promise<void> {
  return new IdempotentCommand(backend, request, Date.now(), { honoursKey: false }).submit(decision);
}

/** Gathers content for requests. A fetch is audited before it begins, and goes on if its client leaves. */
export function contentGatherer(backend: Backend): ContentGatherer {
  let running = 0;
  return async (reply, found, purpose) => {
    if (running >= MAX_AT_ONCE) throw retryableError(429, 'too many requests for content are under way');
    running++;
    try {
      const logged = await runQuery(backend, reply, 'entries', { found }).catch((error) => {
        if (!(error instanceof UserError)) throw error;
        return {
          entries: citedEntries(found),
          gaps: [`Only the entries that findings cite are known: ${error.message}`],
        };
      });
      const fetches = purpose === 'fetch';
      if (fetches) await audit(backend, reply.request, { action: 'content.fetch', incident: found.incident.id });
      const retry = purpose === 'show' ? 'none' : 'all';
      return await gatherInDaemon(backend, found, logged, { fetches, retry, withBodies: true });
    } finally {
      running--;
    }
  };
}

export function contentRoutes(api: Api, backend: Backend, gather: ContentGatherer): void {
  api.get(
    `${V1}/incidents/:id/content`,
    requires('content', {
      ...shared,
      operationId: 'showContent',
      summary: "Read what was fetched of an incident's entries, as inert, masked text; this is audited",
      response: { 200: shownContentSchema },
    }),
    async (request, reply) => {
      const found = await findIncident(backend, request.params.id);
      if (request.method === 'HEAD') return { entries: [], gaps: [] };
      const shown = await showContent(await gather(reply, found, 'show'));
      const subject = counted(shown.entries.filter(isFetched).length, 'entry', 'entries');
      await audit(backend, request, { action: 'content.read', incident: found.incident.id, subject });
      return shown;
    },
  );

  api.post(
    `${V1}/incidents/:id/content`,
    requires('content', {
      ...shared,
      operationId: 'fetchContent',
      summary: "Fetch an incident's standing entries from their stores, and keep them; this is audited",
      body: fetchBodySchema,
      response: { 200: contentListSchema },
    }),
    async ({ params, body }, reply) => {
      const { entries, gaps } = await gather(
        reply,
        await findIncident(backend, params.id),
        body.dryRun ? 'plan' : 'fetch',
      );
      return { entries, gaps };
    },
  );
}
