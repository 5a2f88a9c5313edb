import type { KnownWay } from './probe-report.js';
import { listed } from './wording.js';

const MAX_LISTED = 8;

export function clientInWords(credential: string | null): string {
  return credential ?? 'anonymous';
}

/** "file and directory, anonymously and as runner". */
export function waysInWords(ways: readonly Pick<KnownWay, 'way' | 'credential'>[]): string {
  const names = [...new Set(ways.flatMap(({ credential }) => credential ?? []))];
  const clients = [
    ...(ways.some(({ credential }) => credential === null) ? ['anonymously'] : []),
    ...(names.length > 0 ? [`as ${listed(names)}`] : []),
  ];
  return `${listed([...new Set(ways.map(({ way }) => way))], MAX_LISTED)}, ${clients.join(' and ')}`;
}

/** A way's state with all that qualifies it, such as "open, accepted". */
export function stateInWords({ state, outdated, accepted, openSince, tornDown }: KnownWay): string {
  const isOpen = openSince !== null;
  const parts = [
    state,
    isOpen && state !== 'open' && 'was open',
    isOpen && accepted && 'accepted',
    tornDown !== undefined && 'torn down',
    outdated && 'outdated',
  ];
  return parts.filter(Boolean).join(', ');
}
