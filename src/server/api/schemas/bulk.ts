import { z } from 'zod';
import { BULK_OUTCOMES, MAX_BULK_INCIDENTS } from '../../../../model/bulk.js';
import { incidentRefSchema } from './incidents.js';
import { hasOneEnd, silenceFields, triageBodySchemas } from './triage.js';

const incidents = z
  .array(incidentRefSchema.partial({ revision: true }))
  .min(1)
  .max(MAX_BULK_INCIDENTS)
  .describe(
    `Up to ${MAX_BULK_INCIDENTS} incidents, each with its \`id\` and the \`revision\` that you read, as in a list's \`refs\`.`,
  );

const withNote = triageBodySchemas.resolve.pick({ note: true }).extend({ incidents });

/** The body of POST /bulk/ACTION, for each action. */
export const bulkBodySchemas = {
  acknowledge: withNote,
  assign: withNote.extend({ assignee: triageBodySchemas.assign.shape.assignee }),
  resolve: withNote,
  benign: withNote,
  reopen: withNote,
  silence: z.strictObject({ incidents, ...silenceFields }).refine(...hasOneEnd),
};
export type BulkAction = keyof typeof bulkBodySchemas;
export type BulkBody<Action extends BulkAction = BulkAction> = z.output<(typeof bulkBodySchemas)[Action]>;

const bulkResultSchema = z.object({
  id: z.string().describe('As it was given.'),
  outcome: z
    .enum(BULK_OUTCOMES)
    .describe('`unchanged`: it was so already. `stale`: it changed after you read it. `refused`: see `message`.'),
  message: z.string().optional().describe('Why nothing was done.'),
});
export type BulkResult = z.output<typeof bulkResultSchema>;

export const bulkAnswerSchema = z
  .object({ results: z.array(bulkResultSchema).describe('One for each incident, in the order given.') })
  .meta({ id: 'BulkAnswer' });
export type BulkAnswer = z.output<typeof bulkAnswerSchema>;
