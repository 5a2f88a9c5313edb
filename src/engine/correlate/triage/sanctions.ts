import { covers, parentOf } from '../../../../model/path.js';
import { escapePattern } from '../../../../model/pattern.js';
import type { FindingRecord } from '../../../../model/records.js';
import { DAY_MS, toIso } from '../../../../model/time.js';
import type { Sanction } from '../../../../model/triage.js';

const MAX_OFFERED = 32;
/** With more accounts than this at one place, the offer is for everyone, or the next account would alert again. */
const MAX_PRINCIPALS = 8;
/** One that is filed from an incident always ends, so that it cannot be forgotten. */
const DEFAULT_LIFE_MS = 90 * DAY_MS;
/** A stop outranks any sanction. */
const STOPS = ['stopped-actor', 'stopped-place'];

const isWithin = (outer: Sanction, inner: Sanction): boolean =>
  outer.store === inner.store &&
  covers(outer.prefix, inner.prefix) &&
  (outer.principal === undefined || outer.principal === inner.principal);

/** The folders to sanction for a finding. A relay across spaces has one in each. */
function placesOf({ sign, store, prefix, chain = [] }: FindingRecord): Sanction[] {
  if (sign !== 'relayed-across') return [{ store, prefix }];
  return chain.map((hop) => ({ store: hop.store, prefix: parentOf(hop.path) }));
}

function sanctionsFor({ evidence, tool }: FindingRecord, { store, prefix }: Sanction): Sanction[] {
  // A tool's finding holds only its first few runs, so several accounts there mean that each run has its own.
  const maxPrincipals = tool === undefined ? MAX_PRINCIPALS : 1;
  const principals = new Set(evidence.filter((event) => event.store === store).map(({ principal }) => principal));
  if (principals.size > 0 && principals.size <= maxPrincipals && !principals.has(undefined)) {
    return [...principals].sort().map((principal) => ({ store, prefix, principal }));
  }
  // A sanction for everyone at a store's root would switch detection off.
  return prefix === '/' ? [] : [{ store, prefix }];
}

/** The narrowest sanctions under which these findings would not have been raised: their places, for their accounts. */
export function offeredSanctions(findings: readonly FindingRecord[]): Sanction[] {
  const supporting = findings.filter(({ severity }) => severity !== 'info');
  let offered: Sanction[] = [];
  for (const finding of supporting.length > 0 ? supporting : findings) {
    for (const sanction of STOPS.includes(finding.sign)
      ? []
      : placesOf(finding).flatMap((place) => sanctionsFor(finding, place))) {
      if (offered.some((other) => isWithin(other, sanction))) continue;
      offered = [...offered.filter((other) => !isWithin(sanction, other)), sanction].slice(0, MAX_OFFERED);
    }
  }
  return offered.map(withoutWildcards);
}

/** The watched runs chose these names, and a folder that is named `*` must not widen a sanction. */
function withoutWildcards({ store, prefix, principal }: Sanction): Sanction {
  return {
    store,
    prefix: escapePattern(prefix),
    ...(principal !== undefined && { principal: escapePattern(principal) }),
  };
}

/** Gives a sanction that is filed at `time` an expiry, unless it has one. */
export function withExpiry(sanction: Sanction, time: number, lifeMs = DEFAULT_LIFE_MS): Sanction & { until: string } {
  return { ...sanction, until: sanction.until ?? toIso(time + lifeMs) };
}
