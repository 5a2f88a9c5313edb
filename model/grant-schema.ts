import { z } from 'zod';
import { GRANT_TYPES } from './grant.js';
import { isoTime } from './records.js';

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
    starts: z.array(isoTime).describe('The times of the records that keep it in force.'),
  })
  .meta({ id: 'Grant', description: 'A sanction, stop or claim that is in force.' });
export type GrantRecord = z.output<typeof grantRecordSchema>;
