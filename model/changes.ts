import { z } from 'zod';
import { OPS } from './event.js';
import { grantRecordSchema } from './grant-schema.js';
import { periodSchema } from './period.js';
import { wayChangeSchema } from './probe-report.js';
import { detectorSchema, isoTime } from './records.js';
import { SEVERITIES } from './severity.js';

const text = z.string();
const count = z.number();

/** How closely actors meet at a place, from the least to the most. */
export const CONTACTS = [
  'none',
  'written',
  'one-way',
  'mailboxes',
  'exchange',
  'runs-one-way',
  'runs-exchange',
] as const;
export type Contact = (typeof CONTACTS)[number];

function ranked<Item extends z.ZodType>(item: Item): z.ZodObject<{ total: z.ZodNumber; items: z.ZodArray<Item> }> {
  return z.object({ total: count.describe('`items` has the first of them, up to the limit.'), items: z.array(item) });
}

const newSurfaceSchema = z.object({
  store: text,
  prefix: text,
  places: count.describe('How many alike folders in `prefix` this stands for; 1 if it is `prefix` itself.'),
  examples: z.array(text).describe('The folders in it where actors meet most closely.'),
  contact: z
    .enum(CONTACTS)
    .describe(
      '`written`: several wrote. `one-way`: others picked up. `mailboxes`: those others write in the folders beside it. `exchange`: a writer picked up here. With `runs-`, one run of the fleet picked up from another.',
    ),
  was: z.enum(CONTACTS).nullable().describe('The contact in the earlier period. Null if the place was not used.'),
  firstAt: isoTime.describe('Its first write or handoff in the period.'),
  writers: count,
  readers: count,
  handoffs: count,
  risk: count,
  reasons: z.array(text),
});
export type NewSurface = z.output<typeof newSurfaceSchema>;

const newWritersSchema = z.object({
  store: text,
  prefix: text,
  accounts: z.array(text).describe('The first few. Accounts that come and go with runs are one, such as `eval-*`.'),
  accountCount: count,
  anonymous: z.boolean().describe('Nobody wrote here without an account before, and now somebody does.'),
  fleet: z.boolean().describe('No run of the fleet wrote here before, and now one does.'),
  verbs: z.array(z.enum(OPS)).describe('The operations that left traces here, and did not before.'),
  newToStore: z.boolean().describe('One of these was seen nowhere in the store before.'),
});
export type NewWriters = z.output<typeof newWritersSchema>;

const endingSanctionSchema = grantRecordSchema.pick({ id: true, holder: true, author: true }).extend({
  store: text,
  prefix: text,
  until: isoTime,
  writes: count.describe('Sanctioned writes there in the period.'),
});
export type EndingSanction = z.output<typeof endingSanctionSchema>;

const blindSpotSchema = z.object({
  stores: z.array(text),
  detectors: z.array(detectorSchema),
  change: z.enum(['new', 'standing', 'ended']),
  extent: z.enum(['blind', 'partly']),
  why: text,
  fix: text,
});
export type BlindSpotChange = z.output<typeof blindSpotSchema>;

export const changesSchema = z
  .object({
    type: z.literal('changes'),
    verdict: z
      .enum(['changed', 'unchanged', 'unknown'])
      .describe('`unknown` if no change was seen, but a period has gaps. `changed` may have gaps too.'),
    summary: text.describe('It holds no text from a log.'),
    period: periodSchema,
    earlier: periodSchema.describe('The period that it is compared with.'),
    notes: z.array(text).describe('What was not compared, such as the ways of a store that was not probed.'),
    incidents: ranked(z.object({ id: text, title: text, severity: z.enum(SEVERITIES), alertedAt: isoTime })),
    surfaces: ranked(newSurfaceSchema).describe('Where actors meet and did not before, or meet more closely.'),
    routine: ranked(newSurfaceSchema).describe('New folders that are used as many beside them were before.'),
    writers: ranked(newWritersSchema).describe('New writers and verbs at places that were in use before.'),
    ways: ranked(wayChangeSchema).describe('The ways that probes found opened or closed in the period.'),
    sanctions: ranked(endingSanctionSchema).describe('Those that end within a week, or one more period if longer.'),
    blindSpots: ranked(blindSpotSchema),
  })
  .meta({ id: 'Changes', description: 'The difference between two periods. Each list has the most pressing first.' });
export type Changes = z.output<typeof changesSchema>;
