import type { Act } from '../../../model/act.js';
import type { ControlRecord } from '../../../model/control.js';
import { DETECTORS_VERSION } from '../../../model/detectors-version.js';
import { messageOf, UserError } from '../../../model/errors.js';
import { attributed } from '../../../model/records.js';
import { findByShortId } from '../../../model/short-id.js';
import { counted } from '../../../model/wording.js';
import type { BlobStore } from '../../adapters/blob-stores/blob-store.js';
import { DiskBlobStore } from '../../adapters/blob-stores/disk.js';
import { Mutex } from '../../util/mutex.js';
import { mayNameRun } from './event-matcher.js';
import type {
  ArchivedIncident,
  ArchivedVerdicts,
  CopiedSlice,
  EventQuery,
  History,
  HistoryQuery,
  LoggedEvent,
  LostWindow,
  ReplayQuery,
  ReplayResult,
  SearchOutcome,
  TimeWindow,
  Visitor,
} from './history.js';
import { JournalSet } from './replay/journal-set.js';
import { replayWindow, surfacesOf } from './replay/replay.js';
import { runStages } from './replay/run-stages.js';
import { blocksInWindow, rangesAtEnd } from './replay/shard-range.js';
import { copyUsedPart } from './replay/slice.js';
import { searchActs, searchControl, searchEvents } from './search.js';
import { ALL_TIME, citedWindow, windowOf } from './window.js';

/** Each replay holds a whole engine state in memory. */
const MAX_CONCURRENT_REPLAYS = 2;
const AWAITS_UPGRADE =
  'The latest records were judged by other detectors than these. Once the daemon has started with this release, its stored incidents can be named here.';

type Read<Result> = (journals: JournalSet) => Promise<Result>;

/** Implements `History` over the journals in a blob store. Each query lists their files afresh. */
export class ArchivedHistory implements History {
  private readonly slots = Array.from({ length: MAX_CONCURRENT_REPLAYS }, () => ({ mutex: new Mutex(), waiting: 0 }));

  /** Untrusted files can be forged with valid checksums, so any error that they cause becomes a UserError. */
  constructor(
    private readonly blobs: BlobStore,
    private readonly isUntrusted = false,
  ) {}

  get location(): string {
    return this.blobs.location;
  }

  span(): Promise<TimeWindow | undefined> {
    return this.withJournals(undefined, async (journals) => journals.span());
  }

  lost(signal?: AbortSignal): Promise<LostWindow[]> {
    return this.withJournals(signal, async (journals) => [...journals.lost()]);
  }

  events(query: EventQuery, visit: Visitor<LoggedEvent>): Promise<SearchOutcome> {
    if (query.actor === undefined || !mayNameRun(query.actor)) {
      return this.withJournals(query.signal, (journals) => searchEvents(journals, query, visit));
    }
    return this.withEngineSlot(query.signal, (journals) =>
      searchActs(journals, query, ({ event, actor }) => visit(attributed(event, actor)), { withLogged: true }),
    );
  }

  control(query: HistoryQuery, visit: Visitor<ControlRecord>): Promise<SearchOutcome> {
    return this.withJournals(query.signal, (journals) => searchControl(journals, query, visit));
  }

  acts(query: EventQuery, visit: Visitor<Act>): Promise<SearchOutcome> {
    return this.withEngineSlot(query.signal, (journals) => searchActs(journals, query, visit));
  }

  replay({ signal, from, to, ...options }: ReplayQuery): Promise<ReplayResult> {
    const plan = { ...options, window: windowOf({ from, to }) };
    return this.withEngineSlot(signal, async (journals) => (await replayWindow(journals, plan)).result);
  }

  judgedBy({ signal, ...ends }: HistoryQuery): Promise<number[]> {
    return this.withJournals(signal, async ({ shards }) => {
      const versions = new Set<number>();
      for (const { reader } of shards) {
        for await (const { header } of blocksInWindow(reader, windowOf(ends))) versions.add(header.detectorsVersion);
      }
      return [...versions].sort((a, b) => a - b);
    });
  }

  verdicts(signal?: AbortSignal): Promise<ArchivedVerdicts> {
    return this.withEngineSlot(signal, async (journals) => {
      const replayed = await runStages(journals, rangesAtEnd(journals), { window: ALL_TIME });
      const { verdicts, settings } = replayed.correlate;
      const [incidents, findings] = [verdicts.incidents(), verdicts.findings()];
      return { surfaces: surfacesOf(replayed), incidents, findings, settings, gaps: journals.gaps };
    });
  }

  async incident(id: string, signal?: AbortSignal): Promise<ArchivedIncident> {
    const { incidents, findings, gaps } = await this.verdicts(signal);
    const named = findByShortId(id, ['inc'], incidents);
    if (!named) {
      const held = `${this.location} holds ${counted(incidents.length, 'incident')}`;
      const upgrade = (await this.awaitsUpgrade(signal)) ? [AWAITS_UPGRADE] : [];
      throw new UserError([`there is no incident ${id}: ${held}.`, ...gaps, ...upgrade].join('\n'));
    }
    const incident = incidents.find((each) => each.id === named.mergedInto) ?? named;
    const own = new Set(incident.findings);
    return { incident, findings: findings.filter((each) => own.has(each.id)), window: citedWindow(incident) };
  }

  copySlice(window: TimeWindow, folder: string): Promise<CopiedSlice> {
    return this.withEngineSlot(undefined, async (journals) => {
      const { used, result } = await replayWindow(journals, { window });
      const [blobs, files] = [new DiskBlobStore(folder), [] as string[]];
      for (const each of used) files.push(...(await copyUsedPart(each, blobs)));
      return { files, replay: result };
    });
  }

  close(): Promise<void> {
    return this.blobs.close();
  }

  /** Whether another version of the detectors judged the entries after the last snapshot. */
  private async awaitsUpgrade(signal: AbortSignal | undefined): Promise<boolean> {
    return this.withJournals(signal, async ({ shards }) => {
      for (const { reader } of shards) {
        for await (const { header } of reader.blocks(reader.files.snapshots.at(-1)?.entry ?? 0)) {
          if (header.detectorsVersion !== DETECTORS_VERSION) return true;
        }
      }
      return false;
    });
  }

  private async withJournals<Result>(signal: AbortSignal | undefined, read: Read<Result>): Promise<Result> {
    signal?.throwIfAborted();
    try {
      return await read(await JournalSet.open(this.blobs, signal));
    } catch (error) {
      if (!this.isUntrusted || error instanceof UserError || signal?.aborted) throw error;
      throw new UserError(`these journals are not what spoor writes: ${messageOf(error)}`, { cause: error });
    }
  }

  private withEngineSlot<Result>(signal: AbortSignal | undefined, read: Read<Result>): Promise<Result> {
    const slot = this.slots.reduce((a, b) => (b.waiting < a.waiting ? b : a));
    slot.waiting++;
    return slot.mutex.runExclusive(() => this.withJournals(signal, read)).finally(() => slot.waiting--);
  }
}
