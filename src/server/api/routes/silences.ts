import { findByShortId } from '../../../../model/short-id.js';
import { DAY_MS } from '../../../../model/time.js';
import {
  type ListedSilence,
  listedSilenceSchema,
  type SilenceRecord,
  silenceRecordSchema,
} from '../../../../model/triage.js';
import { formatSpan } from '../../../../model/wording.js';
import { matchesFilter } from '../http/filters.js';
import { HttpError, orNotFound } from '../http/http-error.js';
import { paginate } from '../http/pagination.js';
import { IdempotentCommand } from '../idempotent-command.js';
import { type Api, type RouteContext, requires, V1 } from '../plugin.js';
import { idParams, pageSchema } from '../schemas/common.js';
import { silenceBodySchema, silenceQuerySchema } from '../schemas/triage.js';
import { withMatches, withPlainPlace } from '../silence-matching.js';
import { requireMergeTarget } from './incidents.js';
import { assertStoresExist } from './stores.js';

const tags = ['silences'];
const MAX_SILENCE_MS = 90 * DAY_MS;
export const MAX_ACTIVE_SILENCES = 500;

const isActive = ({ endedAt }: SilenceRecord): boolean => endedAt === undefined;

/** When a silence ends that is made at `time`. */
export function silenceEnd(given: { for?: number; until?: number }, time: number): number {
  const { for: length = 0, until = time + length } = given;
  if (until <= time) throw new HttpError(400, 'a silence must end in the future');
  if (until <= time + MAX_SILENCE_MS) return until;
  throw new HttpError(
    400,
    `a silence lasts ${formatSpan(MAX_SILENCE_MS)} at most; for what is intended, use a sanction`,
  );
}

export function silenceRoutes(api: Api, { backend, now }: RouteContext): void {
  const all = async (): Promise<SilenceRecord[]> => (await backend.incidentView()).silences();
  const one = async (id: string): Promise<SilenceRecord> =>
    orNotFound(findByShortId(id, ['sil'], await all()), 'silence');

  api.get(
    `${V1}/silences`,
    requires('read', {
      operationId: 'listSilences',
      tags,
      summary: 'List silences, newest first',
      querystring: silenceQuerySchema,
      response: { 200: pageSchema(listedSilenceSchema) },
    }),
    async ({ query }) => {
      const wanted = (await all()).filter((silence) => matchesFilter(query.active, isActive(silence)));
      const page = paginate(wanted, query, 'silences', ({ since, id }) => `${since} ${id}`);
      return { ...page, items: withMatches(page.items, await backend.incidentView()) };
    },
  );

  api.post(
    `${V1}/silences`,
    requires('triage', {
      operationId: 'addSilence',
      tags,
      summary: 'Create a silence, which holds back the alerts of matching findings for a time',
      body: silenceBodySchema,
      response: { 201: listedSilenceSchema },
    }),
    async (request, reply) => {
      const command = new IdempotentCommand(backend, request, now());
      const silence = `sil_${command.key}`;
      if (!(await command.isDuplicate())) {
        const until = silenceEnd(request.body, command.time);
        if ((await all()).filter(isActive).length >= MAX_ACTIVE_SILENCES) {
          throw new HttpError(409, `${MAX_ACTIVE_SILENCES} silences are in force; end some first`);
        }
        const match = { ...withPlainPlace(request.body.match) };
        await assertStoresExist(backend, [match]);
        match.incident &&= requireMergeTarget(await backend.incidentView(), match.incident).id;
        await command.submit({ action: 'silence', silence, match, until, note: request.body.reason });
      }
      const [listed] = withMatches([await one(silence)], await backend.incidentView());
      return reply.code(201).send(listed as ListedSilence);
    },
  );

  api.delete(
    `${V1}/silences/:id`,
    requires('triage', {
      operationId: 'endSilence',
      tags,
      summary: 'End a silence now, and send the alerts that it held back',
      params: idParams("The silence's id, or a unique start of it."),
      response: { 200: silenceRecordSchema },
    }),
    async (request) => {
      const silence = await one(request.params.id);
      if (isActive(silence))
        await new IdempotentCommand(backend, request, now()).submit({ action: 'unsilence', silence: silence.id });
      return one(silence.id);
    },
  );
}
