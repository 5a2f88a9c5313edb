import { z } from 'zod';
import { SEVERITIES } from '../../../../model/severity.js';
import type { TriageEntry } from '../../../../model/triage.js';
import { ACTIONS } from '../../../../model/triage.js';
import { millisecondsSchema, settingsEntrySchema, shardEntrySchema } from './entry-schema.js';
import { signalSchema } from './signal-schema.js';

// The bodies of the Kafka messages. They are a stored format: fields are only added, and unknown ones are ignored.

export const eventsMessageSchema = z.object({
  entries: z.array(shardEntrySchema),
  /** The entries were already in their log when it was first watched. */
  historical: z.boolean().optional(),
});

const timesByStore = z.array(z.tuple([z.string(), millisecondsSchema]));

const reportSchema = z.object({
  kind: z.literal('report'),
  shard: z.string(),
  /** Changes when the shard's partition starts again from a lower offset. */
  epoch: z.number(),
  /** The offset of the shard's input message. If its signals need several reports, `from` is this one's first index. */
  offset: z.int(),
  from: z.int(),
  signalled: z.array(
    z.object({ entry: z.int(), store: z.string(), at: millisecondsSchema, signals: z.array(signalSchema) }),
  ),
  /** Only on the last report for that input message. `judgedUntil` is the shard's watermark for each store. */
  progress: z.object({ entry: z.int(), judgedUntil: timesByStore, historyUntil: timesByStore }).optional(),
});
export type ReportMessage = z.output<typeof reportSchema>;

const triageOutline = z.object({
  kind: z.literal('triage'),
  id: z.string(),
  time: millisecondsSchema,
  author: z.string(),
  action: z.enum(ACTIONS),
});

const triageEntrySchema = z.custom<TriageEntry>(
  (value) => triageOutline.safeParse(value).success,
  'expected a triage entry',
);

const outboxCommandSchema = z.object({
  kind: z.enum(['resend', 'discard']),
  id: z.string(),
  time: millisecondsSchema,
  choice: z.union([z.literal('all'), z.array(z.string())]),
});
/** A request from the API to the outbox, which runs beside the correlate stage. */
export type OutboxCommand = z.output<typeof outboxCommandSchema>;

const noticeSchema = z.object({
  kind: z.literal('notice'),
  time: millisecondsSchema,
  notice: z.object({
    id: z.string(),
    type: z.string(),
    timestamp: z.string(),
    data: z.looseObject({ severity: z.enum(SEVERITIES) }),
  }),
});
/** A message for the outbox from a scheduled job, such as the digest. */
export type NoticeMessage = z.output<typeof noticeSchema>;

export const signalsMessageSchema = z.discriminatedUnion('kind', [
  reportSchema,
  outboxCommandSchema,
  noticeSchema,
  settingsEntrySchema,
  z.object({ kind: z.literal('triage'), entry: triageEntrySchema }),
  /** The correlate stage never sees the control feed, so the first shard tells it what to audit. */
  z.object({ kind: z.literal('audit'), entries: z.array(triageEntrySchema) }),
]);
export type SignalsMessage = z.output<typeof signalsMessageSchema>;
