import { z } from 'zod';
import { MAX_PREFIX_CHARS } from '../../../../model/control.js';
import { pageQuerySchema } from './common.js';

export const grantQuerySchema = pageQuerySchema.extend({
  store: z.string().optional().describe('Only those in this store.'),
  prefix: z
    .string()
    .max(MAX_PREFIX_CHARS)
    .optional()
    .describe('Only those that apply to this folder or to anything in it: /PATH or STORE:/PATH.'),
  incident: z
    .string()
    .optional()
    .describe("Only those at this incident's places, filed from it, or stopping its actors."),
  q: z.string().optional().describe('Words that must all be in the id, place, holder or author. Case is ignored.'),
});
export type GrantQuery = z.output<typeof grantQuerySchema>;
