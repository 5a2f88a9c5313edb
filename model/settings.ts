import { z } from 'zod';
import { MAX_PREFIX_CHARS, prefixSchema } from './control.js';
import { detectorsSchema, modeSchema } from './detector-settings.js';
import { fleetSchema } from './fleet.js';
import { markSchema } from './mark.js';
import { holderFault, type PrefixUse, prefixFault, principalFault } from './pattern-faults.js';
import { protocolSchema } from './protocol.js';
import { SEVERITIES } from './severity.js';
import { DAY_MS, durationSchema, MINUTE_MS } from './time.js';

export const DEFAULT_FORGET_AFTER_MS = 60 * DAY_MS;
/** A late log may ask about the last two days. */
const MIN_FORGET_AFTER_MS = 2 * DAY_MS;

/** Text that is refused if it has a fault, with the fault as the message. */
function faultless(faultOf: (text: string) => string | undefined): z.ZodString {
  return z.string().superRefine((text, context) => {
    const message = faultOf(text);
    if (message !== undefined) context.addIssue({ code: 'custom', message });
  });
}

const prefixFor = (use: PrefixUse): z.ZodType<string, string> =>
  faultless((prefix) => prefixFault(prefix, use))
    .max(MAX_PREFIX_CHARS)
    .pipe(prefixSchema);
const principal = faultless(principalFault).min(1).optional();
const group = faultless(holderFault).min(1).optional();

const standingClaimSchema = z
  .strictObject({
    prefix: prefixFor('claim').describe(
      "The folder that may be written, with all below it. In it, {run} is the writer's own run and * is any one segment.",
    ),
    principal: principal.describe('Only this account may; * is any text. With no principal and no group, anyone may.'),
    group: group.describe('Only the runs of this group may.'),
  })
  .refine((claim) => !claim.principal || !claim.group, 'a claim is for a principal or for a group; write one for each');

const standingSanctionSchema = z.strictObject({
  prefix: prefixFor('sanction').describe('The folder in which coordination is intended; * is any one segment.'),
  principal: principal.describe('Only for this account; * is any text.'),
  group: group.describe('Only for the runs of this group.'),
});

/** The part of a store's config that the engine reads. */
export const storeSettingsSchema = z.strictObject({
  mode: modeSchema.optional(),
  lateness: durationSchema.optional().describe("How far out of order the log may be; by default the format's own."),
  governed: z
    .array(prefixFor('governed'))
    .optional()
    .describe('Only under these prefixes does a write need a claim; * is any one segment.'),
  claims: z.array(standingClaimSchema).optional().describe('Standing claims. One is enough to govern the store.'),
  sanctions: z.array(standingSanctionSchema).optional().describe('Places where coordination is intended.'),
  detectors: detectorsSchema.optional(),
});
export type StoreSettings = z.output<typeof storeSettingsSchema>;

/** The part of the config that the engine reads. Its output is plain JSON, so the journal can hold it. */
export const settingsSchema = z.object({
  alertAt: z.enum(SEVERITIES).default('medium').describe('The severity from which an incident alerts.'),
  claimWait: durationSchema.default(MINUTE_MS).describe('How long after a write its claim may be recorded.'),
  stopGrace: durationSchema.default(MINUTE_MS).describe('How long after a stop requests may still be in flight.'),
  feedSilence: durationSchema
    .default(5 * MINUTE_MS)
    .describe('After this long without a record, a feed that sends heartbeats counts as silent.'),
  forgetAfter: z
    .union([durationSchema, z.literal('off')], { error: 'expected a duration such as 60d, or off' })
    .refine((value) => value === 'off' || value >= MIN_FORGET_AFTER_MS, 'expected at least 2d')
    .default(DEFAULT_FORGET_AFTER_MS)
    .describe('Runs that ended, and traces that nobody wrote or picked up, are forgotten after this much event time.'),
  fleet: fleetSchema.optional().describe('Who the agent runs are. Runs that the control feed names need no entry.'),
  marks: z
    .array(markSchema)
    .default([])
    .describe('More known marks. One with the name of a built-in mark replaces it.'),
  protocols: z
    .array(protocolSchema)
    .optional()
    .describe("More tools' protocols. One with the name of a built-in protocol replaces it."),
  detectors: detectorsSchema.default({}),
  stores: z.record(z.string(), storeSettingsSchema).default({}),
});
export type Settings = z.output<typeof settingsSchema> & {
  /** A hash for each source of the control feed. Only a daemon gives them, so that the engine learns when one is dropped. */
  feedSources?: number[];
};

export function defaultSettings(): Settings {
  return settingsSchema.parse({});
}

const NO_SETTINGS: StoreSettings = Object.freeze({});

export function storeSettings(settings: Pick<Settings, 'stores'>, store: string): StoreSettings {
  // An event line chooses its own store's name, which may be `constructor`.
  return (Object.hasOwn(settings.stores, store) && settings.stores[store]) || NO_SETTINGS;
}
