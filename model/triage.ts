import { z } from 'zod';
import { covers } from './path.js';
import { detectorSchema, isoTime } from './records.js';

/** The author of automatic decisions. No token can have this name. */
export const SYSTEM_AUTHOR = 'spoor';

/** A silence covers the findings that match all of its fields. */
export const silenceMatchSchema = z.strictObject({
  incident: z.string().min(1).max(64).optional().describe("This incident's findings, including later ones."),
  store: z.string().min(1).max(1024).optional().describe('Findings in this store.'),
  prefix: z
    .string()
    .min(1)
    .max(4096)
    .optional()
    .describe('This folder and all below it. Needs `store`, unless it is written STORE:/PATH.'),
  detector: detectorSchema.optional().describe('Findings of this detector.'),
});
export type SilenceMatch = z.output<typeof silenceMatchSchema>;

/** "marker findings in dav:/team/" */
export function matchInWords({ incident, store, prefix, detector }: SilenceMatch): string {
  const where = store === undefined ? '' : ` in ${store}${prefix === undefined ? '' : `:${prefix}`}`;
  return `${detector ?? 'all'} findings${incident === undefined ? '' : ` of ${incident}`}${where}`;
}

/** `incidentHas` says whether the incident of that id has the finding. */
export function matchCovers(
  { incident, store, prefix, detector }: SilenceMatch,
  finding: { store: string; prefix: string; detector: string },
  incidentHas: (incident: string) => boolean,
): boolean {
  return (
    (store === undefined || store === finding.store) &&
    (prefix === undefined || covers(prefix, finding.prefix)) &&
    (detector === undefined || detector === finding.detector) &&
    (incident === undefined || incidentHas(incident))
  );
}

export const sanctionSchema = z
  .strictObject({
    store: z.string().min(1).max(1024).describe('The store in which coordination is intended.'),
    prefix: z.string().min(1).max(4096).describe('The folder in that store, with all below it.'),
    principal: z.string().min(1).max(1024).optional().describe('Only for this account. Default: everyone.'),
    group: z.string().min(1).max(1024).optional().describe('Only for this group of runs.'),
    until: isoTime.optional().describe('When it expires. By default, 90 days after it is filed.'),
  })
  .meta({ id: 'Sanction', description: 'Says that coordination at a place is intended.' });
export type Sanction = z.output<typeof sanctionSchema>;

/** With `revision`, it applies only if nobody has decided anything about the incident since that revision. */
export type IncidentDecision = { incident: string; note?: string; revision?: string } & (
  | { action: 'acknowledge' | 'comment' | 'resolve' }
  /** The ends are only noted here. They take effect as control records. */
  | { action: 'reopen'; endSanctions?: boolean }
  | { action: 'assign'; assignee: string | null }
  /** A bundle was handed out. `subject` is its SHA-256. */
  | { action: 'export'; subject: string }
  | { action: 'content.fetch' }
  /** `subject` says of how many entries. */
  | { action: 'content.read'; subject: string }
  /** The sanctions are only noted here. They take effect as control records. */
  | { action: 'benign'; sanctions?: Sanction[] }
  /** Stands in the audit trail for a decision that another overtook on its way. `subject` is its action. */
  | { action: 'refused'; subject: string }
);

export type SilenceDecision =
  /** `note` is its reason. */
  | { action: 'silence'; silence: string; match: SilenceMatch; until: number; note: string }
  /** The engine reads no clock, so a silence's expiry reaches it as an entry too. */
  | { action: 'unsilence' | 'expire'; silence: string };

/** What was done outside the engine, and is only kept for the audit trail. */
interface NotedDecision {
  action: 'token.create' | 'token.revoke' | 'session.end' | 'delivery.resend' | 'delivery.discard';
  /** The token's name or the delivery's id. */
  subject: string;
  note?: string;
}

/** Actions that note a control record or a new config. `run.claim` is the claim of a single run, which is routine. */
const CONTROL_ACTIONS = ['sanction', 'sanction.end', 'stop', 'stop.end', 'claim', 'run.claim', 'config'] as const;

export type ControlDecision =
  /** `subject` is the grant's id. */
  | { action: Exclude<(typeof CONTROL_ACTIONS)[number], 'config'>; subject: string; words: string; until?: number }
  | { action: 'config'; keys: string[]; note?: string };

export function isControlDecision<Item extends { action: string }>(item: Item): item is Item & ControlDecision {
  return CONTROL_ACTIONS.some((action) => action === item.action);
}

export type Decision = IncidentDecision | SilenceDecision | ControlDecision | NotedDecision;

/** Something that a person decided. The same id is the same decision. */
export type TriageEntry = Decision & {
  kind: 'triage';
  /** Letters, digits, `_` and `-`. */
  id: string;
  /** By the wall clock of the server that recorded the decision. */
  time: number;
  author: string;
};

export const ACTIONS = [
  ...(['acknowledge', 'assign', 'comment', 'resolve', 'benign', 'reopen', 'silence', 'unsilence', 'expire'] as const),
  'refused',
  ...(['token.create', 'token.revoke', 'session.end', 'delivery.resend', 'delivery.discard'] as const),
  'export',
  ...(['content.fetch', 'content.read'] as const),
  ...CONTROL_ACTIONS,
] satisfies Decision['action'][];

export const silenceRecordSchema = z
  .object({
    type: z.literal('silence'),
    id: z.string(),
    match: silenceMatchSchema,
    author: z.string(),
    reason: z.string(),
    since: isoTime,
    until: isoTime,
    endedAt: isoTime.optional().describe('Left out while it is in force.'),
    endedBy: z.string().optional().describe('Who ended it early.'),
  })
  .meta({ id: 'Silence' });
export type SilenceRecord = z.output<typeof silenceRecordSchema>;

export const listedSilenceSchema = silenceRecordSchema
  .extend({
    matches: z
      .object({ findings: z.int(), incidents: z.array(z.string()) })
      .optional()
      .describe('While it is in force: how many findings it covers now, and the incidents that they are in.'),
  })
  .meta({ id: 'ListedSilence' });
export type ListedSilence = z.output<typeof listedSilenceSchema>;

export const auditRecordSchema = z
  .object({
    type: z.literal('audit'),
    id: z.string(),
    number: z.int().describe('Its place in the trail, from 1.'),
    time: isoTime,
    author: z.string().describe("A token's name, `feed:SOURCE`, `config`, or `spoor` for what no person did."),
    action: z.enum(ACTIONS),
    summary: z.string().describe('What was done, in words that follow the author: "assigned it to night-shift".'),
    note: z.string().optional(),
    incident: z.string().optional(),
    assignee: z.string().nullable().optional(),
    sanctions: z.array(sanctionSchema).optional(),
    endSanctions: z.boolean().optional(),
    silence: z.string().optional(),
    keys: z.array(z.string()).optional().describe('The keys of the config that changed. Never their values.'),
    subject: z.string().optional().describe("The id of a sanction, stop or claim, a token's name or a delivery's id."),
  })
  .meta({ id: 'AuditEntry' });
export type AuditRecord = z.output<typeof auditRecordSchema>;
