import type { ControlRecordOf } from '../../../model/control.js';
import type { GrantSubject } from '../../../model/grant.js';
import { escapePattern, prefixPattern } from '../../../model/pattern.js';
import { claimHolder, namedBy, sanctionHolders } from './grant-holders.js';

type Granting = ControlRecordOf<'claim' | 'sanction' | 'sanction.end' | 'stop' | 'stop.end'>;

/** The one spelling of a pattern: `/a{b/` and `/a\{b/` are the same folder. */
function canonicalPattern(prefix: string): string {
  const { isLiteral, stem } = prefixPattern(prefix);
  return isLiteral ? escapePattern(stem) : prefix;
}

/** The grants that a record files or ends. One record may name several holders, or a run and a place. */
export function subjectsOf(record: Granting): GrantSubject[] {
  if (record.type === 'claim' || record.type === 'sanction' || record.type === 'sanction.end') {
    const type = record.type === 'claim' ? 'claim' : 'sanction';
    const holders = type === 'claim' ? [claimHolder(record)] : sanctionHolders(record);
    const place = { store: record.store, prefix: canonicalPattern(record.prefix) };
    return holders.map((holder) => ({ type, ...place, ...namedBy(holder) }));
  }
  const { run, group, principal, store, prefix } = record;
  return [{ run }, { group }, { principal }, { store, prefix }]
    .filter((target) => !Object.values(target).includes(undefined))
    .map((target) => ({ type: 'stop', ...target }));
}
