import { type FindingRecord, findingRecordSchema, type IncidentRecord } from '../../../../model/records.js';
import { rankOf } from '../../../../model/severity.js';
import { findByShortId } from '../../../../model/short-id.js';
import { offeredSanctions } from '../../../engine/correlate/triage/sanctions.js';
import type { Backend, IncidentView } from '../backend.js';
import { matchesFindingQuery, matchesIncidentQuery } from '../http/filters.js';
import { orNotFound } from '../http/http-error.js';
import { paginate } from '../http/pagination.js';
import { type Api, requires, V1 } from '../plugin.js';
import { idParams, incidentParams, type Page, type PageQuery, pageSchema } from '../schemas/common.js';
import {
  findingQuerySchema,
  type IncidentDetail,
  type IncidentQuery,
  incidentDetailSchema,
  incidentPageSchema,
  incidentQuerySchema,
} from '../schemas/incidents.js';

const tags = ['incidents'];

const SORT_KEYS: Record<IncidentQuery['sort'], (incident: IncidentRecord) => string> = {
  since: ({ since, id }) => `${since} ${id}`,
  lastAt: ({ lastAt, id }) => `${lastAt} ${id}`,
  severity: ({ severity, since, id }) => `${rankOf(severity)} ${since} ${id}`,
};

/** Takes a full id, or the start of one. */
export function requireIncident(view: IncidentView, id: string): IncidentRecord {
  return orNotFound(view.incident(id) ?? findByShortId(id, ['inc'], view.incidents()), 'incident');
}

function requireFinding(view: IncidentView, id: string): FindingRecord {
  const [finding] = view.findings([findByShortId(id, ['fnd'], view.findingHeads())?.id ?? id]);
  return orNotFound(finding, 'finding');
}

/** The incident that this one was merged into, or else the incident itself. */
export function requireMergeTarget(view: IncidentView, id: string): IncidentRecord {
  const incident = requireIncident(view, id);
  return (incident.mergedInto && view.incident(incident.mergedInto)) || incident;
}

export function incidentDetail(view: IncidentView, id: string): IncidentDetail {
  const incident = requireIncident(view, id);
  const findingRecords = view.findings(incident.findings);
  return {
    ...incident,
    revision: view.revisionOf(incident.id),
    findingRecords,
    audit: view.audit(incident.id),
    offeredSanctions: offeredSanctions(findingRecords),
  };
}

export function incidentRoutes(api: Api, backend: Backend): void {
  api.get(
    `${V1}/incidents`,
    requires('read', {
      operationId: 'listIncidents',
      tags,
      summary: 'List incidents, newest first',
      querystring: incidentQuerySchema,
      response: { 200: incidentPageSchema },
    }),
    async ({ query }) => {
      const view = await backend.incidentView();
      const wanted = view.incidents().filter((incident) => matchesIncidentQuery(query, incident, view));
      const pageOf = (page: PageQuery): Page<IncidentRecord> =>
        paginate(wanted, page, `incidents-by-${query.sort}`, SORT_KEYS[query.sort]);
      const page = pageOf(query);
      const all = query.refs ? pageOf({ limit: wanted.length }).items : undefined;
      return {
        ...page,
        items: page.items.map((incident) => ({ ...incident, revision: view.revisionOf(incident.id) })),
        refs: all?.map(({ id }) => ({ id, revision: view.revisionOf(id) })),
      };
    },
  );

  api.get(
    `${V1}/incidents/:id`,
    requires('read', {
      operationId: 'getIncident',
      tags,
      summary: 'Get an incident with its findings, evidence and audit trail',
      params: incidentParams,
      response: { 200: incidentDetailSchema },
    }),
    async ({ params }) => incidentDetail(await backend.incidentView(), params.id),
  );

  api.get(
    `${V1}/findings`,
    requires('read', {
      operationId: 'listFindings',
      tags,
      summary: 'List findings, including silenced ones, newest first',
      querystring: findingQuerySchema,
      response: { 200: pageSchema(findingRecordSchema) },
    }),
    async ({ query }) => {
      const view = await backend.incidentView();
      const ids = query.incident === undefined ? undefined : requireIncident(view, query.incident).findings;
      const wanted = (ids ? view.findings(ids) : view.findingHeads()).filter((each) =>
        matchesFindingQuery(query, each),
      );
      const page = paginate(wanted, query, 'findings', ({ raisedAt, id }) => `${raisedAt} ${id}`);
      return { ...page, items: page.items.flatMap(({ id }) => view.findings([id])) };
    },
  );

  api.get(
    `${V1}/findings/:id`,
    requires('read', {
      operationId: 'getFinding',
      tags,
      summary: 'Get a finding with its evidence',
      params: idParams("The finding's id, or a unique start of it, with or without `fnd_`."),
      response: { 200: findingRecordSchema },
    }),
    async ({ params }) => requireFinding(await backend.incidentView(), params.id),
  );
}
