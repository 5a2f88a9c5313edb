import { isNamePattern } from '../../../model/pattern.js';

/** Claims and sanctions are kept under a holder, which is one of these strings. They are stored, so they stay as they are. */
export const EVERYONE = '*';

export const runHolder = (run: string): string => `run:${run}`;
export const groupHolder = (group: string): string => `group:${group}`;
export const principalHolder = (principal: string): string => `principal:${principal}`;

/** The run that a holder is, if it is one. */
export function runOfHolder(holder: string): string | undefined {
  return holder.startsWith('run:') ? holder.slice('run:'.length) : undefined;
}

export function isPrincipalPattern(holder: string): boolean {
  return holder.startsWith('principal:') && isNamePattern(holder);
}

interface Named {
  run?: string;
  principal?: string;
  group?: string;
}

/** The run, group or account that a holder is. Empty for everyone. */
export function namedBy(holder: string): Named {
  const colon = holder.indexOf(':');
  return colon < 0 ? {} : { [holder.slice(0, colon)]: holder.slice(colon + 1) };
}

/** A claim has one holder, the narrowest that it names. */
export function claimHolder({ run, principal, group }: Named): string {
  if (run !== undefined) return runHolder(run);
  if (principal !== undefined) return principalHolder(principal);
  return group === undefined ? EVERYONE : groupHolder(group);
}

/** A sanction is for all whom it names. */
export function sanctionHolders({ principal, group }: Named): string[] {
  const named = [...(principal ? [principalHolder(principal)] : []), ...(group ? [groupHolder(group)] : [])];
  return named.length > 0 ? named : [EVERYONE];
}
