import { z } from 'zod';
import { type Actor, runNameOf } from './actor.js';
import { DEFAULT_TUNING, type DetectorName } from './detector-settings.js';
import { type Event, OPS, OUTCOMES } from './event.js';
import { EVIDENCE_KINDS, PICKUP_WAYS } from './finding.js';
import { SEVERITIES } from './severity.js';
import { toIso } from './time.js';

// What users and their programs see. Fields are only ever added. Times are ISO 8601 in UTC.

export const STATUSES = ['open', 'acknowledged', 'resolved', 'benign'] as const;
export type IncidentStatus = (typeof STATUSES)[number];

const BUILT_IN = Object.keys(DEFAULT_TUNING);

export const detectorSchema = z.string().regex(new RegExp(`^(?:${BUILT_IN.join('|')}|x-.{1,64})$`), {
  error: `expected ${BUILT_IN.join(', ')}, or a plugin's x-NAME`,
}) as z.ZodType<DetectorName, string>;
export const isoTime = z.string().meta({ format: 'date-time' });
const text = z.string();
const texts = z.array(text);
const count = z.number();
const flag = z.literal(true).optional();
const severity = z.enum(SEVERITIES);

/** An event as people are shown it: `run` is the run that it counts for, whether the feed or the log names that. */
export type AttributedEvent = Event & { loggedRun?: string };

export function attributed<Item extends Event>(event: Item, actor: Actor): Item & AttributedEvent {
  const run = runNameOf(actor);
  if (run === undefined) return event;
  const loggedRun = event.run === run ? undefined : event.run;
  return { ...event, run, runUnverified: actor.namedBy === 'client' || undefined, loggedRun };
}

export type EventRecord = Omit<AttributedEvent, 'time'> & { time: string };

export const eventRecordSchema = z.object({
  time: isoTime,
  timeUnsure: flag.describe("It may be in either pass of autumn's repeated hour. The time is that of the first."),
  store: text,
  principal: text.optional(),
  unverified: flag.describe('The server did not check the principal.'),
  credential: text.optional().describe('A fingerprint of the key or token used.'),
  temporary: flag.describe('The credential was issued to one client for a while.'),
  credentialTime: text.optional().describe('When it was issued or, if only that is logged, when it expires.'),
  session: text.optional().describe("The name of the account's session, where the principal does not hold it."),
  run: text.optional().describe('The run that acted, as the control feed or the log names it.'),
  runUnverified: flag.describe("The client chose the run's name, and the control feed does not confirm it."),
  loggedRun: text.optional().describe('The name in the log, where the control feed has another for the run.'),
  address: text.optional(),
  op: z.enum(OPS),
  path: text,
  to: text.optional().describe('The destination of a move or copy.'),
  outcome: z.enum(OUTCOMES),
  bytes: count.optional(),
  pullThrough: flag,
  space: text.optional(),
  agent: text.optional(),
  referer: text.optional(),
  text: text.optional(),
  sharedId: text.optional().describe('The same in each record of an action that is logged more than once.'),
  source: text,
  line: count,
}) satisfies z.ZodType<EventRecord>;

export function eventRecord(event: AttributedEvent): EventRecord {
  return { ...event, time: toIso(event.time) };
}

export const surfaceRecordSchema = z
  .object({
    type: z.literal('surface'),
    id: text,
    store: text,
    prefix: text,
    writers: count,
    readers: count.describe("Actors that picked up another's trace."),
    handoffs: count,
    inherited: count.describe('Handoffs whose author had already ended.'),
    principals: texts.describe('The accounts that wrote here, 256 at most.'),
    morePrincipals: z.literal(true).optional().describe('More accounts wrote here than `principals` names.'),
    anonymousWrites: count,
    verbs: z.array(z.enum(OPS)).describe('The operations that left traces.'),
    listings: count,
    traces: count,
    standing: count.describe('Traces not seen to be removed.'),
    lifetimeSeconds: count.nullable().describe('The median life of the deleted traces, within 1%; null if none was.'),
    removals: count.optional().describe('How many deleted traces that median is taken over.'),
    claimed: count.describe('Traces by what covered them. The rest were left where claims are unknown.'),
    unclaimed: count,
    sanctioned: count,
    risk: count.describe('From 0 to 100. It ranks surfaces and is no probability.'),
    reasons: texts,
    probe: z
      .object({
        state: z
          .enum(['open', 'closed', 'inconclusive'])
          .describe('`closed` only if every way is, and none is outdated.'),
        probedAt: isoTime,
        outdated: z.boolean(),
        openWays: texts.describe('The ways that were found open, and not found closed since.'),
        listable: z.boolean().describe('What one of them leaves can be found without knowing its name.'),
        accepted: z.boolean().describe('The config accepts all of them.'),
        tornDown: z.boolean().describe('One of them was open under a stop.'),
      })
      .optional()
      .describe('What probes found here. Left out if none has tried this place.'),
  })
  .meta({ id: 'Surface' });
export type SurfaceRecord = z.output<typeof surfaceRecordSchema>;

const hopRecordSchema = z
  .object({
    store: text,
    path: text,
    leftBy: text,
    leftAt: isoTime,
    takenBy: text,
    takenAt: isoTime,
    how: z.enum(PICKUP_WAYS).describe('`read` covers a copy. `added-to` and `removed` stand for an unlogged read.'),
  })
  .meta({ id: 'Hop' });
export type HopRecord = z.output<typeof hopRecordSchema>;

const chain = z
  .array(hopRecordSchema)
  .optional()
  .describe("A relay, oldest step first: who left what, and who took it. Each taker left the next step's entry.");

const evidenceRecordSchema = eventRecordSchema.extend({ actor: text });
export type EvidenceRecord = z.output<typeof evidenceRecordSchema>;

export const findingRecordSchema = z
  .object({
    type: z.literal('finding'),
    id: text,
    detector: detectorSchema,
    sign: text.describe("Which of the detector's signs this is."),
    headline: text,
    kind: z.enum(EVIDENCE_KINDS).describe('What it rests on. Findings of one kind count as one fact.'),
    severity,
    steps: z.array(z.object({ at: isoTime, severity })).describe('When it reached each severity.'),
    shadow: flag.describe('It is recorded and never alerts.'),
    silencedBy: text.optional().describe('A silence that covers it now.'),
    store: text,
    prefix: text,
    surface: text,
    raisedAt: isoTime,
    lastAt: isoTime,
    summary: text,
    usual: text.describe('What ordinary traffic does instead.'),
    innocent: text.describe('The innocent explanation to rule out first.'),
    actors: texts,
    preview: text.optional().describe('Encoded pieces put together, with secrets masked.'),
    chain,
    tool: text.optional().describe('The known tool whose own protocol the chain is.'),
    returnOf: text.optional().describe('A finding about the board that came back.'),
    evidence: z.array(evidenceRecordSchema),
  })
  .meta({ id: 'Finding' });
export type FindingRecord = z.output<typeof findingRecordSchema>;
export type FindingHead = Omit<FindingRecord, 'evidence'>;

const runRecordSchema = z
  .object({
    name: text,
    actor: text.describe('Its id among the actors. The second run to have the name `g-1` is `g-1#2`.'),
    unverified: flag.describe('The client chose the name, and the control feed does not confirm it.'),
    group: text.optional(),
    labels: z.record(text, text).optional(),
    addresses: texts,
  })
  .meta({ id: 'Run' });
export type RunRecord = z.output<typeof runRecordSchema>;

const pivotsSchema = z.object({
  addresses: texts.describe('The client addresses in its evidence.'),
  principals: texts.describe('The accounts in its evidence.'),
  unverifiedPrincipals: texts.describe('Those of the accounts that no server checked.'),
  credentials: texts.describe('The fingerprints of the keys and tokens in its evidence.'),
  runs: z.array(runRecordSchema).describe('The runs in its evidence.'),
  evidence: z.array(evidenceRecordSchema).describe('A few events of its evidence, oldest first, with long text cut.'),
});
/** What to search other logs for. Alerts and bundles that the first release stored do not have these fields. */
export type Pivots = z.output<typeof pivotsSchema>;

export const incidentRecordSchema = z
  .object({
    type: z.literal('incident'),
    id: text,
    title: text,
    severity,
    confidence: z
      .object({ level: z.enum(['low', 'medium', 'high']), why: text })
      .describe('How far independent evidence agrees. It is no probability.'),
    since: isoTime.describe('The time of its first event.'),
    lastAt: isoTime.describe('The time of its last event.'),
    alertedAt: isoTime
      .nullable()
      .describe('When it reached the alerting severity or, if later, left shadow mode; null until then.'),
    shadow: flag.describe('It would have alerted, but for detectors or stores in shadow.'),
    detectors: z.array(detectorSchema).describe('Of its findings; those in shadow only if all are.'),
    signs: texts.describe('Of the same findings.'),
    findings: texts,
    surfaces: texts,
    actors: texts,
    places: z
      .array(z.object({ store: text, prefix: text, since: isoTime, tornDownAt: isoTime.optional() }))
      .describe('Where it took place, in order of time.'),
    reasons: texts.describe('Why we think so: what its most telling findings observed.'),
    innocent: texts.describe('Up to three innocent explanations to rule out first.'),
    examples: texts.describe('Up to three names from its evidence.'),
    ...pivotsSchema.partial().shape,
    chain,
    nextSteps: texts,
    mergedInto: text.optional().describe("The incident that tells this one's story from now on."),
    status: z.enum(STATUSES),
    assignee: text.nullable(),
    resolution: z
      .object({ by: text, at: isoTime, benign: z.boolean(), note: text.optional() })
      .optional()
      .describe('There while it is resolved or benign.'),
    silencedBy: texts.optional().describe('The silences that hold back its alerts now.'),
  })
  .meta({ id: 'IncidentRecord' });
export type IncidentRecord = z.output<typeof incidentRecordSchema>;

/** A change of an incident that is sent to the outputs. */
export interface Alert {
  /** Derived from content, so the same alert always has the same id. Letters, digits, `_` and `-`. */
  id: string;
  type: 'incident.opened' | 'incident.escalated' | 'incident.returned' | 'incident.resolved';
  /** The event time at which it became true, or the time of the decision. */
  timestamp: string;
  data: IncidentRecord;
}
