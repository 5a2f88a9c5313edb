import { z } from 'zod';
import { DAY_MS, durationSchema, MINUTE_MS } from '../../../../../model/time.js';
import { tlsOptionsOf, tlsSchema } from '../../../../../model/tls.js';
import { isIngest, rightSchema } from '../../schemas/tokens.js';

const ISSUER = /^(?:https:\/\/[^\s@?#]+|http:\/\/(?:localhost|127(?:\.\d+){3}|\[::1\])(?::\d+)?(?:\/[^\s?#]*)?)$/;
/** With these, the library takes a token of any Entra ID tenant, whose admins choose its roles. */
const ANY_TENANT = /^https:\/\/login\.microsoftonline\.com(?::443)?\/(?:common|organizations|consumers)\b/i;

const text = z.string().min(1);
const personalRight = rightSchema.refine((right) => !isIngest(right), 'only a token can have an ingest right');

export const oidcSchema = z.strictObject({
  issuer: z
    .string()
    .refine((url) => ISSUER.test(url) && URL.canParse(url), 'expected an https:// address, or http:// on loopback')
    .refine((url) => !url.includes('/.well-known/'), 'expected the issuer, without /.well-known/openid-configuration')
    .refine((url) => !ANY_TENANT.test(url), "expected your own tenant's issuer; this one lets in any tenant's people")
    .describe("The provider's issuer, exactly as its discovery document has it."),
  clientId: text.describe("spoor's client id at the provider."),
  clientSecret: text.optional().describe('Its secret. Leave it out for a public client.'),
  clientAuth: z
    .enum(['post', 'basic'])
    .optional()
    .describe('How the secret is sent; by default post, if the provider offers that.'),
  scopes: z
    .array(z.string().regex(/^[!#-[\]-~]+$/, 'expected one scope, with no spaces'))
    .default(['profile', 'email'])
    .describe('What is asked for besides openid. Okta needs groups as well.'),
  groupsClaim: text.default('groups').describe("The claim with a person's groups. Dots lead into a nested one."),
  nameClaim: text
    .optional()
    .describe('The claim that the audit trail shows; by default email, else preferred_username, else sub.'),
  groups: z
    .record(text, z.array(personalRight, { error: 'expected a list of rights, such as [triage]' }).min(1))
    .refine((groups) => Object.keys(groups).length > 0, 'needs at least one group, as in "soc: [triage]"')
    .describe("The rights of each group's members. Nobody else can sign in."),
  sessionLife: durationSchema
    .refine((ms) => ms >= MINUTE_MS && ms <= 30 * DAY_MS, 'expected between 1m and 30d')
    .prefault('12h')
    .describe('How long a sign-in lasts.'),
  label: text.max(40).default('single sign-on').describe('The button says "Sign in with" and this.'),
  tls: tlsSchema.transform(tlsOptionsOf).optional().describe('The certificates to use for the provider.'),
});
export type OidcConfig = z.output<typeof oidcSchema>;

export interface OidcSettings extends OidcConfig {
  /** The console's own page, to which the provider sends the browser back. */
  redirectUri: string;
}

/** Undefined if sign-in is not configured. */
export function oidcSettingsOf({
  oidc,
  publicUrl,
}: {
  oidc?: OidcConfig;
  publicUrl?: string;
}): OidcSettings | undefined {
  return oidc && { ...oidc, redirectUri: new URL(`${publicUrl}/`).href };
}

export function checkOidc({ oidc, publicUrl }: { oidc?: object; publicUrl?: string }, context: z.RefinementCtx): void {
  if (!oidc || publicUrl !== undefined) return;
  const message = 'needs "publicUrl", the address to which the provider sends people back';
  context.addIssue({ code: 'custom', path: ['oidc'], message });
}
