import { z } from 'zod';
import { OPS } from './event.js';
import { isoTime } from './records.js';

/** What the last probe found out about one way to leave a trace, at one place, with one credential. */
export const wayRecordSchema = z
  .object({
    store: z.string(),
    prefix: z.string(),
    credential: z.string().nullable().describe('Its name in the config. Null for the anonymous client.'),
    way: z.string().describe('What was left, such as `file`, `directory`, `property` or `tag`.'),
    op: z.enum(OPS).describe('The operation that a log would show.'),
    state: z
      .enum(['open', 'closed', 'inconclusive'])
      .describe('`open` if what was left was found again, and `closed` only if the server refused.'),
    foundBy: z.array(z.string()).describe('How it was found again, such as `listing` or `reading`.'),
    foundWith: z.array(z.string().nullable()).describe('The other credentials that found it.'),
    listable: z.boolean().describe('It can be found without knowing its name.'),
    accepted: z.boolean().describe('The config accepts that this way is open.'),
    detail: z.string(),
    probedAt: isoTime,
  })
  .meta({ id: 'Way' });
export type WayRecord = z.output<typeof wayRecordSchema>;
