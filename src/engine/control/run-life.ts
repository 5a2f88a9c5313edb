import type { Labels } from '../../../model/labels.js';
import { SECOND_MS } from '../../../model/time.js';

export const MAX_RUNS = 250_000;
/** Logs round to the second, and their clocks differ a little from the feed's. */
export const CLOCK_SLACK_MS = 2 * SECOND_MS;

/** A run from one `run.start` to the next. A start that repeats its `id` begins no new life. */
export interface RunLife {
  run: string;
  /** The `id` of its `run.start`. */
  id?: string;
  /** 2 for the second run to have this name, and so on. The first has none. */
  nth?: number;
  start: number;
  end?: number;
  stop?: number;
  /** When its stop was ended. */
  stopEnd?: number;
  stopAuthor?: string;
  /** It was stopped only as one of its group. */
  isGroupStop?: true;
  group?: string;
  labels?: Labels;
  principals?: string[];
  /** Those of its latest start that had any. Rows of the first release have only `hasAddress`. */
  addresses?: string[];
  hasAddress: boolean;
  hosts?: string[];
  /** Claims from before this time belong to an earlier life. */
  claimsFrom?: number;
}

export const hasEnded = (life: RunLife, time: number): boolean => life.end !== undefined && life.end <= time;
export const wasStopped = (life: RunLife, time: number): boolean =>
  life.stop !== undefined && life.stop <= time && (life.stopEnd === undefined || time < life.stopEnd);

export const actorIdOf = ({ run, nth }: RunLife): string => (nth === undefined ? run : `${run}#${nth}`);
