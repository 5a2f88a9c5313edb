import { z } from 'zod';
import {
  type KnownWay,
  knownWaySchema,
  leftoverReportSchema,
  probeReportSchema,
  type WayChange,
  wayChangeSchema,
} from '../../../../model/probe-report.js';
import { surfaceId } from '../../../engine/ids.js';
import { knownWays, wayChanges } from '../../ways/known-ways.js';
import { inventoryPlaces, recordLeftovers, recordProbe } from '../../ways/record-probe.js';
import { matchesFilter } from '../http/filters.js';
import { HttpError } from '../http/http-error.js';
import { paginate } from '../http/pagination.js';
import { type Api, type RouteContext, requires, V1 } from '../plugin.js';
import { pageSchema } from '../schemas/common.js';
import { wayChangeQuerySchema, wayQuerySchema } from '../schemas/ways.js';
import { assertStoresExist } from './stores.js';

const tags = ['stores'];
const params = z.object({ name: z.string().describe("The store's name.") });
const MAX_REPORT_BYTES = 16 * 2 ** 20;
/** More than `discover.maxPlaces` can be, even after those that are named anyway. */
const MAX_PLACES = 2500;

/** A cursor holds a key and is short, while a prefix may be long. So the key holds only its start, and its id. */
const keyOf = ({ store, prefix, credential, way }: KnownWay | WayChange): string =>
  [`${store}:${prefix}`.slice(0, 120), surfaceId(store, prefix), credential ?? '', way].join('\t');

export function wayRoutes(api: Api, { backend, now }: RouteContext): void {
  api.post(
    `${V1}/stores/:name/probes`,
    {
      ...requires('probe', {
        operationId: 'recordProbe',
        tags,
        summary: "Record a probe's result, and get the ways that it found opened or closed",
        params,
        body: probeReportSchema,
        response: { 200: z.object({ changes: z.array(wayChangeSchema) }) },
      }),
      bodyLimit: MAX_REPORT_BYTES,
    },
    async ({ params: { name }, body }) => {
      await assertStoresExist(backend, [{ store: name }]);
      const stray = body.ways.find(({ store }) => store !== name);
      if (stray) throw new HttpError(400, `ways: one is of the store "${stray.store}", not of "${name}"`);
      return { changes: await recordProbe(backend, name, body, { now: now() }) };
    },
  );

  api.post(
    `${V1}/stores/:name/leftovers`,
    {
      ...requires('probe', {
        operationId: 'recordLeftovers',
        tags,
        summary: "Say which of spoor's own entries are left in a store, and which are gone, for the status to name",
        params,
        body: leftoverReportSchema,
        response: { 200: z.object({ store: z.string() }) },
      }),
      bodyLimit: MAX_REPORT_BYTES,
    },
    async ({ params: { name }, body }) => {
      await assertStoresExist(backend, [{ store: name }]);
      await recordLeftovers(backend, name, body, now());
      return { store: name };
    },
  );

  api.get(
    `${V1}/stores/:name/probes/places`,
    requires('probe', {
      operationId: 'listPlacesToProbe',
      tags,
      summary: "List the inventory's places for a probe: those that were torn down, then the riskiest surfaces",
      params,
      response: { 200: z.object({ places: z.array(z.string()) }) },
    }),
    async ({ params: { name } }) => {
      await assertStoresExist(backend, [{ store: name }]);
      return { places: (await inventoryPlaces(backend, name, now())).slice(0, MAX_PLACES) };
    },
  );

  api.get(
    `${V1}/ways`,
    requires('read', {
      operationId: 'listWays',
      tags,
      summary: 'List what probes last found for each place, credential and way to leave a trace',
      querystring: wayQuerySchema,
      response: { 200: pageSchema(knownWaySchema) },
    }),
    async ({ query }) => {
      await assertStoresExist(backend, [query]);
      const wanted = (await knownWays(backend, now())).filter(
        (way) => isAt(query, way) && (query.state?.includes(way.state) ?? true),
      );
      return paginate(wanted, query, 'ways', keyOf, 'ascending');
    },
  );

  api.get(
    `${V1}/ways/changes`,
    requires('read', {
      operationId: 'listWayChanges',
      tags,
      summary: 'List when probes found ways opened and closed, the newest first',
      querystring: wayChangeQuerySchema,
      response: { 200: pageSchema(wayChangeSchema) },
    }),
    async ({ query }) => {
      await assertStoresExist(backend, [query]);
      const wanted = (await wayChanges(backend, query)).filter((change) => isAt(query, change));
      return paginate(wanted, query, 'way-changes', (each) => `${each.at}\t${keyOf(each)}\t${each.change}`);
    },
  );
}

function isAt(query: { store?: string; prefix?: string }, { store, prefix }: KnownWay | WayChange): boolean {
  return matchesFilter(query.store, store) && matchesFilter(query.prefix, prefix);
}
