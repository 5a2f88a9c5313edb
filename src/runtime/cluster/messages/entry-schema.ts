import { z } from 'zod';
import { type ControlRecord, controlRecordSchema } from '../../../../model/control.js';
import { type Event, OPS, OUTCOMES } from '../../../../model/event.js';
import type { EventsEntry, JournalEntry } from '../../../../model/journal.js';
import type { Settings } from '../../../../model/settings.js';
import { SEVERITIES } from '../../../../model/severity.js';
import { registrationSchema } from '../../../../model/synthetic.js';
import { toIso } from '../../../../model/time.js';

/** The range of a Date. */
const MAX_MS = 8.64e15;
export const millisecondsSchema = z.number().min(-MAX_MS).max(MAX_MS);

const text = z.string().optional();
const flag = z.literal(true).optional();
const path = z.string().startsWith('/');

export const eventSchema = z.object({
  time: millisecondsSchema,
  store: z.string().min(1),
  principal: text,
  unverified: flag,
  credential: text,
  temporary: flag,
  credentialTime: text,
  session: text,
  run: text,
  runUnverified: flag,
  timeUnsure: flag,
  address: text,
  op: z.enum(OPS),
  path,
  to: path.optional(),
  outcome: z.enum(OUTCOMES),
  bytes: z.number().optional(),
  pullThrough: flag,
  space: path.endsWith('/').optional(),
  agent: text,
  referer: text,
  text,
  sharedId: text,
  source: z.string(),
  line: z.number(),
} satisfies Record<keyof Event, z.ZodType>);

const origin = z
  .union([z.object({ stream: z.string(), offset: z.number() }), z.object({ delivery: z.string() })])
  .optional();

const ahead = z.object({ byMs: z.number(), isRedated: z.boolean() });

/** The sender has validated the settings as part of its config, so only their outline is checked here. */
const settingsOutline = z.object({
  alertAt: z.enum(SEVERITIES),
  claimWait: z.number(),
  stopGrace: z.number(),
  feedSilence: z.number(),
  marks: z.array(z.object({})),
  detectors: z.object({}),
  stores: z.record(z.string(), z.object({})),
});

export const settingsEntrySchema = z.object({
  kind: z.literal('settings'),
  settings: z.custom<Settings>((value) => settingsOutline.safeParse(value).success, 'expected settings'),
  time: millisecondsSchema.optional(),
});

/** A journal entry as the events topic carries it. */
export const shardEntrySchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('events'), events: z.array(eventSchema), latenessMs: z.number(), origin, logged: text }),
  z.object({ kind: z.literal('control'), record: controlRecordSchema, author: text, origin, ahead: ahead.optional() }),
  z.object({ kind: z.literal('tick'), store: z.string(), time: millisecondsSchema, isReset: z.boolean().optional() }),
  z.object({ kind: z.literal('registration'), registration: registrationSchema }),
  settingsEntrySchema,
]);

function isSoundEvent(event: Event): boolean {
  const { to, bytes, space } = event;
  return (
    Math.abs(event.time) <= MAX_MS &&
    event.store !== '' &&
    OPS.includes(event.op) &&
    OUTCOMES.includes(event.outcome) &&
    event.path.startsWith('/') &&
    (to === undefined || to.startsWith('/')) &&
    (space === undefined || (space.startsWith('/') && space.endsWith('/'))) &&
    (bytes === undefined || Number.isFinite(bytes)) &&
    [event.unverified, event.temporary, event.runUnverified, event.timeUnsure, event.pullThrough].every(isFlag) &&
    event.source !== undefined &&
    Number.isFinite(event.line)
  );
}

const isFlag = (value: boolean | undefined): boolean => value !== false;

/** Whether the schema would pass an entry from a block, whose columns' types are checked already. It copies nothing. */
export function isSoundEntry({ events, latenessMs, origin }: EventsEntry): boolean {
  const hasSoundOrigin = !origin || 'delivery' in origin || Number.isFinite(origin.offset);
  return hasSoundOrigin && Number.isFinite(latenessMs) && events.every(isSoundEvent);
}

/** A control record is sent in the control feed's own format (ISO times), so that one schema reads both. */
export function toWireEntry(entry: JournalEntry): object {
  return entry.kind === 'control' ? { ...entry, record: toFeedRecord(entry.record) } : entry;
}

function toFeedRecord(record: ControlRecord): object {
  const until = 'until' in record && record.until !== undefined ? toIso(record.until) : undefined;
  const since = 'since' in record && record.since !== undefined ? toIso(record.since) : undefined;
  return { ...record, time: toIso(record.time), until, since };
}
