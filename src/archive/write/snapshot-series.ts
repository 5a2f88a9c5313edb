import { randomBytes } from 'node:crypto';
import type { StateChange, StateRow } from '../../../model/state.js';
import type { BlobInfo } from '../../adapters/blob-stores/blob-store.js';
import type { LazyChanges } from '../../engine/state/lazy-changes.js';
import type { ShardPositions } from '../formats/entries.js';
import { type SnapshotFile, snapshotName } from '../formats/file-names.js';
import { encodeSnapshot } from '../formats/snapshot.js';

const MAX_STEPS = 64;
/** A series may always grow by this much, however small the state, since so little loads at once. */
const SMALL_BYTES = 2 ** 20;

/** The engine stage whose input a journal records. */
export interface JournaledStage {
  /** The number of rows in its state. */
  readonly size: number;
  rows(): Iterable<StateRow>;
  /** Only the correlate stage has this, because most of its input is in the shards' journals. */
  marks?(): ShardPositions;
}

export interface EncodedSnapshot {
  name: string;
  /** Its place in its series. */
  step: number;
  bytes: Buffer;
}

/**
 * Makes a stage's snapshots. Most hold only the changed rows, so they can be frequent. A full one starts a new series
 * once the changes add up to the state's rows or half its bytes, which bounds what a reader must load.
 */
export class SnapshotSeries {
  /** The changed rows by table and key. The values are the stage's own objects, so they are always current. */
  private readonly changed = new Map<string, Map<string, unknown>>();
  private current: { series: string; step: number; changes: number } | undefined;
  /** How many more bytes the steps of this series may take. */
  private bytesLeft = 0;

  constructor(private readonly stage: JournaledStage) {}

  recordChanges(changes: readonly StateChange[]): void {
    if (!this.current) return;
    for (const { table, key, value } of changes) {
      const rows = this.changed.get(table) ?? this.changed.set(table, new Map()).get(table);
      rows?.set(key, value);
    }
  }

  /**
   * Encodes a snapshot. The stage must take nothing until this resolves. If the file is not saved, call `reset`.
   * `unrecorded` has the changes of tables that `recordChanges` is never given.
   */
  async next(
    { entry, cursor, writtenAt }: { entry: number; cursor: string | undefined; writtenAt: number },
    unrecorded: LazyChanges,
  ): Promise<EncodedSnapshot> {
    const { current, stage } = this;
    const recorded = [...this.changed.values()].reduce((sum, rows) => sum + rows.size, 0);
    const changes = (current?.changes ?? 0) + recorded + unrecorded.length;
    this.current =
      current && current.step + 1 < MAX_STEPS && changes <= stage.size && this.bytesLeft > 0
        ? { series: current.series, step: current.step + 1, changes }
        : { series: randomBytes(4).toString('hex'), step: 0, changes: 0 };
    const snapshot: Omit<SnapshotFile, keyof BlobInfo> = { ...this.current, entry, writtenAt };
    const rows = snapshot.step === 0 ? stage.rows() : this.changes(unrecorded);
    const bytes = await encodeSnapshot({ entry, cursor, marks: stage.marks?.() }, rows);
    this.changed.clear();
    this.bytesLeft = snapshot.step === 0 ? Math.max(bytes.length / 2, SMALL_BYTES) : this.bytesLeft - bytes.length;
    return { name: snapshotName(snapshot), step: snapshot.step, bytes };
  }

  reset(): void {
    this.current = undefined;
    this.changed.clear();
  }

  private *changes(unrecorded: LazyChanges): Generator<StateChange> {
    yield* unrecorded;
    for (const [table, rows] of this.changed) for (const [key, value] of rows) yield { table, key, value };
  }
}
