import { z } from 'zod';
import { periodSchema } from '../../../../model/period.js';
import { type SurfaceRecord, surfaceRecordSchema } from '../../../../model/records.js';
import { findByShortId } from '../../../../model/short-id.js';
import { surfaceSearchTexts } from '../../../../model/surface-wording.js';
import { listed } from '../../../../model/wording.js';
import { probedSurfaces } from '../../ways/probed-surfaces.js';
import { probesTable } from '../../ways/tables.js';
import type { Backend } from '../backend.js';
import { drillTable } from '../drills.js';
import { matchesFilter, matchesSearch } from '../http/filters.js';
import { HttpError, orNotFound } from '../http/http-error.js';
import { paginate, sortableNumber } from '../http/pagination.js';
import { periodSurfacesOf } from '../period-surfaces.js';
import { type Api, type RouteContext, requires, V1 } from '../plugin.js';
import { idParams, pageQuerySchema, pageSchema } from '../schemas/common.js';
import { surfaceQuerySchema } from '../schemas/incidents.js';
import { type StoreRecord, statusSchema, storeRecordSchema } from '../schemas/status.js';

const tags = ['stores'];
const MAX_LISTED_STORES = 10;

const surfacePageSchema = pageSchema(surfaceRecordSchema).extend({
  period: periodSchema.optional().describe('Only with `from` or `to`.'),
});

const byRisk = ({ risk, handoffs, id }: SurfaceRecord): string => sortableNumber(risk) + sortableNumber(handoffs) + id;

/** Rejects a misspelt store name, for which a silence or a sanction would silently do nothing. */
export async function assertStoresExist(backend: Backend, uses: readonly { store?: string }[]): Promise<void> {
  const known = Object.keys((await backend.status()).stores);
  const wrong = uses.find(({ store }) => store !== undefined && !known.includes(store));
  if (wrong) throw new HttpError(400, `there is no store "${wrong.store}", only ${listed(known, MAX_LISTED_STORES)}`);
}

async function storeRecords(backend: Backend): Promise<StoreRecord[]> {
  const [{ stores, problems }, coverages] = await Promise.all([backend.status(), backend.coverage()]);
  const drills = new Map((await drillTable(backend).load()).map(({ id, ...drill }) => [id, drill]));
  const coverageSchema = storeRecordSchema.shape.coverage;
  const probes = new Map((await probesTable(backend).load()).map(({ id, revision, ...probe }) => [id, probe]));
  return Object.entries(stores).map(([name, status]) => {
    const coverage = coverages.find(({ store }) => store === name);
    return {
      name,
      ...status,
      problems: problems.filter(({ store }) => store === name),
      coverage: coverageSchema.parse(coverage ?? null),
      drill: drills.get(name),
      blindSpots: coverage?.blindSpots ?? [],
      probe: probes.get(name),
    };
  });
}

export function storeRoutes(api: Api, { backend, now }: RouteContext): void {
  api.get(
    `${V1}/status`,
    requires('read', {
      operationId: 'getStatus',
      tags: ['system'],
      summary: 'Get the totals and health of the stores, the control feed and the outputs',
      response: { 200: statusSchema },
    }),
    () => backend.status(),
  );

  api.get(
    `${V1}/stores`,
    requires('read', {
      operationId: 'listStores',
      tags,
      summary: 'List the stores with their health and blind spots, by name',
      querystring: pageQuerySchema,
      response: { 200: pageSchema(storeRecordSchema) },
    }),
    async ({ query }) => paginate(await storeRecords(backend), query, 'stores', ({ name }) => name, 'ascending'),
  );

  api.get(
    `${V1}/stores/:name`,
    requires('read', {
      operationId: 'getStore',
      tags,
      summary: "Get a store's health and blind spots",
      params: z.object({ name: z.string().describe("The store's name.") }),
      response: { 200: storeRecordSchema },
    }),
    async ({ params }) => {
      const store = (await storeRecords(backend)).find(({ name }) => name === params.name);
      return orNotFound(store, 'store');
    },
  );

  const periodSurfaces = periodSurfacesOf(backend);
  api.get(
    `${V1}/surfaces`,
    requires('read', {
      operationId: 'listSurfaces',
      tags,
      summary: 'List the surfaces (places where actors can meet), the riskiest first',
      querystring: surfaceQuerySchema,
      response: { 200: surfacePageSchema },
    }),
    async ({ query }, reply) => {
      const ofPeriod = (query.from ?? query.to) === undefined ? undefined : await periodSurfaces(query, reply);
      const wanted = (ofPeriod?.surfaces ?? (await probedSurfaces(backend, now())))
        .filter(({ store, risk }) => matchesFilter(query.store, store) && risk >= (query.risk ?? 0))
        .filter((surface) => matchesSearch(query.q, () => surfaceSearchTexts(surface)));
      return { ...paginate(wanted, query, 'surfaces', byRisk), period: ofPeriod?.period };
    },
  );

  api.get(
    `${V1}/surfaces/:id`,
    requires('read', {
      operationId: 'getSurface',
      tags,
      summary: 'Get a surface',
      params: idParams("The surface's id, or a unique start of it."),
      response: { 200: surfaceRecordSchema },
    }),
    async ({ params }) => {
      const surface = findByShortId(params.id, ['sur'], await probedSurfaces(backend, now()));
      return orNotFound(surface, 'surface');
    },
  );
}
