import { counted, listed } from '../../../../../model/wording.js';
import { HttpError } from '../../http/http-error.js';
import type { Right } from '../../schemas/tokens.js';
import { isReservedName, withImpliedRights } from '../tokens.js';
import type { OidcConfig } from './config.js';

const NAME_CLAIMS = ['email', 'preferred_username'];
const MAX_LISTED_GROUPS = 5;

export interface Claims {
  sub: string;
  [claim: string]: unknown;
}

export interface Person {
  name: string;
  /** The provider's own id for the person, which outlasts a change of name. */
  subject: string;
  /** Only those that the config maps to rights. */
  groups: string[];
}

/** The texts in a claim. A name with dots is first tried whole, since some providers name claims by URLs. */
function valuesOf(claims: Claims, name: string): string[] {
  // Anyone can type an address in, so one that the provider marks as unverified neither names nor admits a person.
  if (name === 'email' && String(claims.email_verified) === 'false') return [];
  const nested = (): unknown => name.split('.').reduce<unknown>((parent, key) => Object(parent)[key], claims);
  return [claims[name] ?? nested()]
    .flat()
    .filter((value): value is string => typeof value === 'string' && value !== '');
}

/** Whether to ask the userinfo endpoint, which is where some providers keep all but the person's id. */
export function lacksClaims(claims: Claims, { groupsClaim, nameClaim = 'email' }: OidcConfig): boolean {
  return [groupsClaim, nameClaim].some((name) => valuesOf(claims, name).length === 0);
}

export function rightsOf(groups: readonly string[], config: OidcConfig): Right[] {
  return withImpliedRights(
    Object.entries(config.groups).flatMap(([group, rights]) => (groups.includes(group) ? rights : [])),
  );
}

function nameOf(claims: Claims, { nameClaim }: OidcConfig): string {
  const [name] = (nameClaim ? [nameClaim] : [...NAME_CLAIMS, 'sub']).flatMap((claim) => valuesOf(claims, claim));
  if (name === undefined)
    throw new HttpError(403, `the sign-in provider sent no "${nameClaim}" claim; check oidc.nameClaim`);
  return isReservedName(name) ? `oidc:${name}` : name;
}

function whyNoAccess(claims: Claims, groups: string[], { groupsClaim }: OidcConfig): string {
  if (groups.length > 0) {
    const sent = `The provider sent ${counted(groups.length, 'group')}: ${listed(groups, MAX_LISTED_GROUPS)}`;
    return `is in no group that may use spoor. ${sent}. Whoever runs spoor can add one to oidc.groups.`;
  }
  // Entra ID sends a pointer in place of a list of over 200 groups.
  if (Object(claims._claim_names)[groupsClaim] !== undefined)
    return 'is in too many groups for the provider to send. Have it send only those assigned to spoor, or roles.';
  return `has no groups in the claim "${groupsClaim}". Join a group, or check oidc.groupsClaim and oidc.scopes.`;
}

/** Throws an HttpError that says what is missing, unless the person's groups let them read. */
export function admit(claims: Claims, config: OidcConfig): Person {
  const name = nameOf(claims, config);
  const groups = valuesOf(claims, config.groupsClaim);
  if (!rightsOf(groups, config).includes('read'))
    throw new HttpError(403, `the account ${name} ${whyNoAccess(claims, groups, config)}`);
  return { name, subject: claims.sub, groups: groups.filter((group) => Object.hasOwn(config.groups, group)) };
}
