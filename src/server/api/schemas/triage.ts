import { z } from 'zod';
import { durationSchema, timeSchema } from '../../../../model/time.js';
import { ACTIONS, sanctionSchema, silenceMatchSchema } from '../../../../model/triage.js';
import { booleanFilter, listFilter, pageQuerySchema } from './common.js';
import { revisionSchema } from './incidents.js';

const MAX_NOTE_CHARS = 4000;
const MAX_SANCTIONS = 32;

const note = z.string().trim().min(1, 'must not be empty').max(MAX_NOTE_CHARS);
const caseChangeSchema = z.strictObject({
  note: note.optional().describe('A note for the audit trail.'),
  revision: revisionSchema.optional().describe('The revision that you read. If it has changed since, you get 409.'),
});

/** The body of POST /incidents/ID/ACTION, for each action. */
export const triageBodySchemas = {
  acknowledge: caseChangeSchema,
  assign: caseChangeSchema.extend({
    assignee: z.string().trim().min(1).max(128).nullable().describe("The person's name, or null to unassign."),
  }),
  comment: z.strictObject({ note: note.describe('The text of the comment.') }),
  resolve: caseChangeSchema,
  benign: caseChangeSchema.extend({
    sanctions: z
      .array(sanctionSchema)
      .max(MAX_SANCTIONS)
      .optional()
      .describe("Sanctions to file, such as the incident's `offeredSanctions`. This also needs the control right."),
    for: durationSchema.optional().describe('How long those of the sanctions last that have no `until`, such as 30d.'),
  }),
  reopen: caseChangeSchema.extend({
    endSanctions: z.boolean().optional().describe('Also end the sanctions that were filed by marking it as benign.'),
  }),
};
export type TriageAction = keyof typeof triageBodySchemas;
export type TriageBody<Action extends TriageAction> = z.input<(typeof triageBodySchemas)[Action]>;

export const silenceFields = {
  reason: note.describe('Why the alerts are held back.'),
  until: timeSchema.optional().describe('When the silence ends, as an ISO 8601 time at most 90 days ahead.'),
  for: durationSchema.optional().describe('How long the silence lasts, such as 2h or 7d. Use this or `until`.'),
};

export const hasOneEnd = [
  (body: { until?: number; for?: number }): boolean => (body.until === undefined) !== (body.for === undefined),
  'give either "until" or "for"',
] as const;

export const silenceBodySchema = z
  .strictObject({
    match: silenceMatchSchema
      .refine((match) => Object.keys(match).length > 0, 'needs an incident, a store or a detector')
      .describe('Which findings to silence: those that match every field given.'),
    ...silenceFields,
  })
  .refine(...hasOneEnd);
export type SilenceBody = z.input<typeof silenceBodySchema>;

export const silenceQuerySchema = pageQuerySchema.extend({
  active: booleanFilter.describe('Only silences that are in force (true) or have ended (false).'),
});

export const auditQuerySchema = pageQuerySchema.extend({
  incident: z.string().optional().describe('Only changes to this incident and to those merged into it.'),
  author: z.string().optional().describe('Only changes made with the token of this name.'),
  action: listFilter(z.enum(ACTIONS)).describe(
    'Only these actions, separated by commas. By default all but `run.claim`.',
  ),
  q: z
    .string()
    .optional()
    .describe('Words that must all be in the author, summary, note or incident. Case is ignored.'),
  from: timeSchema.optional().describe('Only changes at or after this ISO 8601 time.'),
  to: timeSchema.optional().describe('Only changes before this ISO 8601 time.'),
});

export const peopleSchema = z.object({
  assignees: z.array(z.string()).describe('Those to whom an incident is assigned.'),
  authors: z.array(z.string()).describe('Those who have an entry in the audit trail.'),
});
export type People = z.output<typeof peopleSchema>;
