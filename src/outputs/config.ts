// The config keys that outputs share. Each output's own schema is in its file in receivers/.

import { z } from 'zod';
import { detectorSchema } from '../../model/records.js';
import { SEVERITIES } from '../../model/severity.js';
import { durationSchema } from '../../model/time.js';
import { tlsOptionsOf, tlsSchema } from '../../model/tls.js';

export const urlSchema = z.url({ protocol: /^https?$/, error: 'expected a URL that begins with http:// or https://' });
export const textSchema = z.string().min(1);
const headerValue = z.string().regex(/^[ -~]*$/, 'expected one line of ASCII text');

/** Accepts one value or a list, and always gives a list. */
export function oneOrMany<Item extends z.ZodType>(item: Item) {
  return z.union([item.transform((one) => [one]), z.array(item).min(1, 'needs at least one item')]);
}

const routeSchema = z.strictObject({
  severity: z.enum(SEVERITIES).optional().describe('Only alerts of at least this severity.'),
  stores: oneOrMany(textSchema).optional().describe('Only alerts about one of these stores.'),
  detectors: oneOrMany(detectorSchema).optional().describe('Only incidents that one of these detectors saw.'),
  historical: z
    .boolean()
    .optional()
    .describe('If false, no incidents that were already in a log at its first reading.'),
  incidents: z.boolean().optional().describe('If false, no incidents.'),
  drills: z.boolean().optional().describe('If false, no alerts of drills, which then prove nothing about this output.'),
  digest: z
    .boolean()
    .optional()
    .describe('If true, also the digest, whatever the other keys say. It covers all stores.'),
  health: z.boolean().optional().describe('If true, every health alert; if false, none. Else the other keys decide.'),
});
export type OutputRoute = z.output<typeof routeSchema>;

export const outputShape = {
  route: routeSchema.optional().describe('Which alerts it gets; by default all.'),
  retryFor: durationSchema
    .optional()
    .describe('How long one alert is tried before it counts as failed; by default 1d.'),
};
export const namedOutputShape = {
  name: textSchema
    .optional()
    .describe('Its name in logs, in the status and in the outbox; by default slack, slack-2 and so on.'),
  ...outputShape,
};
export const formatSchema = z
  .enum(['spoor', 'ocsf'])
  .optional()
  .describe("spoor's own shape, which is the default, or an OCSF Detection Finding.");
export type AlertFormat = z.output<typeof formatSchema>;

const httpSchema = z.strictObject({
  headers: z
    .record(z.string().regex(/^[\w-]+$/, 'expected a header name such as Authorization'), headerValue)
    .optional()
    .describe('Sent with each request.'),
  tls: tlsSchema.transform(tlsOptionsOf).optional().describe('The certificates to use for an https:// URL.'),
});
export type HttpConfig = z.output<typeof httpSchema>;
export const httpOutputShape = { ...namedOutputShape, ...httpSchema.shape };
