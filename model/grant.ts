import { z } from 'zod';
import { covers } from './path.js';
import { prefixPattern } from './pattern.js';
import { isoTime } from './records.js';

/** "Grant" stands for all three, since each is given to a holder at a place for a time. */
export const GRANT_TYPES = ['sanction', 'stop', 'claim'] as const;
export type GrantType = (typeof GRANT_TYPES)[number];

const text = z.string();

export const grantRecordSchema = z
  .object({
    type: z.enum(GRANT_TYPES),
    id: text.describe('It depends only on the type, place and holder, so one that is filed again keeps its id.'),
    store: text.optional().describe('Left out for the stop of a run, a group or an account, which holds everywhere.'),
    prefix: text.optional().describe("A claim's or sanction's is a pattern, in which `\\*` is a star itself."),
    run: text.optional(),
    group: text.optional(),
    principal: text.optional(),
    holder: text.describe('In words: "everyone", "the account ci".'),
    author: text.nullable().describe("A token's name, `feed:SOURCE` or `config`. Null if it was not recorded."),
    inConfig: z.literal(true).optional().describe('It stands in the config, and ends only there.'),
    incident: text.optional().describe('The incident from which it was filed, by marking that as benign.'),
    since: isoTime.nullable().describe('Null for one of the config. It may be in the future.'),
    until: isoTime.nullable().describe('Null if it has no end.'),
    starts: z.array(isoTime).describe('When each record that keeps it in force begins.'),
  })
  .meta({ id: 'Grant', description: 'A sanction, stop or claim that is in force.' });
export type GrantRecord = z.output<typeof grantRecordSchema>;

/** What a grant is about. It has one holder at most. */
export type GrantSubject = Pick<GrantRecord, 'type' | 'store' | 'prefix' | 'run' | 'group' | 'principal'>;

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
