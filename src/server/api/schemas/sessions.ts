import { z } from 'zod';
import { isoTime } from '../../../../model/records.js';
import { rightSchema } from './tokens.js';

export const sessionRecordSchema = z
  .object({
    id: z.string(),
    name: z.string().describe('The person, as the audit trail shows them.'),
    issuer: z.string(),
    subject: z.string().describe("The provider's id for the person."),
    groups: z.array(z.string()).describe('Their groups that the config mapped to rights when they signed in.'),
    rights: z.array(rightSchema),
    createdAt: isoTime,
    expiresAt: isoTime,
  })
  .meta({ id: 'Session' });
export type SessionRecord = z.output<typeof sessionRecordSchema>;

export const signInOptionsSchema = z.object({
  oidc: z
    .object({ label: z.string(), consoleUrl: z.string().describe('The address at which a sign-in must begin.') })
    .optional()
    .describe('Left out if only tokens are accepted.'),
});
export type SignInOptions = z.output<typeof signInOptionsSchema>;

export const startedSignInSchema = z.object({
  url: z.string().describe("The provider's page, to which the browser goes."),
  secret: z.string().describe('The browser keeps this until it comes back.'),
});
export type StartedSignIn = z.output<typeof startedSignInSchema>;

export const finishSignInSchema = z.strictObject({
  query: z.string().describe('The query of the address to which the provider sent the browser back.'),
  secret: z.string().min(43).max(128).describe('The secret that the start of this sign-in gave.'),
});

export const newSessionSchema = z.object({ token: z.string().describe("The session's bearer token.") });
export type NewSession = z.output<typeof newSessionSchema>;
