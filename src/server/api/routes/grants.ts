import { GRANT_TYPES, grantInWords, touchesPlace } from '../../../../model/grant.js';
import { type GrantRecord, grantRecordSchema } from '../../../../model/grant-schema.js';
import { findByShortId } from '../../../../model/short-id.js';
import { GRANT_KINDS } from '../../../engine/ids.js';
import { concerns, endGrants, grantsInForce } from '../grant-register.js';
import { matchesSearch } from '../http/filters.js';
import { orNotFound } from '../http/http-error.js';
import { paginate } from '../http/pagination.js';
import { placeParam } from '../http/place-param.js';
import { type Api, type RouteContext, requires, V1 } from '../plugin.js';
import { idParams, pageSchema } from '../schemas/common.js';
import { type GrantQuery, grantQuerySchema } from '../schemas/grants.js';
import { requireMergeTarget } from './incidents.js';

const tags = ['control'];
const NAMES = { sanction: 'Sanction', stop: 'Stop', claim: 'Claim' };

/** Ending a sanction makes spoor see more, and ending a stop less. So a stop's end needs the right that files one. */
const ENDABLE = [
  ['sanction', 'triage'],
  ['stop', 'control'],
] as const;

/** Those of the config come first. */
const bySince = ({ since, id }: GrantRecord): string => `${since ?? 'config'} ${id}`;

export function grantRoutes(api: Api, context: RouteContext): void {
  async function filterOf(query: GrantQuery): Promise<(grant: GrantRecord) => boolean> {
    const place = (query.store ?? query.prefix) === undefined ? undefined : placeParam(query);
    const incident = query.incident && requireMergeTarget(await context.backend.incidentView(), query.incident);
    return (grant) =>
      (!place || touchesPlace(grant, place)) &&
      (!incident || concerns(grant, incident)) &&
      matchesSearch(query.q, () => [grant.id, grantInWords(grant), grant.author ?? '']);
  }

  for (const type of GRANT_TYPES) {
    api.get(
      `${V1}/${type}s`,
      requires('read', {
        operationId: `list${NAMES[type]}s`,
        tags,
        summary: `List the ${type}s in force, newest first`,
        querystring: grantQuerySchema,
        response: { 200: pageSchema(grantRecordSchema) },
      }),
      async ({ query }) => {
        const wanted = (await grantsInForce(context, type)).filter(await filterOf(query));
        return paginate(wanted, query, `${type}s`, bySince);
      },
    );
  }

  for (const [type, right] of ENDABLE) {
    api.delete(
      `${V1}/${type}s/:id`,
      requires(right, {
        operationId: `end${NAMES[type]}`,
        tags,
        summary: `End a ${type} from now on`,
        params: idParams(`The ${type}'s id, or a unique start of it.`),
        response: { 200: grantRecordSchema },
      }),
      async ({ params, caller }) => {
        const found = findByShortId(params.id, [GRANT_KINDS[type]], await grantsInForce(context, type));
        const [ended] = await endGrants(context, [orNotFound(found, `${type} in force`)], caller.name);
        return ended as GrantRecord;
      },
    );
  }
}
