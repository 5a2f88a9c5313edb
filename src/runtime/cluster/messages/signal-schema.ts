import { z } from 'zod';
import { SEVERITIES } from '../../../../model/severity.js';
import type { Signal } from '../../../../model/signal.js';
import { eventSchema, millisecondsSchema } from './entry-schema.js';

const place = { store: z.string(), prefix: z.string(), at: millisecondsSchema };
const evidence = z.object({ event: eventSchema, actor: z.object({ id: z.string() }), folder: z.string() });

const outline = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('verdict'),
    ...place,
    finding: z.string(),
    space: z.string(),
    sign: z.object({ detector: z.string(), name: z.string(), kind: z.string() }),
    verdict: z.object({ severity: z.enum(SEVERITIES), observed: z.string(), witnesses: z.array(evidence) }),
  }),
  z.object({ type: z.literal('teardown'), ...place, findings: z.array(z.string()) }),
  z.object({ type: z.literal('hint'), detector: z.string() }),
  z.object({ type: z.literal('drill'), id: z.string(), store: z.string(), batches: z.array(z.array(z.object({}))) }),
]);

/** Only shards write signals, and hints differ by detector, so only the outline is checked and all fields are kept. */
export const signalSchema = z.custom<Signal>((value) => outline.safeParse(value).success, 'expected a signal');
