import { z } from 'zod';
import { MAX_PREFIX_CHARS } from '../../../../model/control.js';
import { OPS, OUTCOMES } from '../../../../model/event.js';
import { eventRecordSchema } from '../../../../model/records.js';
import { timeSchema } from '../../../../model/time.js';
import { listFilter, pageQuerySchema } from './common.js';

export const eventQuerySchema = pageQuerySchema.extend({
  incident: z.string().optional().describe("Search this incident's places and time, unless others are given."),
  from: timeSchema.optional().describe('Only events at or after this ISO 8601 time.'),
  to: timeSchema.optional().describe('Only events at or before this ISO 8601 time.'),
  store: z.string().optional().describe('Only events in this store.'),
  prefix: z
    .string()
    .max(MAX_PREFIX_CHARS)
    .optional()
    .describe('Only events in this folder or below it: /PATH or STORE:/PATH.'),
  actor: z.string().optional().describe('Only events by this run, principal, address or `principal@address`.'),
  q: z.string().optional().describe('Only events with this text in the path or destination. Case is ignored.'),
  op: listFilter(z.enum(OPS)).describe('Only these operations, separated by commas.'),
  outcome: listFilter(z.enum(OUTCOMES)).describe('Only these outcomes, separated by commas.'),
});

export const eventPageSchema = z.object({
  items: z.array(
    eventRecordSchema.extend({ logged: z.string().optional().describe('The record as logged, with secrets masked.') }),
  ),
  next: z.string().nullable().describe('The cursor of the next page; null on the last.'),
  gaps: z.array(z.string()).describe('What is missing or damaged in the part that was asked for.'),
});
export type EventPage = z.output<typeof eventPageSchema>;
