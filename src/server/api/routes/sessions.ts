import { z } from 'zod';
import { counted } from '../../../../model/wording.js';
import type { Sessions } from '../auth/sessions.js';
import { HttpError, orNotFound } from '../http/http-error.js';
import { paginate } from '../http/pagination.js';
import { IdempotentCommand } from '../idempotent-command.js';
import { type Api, type RouteContext, requires, V1 } from '../plugin.js';
import { idParams, pageQuerySchema, pageSchema } from '../schemas/common.js';
import { sessionRecordSchema } from '../schemas/sessions.js';

const tags = ['sessions'];
const endedSchema = z.object({ ended: z.array(z.string()).describe('The ids of the sessions that were ended.') });

export function sessionRoutes(api: Api, { backend, now }: RouteContext, sessions: Sessions): void {
  api.delete(
    `${V1}/me`,
    requires('token', {
      operationId: 'signOut',
      tags,
      summary: "Sign out, which ends the caller's session",
      response: { 200: endedSchema },
    }),
    async ({ caller: { session } }) => {
      if (session === undefined) throw new HttpError(409, 'this is a token and no session; an admin can revoke it');
      await sessions.end(session);
      return { ended: [session] };
    },
  );

  api.get(
    `${V1}/sessions`,
    requires('admin', {
      operationId: 'listSessions',
      tags,
      summary: 'List who is signed in through OpenID Connect, newest first',
      querystring: pageQuerySchema,
      response: { 200: pageSchema(sessionRecordSchema) },
    }),
    async ({ query }) =>
      paginate(await sessions.list(), query, 'sessions', ({ createdAt, id }) => `${createdAt} ${id}`),
  );

  api.delete(
    `${V1}/sessions/:id`,
    requires('admin', {
      operationId: 'endSessions',
      tags,
      summary: 'End a session, or all of one person',
      params: idParams("The session's id, or the person's name."),
      response: { 200: endedSchema },
    }),
    async (request) => {
      const chosen = (await sessions.list()).filter(({ id, name }) => [id, name].includes(request.params.id));
      const { name } = orNotFound(chosen[0], 'session');
      // As with a token, this comes before the audit entry, so that it works while the journal is down.
      await Promise.all(chosen.map(({ id }) => sessions.end(id)));
      const command = new IdempotentCommand(backend, request, now(), { honoursKey: false });
      await command.submit({ action: 'session.end', subject: `${counted(chosen.length, 'session')} of ${name}` });
      return { ended: chosen.map(({ id }) => id) };
    },
  );
}
