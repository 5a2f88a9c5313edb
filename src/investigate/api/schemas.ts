import { z } from 'zod';
import { settingsSchema } from '../../../model/settings.js';
import { timeSchema } from '../../../model/time.js';

const MAX_SUBJECT_CHARS = 8192;

const subject = (description: string): z.ZodString => z.string().min(1).max(MAX_SUBJECT_CHARS).describe(description);

export const windowQuerySchema = z
  .strictObject({
    from: timeSchema.optional().describe('The start of the window, as an ISO 8601 time.'),
    to: timeSchema.optional().describe('The end of the window, as an ISO 8601 time. Both ends are included.'),
  })
  .refine(({ from, to }) => from === undefined || to === undefined || from <= to, '"from" must not be after "to"');

export const bundleQuerySchema = windowQuerySchema.safeExtend({
  content: z
    .stringbool()
    .optional()
    .describe("Fetch the incident's standing entries, and include them. This needs the right `content` too."),
});

export const incidentTraceQuerySchema = windowQuerySchema.safeExtend({
  hops: z.coerce
    .number()
    .int()
    .min(1)
    .max(999)
    .optional()
    .describe('How many handoffs to follow forwards. Default: 2.'),
  limit: z.coerce.number().int().min(1).optional().describe('The most items in each list. `totals` counts them all.'),
});

export const traceQuerySchema = incidentTraceQuerySchema.safeExtend({
  subject: subject('`STORE:/PATH`, `/PATH` in any store, a run, an account, an address, or an incident.'),
});

export const explainQuerySchema = windowQuerySchema.safeExtend({
  subject: subject("An event as `SOURCE:LINE`, a place as `STORE:/PATH`, or a surface's or finding's id."),
});

export const replayQuerySchema = windowQuerySchema
  .safeExtend({ incident: subject("Replay this incident's time, and give only its verdicts.").optional() })
  .refine((query) => Object.keys(query).length > 0, 'give "incident", "from" or "to"');

export const replayBodySchema = z.strictObject({
  settings: z
    .looseObject({})
    .pipe(settingsSchema)
    .describe('The keys of a config that the detectors read, as they are written there. Other keys are ignored.'),
});

export const teardownQuerySchema = z.strictObject({
  surface: subject('The surface as `STORE:/PATH`, or its id.'),
  from: timeSchema.optional().describe('Leave out what happened before this ISO 8601 time.'),
  wiped: timeSchema.optional().describe('Entries were removed at this time, in a way that the log does not show.'),
  stopped: timeSchema.optional().describe('Report as if the place was stopped at this time. No stop is recorded.'),
});

/** The response of a route that gives what a command prints. */
export function printedBy(command: string): { 200: z.ZodType } {
  return { 200: z.looseObject({}).describe(`What \`spoor ${command}\` prints, as one JSON document.`) };
}
