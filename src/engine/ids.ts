import { createHash } from 'node:crypto';
import type { Place, Sign } from '../../model/finding.js';
import type { GrantSubject } from '../../model/grant.js';

// Ids come from content, never from a file's name, a line or the order of arrival.

function idOf(kind: string, ...content: (string | number)[]): string {
  return `${kind}_${createHash('sha256').update(JSON.stringify(content)).digest('hex').slice(0, 16)}`;
}

export function surfaceId(store: string, prefix: string): string {
  return idOf('sur', store, prefix);
}

export function findingId(sign: Sign, place: Place, since: number): string {
  return idOf('fnd', sign.detector, sign.name, place.store, place.prefix, since);
}

export const GRANT_KINDS = { sanction: 'san', stop: 'stp', claim: 'clm' } as const;

export function grantId({ type, store, prefix, run, group, principal }: GrantSubject, inConfig = false): string {
  const parts = [store, prefix, run, group, principal].map((part) => part ?? '');
  return idOf(GRANT_KINDS[type], ...parts, ...(inConfig ? ['config'] : []));
}

/** The id of the audit entry about a control record. A feed that is read again gives the same ids. */
export function controlEntryId(...content: (string | number)[]): string {
  return idOf('ctl', ...content);
}

export function incidentId(firstFinding: string): string {
  return idOf('inc', firstFinding);
}
