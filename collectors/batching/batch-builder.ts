import { escapeControls } from '../../model/escape.js';
import type { ControlEntry, EventsEntry } from '../../model/journal.js';
import { recountAsIgnored, sumCounts } from '../../model/record-counts.js';
import { LogPairing, type PairingContext } from '../merging/log-pairing.js';
import { OpenLogs } from '../merging/open-logs.js';
import { TimeMerge } from '../merging/time-merge.js';
import type { ParsedEntry } from '../parsing/line-parser.js';
import { addReject, type Batch, storeCountsIn } from './batch.js';
import type { MergeGroup } from './merge-groups.js';
import type { SourceRunner } from './source-runner.js';
import { AGE, type Tail } from './tail.js';

type MergeContext = Pick<PairingContext, 'others' | 'isLive'>;

/** Builds one batch. Several merge groups add to it concurrently until it is closed. */
export class BatchBuilder {
  readonly batch: Batch = { entries: [], isHistorical: false, counts: [], warnings: [], changes: [] };
  private readonly advanced = new Map<Tail, { runner: SourceRunner; gaveData: boolean }>();
  private isClosed = false;

  constructor(
    private readonly pairing: LogPairing,
    private readonly onEvents: (store: string, entry: EventsEntry) => void,
    private readonly onControl: (entry: ControlEntry) => void,
  ) {}

  /** Takes the group's steps in time order. Returns false if `maxSteps` or `close` stopped it before it ran dry. */
  async drain({ age, tails }: MergeGroup, maxSteps: number): Promise<boolean> {
    const merge = new TimeMerge([...tails.keys()], (tail) =>
      tail.age > age ? Number.POSITIVE_INFINITY : tail.nextTime(),
    );
    const others = new OpenLogs([...tails.keys()]);
    for (let steps = 0; steps < maxSteps && !this.isClosed; ) {
      const tail = merge.front();
      if (!tail || tail.hasNewFailure) return true;
      if (tail.needsFill) await merge.fill();
      else {
        this.take(tail, tails.get(tail) as SourceRunner, { others, isLive: age === AGE.live });
        steps++;
      }
    }
    return false;
  }

  /** Saves the positions. A group that is still waiting for bytes adds nothing after this. */
  close(): void {
    this.isClosed = true;
    for (const [tail, { runner, gaveData }] of this.advanced) runner.savePosition(tail, gaveData);
  }

  private take(tail: Tail, runner: SourceRunner, merge: MergeContext): void {
    const step = tail.take();
    const advance = this.advanced.get(tail) ?? { runner, gaveData: false };
    this.advanced.set(tail, advance);
    if (step?.kind === 'entry') {
      step.entry.origin ??= { stream: tail.stream.id, offset: step.offset };
      const entry = LogPairing.concerns(step) ? this.withoutRepeats(step, tail, runner, merge) : step.entry;
      if (entry?.kind === 'events' && runner.store !== undefined) this.onEvents(runner.store, entry);
      else if (entry?.kind === 'control') this.onControl(entry);
      if (entry) this.batch.entries.push(entry);
    } else if (step?.kind === 'reject') {
      addReject(this.batch, runner.store, step.reject);
      runner.noteReject(step.reject);
    } else if (step?.kind === 'warning') {
      const warning = escapeControls(`${tail.stream.name}: ${step.problem}`);
      this.batch.warnings.push(warning);
      runner.noteDamage(tail, warning);
    } else if (step?.tally && step.tally.counts.read > 0) {
      const own = storeCountsIn(this.batch, runner.store);
      own.counts = sumCounts([own.counts, step.tally.counts]);
      const repeats = Math.min(tail.uncountedRepeats, step.tally.counts.used);
      recountAsIgnored(own.counts, 'secondary', repeats);
      tail.uncountedRepeats -= repeats;
      runner.noteTally(tail, step.tally);
      advance.gaveData = true;
    }
    advance.gaveData ||= step?.kind !== 'progress';
  }

  private withoutRepeats(
    item: ParsedEntry,
    tail: Tail,
    runner: SourceRunner,
    merge: MergeContext,
  ): ParsedEntry['entry'] | undefined {
    const { entry, repeats } = this.pairing.filter(item, { target: tail.target, source: runner.id, ...merge });
    tail.uncountedRepeats += repeats;
    return entry;
  }
}
