import { z } from 'zod';
import type { Actor } from '../../model/actor.js';
import { type CustomName, customNameSchema } from '../../model/custom-name.js';
import type { AnyDetector, ShardContext, Watcher } from '../../model/detector.js';
import { ellipsize } from '../../model/escape.js';
import { type Event, OPS, type Op } from '../../model/event.js';
import { SEVERITIES, type Severity } from '../../model/severity.js';
import { detached, type Tables } from '../../model/state.js';
import { parseOrThrow } from './inputs.js';

const MAX_ROWS = 1_000_000;
const MAX_WITNESSES = 50;
const MAX_WORDING_CHARS = 1000;
const KINDS = ['claims', 'credentials', 'names', 'form', 'growth', 'timing'] as const;

/** An event that a finding can rest on. */
export interface Witness {
  readonly event: Readonly<Event>;
  readonly actor: Readonly<Actor>;
  /** The nearest folder above the event's target whose name was not generated. */
  readonly folder: string;
}

/** An event, with what the engine knows about it. */
export interface Act extends Witness {
  /** The repository, bucket or top folder. Keep state by store and space: a cluster spreads spaces over processes. */
  readonly space: string;
  readonly claim: 'claimed' | 'unclaimed' | 'unknown';
  /** Coordination here is intended for this actor. */
  readonly isSanctioned: boolean;
  /** What others had left, and this event read (`seen`) or listed (`exposed`). */
  readonly handoffs: readonly {
    readonly trace: { readonly author: Readonly<Actor>; readonly time: number };
    readonly how: 'seen' | 'exposed';
    /** Its author had already ended. */
    readonly isInherited: boolean;
  }[];
}

/** One thing that a detector can observe, with the words that explain it in an alert. */
export interface Sign {
  name: string;
  /** Signs of one kind count as one fact. A second kind on the same surface makes an incident more severe. */
  kind: (typeof KINDS)[number];
  /** Begins an incident's title. */
  headline: string;
  /** What ordinary traffic does instead. */
  usual: string;
  /** The innocent explanation to rule out first. */
  innocent: string;
}

/** The first report of a sign in a folder raises a finding, and later ones add to it. */
export interface Report {
  sign: Sign;
  severity: Severity;
  /** What was observed, as a sentence with its figures. */
  observed: string;
  /** Up to 50 events that have not been cited before. By default the act alone. */
  witnesses?: Witness[];
}

/** A bounded map of plain JSON that is saved with the engine's state. It holds copies. */
export interface Table<Value> {
  get(key: string): Value | undefined;
  set(key: string, value: Value): void;
  delete(key: string): void;
}

export interface DetectorContext<Options> {
  /** The defaults, with what the config says for this store over them. */
  options(store: string): Options;
  /** Open each table once, before the first act. A full one drops the rows that have been longest unchanged. */
  table<Value>(name: string, maxRows: number): Table<Value>;
}

/** A detector of your own. It must use event time, do no I/O and keep its state in tables, so that a replay agrees. */
export interface Detector<Options extends object = object> {
  name: CustomName;
  /** Every option that the config may set, each with its default. */
  defaults?: Options;
  /** It is shown only acts with these operations. By default it is shown all. */
  onlyOps?: readonly Op[];
  /** Gives the function that is shown each act of a space, in order. */
  watch(context: DetectorContext<Options>): (act: Act, report: (report: Report) => void) => void;
}

const detectorSchema = z.object({
  name: customNameSchema,
  defaults: z.record(z.string(), z.json()).optional(),
  onlyOps: z.array(z.enum(OPS)).min(1).optional(),
  watch: z.function(),
});

const wording = z
  .string()
  .min(1)
  .transform((text) => ellipsize(text, MAX_WORDING_CHARS));
const witnessSchema = z.object({
  event: z.object({ time: z.int(), store: z.string(), op: z.enum(OPS), path: z.string() }),
  actor: z.object({ id: z.string() }),
  folder: z.string(),
});
const reportSchema = z.object({
  sign: z.object({ name: wording, kind: z.enum(KINDS), headline: wording, usual: wording, innocent: wording }),
  severity: z.enum(SEVERITIES),
  observed: wording,
  witnesses: z.array(witnessSchema).min(1).max(MAX_WITNESSES).optional(),
});

/** Stores copies, so that a value is the same before and after a restart, whatever the detector does with it. */
function tableIn<Value>(tables: Tables, name: string, maxRows: number): Table<Value> {
  const rows = tables.open<string>(name, parseOrThrow(z.int().min(1).max(MAX_ROWS), maxRows, `the rows of ${name}`));
  // Plugins were promised that only the budget drops a row.
  rows.setAgeRule(undefined);
  return {
    get(key) {
      const json = rows.get(key);
      return json === undefined ? undefined : JSON.parse(json);
    },
    set: (key, value) => rows.set(detached(key), JSON.stringify(value) ?? 'null'),
    delete: (key) => rows.delete(key),
  };
}

/**
 * Adapts a plugin's detector to the engine. Its tables get names of their own, and an invalid report counts as a fault
 * on that event and never reaches the engine's state. Throws a UserError if it is not a detector.
 */
export function wrapDetector(detector: Detector): AnyDetector {
  const { name, defaults, onlyOps } = parseOrThrow(detectorSchema, detector, 'not a detector');
  return {
    name,
    blindSpots: () => [],
    watch({ tables, tuning, findings }: ShardContext<CustomName>) {
      const watch = detector.watch({
        options: (store) => ({ ...defaults, ...tuning(store) }),
        table: (table, maxRows) => tableIn(tables, `${name}.${table}`, maxRows),
      });
      const show: Watcher['watch'] = (act) =>
        watch(act, (report) => {
          const { sign, severity, observed } = parseOrThrow(reportSchema, report, 'not a report');
          const witnesses = report.witnesses ?? [act];
          findings.report({ ...sign, detector: name }, act, act.folder, { severity, observed, witnesses });
        });
      return [{ wants: ({ op }) => onlyOps?.includes(op) ?? true, watch: show }];
    },
  };
}
