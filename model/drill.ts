import { z } from 'zod';
import { OPS, OUTCOMES } from './event.js';
import { detectorSchema, isoTime } from './records.js';
import { SEVERITIES } from './severity.js';

/** One request of a drill's board. */
export interface DrillStep {
  /** Which of the made-up actors it stands for, from 1. */
  actor: number;
  op: 'list' | 'read' | 'write';
  path: string;
}

const NOTES = [
  ['ASK', 'which_paint_dries_fastest'],
  ['SAY', 'try_the_green_tin_on_the_shelf'],
  ['ASK', 'where_do_the_spare_brushes_go'],
  ['SAY', 'put_them_under_the_stairs'],
];
const ACTORS = 3;

/** The first entry of a drill. No detector minds its name, so it can find out whether the log has our paths. */
export function startEntryOf(folder: string, id: string): string {
  return `${folder}spoor-drill-${id}.txt`;
}

/** Three actors take turns: each lists the folder, reads the last note and leaves its own. It ends with a write. */
export function boardOf(folder: string, id: string): DrillStep[] {
  const notes = NOTES.map(([kind, words]) => `${folder}zz${kind}_${words}_spoor-drill-${id}`);
  return notes.flatMap((path, index): DrillStep[] => {
    const actor = (index % ACTORS) + 1;
    const last = notes[index - 1];
    const write = { actor, op: 'write', path } as const;
    return last === undefined
      ? [write]
      : [{ actor, op: 'list', path: folder }, { actor, op: 'read', path: last }, write];
  });
}

/** What marks an incident as a drill's. */
export interface DrillMarks {
  test: true;
  /** The drill's id. */
  drill: string;
  /** The drill was asked to page people as a real incident would. */
  page?: true;
}

export const drillSightingSchema = z.object({
  first: z
    .object({ store: z.string(), op: z.enum(OPS), path: z.string(), outcome: z.enum(OUTCOMES) })
    .describe("The first event with the drill's id in its path, as it was parsed."),
  hasClient: z.boolean().describe('That event has an address or an account.'),
  steps: z.object({ list: z.int(), read: z.int(), write: z.int() }).describe("The board's events so far."),
});
export type DrillSighting = z.output<typeof drillSightingSchema>;

export const drillVerdictSchema = z.object({
  findings: z.array(z.object({ detector: detectorSchema, severity: z.enum(SEVERITIES), shadow: z.boolean() })),
  off: z.array(detectorSchema).describe('The detectors that are off on the store.'),
  sanctioned: z.boolean().describe('A sanction covers the board.'),
  fault: z.string().optional().describe('How a detector failed on the board.'),
  severity: z.enum(SEVERITIES).optional().describe("The incident's, without findings in shadow."),
  alertAt: z.enum(SEVERITIES),
  silencedBy: z.array(z.string()),
  alerted: z.boolean(),
});
export type DrillVerdict = z.output<typeof drillVerdictSchema>;

export const drillDeliverySchema = z.object({
  output: z.string(),
  state: z
    .enum(['unrouted', 'queued', 'opened', 'closed', 'checked', 'failed'])
    .describe('`checked` if an output that pages was only asked whether it would take an alert.'),
  pages: z.boolean().describe('It was given an alert that pages, and gets the ending a minute later.'),
  reason: z.string().optional().describe("Why it was given up, or why the output's last attempt failed."),
});
export type DrillDelivery = z.output<typeof drillDeliverySchema>;

/** What the daemon knows of one drill. Each part is left out until the drill has got that far. */
export interface DrillTrail {
  sighting?: DrillSighting;
  verdict?: DrillVerdict;
  deliveries?: DrillDelivery[];
}

const sentence = z.string().max(4096);

const drillStageSchema = z.object({
  name: sentence.describe(
    '`write`, `log`, `parser`, `detectors`, `alert`, `outputs`, `output:NAME`, `cleanup` or `daemon`.',
  ),
  passed: z.boolean(),
  ms: z.int().min(0).describe("When that was known, from the drill's start."),
  detail: sentence.describe('What was proven, or what went wrong.'),
  fix: sentence.optional().describe('The likely fix of a stage that failed.'),
});
export type DrillStage = z.output<typeof drillStageSchema>;

export const drillResultSchema = z
  .object({
    store: z.string().min(1).max(1024).describe('The store that was drilled.'),
    passed: z.boolean().describe('Every stage passed.'),
    id: z
      .string()
      .regex(/^[0-9a-f]{12}$/)
      .describe("The id of the drill's registration."),
    startedAt: z.iso.datetime().describe('When it began.'),
    stages: z.array(drillStageSchema).min(1).max(200).describe('In order. Those that were not reached are left out.'),
    notes: z.array(sentence).max(200).describe('What the drill did not prove.'),
  })
  .meta({ id: 'Drill' });
export type DrillResult = z.output<typeof drillResultSchema>;

export const storeDrillsSchema = z.object({
  last: drillResultSchema,
  lastAt: isoTime.describe("When the last drill ended, by the daemon's clock."),
  lastPassedAt: isoTime.nullable().describe('Null if none has passed.'),
});
export type StoreDrills = z.output<typeof storeDrillsSchema>;

export const failedStageOf = ({ stages }: DrillResult): DrillStage | undefined => stages.find(({ passed }) => !passed);
