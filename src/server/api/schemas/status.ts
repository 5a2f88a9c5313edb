import { z } from 'zod';
import { storeDrillsSchema } from '../../../../model/drill.js';
import type { FeedWarning } from '../../../../model/feed-warning.js';
import { IGNORE_REASONS, type IgnoreReason } from '../../../../model/ignored.js';
import { lastProbeSchema } from '../../../../model/probe-report.js';
import { detectorSchema, isoTime } from '../../../../model/records.js';

const count = z.number();

const rejectSchema = z.object({ source: z.string(), line: count, reason: z.string(), sample: z.string() });

const recordCountsSchema = z
  .object({
    read: count.describe('The sum of used, rejected and ignored.'),
    used: count.describe('Records that gave at least one event, or a control record.'),
    rejected: count.describe('Records that could not be read.'),
    ignored: count.describe('Records that were understood, and give no event.'),
    ignoredBy: z.partialRecord(z.enum(Object.keys(IGNORE_REASONS) as IgnoreReason[]), count).describe('By reason.'),
  })
  .meta({ id: 'RecordCounts' });

const sourceSchema = z.object({
  kind: z.string(),
  name: z.string(),
  format: z.string().optional(),
  unreadBytes: count,
  missedBytes: count.describe('Bytes that vanished before they were read, since the last start or reload.'),
  errors: z.array(z.string()),
  lastDataAt: isoTime.nullable().describe('When data last arrived, by the wall clock, since the last start or reload.'),
});

const ingestFields = {
  rejected: count.describe('Records that could not be read, across restarts.'),
  recordCounts: recordCountsSchema.describe('What became of every record, across restarts.'),
  rejectSamples: z.array(rejectSchema).describe('The last five rejected lines.'),
  sources: z.array(sourceSchema),
};

const storeStatusSchema = z.object({
  events: count.describe('Events durably ingested, across restarts.'),
  ...ingestFields,
  late: count.describe('Events that came after newer ones had been judged. They were still used.'),
  faults: z.object({ count, first: z.string().optional() }).describe('Events on which a detector failed.'),
  clock: isoTime.nullable().describe("The store's event time. It runs on while the log is idle."),
  lastEventAt: isoTime.optional().describe('The time of the newest event that was judged. Left out if none is known.'),
  stale: z.literal(true).optional().describe("That event is older, by the wall clock, than the store's `silence`."),
});

const problemSchema = z.object({
  problem: z.string(),
  store: z.string().optional().describe('Left out unless it is about one store.'),
  source: z.string().optional(),
  summary: z.string(),
  alert: z.string().describe('The id of the alert that reported it.'),
  since: isoTime,
});

const outputStatusSchema = z.object({
  pending: count,
  sent: count.describe('Alerts delivered since the start.'),
  retried: count.describe('Attempts that failed and were repeated, since the start.'),
  givenUp: count.describe('Alerts given up on since the start.'),
  failed: count.describe('Failed deliveries that are kept, so that they can be sent again.'),
  failing: z.string().optional().describe('Why the last attempt failed, until one succeeds.'),
});

const feedWarningSchema = z.object({
  kind: z.string().describe('Such as unknown-store or unknown-run.'),
  subject: z.string().describe('The name that it is about.'),
  summary: z.string(),
  nearest: z.string().optional().describe('The known name that was probably meant.'),
});

export const statusSchema = z
  .object({
    version: z.string(),
    stores: z.record(z.string(), storeStatusSchema),
    control: z.object({ records: count, ...ingestFields }),
    warnings: z
      .array(feedWarningSchema)
      .optional()
      .describe('What is wrong with the control feed. Left out if nothing is.'),
    outputs: z.record(z.string(), outputStatusSchema),
    problems: z.array(problemSchema).describe('The open health problems.'),
    stateRows: count.describe("The size of the engine's state."),
    evicted: z.array(z.object({ table: z.string(), rows: count })).describe('Rows dropped to stay within budget.'),
    lag: z.record(z.string(), count).optional().describe('In a cluster, the messages that each stage has yet to take.'),
  })
  .meta({ id: 'Status' });
export type Status = z.output<typeof statusSchema>;

export const storeRecordSchema = storeStatusSchema
  .extend({
    name: z.string(),
    problems: z.array(problemSchema),
    probe: lastProbeSchema.optional().describe('Its last probe. Left out if it had none.'),
    coverage: z
      .object({
        writes: count,
        reads: count,
        listings: count,
        failures: count,
        actors: count,
        identified: z.object({ run: count, account: count, address: count, none: count }),
        isGoverned: z.boolean(),
        isSanctioned: z.boolean().default(false).describe('A sanction for everyone covers the whole store.'),
        hasFeed: z.boolean(),
        hasWork: z.boolean(),
        // These three have defaults because a cluster worker of the first release does not report them.
        hasFleet: z.boolean().default(false).describe('The config declares a fleet, or the control feed names runs.'),
        fleetEvents: count.default(0).describe('Events by actors of the fleet.'),
        fleetActors: count.default(0).describe('Actors of the fleet that could be told apart.'),
      })
      .nullable()
      .describe('What its log and the control feed have shown. Null before its first event.'),
    drill: storeDrillsSchema.optional().describe('Its last drill, and when one last passed. Left out if it had none.'),
    blindSpots: z.array(
      z.object({
        detector: detectorSchema,
        extent: z.enum(['blind', 'partly']),
        why: z.string(),
        fix: z.string(),
      }),
    ),
  })
  .meta({ id: 'Store' });
export type StoreRecord = z.output<typeof storeRecordSchema>;

export const receiptSchema = z
  .object({
    accepted: count.describe('Events or control records read.'),
    rejected: count,
    recordCounts: recordCountsSchema.optional().describe('What became of every record. Left out for a duplicate.'),
    samples: z.array(rejectSchema),
    warnings: z.array(z.string()).optional().describe('Why a control record that was accepted may have no effect.'),
    duplicate: z.literal(true).optional().describe('The same request was already ingested.'),
  })
  .meta({ id: 'Receipt' });
export type PushReceipt = z.output<typeof receiptSchema>;

/** The status's form of the engine's warnings. */
export function statusWarnings(warnings: readonly FeedWarning[]): Status['warnings'] {
  if (warnings.length === 0) return undefined;
  return warnings.map(({ kind, subject, summary, nearest }) => ({ kind, subject, summary, nearest }));
}
