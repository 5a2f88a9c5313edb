import { progressAfter, type SourceProgress } from '../../../../collectors/batching/event-gap.js';
import type { SourceHealth } from '../../../../collectors/collector.js';
import { dateOnArrival } from '../../../../collectors/merging/future-records.js';
import type { LogPairing } from '../../../../collectors/merging/log-pairing.js';
import { MAX_SORTED_RECORDS } from '../../../../collectors/parsing/export-sorter.js';
import type { LineParserState } from '../../../../collectors/parsing/line-parser.js';
import { type FormatOptions, formatChoiceOf } from '../../../../collectors/parsing/options.js';
import { describeReject } from '../../../../collectors/parsing/reject.js';
import { StreamParser } from '../../../../collectors/parsing/stream-parser.js';
import type { EventsEntry } from '../../../../model/journal.js';
import type { StateChange, StateRow } from '../../../../model/state.js';
import { tableOf } from '../../../adapters/state-store.js';
import { type Config, formatOptionsOf } from '../../../config/config.js';
import { isPush } from '../../../config/sources.js';
import { HttpError, retryableError } from '../../../server/api/http/http-error.js';
import type { IngestHandler } from '../../../server/api/ingest-handler.js';
import type { PushBody } from '../../../server/api/push/push-body.js';
import { isUnreadable } from '../../../server/api/push/refused-push.js';
import type { PushReceipt } from '../../../server/api/schemas/status.js';
import type { EntryBatch, Sender } from '../transport/transport.js';
import { type ParsedPush, parsePush, unparsedPush } from './parse-push.js';
import { futureWarnings, type RecordChecker } from './receipt-warnings.js';
import { RecentDeliveries } from './recent-deliveries.js';

const TABLE = 'pushed-logs';
const PROGRESS_TABLE = 'pushed-progress';
const SOURCE = 'push';

/** The pushes of one kind to one store are parsed as one continuous log. This is its state between requests. */
interface PushedLog {
  newlines: number;
  reader?: LineParserState;
  last?: EventsEntry;
}

interface PushHandlerOptions {
  sender: Sender;
  config(): Config;
  /** Shows the entry to the store's clock, so that it ticks once the store is idle. */
  observe(entry: EventsEntry): void;
  pairing?(): LogPairing | undefined;
  /** The stores' clocks, as far as this process knows them. */
  logTimes?(): number[];
  checkRecords?: RecordChecker;
}

export function pushSourceOf({ stores }: Config, store: string): { secret?: string } | undefined {
  return stores[store]?.sources?.find(isPush)?.push;
}

export function controlSecretsOf({ control }: Config): string[] {
  return control.filter(isPush).flatMap(({ push }) => push.secret ?? []);
}

/** Parses logs and control records that are pushed over HTTP, and answers only once they are durable. */
export class PushHandler implements IngestHandler {
  private readonly logs: Map<string, PushedLog>;
  /** By store. */
  private readonly progress: Map<string, SourceProgress>;
  private readonly deliveries: RecentDeliveries;
  private readonly lastPush = new Map<
    string | undefined,
    Pick<SourceHealth, 'format' | 'lastDataAt'> & { chosenBy?: string }
  >();

  constructor(
    private readonly options: PushHandlerOptions,
    saved: StateRow[],
  ) {
    this.logs = tableOf(saved, TABLE);
    this.progress = tableOf(saved, PROGRESS_TABLE);
    this.deliveries = new RecentDeliveries(saved);
  }

  get isBehind(): boolean {
    return this.options.sender.isBehind;
  }

  pushSource(store: string): { secret?: string } | undefined {
    return pushSourceOf(this.options.config(), store);
  }

  controlSecrets(): string[] {
    return controlSecretsOf(this.options.config());
  }

  /** Unreadable lines are counted, and the receipt tells of them. */
  ingestEvents(store: string, pushed: PushBody): Promise<PushReceipt> {
    return this.takeOnce(store, pushed, () => {
      const key = `${pushed.kind}:${store}`;
      const { newlines, reader: saved, last } = this.logs.get(key) ?? { newlines: 0 };
      const mark = { place: { offset: 0, newlines }, reader: saved, lastOffset: -1 };
      const options = this.optionsOf(store);
      const reader = new StreamParser({ store, options }, SOURCE, mark, MAX_SORTED_RECORDS);
      const context = { target: { store, options }, isLive: true };
      const parsed = parsePush(reader, pushed, (item) => this.options.pairing?.()?.filter(item, context));
      const { entries, receipt } = parsed;

      const value = { newlines: reader.lastLine || newlines, reader: reader.checkpoint().reader, last };
      for (const entry of entries as EventsEntry[]) {
        this.options.observe(entry);
        value.last = { ...entry, events: entry.events.slice(-1) };
      }
      this.logs.set(key, value);
      if (reader.lastLine > 0)
        this.lastPush.set(store, {
          format: reader.format?.name,
          chosenBy: formatChoiceOf(options),
          lastDataAt: Date.now(),
        });
      const batch = this.batchOf(store, parsed, last !== undefined);
      return { ...batch, receipt, checkpoints: [{ table: TABLE, key, value }, ...batch.checkpoints] };
    });
  }

  countRefusal(store: string, reason: string): Promise<void> {
    const { newlines = 0, last } = this.logs.get(`lines:${store}`) ?? {};
    const refused = unparsedPush({ source: SOURCE, line: newlines + 1, reason, sample: '' });
    return this.send(this.batchOf(store, refused, last !== undefined));
  }

  /** All or nothing, so that an orchestrator learns of a claim that was not understood. */
  async ingestControl(pushed: PushBody): Promise<PushReceipt> {
    const options = { unwrap: this.options.config().control.find(isPush)?.unwrap };
    const { entries, receipt, tally } = parsePush(
      new StreamParser({ control: true, options }, SOURCE, undefined, MAX_SORTED_RECORDS),
      pushed,
    );
    for (const entry of entries) if (entry.kind === 'control') entry.author &&= pushed.author ?? entry.author;
    const taken = await this.takeOnce('', pushed, () => {
      const [reject] = receipt.samples;
      if (reject) throw new HttpError(400, `nothing was taken; record ${reject.line}: ${reject.reason}`);
      for (const entry of entries)
        if (entry.kind === 'control') dateOnArrival(entry, Date.now(), this.options.logTimes);
      if (entries.length > 0) this.lastPush.set(undefined, { format: undefined, lastDataAt: Date.now() });
      return { entries, receipt, counts: [{ store: undefined, counts: tally.counts, samples: [] }] };
    });
    const records = entries.flatMap((entry) => (entry.kind === 'control' ? entry.record : []));
    const warnings = [...futureWarnings(entries), ...((await this.options.checkRecords?.(records)) ?? [])];
    return warnings.length > 0 ? { ...taken, warnings } : taken;
  }

  /** Each pushed log's last event. It restores the store's clock, which a new collector may not have saved. */
  lastEntries(): EventsEntry[] {
    return [...this.logs.values()].flatMap(({ last }) => last ?? []);
  }

  health(): SourceHealth[] {
    const { stores, control } = this.options.config();
    const pushed = [
      ...Object.keys(stores).filter((store) => this.pushSource(store)),
      ...(control.some(isPush) ? [undefined] : []),
    ];
    return pushed.map((store) => {
      const { format: lastFormat, chosenBy, lastDataAt } = this.lastPush.get(store) ?? {};
      const format = store !== undefined && chosenBy === formatChoiceOf(this.optionsOf(store)) ? lastFormat : undefined;
      const gap = store === undefined ? undefined : this.progress.get(store)?.gap;
      const healthy = { unreadBytes: 0, missedBytes: 0, errors: [], files: [] };
      return { store, kind: SOURCE, name: SOURCE, format, lastDataAt, gap, ...healthy };
    });
  }

  private optionsOf(store: string): FormatOptions {
    const config = this.options.config();
    return formatOptionsOf(config, store, config.stores[store]?.sources.find(isPush));
  }

  /** What is sent on for a store's push, with the progress by which its health is judged. */
  private batchOf(
    store: string,
    { entries, receipt, tally }: ParsedPush,
    hasEvents: boolean,
  ): EntryBatch & { checkpoints: StateChange[] } {
    const { samples, recordCounts } = receipt;
    const reject = samples.at(-1);
    const before = this.progress.get(store) ?? { hasEvents };
    const progress = progressAfter(before, tally, reject && describeReject(reject), Date.now());
    this.progress.set(store, progress);
    const checkpoints = [{ table: PROGRESS_TABLE, key: store, value: progress }];
    return { entries, counts: [{ store, counts: recordCounts, samples }], checkpoints };
  }

  /** Parses and sends a request, unless one with its delivery id has already come for this store. */
  private async takeOnce(
    store: string,
    body: PushBody,
    parse: () => Pick<ParsedPush, 'receipt'> & EntryBatch,
  ): Promise<PushReceipt> {
    const id = body.delivery && `${body.delivery}${store}`;
    if (id && this.deliveries.has(id)) {
      // The original may not be durable yet. Batches commit in order, so an empty one waits for it.
      await this.send({ entries: [] });
      return { accepted: 0, rejected: 0, samples: [], duplicate: true };
    }
    const { receipt, checkpoints = [], ...batch } = parse();
    // A refused push is not remembered, or its retry would be answered as taken.
    const isTaken = id && !isUnreadable(receipt);
    await this.send({ ...batch, checkpoints: isTaken ? [...checkpoints, this.deliveries.add(id)] : checkpoints });
    return receipt;
  }

  private send(batch: EntryBatch): Promise<void> {
    return this.options.sender.send(batch).catch(() => {
      throw retryableError(503, 'spoor is stopping');
    });
  }
}
