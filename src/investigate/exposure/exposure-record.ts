import type { Labels } from '../../../model/labels.js';
import { toIso } from '../../../model/time.js';
import { MAX_LINKS } from '../trace/backward.js';
import { type PickupRecord, pickupRecord } from '../trace/trace.js';
import { type TraceRecord, traceRecord } from '../tracked-trace.js';
import { type Gap, type GapRecord, gapRecord, isoIfKnown } from './gap.js';
import type { IncidentSet } from './incident-set.js';
import type { RosterEntry } from './roster.js';
import type { ActorTaint, Link } from './taint.js';

const MAX_GAPS_PER_RUN = 10;

// What `spoor exposure --json` prints. Fields are only ever added.

interface RunFacts {
  run: string;
  /** Its id as an actor, where that is not its name: the second run to have the name `g-1` is `g-1#2`. */
  actor?: string;
  group?: string;
  labels?: Labels;
  startedAt?: string;
  /** Left out if the feed has not ended it. */
  endedAt?: string;
}

export interface ExposedRun extends RunFacts {
  exposed: true;
  since: string;
  incidents: string[];
  /** Its closest pick-up. `took-part` if it picked nothing up, and is itself a part of an incident. */
  how: 'read' | 'listed' | 'took-part';
  /** False if all that it picked up was what other exposed actors wrote afterwards. */
  direct: boolean;
  hops: number;
  readAt?: string;
  listedAt?: string;
  tookPartAt?: string;
  /** From an incident's own trace to that pick-up. */
  chain: { trace: TraceRecord; pickup?: PickupRecord }[];
  /** How many entries it left from `since` on, and the first of them. */
  outputsAfter: number;
  outputs: TraceRecord[];
  /** How many of the feed's `work.done` came from `since` on. */
  tasksAfter: number;
}

/** `unknown` is text, so that a program which tests the field for truth does not take it for clean. */
export type RunExposure =
  ExposedRun | (RunFacts & { exposed: false }) | (RunFacts & { exposed: 'unknown'; gaps: GapRecord[] });

function factsOf({ id, run = id, group, labels, start, end }: RosterEntry): RunFacts {
  return {
    run,
    actor: id === run ? undefined : id,
    group,
    labels,
    startedAt: isoIfKnown(start),
    endedAt: isoIfKnown(end),
  };
}

export function unexposedRecord(entry: RosterEntry, gaps: readonly Gap[]): RunExposure {
  const { run, ...facts } = factsOf(entry);
  if (gaps.length === 0) return { run, exposed: false, ...facts };
  // Those that waiting will not close come first, so that the cut cannot hide them.
  const shown = gaps.toSorted((a, b) => Number(a.kind === 'behind') - Number(b.kind === 'behind'));
  return { run, exposed: 'unknown', ...facts, gaps: shown.slice(0, MAX_GAPS_PER_RUN).map(gapRecord) };
}

export function exposedRecord(
  entry: RosterEntry,
  taint: ActorTaint,
  { incidents, tasksAfter, maxOutputs }: { incidents: IncidentSet; tasksAfter: number; maxOutputs: number },
): ExposedRun {
  const { run, ...facts } = factsOf(entry);
  const { since, part, pickup, readAt, listedAt, outputs } = taint;
  const closest = part && !pickup?.isDirect ? part.link : pickup;
  return {
    run,
    exposed: true,
    since: toIso(since),
    incidents: incidents.idsOf(taint.incidents),
    how: closest?.pickup?.how ?? 'took-part',
    direct: closest?.isDirect ?? true,
    hops: closest?.hops ?? 0,
    readAt: isoIfKnown(readAt),
    listedAt: isoIfKnown(listedAt),
    tookPartAt: isoIfKnown(part?.time),
    ...facts,
    chain: chainOf(closest),
    outputsAfter: outputs.length,
    outputs: outputs.slice(0, maxOutputs).map(traceRecord),
    tasksAfter,
  };
}

function chainOf(last: Link | undefined): ExposedRun['chain'] {
  const chain: ExposedRun['chain'] = [];
  for (let link = last; link && chain.length < MAX_LINKS; link = link.previous) {
    chain.unshift({ trace: traceRecord(link.trace), pickup: link.pickup && pickupRecord(link.pickup) });
  }
  return chain;
}
