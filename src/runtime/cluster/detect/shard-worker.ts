import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { isAudited } from '../../../../model/control.js';
import type { JournalEntry } from '../../../../model/journal.js';
import type { StateChange, StateRow } from '../../../../model/state.js';
import type { TriageEntry } from '../../../../model/triage.js';
import type { Assignment, ConsumerRecord } from '../../../adapters/kafka/client.js';
import { settingsOf } from '../../../config/config.js';
import { auditEntriesOf } from '../../../engine/control/control-audit.js';
import { isHomeOf, type Partition } from '../../../engine/partition.js';
import { ShardStage } from '../../../engine/shard-stage.js';
import { isBacklogCommitDue, type StagedChanges } from '../../shared/commit/commit.js';
import { Totals } from '../../shared/commit/totals.js';
import { encodeInChunks } from '../messages/envelope.js';
import { decodeEvents, type EventsMessage, isPacked } from '../messages/events-message.js';
import type { ReportMessage } from '../messages/message-schemas.js';
import type { Services } from '../services.js';
import { type ShardSummary, SUMMARY } from '../state/cluster-snapshot.js';
import type { FencedState } from './fenced-state.js';
import { REBUILT, StageWorker } from './stage-worker.js';

const MAX_STORES = 1000;
const MAX_EVENTS_PER_REPORT = 256;

/**
 * Runs the shard stage on one partition of the events topic. It sends its signals to Kafka before it commits to Redis.
 * The same input always gives the same reports, so the correlate stage can drop those that a crash repeats.
 */
export class ShardWorker extends StageWorker {
  private readonly partition: Partition;
  private readonly stage: ShardStage;
  private readonly totals: Totals;
  /** Each store's latest tick. It is the watermark of a store from which this shard has had no event. */
  private readonly ticks = new Map<string, number>();
  private signalled: ReportMessage['signalled'] = [];
  private entry = 0;

  constructor(services: Services, assignment: Assignment, saved: FencedState) {
    super(services, assignment, saved);
    this.partition = { index: assignment.partition, count: services.topics.partitions.length };
    this.stage = new ShardStage(settingsOf(services.config()), saved.rows, {
      partition: this.partition,
      send: (signals, release) => this.signalled.push({ entry: this.entry, ...release, signals }),
    });
    this.totals = new Totals(saved.rows);
  }

  get size(): number {
    return this.stage.size;
  }

  *rows(): Iterable<StateRow> {
    yield* this.stage.rows();
    yield* [...this.totals.rows(), this.position.row];
  }

  takeChanges(): StateChange[] {
    return [...this.stage.takeChanges(), ...this.totals.changes(), this.position.row];
  }

  async take(messages: ConsumerRecord[], latest: number): Promise<void> {
    const { journal } = this;
    const { producer, topics } = this.services;
    const reports: Buffer[] = [];
    const audited: TriageEntry[] = [];
    let isAwaited = false;
    for (const message of messages) {
      const body = await this.read(message, topics.events, decodeEvents);
      for (const entry of body ? this.takeMessage(body) : []) {
        if (entry.kind !== 'control') continue;
        if (this.partition.index === 0) audited.push(...auditEntriesOf(entry));
        isAwaited ||= entry.record.type !== 'claim' && isAudited(entry.record);
      }
      this.position.next = message.offset + 1;
      if (this.signalled.length > 0 || message === messages.at(-1)) reports.push(...this.reportsOn(message));
      await yieldToEventLoop();
    }
    if (audited.length > 0) {
      reports.push(
        ...encodeInChunks(audited, { bodyOf: (entries) => ({ kind: 'audit', entries }), onTooLarge: () => {} }),
      );
    }
    const records = reports.map((value) => ({ topic: topics.signals, partition: 0, value }));
    await producer.send(records, this.assignment.signal);
    const isBacklog = (this.position.next ?? latest) < latest;
    // The sender of a stop or a sanction is waiting to hear whether its run is known, or to see it listed.
    if (!isBacklog) await (isAwaited ? this.commit() : this.idle());
    else if (isBacklogCommitDue(this.lastCommit, { entries: journal.entries, at: Date.now() })) await this.commit();
  }

  async begin(saved: FencedState): Promise<void> {
    const { name, position, services } = this;
    let { entries } = saved;
    for await (const block of saved.blocks ?? []) {
      for (const entry of block.entries) this.takeEntry(entry, false);
      entries += block.entries.length;
      if (block.cursor) position.cursor = block.cursor;
      // Kafka already has these signals: a block is archived only after its signals were sent.
      this.signalled = [];
    }
    const isRebuilt = saved.store.wasEmpty && position.next;
    if (isRebuilt) services.log.error({ stage: name, entries, offset: position.next }, REBUILT);
    position.useTopic(services.topics.events);
    await this.openJournal({ ...saved, entries });
    await this.commit();
  }

  protected prepareCommit(): StagedChanges[] {
    return [{ changes: [{ ...SUMMARY, value: this.summary() }], release: () => this.totals.committed() }];
  }

  /** Judges and journals a message's entries. Gives those that were not taken before. */
  private takeMessage({ entries, historical = false, packed }: EventsMessage): JournalEntry[] {
    const { journal } = this;
    const taken: JournalEntry[] = [];
    for (const entry of entries) {
      this.entry = journal.entries + taken.length;
      if (this.takeEntry(entry, historical)) taken.push(entry);
    }
    if (packed?.count === taken.length) journal.addPacked(packed);
    else for (const entry of taken) journal.add(entry);
    return taken;
  }

  private takeEntry(entry: JournalEntry, isHistorical: boolean): boolean {
    const { partition, totals, ticks } = this;
    if (!this.stage.take(entry)) {
      const first = entry.kind === 'events' ? entry.events[0] : undefined;
      if (first && isHomeOf(first, partition)) totals.countRedelivery(entry);
      return false;
    }
    // An entry that goes to several partitions is counted in only one of them.
    if (entry.kind === 'events') {
      totals.count({ ...entry, events: entry.events.filter((event) => isHomeOf(event, partition)) }, isHistorical);
      totals.countRepeats(this.stage.lastRepeats.filter((event) => isHomeOf(event, partition)));
    } else if (entry.kind === 'control' && partition.index === 0) totals.count(entry, isHistorical);
    else if (entry.kind === 'tick' && (ticks.size < MAX_STORES || ticks.has(entry.store))) {
      ticks.set(entry.store, entry.isReset ? entry.time : Math.max(entry.time, ticks.get(entry.store) ?? entry.time));
    }
    return true;
  }

  private reportsOn({ offset, value }: ConsumerRecord): Buffer[] {
    const { signalled, stage, totals, services } = this;
    this.signalled = [];
    const ticks = [...this.ticks];
    const progress = {
      entry: this.journal.entries - 1,
      judgedUntil: ticks.map(([store, time]): [string, number] => [store, stage.watermark(store) ?? time]),
      historyUntil: ticks.flatMap(([store]): [string, number][] => {
        const time = totals.historyUntil(store);
        return time === undefined ? [] : [[store, time]];
      }),
    };
    return encodeInChunks(signalled, {
      bodyOf: (part, from): ReportMessage => ({
        ...{ kind: 'report', shard: this.name, epoch: this.position.epoch, offset, from, signalled: part },
        ...(from + part.length === signalled.length && { progress }),
      }),
      // The first release may have reported on a message of format 1, and a repeat is known only if it is cut alike.
      maxItems: isPacked(value) ? MAX_EVENTS_PER_REPORT : undefined,
      onTooLarge: ({ store, at }) => services.log.error({ store, at }, "an event's signals are too large for Kafka"),
    });
  }

  private summary(): ShardSummary {
    const { stage } = this;
    const coverage = stage.coverage();
    const stores = new Set([...this.totals.entries().map(([store]) => store), ...coverage.map(({ store }) => store)]);
    const clocks = [...stores].flatMap((store): ShardSummary['clocks'] => {
      const time = stage.clockOf(store);
      return time === undefined ? [] : [[store, time]];
    });
    return { coverage, clocks, dropped: stage.dropped(), size: stage.size, warnings: stage.raisedWarnings() };
  }
}
