import { z } from 'zod';
import { labelsSchema } from './labels.js';
import { asFolder } from './path.js';
import { hasRun } from './pattern.js';
import { timeSchema } from './time.js';

const MAX_NAME_CHARS = 1024;
const MAX_IDENTIFIERS = 256;
export const MAX_PREFIX_CHARS = 4096;

const name = z.string().min(1).max(MAX_NAME_CHARS);
const names = z.array(name).max(MAX_IDENTIFIERS);

/** A place in a store, kept with a slash at both ends. */
export const prefixSchema = z
  .string()
  .max(MAX_PREFIX_CHARS)
  .transform((prefix) => asFolder(prefix.startsWith('/') ? prefix : `/${prefix}`));

const time = timeSchema;
const claimFields = {
  time,
  run: name.optional(),
  principal: name.optional(),
  group: name.optional(),
  store: name,
  prefix: prefixSchema,
  until: time.optional(),
};
/** A prefix with `{run}` needs no holder: it gives each run a place of its own. */
const hasHolder = (claim: { run?: string; principal?: string; group?: string; prefix: string }): boolean =>
  Boolean(claim.run ?? claim.principal ?? claim.group) || hasRun(claim.prefix);
const NEEDS_HOLDER = 'needs "run", "principal" or "group", unless its prefix has {run}';

const stopFields = {
  time,
  run: name.optional(),
  group: name.optional(),
  principal: name.optional(),
  store: name.optional(),
  prefix: prefixSchema.optional(),
};
const hasTarget = (stop: Partial<Record<'run' | 'group' | 'principal' | 'store' | 'prefix', string>>): boolean =>
  Boolean(stop.run ?? stop.group ?? stop.principal ?? (stop.store && stop.prefix));
const NEEDS_TARGET = 'needs "run", "group" or "principal", or both "store" and "prefix"';
const sanctionFields = { time, store: name, prefix: prefixSchema, principal: name.optional(), group: name.optional() };
/** An end applies to what began up to its own time, and to what is dated exactly `since`, even if that is later. */
const since = time.optional();

export const controlRecordSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('run.start'),
    time,
    run: name,
    group: name.optional(),
    addresses: names.optional(),
    principals: names.optional(),
    /** Other names that it goes by in logs. Unlike `principals`, they do not say which accounts it may use. */
    aliases: names.optional(),
    /** Unique to this instance, such as a pod's UID. The same name with another id is a new run. */
    id: name.optional(),
    /** The addresses of the machine that it runs on, which it may share with other runs. */
    hosts: names.optional(),
    labels: labelsSchema.optional(),
    /** What its sender could not make sense of, such as an annotation. It is shown among the feed's warnings. */
    warning: name.optional(),
  }),
  z.object({ type: z.literal('run.end'), time, run: name }),
  z.object({ type: z.literal('claim'), ...claimFields }).refine(hasHolder, NEEDS_HOLDER),
  z.object({ type: z.literal('release'), ...claimFields }).refine(hasHolder, NEEDS_HOLDER),
  z.object({ type: z.literal('heartbeat'), time }),
  z.object({ type: z.literal('work.done'), time, run: name, count: z.number().nonnegative().optional() }),
  z.object({ type: z.literal('stop'), ...stopFields }).refine(hasTarget, NEEDS_TARGET),
  z.object({ type: z.literal('stop.end'), ...stopFields, since }).refine(hasTarget, NEEDS_TARGET),
  z.object({ type: z.literal('sanction'), ...sanctionFields, until: time.optional() }),
  z.object({ type: z.literal('sanction.end'), ...sanctionFields, since }),
]);

/** A record of the control feed, which is written by whoever starts the runs. Times are epoch milliseconds. */
export type ControlRecord = z.output<typeof controlRecordSchema>;
/** A record as a format gives it. Of several with the same `delivery`, the engine takes only the first. */
export type ControlItem = ControlRecord & { delivery?: string };
export type ControlRecordOf<Type extends ControlRecord['type']> = Extract<ControlRecord, { type: Type }>;

export function stopsRuns(record: ControlRecord): boolean {
  return record.type === 'stop' && (record.run ?? record.group) !== undefined;
}

export type GrantEnd = ControlRecordOf<'sanction.end' | 'stop.end'>;

function isGrantEnd(record: ControlRecord): record is GrantEnd {
  return record.type === 'sanction.end' || record.type === 'stop.end';
}

/** Whether the record changes what spoor looks for, so that it matters who filed it. */
export function isAudited(record: ControlRecord): record is GrantEnd | ControlRecordOf<'claim' | 'sanction' | 'stop'> {
  return record.type === 'claim' || record.type === 'sanction' || record.type === 'stop' || isGrantEnd(record);
}
