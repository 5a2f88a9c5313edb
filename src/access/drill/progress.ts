import { z } from 'zod';
import { drillDeliverySchema, drillSightingSchema, drillVerdictSchema } from '../../../model/drill.js';

export const drillProgressSchema = z
  .object({
    log: z
      .object({
        sources: z.array(z.string()),
        errors: z.array(z.string()),
        unreadBytes: z.number(),
        used: z.number(),
        rejected: z.number(),
        ignored: z.number(),
        lastReject: z
          .object({ reason: z.string(), isOurs: z.boolean().describe("The line has the drill's id.") })
          .optional(),
      })
      .describe("The store's sources, and what has become of all their records so far."),
    sighting: drillSightingSchema.optional().describe('Left out until one of its requests is parsed.'),
    verdict: drillVerdictSchema.optional().describe('Left out until its board is judged.'),
    deliveries: z.array(drillDeliverySchema).optional().describe('Left out until its alert is in the outbox.'),
  })
  .meta({ id: 'DrillProgress' });
export type DrillProgress = z.output<typeof drillProgressSchema>;
