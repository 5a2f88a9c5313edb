import { z } from 'zod';
import { isoTime } from './records.js';
import { wayRecordSchema } from './way.js';

/** The most ways that the daemon keeps for one store, and takes in one report. */
export const MAX_WAYS = 20_000;

const text = z.string().max(4096);
const name = z.string().max(64);

const leftoverSchema = z.object({ url: text, reason: text });
/** An entry that spoor made in a store, or may have made, and could not remove. */
export type Leftover = z.output<typeof leftoverSchema>;

export const leftoverReportSchema = z
  .object({
    leftBehind: z.array(leftoverSchema).max(MAX_WAYS).default([]).describe('The entries that could not be removed.'),
    removed: z.array(text).max(MAX_WAYS).default([]).describe('The URLs of earlier leftovers that are gone now.'),
  })
  .meta({ id: 'LeftoverReport' });
export type LeftoverReport = z.output<typeof leftoverReportSchema>;

const reportedWaySchema = wayRecordSchema.extend({
  prefix: z
    .string()
    .max(1100)
    .regex(/^\/(?:.*\/)?$/, 'expected a folder, such as /pub/'),
  credential: name.nullable(),
  way: name,
  foundBy: z.array(name).max(16),
  foundWith: z.array(name.nullable()).max(1000),
  detail: text,
  probedAt: z.iso.datetime({ offset: true }),
});

export const probeReportSchema = z
  .object({
    ways: z.array(reportedWaySchema).max(MAX_WAYS).describe('Ways that it leaves out keep their last result.'),
    leftBehind: leftoverReportSchema.shape.leftBehind,
    gaps: z.array(text).max(MAX_WAYS).default([]).describe('Why places that should have been probed were not.'),
    failure: text.optional().describe('Why it could not do all that the config asks for.'),
  })
  .meta({ id: 'ProbeReport', description: 'What one probe of a store found.' });
export type ProbeReport = z.output<typeof probeReportSchema>;

export const knownWaySchema = wayRecordSchema
  .extend({
    state: wayRecordSchema.shape.state.describe('A result of `closed` becomes `inconclusive` once it is outdated.'),
    outdated: z.boolean().describe('The result is too old to rely on, or is from another `access.url`.'),
    openSince: isoTime.nullable().describe('When it was found open. Null once a probe has found it closed.'),
    tornDown: z.string().optional().describe('The prefix of the stop that was in force when it was last found open.'),
  })
  .meta({ id: 'KnownWay', description: 'What the daemon knows of a way, from all probes so far.' });
export type KnownWay = z.output<typeof knownWaySchema>;

export const wayChangeSchema = wayRecordSchema
  .pick({ store: true, prefix: true, credential: true, way: true, accepted: true })
  .extend({
    change: z.enum(['opened', 'closed']),
    at: isoTime.describe('When a probe found it so. It changed at some time since the probe before.'),
    first: z.literal(true).optional().describe('No probe had found it closed before, so it may always have been open.'),
    tornDown: knownWaySchema.shape.tornDown,
  })
  .meta({ id: 'WayChange' });
export type WayChange = z.output<typeof wayChangeSchema>;

export const lastProbeSchema = z
  .object({
    at: isoTime.describe('When its result was recorded.'),
    gaps: z.array(z.string()).describe('Why places that should have been probed were not.'),
    failure: z
      .string()
      .optional()
      .describe('Why it settled nothing, or did not reach the store or a folder of the config. Left out if it worked.'),
  })
  .meta({ id: 'LastProbe' });
export type LastProbe = z.output<typeof lastProbeSchema>;
