import type { Act } from '../../../model/act.js';
import type { ControlRecord } from '../../../model/control.js';
import type { AnyDetector } from '../../../model/detector.js';
import type { Op, Outcome } from '../../../model/event.js';
import type { Finding } from '../../../model/finding.js';
import type { AttributedEvent, FindingRecord, IncidentRecord, SurfaceRecord } from '../../../model/records.js';
import type { Settings } from '../../../model/settings.js';
import type { ScanResult } from '../../engine/scan-result.js';
import type { ShardStage } from '../../engine/shard-stage.js';
import type { TimeWindow } from '../formats/time-window.js';
import type { PlaceFilter } from './place-filter.js';

export type { TimeWindow };

/** Without `from` or `to`, the query reaches to that end of the archive. */
export interface HistoryQuery extends Partial<TimeWindow> {
  signal?: AbortSignal;
}

/** An event must match every field that is given. */
export interface EventQuery extends HistoryQuery {
  /** Any of them may match. A prefix matches whole segments of the path or the destination; `/` is the whole store. */
  places?: readonly PlaceFilter[];
  /** A run, a principal, an address or `principal@address`. */
  actor?: string;
  /** Text in the path or the destination, in any case. */
  contains?: string;
  /** The line number in the event's source. */
  line?: number;
  ops?: readonly Op[];
  outcomes?: readonly Outcome[];
}

/** An event with its run and its original log line, in which secrets are masked. */
export type LoggedEvent = AttributedEvent & { logged?: string };

/** Is called with each result in turn. It returns false to stop the search. */
export type Visitor<Item> = (item: Item) => unknown;

export interface SearchOutcome {
  /** What is missing or damaged in the part that was searched. A sentence about a file begins with the `location`. */
  gaps: string[];
  /** True if the visitor stopped the search. */
  isTruncated: boolean;
}

export interface ReplayOptions {
  /** Replaces the recorded settings from the window's first entry on. */
  settings?: Settings;
  /** After a gap, a replay normally loads the next snapshot. Set this to compare two replays by settings alone. */
  neverResyncs?: boolean;
  /** By default, the built-in detectors and those of the plugins that this process has loaded. */
  detectors?: readonly AnyDetector[];
  /** Is called with each act in the window. */
  onAct?(act: Act): void;
  /** As in `ShardStageOptions`. It is also called outside the window. */
  onLook?(act: Act): void;
  /** Is called with the shard stages and all findings, once the window's last event has been judged. */
  onEnd?(shards: readonly Pick<ShardStage, 'folders' | 'grants'>[], findings: readonly Finding[]): void;
}

export type ReplayQuery = HistoryQuery & ReplayOptions;

/** The verdicts that were active in a window, as they stood once its last event had been judged. */
export interface ReplayResult extends ScanResult {
  /** The settings in force at the window's end. */
  settings: Settings;
  /** How many events were still buffered at the archive's end, and were judged as a scan would judge them. */
  settled: number;
  gaps: string[];
}

export type FindingsAndIncidents = { findings: FindingRecord[]; incidents: IncidentRecord[] };

export interface ArchivedVerdicts extends FindingsAndIncidents {
  surfaces: SurfaceRecord[];
  settings: Settings;
  gaps: string[];
}

export interface ArchivedIncident {
  incident: IncidentRecord;
  findings: FindingRecord[];
  /** The incident's time, with a margin on each side. */
  window: TimeWindow;
}

/** A time whose records retention has deleted. `from` is infinite for all that came before the oldest record kept. */
export interface LostWindow extends TimeWindow {
  /** As the `gaps` of a search say it. */
  sentence: string;
}

export interface CopiedSlice {
  /** The paths of the written files, relative to the folder, with forward slashes. */
  files: string[];
  replay: ReplayResult;
}

/**
 * The read side of the archive: it searches the engine's past input, and replays it. It never writes to the archive, is
 * safe beside a running daemon, and yields to the event loop. An unreadable archive gives a UserError.
 */
export interface History {
  /** The bucket and prefix, or the folder, for use in messages. */
  readonly location: string;
  /** From the oldest record kept to the newest; undefined if there is none. */
  span(): Promise<TimeWindow | undefined>;
  lost(signal?: AbortSignal): Promise<LostWindow[]>;
  /** Visits events in the order of arrival, which is the order of time within a source's lateness. */
  events(query: EventQuery, visit: Visitor<LoggedEvent>): Promise<SearchOutcome>;
  control(query: HistoryQuery, visit: Visitor<ControlRecord>): Promise<SearchOutcome>;
  /** Reruns the shard stage from its state at that time. The acts of one space come in the order of their judging. */
  acts(query: EventQuery, visit: Visitor<Act>): Promise<SearchOutcome>;
  /** The versions of the detectors that judged a window live, in ascending order. A replay runs the current version. */
  judgedBy(query: HistoryQuery): Promise<number[]>;
  replay(query: ReplayQuery): Promise<ReplayResult>;
  /** Every surface, incident and finding, as they stand at the archive's end. */
  verdicts(signal?: AbortSignal): Promise<ArchivedVerdicts>;
  /** Finds an incident by its id or a unique prefix of it, following a merge into another. Throws a UserError. */
  incident(id: string, signal?: AbortSignal): Promise<ArchivedIncident>;
  /** Copies everything that a replay of the window reads into a folder, which `openSlice` can open anywhere. */
  copySlice(window: TimeWindow, folder: string): Promise<CopiedSlice>;
  close(): Promise<void>;
}
