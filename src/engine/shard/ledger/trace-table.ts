import type { Trace } from '../../../../model/act.js';
import type { Actor } from '../../../../model/actor.js';
import type { Hash } from '../../../../model/hash.js';
import { NO_ROW, withRoom } from '../../../../model/hash-index.js';
import type { BoundedRows, Columns } from '../../state/bounded-rows.js';
import type { StateTables } from '../../state/tables.js';
import { MAX_TAKERS, newTrace, priorityOf, TRACE_PACKING, type TraceRow } from './trace-row.js';

const MAX_TRACES = 300_000;

/** The numbers of a flat row. `BYTES` is NaN where the log has no size. */
const [TIME, BYTES, IS_OPAQUE, NUMBERS] = [0, 1, 2, 3];
/** What a row points to. `WHOLE` is empty in a flat row, and is a text in one that is restored and not yet unpacked. */
const [WHOLE, AUTHOR, FOLDER, POINTERS] = [0, 1, 2, 3];

/**
 * The traces that stand, by key. Most are only ever written, picked up and replaced, and those lie flat in typed arrays.
 * One that is asked for with `get` becomes an object, and stays that same object.
 */
export class TraceTable implements Columns<TraceRow> {
  readonly rows: BoundedRows<TraceRow, Hash>;
  /** `MAX_TAKERS` slots for each flat row, up to the last that was picked up. The first free one is 0. */
  takers: Int32Array = new Int32Array(0);
  private numbers: Float64Array = new Float64Array(0);
  private readonly pointers: unknown[] = new Array(POINTERS).fill(undefined);

  constructor(tables: StateTables) {
    this.rows = tables.openRows('traces', MAX_TRACES, this, priorityOf);
  }

  has(key: Hash): boolean {
    return this.rows.find(key) !== NO_ROW;
  }

  get(key: Hash): TraceRow | undefined {
    const row = this.rows.find(key);
    return row === NO_ROW ? undefined : this.wholeAt(row);
  }

  /** Returns the trace that it replaces. */
  put(key: Hash, trace: TraceRow): Trace | undefined {
    const known = this.rows.find(key);
    const replaced = known === NO_ROW ? undefined : this.read(known);
    const row = this.rows.change(key);
    this.clearTakers(row);
    if (trace.unclaimed || trace.takers || trace.serial !== undefined) this.point(row, trace);
    else {
      this.point(row, undefined, trace.author, trace.folder);
      this.numbers = withRoom(this.numbers, (row + 1) * NUMBERS);
      this.numbers[row * NUMBERS + TIME] = trace.time;
      this.numbers[row * NUMBERS + BYTES] = trace.bytes ?? Number.NaN;
      this.numbers[row * NUMBERS + IS_OPAQUE] = trace.isOpaque ? 1 : 0;
    }
    return replaced;
  }

  /** Removes a trace and returns it. */
  take(key: Hash): TraceRow | undefined {
    const trace = this.get(key);
    this.rows.delete(key);
    return trace;
  }

  /** Where in `takers` a reader's hash is, or would go. Undefined if the row is not flat, or has no slot left. */
  slotOf(row: number, reader: number): number | undefined {
    if (!this.isFlat(row)) return undefined;
    this.takers = withRoom(this.takers, (row + 1) * MAX_TAKERS);
    for (let at = row * MAX_TAKERS; at < (row + 1) * MAX_TAKERS; at++) {
      const taker = this.takers[at];
      if (taker === 0 || taker === reader || taker === -reader) return at;
    }
    return undefined;
  }

  /** The row's own object, which is made if need be. */
  wholeAt(row: number): TraceRow {
    const whole = this.pointers[row * POINTERS + WHOLE];
    if (typeof whole === 'object') return whole as TraceRow;
    const trace = this.withTakers(row);
    this.point(row, trace);
    return trace;
  }

  /** Of a flat row, this is a copy without its takers. */
  read(row: number): TraceRow {
    const { pointers, numbers } = this;
    const whole = pointers[row * POINTERS + WHOLE];
    if (whole !== undefined) return typeof whole === 'string' ? TRACE_PACKING.unpack(whole) : (whole as TraceRow);
    const trace = newTrace(
      pointers[row * POINTERS + AUTHOR] as Actor,
      numbers[row * NUMBERS + TIME] as number,
      pointers[row * POINTERS + FOLDER] as string,
      numbers[row * NUMBERS + IS_OPAQUE] === 1,
    );
    const bytes = numbers[row * NUMBERS + BYTES];
    if (!Number.isNaN(bytes)) trace.bytes = bytes;
    return trace;
  }

  save(row: number): unknown {
    const whole = this.pointers[row * POINTERS + WHOLE];
    if (typeof whole === 'string') return whole;
    const trace = this.withTakers(row);
    return TRACE_PACKING.pack(trace) ?? trace;
  }

  restore(row: number, saved: unknown): void {
    this.point(row, saved);
  }

  clear(row: number): void {
    this.clearTakers(row);
    this.point(row, undefined);
  }

  private clearTakers(row: number): void {
    for (let at = row * MAX_TAKERS; this.isTaker(row, at); at++) this.takers[at] = 0;
  }

  private isTaker(row: number, slot: number): boolean {
    return slot < Math.min((row + 1) * MAX_TAKERS, this.takers.length) && this.takers[slot] !== 0;
  }

  private isFlat(row: number): boolean {
    return this.pointers[row * POINTERS + WHOLE] === undefined;
  }

  private point(row: number, whole: unknown, author?: Actor, folder?: string): void {
    this.pointers[row * POINTERS + WHOLE] = whole;
    this.pointers[row * POINTERS + AUTHOR] = author;
    this.pointers[row * POINTERS + FOLDER] = folder;
  }

  private withTakers(row: number): TraceRow {
    const trace = this.read(row);
    for (let at = row * MAX_TAKERS; this.isFlat(row) && this.isTaker(row, at); at++) {
      trace.takers ??= [];
      trace.takers.push(this.takers[at] as number);
    }
    return trace;
  }
}
