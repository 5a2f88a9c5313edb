import { z } from 'zod';
import { detectorSchema, findingRecordSchema, incidentRecordSchema, STATUSES } from '../../../../model/records.js';
import { SEVERITIES } from '../../../../model/severity.js';
import { timeSchema } from '../../../../model/time.js';
import { auditRecordSchema, sanctionSchema } from '../../../../model/triage.js';
import { booleanFilter, listFilter, pageQuerySchema, pageSchema } from './common.js';

const filters = {
  severity: z.enum(SEVERITIES).optional().describe('Only those of this severity or higher.'),
  store: z.string().optional().describe('Only those in this store.'),
  detector: listFilter(detectorSchema).describe('Only those raised by any of these detectors, separated by commas.'),
  actor: z.string().optional().describe('Only those that name this actor.'),
  from: timeSchema.optional().describe('Only those whose last event is at or after this ISO 8601 time.'),
  to: timeSchema.optional().describe('Only those that began before this ISO 8601 time.'),
  silenced: booleanFilter.describe('Only those that a silence covers (true) or does not cover (false).'),
};

export const incidentQuerySchema = pageQuerySchema.extend({
  ...filters,
  status: listFilter(z.enum(STATUSES)).describe('Only incidents with any of these statuses, separated by commas.'),
  assignee: z.string().optional().describe('Only incidents assigned to this name. Empty for unassigned ones.'),
  assigned: booleanFilter.describe('Only incidents that are (true) or are not (false) assigned to someone.'),
  alerted: booleanFilter.describe('Only incidents that have (true) or have not (false) reached the alerting severity.'),
  shadow: booleanFilter.describe('Only incidents that would (true) or would not (false) alert but for shadow mode.'),
  merged: booleanFilter.describe('Only incidents that were (true) or were not (false) merged into another.'),
  q: z
    .string()
    .optional()
    .describe(
      'Words that must all be in the id, title, places, actors or labels, or in any name in the evidence. Case is ignored.',
    ),
  sort: z.enum(['since', 'lastAt', 'severity']).default('since').describe('The field to sort by, descending.'),
  refs: booleanFilter.describe('Also give `refs`: the id and revision of every match, on whichever page it is.'),
});
export type IncidentQuery = z.output<typeof incidentQuerySchema>;

export const revisionSchema = z
  .string()
  .regex(/^\d{1,9}-[\da-z]{1,12}$/, 'expected the "revision" of an incident, as spoor gave it')
  .describe('Differs once its status, assignee or set of findings has changed, or it has alerted again.');

export const incidentRefSchema = z.strictObject({ id: z.string().min(1).max(64), revision: revisionSchema });
export type IncidentRef = z.output<typeof incidentRefSchema>;

const listedIncidentSchema = incidentRecordSchema.extend({ revision: revisionSchema }).meta({ id: 'Incident' });
export type ListedIncident = z.output<typeof listedIncidentSchema>;

export const incidentPageSchema = pageSchema(listedIncidentSchema).extend({
  refs: z.array(incidentRefSchema).optional().describe("Every match at this moment, in the list's order."),
});
export type IncidentPage = z.output<typeof incidentPageSchema>;

export const incidentDetailSchema = listedIncidentSchema
  .extend({
    findingRecords: z.array(findingRecordSchema),
    audit: z.array(auditRecordSchema).describe('Its comments and every other change, oldest first.'),
    offeredSanctions: z.array(sanctionSchema).describe('The narrowest sanctions that would cover the incident.'),
  })
  .meta({ id: 'IncidentDetail' });
export type IncidentDetail = z.output<typeof incidentDetailSchema>;

export const findingQuerySchema = pageQuerySchema.extend({
  ...filters,
  incident: z.string().optional().describe('Only the findings of this incident.'),
});
export type FindingQuery = z.output<typeof findingQuerySchema>;

export const surfaceQuerySchema = pageQuerySchema.extend({
  from: timeSchema
    .optional()
    .describe('Count only what the logs show from this ISO 8601 time on. It replays the archive.'),
  to: timeSchema.optional().describe('Count only what they show up to this time, which is included.'),
  store: z.string().optional().describe('Only surfaces in this store.'),
  risk: z.coerce.number().min(0).max(100).optional().describe('Only surfaces with this risk or higher.'),
  q: z.string().optional().describe('Words that must all be in the id, place, accounts or verbs. Case is ignored.'),
});
