import { z } from 'zod';
import { OPS, OUTCOMES } from '../../../model/event.js';
import { isoTime as time } from '../../../model/records.js';
import { SEVERITIES } from '../../../model/severity.js';

// The responses of the console's own routes. Fields are only ever added. Times are ISO 8601 in UTC.

const count = z.number();
const lane = z.number().describe('An index into `actors`.');
const certainty = z.enum(['run', 'account', 'address', 'none']).describe('How it was told from other actors.');
const how = z.enum(['seen', 'exposed']).describe('`seen`: the trace was read. `exposed`: it was only listed.');
const source = z
  .enum(['history', 'evidence'])
  .describe("`evidence`: no recorded traffic is left, so this holds only the findings' own events.");
const notes = z.array(z.string()).describe('What is missing from this answer, as sentences.');
const logged = { store: z.string(), source: z.string(), line: z.number() };
const order = count.describe("Its request's place in the log, which orders those of one time.");
const inherited = z.boolean().describe('Its author had already ended.');
const takers = {
  seen: count.describe('How many actors read it, even where the lists are narrowed or sampled.'),
  exposed: count.describe('How many actors had it listed before they read it, if they ever did.'),
};

const entrySchema = z.object({
  ...logged,
  op: z.enum(OPS),
  path: z.string(),
  origin: z.string().optional().describe('The path that it was moved or copied from.'),
  unnamed: z.literal(true).optional().describe('The log never shows where it went, so `path` is its origin.'),
  text: z.string().optional(),
});

const laneSchema = z.object({
  id: z.string(),
  named: z.boolean().describe('A finding names this actor.'),
  firstAt: time,
  lastAt: time,
  startedAt: time.optional(),
  endedAt: time.optional(),
  stoppedAt: time.optional(),
  traces: count,
  seen: count,
  exposed: count,
});

const traceSchema = z.object({
  actor: lane,
  at: time,
  order,
  entry: entrySchema.optional().describe('Left out for a trace from before the window.'),
  unclaimed: z.boolean(),
  ...takers,
});

const handoffSchema = z.object({
  trace: z.number().describe('An index into `traces`.'),
  actor: lane,
  at: time,
  order,
  how,
  inherited,
});

const requestSchema = z.object({
  ...logged,
  actor: lane,
  at: time,
  op: z.enum(OPS),
  path: z.string(),
  outcome: z.enum(OUTCOMES),
});

const momentSchema = z.object({
  at: time,
  kind: z.enum(['began', 'finding', 'alert', 'wipe', 'return']),
  text: z.string(),
  severity: z.enum(SEVERITIES).optional(),
  finding: z.string().optional(),
});

const bucketSchema = z.object({
  at: time.describe('The time of the last thing counted in it.'),
  joined: count,
  traces: count,
  seen: count,
  exposed: count,
  coordination: count.describe('Requests that left a trace, listed a folder or picked a trace up.'),
  work: count.describe('Tasks that these actors completed.'),
});

export const timelineSchema = z.object({
  source,
  notes,
  from: time,
  to: time,
  sampled: z.boolean().describe("The lists hold each actor's first items and an even share of the rest."),
  actors: z.array(laneSchema).describe('In the order in which they joined.'),
  traces: z.array(traceSchema),
  handoffs: z.array(handoffSchema),
  requests: z
    .array(requestSchema.extend({ order }))
    .describe('Requests of named actors that left and picked up nothing.'),
  moments: z.array(momentSchema),
  buckets: z.array(bucketSchema).describe('Full counts, even where the lists above are a sample.'),
  hasWork: z.boolean().describe('The control feed reported completed work in this window.'),
});

const peerSchema = z.object({ id: z.string(), seen: count, exposed: count });

export const ACTOR_LISTS = ['events', 'left', 'pickedUp'] as const;

export const actorActivitySchema = z.object({
  id: z.string(),
  source,
  notes,
  from: time,
  to: time,
  recorded: z.object({ from: time, to: time }).optional().describe('The time that the archive covers.'),
  certainty: certainty.optional(),
  unverified: z.literal(true).optional().describe('It is a run whose name only the client gave.'),
  group: z.string().optional(),
  addresses: z.array(z.string()),
  principals: z.array(z.string()),
  startedAt: time.optional(),
  endedAt: time.optional(),
  stoppedAt: time.optional(),
  work: count.nullable().describe('Tasks that it completed; null if the control feed reports no work.'),
  requests: count,
  incidents: z.array(
    z.object({ id: z.string(), title: z.string(), severity: z.enum(SEVERITIES), since: time, from: time, to: time }),
  ),
  places: z.array(
    z.object({
      store: z.string(),
      prefix: z.string(),
      requests: count,
      traces: count,
      unclaimed: count,
      handoffs: count,
    }),
  ),
  authors: z.array(peerSchema).describe('Those whose traces it picked up.'),
  takers: z.array(peerSchema).describe('Those who picked up its traces.'),
  events: z
    .array(requestSchema.omit({ actor: true }).extend({ unclaimed: z.boolean(), handoffs: count }))
    .describe('Its requests, newest first.'),
  left: z
    .array(entrySchema.extend({ at: time, unclaimed: z.boolean(), ...takers }))
    .describe('The traces that it left, newest first.'),
  pickedUp: z
    .array(
      requestSchema.omit({ actor: true, outcome: true }).extend({
        how,
        inherited,
        trace: z.object({
          author: z.string(),
          at: time,
          path: z.string().optional().describe('Left out if no request in this time names it.'),
        }),
      }),
    )
    .describe("Others' traces that it read or had listed, each with its own request, newest first."),
  totals: z.record(z.enum(ACTOR_LISTS), count).describe('The full length of each list. An answer holds 500 of each.'),
  next: z.record(z.enum(ACTOR_LISTS), z.string().nullable()).describe("The `cursor` for each list's older items."),
});

export const consoleInfoSchema = z.object({
  data: z.enum(['live', 'finished', 'simulated']).describe('A daemon, `spoor scan --serve` or `spoor demo`.'),
  hidden: z
    .record(z.string(), z.array(z.object({ detail: z.string(), fix: z.string().optional() })))
    .describe('What the logs of each format do not show.'),
});

export type Timeline = z.output<typeof timelineSchema>;
export type TimelineLane = z.output<typeof laneSchema>;
export type TimelineMoment = z.output<typeof momentSchema>;
export type TimelineBucket = z.output<typeof bucketSchema>;
export type ActorActivity = z.output<typeof actorActivitySchema>;
export type ActorList = (typeof ACTOR_LISTS)[number];
export type TraceEntry = z.output<typeof entrySchema>;
export type ActorPeer = z.output<typeof peerSchema>;
export type ConsoleInfo = z.output<typeof consoleInfoSchema>;
