import { covers } from './path.js';
import { prefixPattern } from './pattern.js';

// The console imports this file, so it must not import a schema: the page's policy forbids the code that Zod generates.

/** "Grant" stands for all three, since each is given to a holder at a place for a time. */
export const GRANT_TYPES = ['sanction', 'stop', 'claim'] as const;
export type GrantType = (typeof GRANT_TYPES)[number];

/** What a grant is about. It has one holder at most. */
export interface GrantSubject {
  type: GrantType;
  store?: string;
  prefix?: string;
  run?: string;
  group?: string;
  principal?: string;
}

export function holderInWords({ run, group, principal, prefix }: Omit<GrantSubject, 'type'>): string {
  if (run !== undefined) return `the run ${run}`;
  if (principal !== undefined) return `the account ${principal}`;
  if (group !== undefined) return `the group ${group}`;
  return prefix?.includes('{run}') ? 'each run' : 'everyone';
}

/** "dav:/team/ for the account ci", or for a stop "dav:/team/" or "the run g-1". */
export function grantInWords(subject: GrantSubject): string {
  const { type, store, prefix } = subject;
  if (store === undefined) return holderInWords(subject);
  return type === 'stop' ? `${store}:${prefix}` : `${store}:${prefix} for ${holderInWords(subject)}`;
}

/** Whether the grant applies to this folder or to anything in it. */
export function touchesPlace(grant: GrantSubject, place: { store?: string; prefix: string }): boolean {
  const { type, store, prefix } = grant;
  if (prefix === undefined || store !== (place.store ?? store)) return false;
  if (type === 'stop') return covers(prefix, place.prefix) || covers(place.prefix, prefix);
  const pattern = prefixPattern(prefix.replaceAll(/(?<!\\)\{run\}/g, '*'));
  return covers(place.prefix, pattern.stem) || pattern.covers(place.prefix, undefined, true);
}
