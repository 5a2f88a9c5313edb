import { z } from 'zod';
import { isoTime } from '../../../../model/records.js';
import { DAY_MS, durationSchema } from '../../../../model/time.js';

const MAX_LIFE_MS = 3650 * DAY_MS;
const RIGHT_ERROR = 'expected read, triage, export, content, control, probe, admin or ingest:STORE';

export const rightSchema = z.union(
  [
    z.enum(['read', 'triage', 'export', 'content', 'control', 'probe', 'admin']),
    z.templateLiteral(['ingest:', z.string().min(1).max(1024)]),
  ],
  { error: RIGHT_ERROR },
);
/** `triage`, `export`, `content` and `probe` include `read`, and `admin` every other right. */
export type Right = z.output<typeof rightSchema>;

export const isIngest = (right: Right): boolean => right.startsWith('ingest:');

const holderSchema = z.object({
  name: z.string().describe("The token's or the person's name, as the audit trail shows it."),
  rights: z.array(rightSchema),
});

export const callerSchema = holderSchema
  .extend({ session: z.string().optional().describe("The session's id, after a sign-in through OpenID Connect.") })
  .meta({ id: 'Caller' });
export type Caller = z.output<typeof callerSchema>;

export const tokenRecordSchema = holderSchema
  .extend({ id: z.string(), createdAt: isoTime, createdBy: z.string(), expiresAt: isoTime.optional() })
  .meta({ id: 'Token' });
export type TokenRecord = z.output<typeof tokenRecordSchema>;

export const tokenBodySchema = z.strictObject({
  name: z
    .string()
    .regex(/^\w[\w.@+-]{0,63}$/, 'expected up to 64 letters, digits and . @ + - _')
    .describe('The person or program that holds the token. The audit trail shows this name.'),
  rights: z
    .array(rightSchema)
    .min(1)
    .max(8)
    .refine(
      (rights) => rights.length === 1 || !rights.some(isIngest),
      'a token that may ingest can have no other right',
    )
    .describe('What the token may do: read, triage, export, content, control, probe, admin, or `ingest:STORE` alone.'),
  for: durationSchema
    .refine((ms) => ms > 0 && ms <= MAX_LIFE_MS, 'expected more than 0 and at most 3650d')
    .optional()
    .describe('How long the token is valid, such as 90d. By default, until it is revoked.'),
});

export const newTokenSchema = tokenRecordSchema.extend({
  token: z.string().describe('The secret. It is never shown again.'),
});
export type NewToken = z.output<typeof newTokenSchema>;
