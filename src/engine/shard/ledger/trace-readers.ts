import type { Handoff } from '../../../../model/act.js';
import { type Actor, isSameActor } from '../../../../model/actor.js';
import { type Hash, hashText } from '../../../../model/hash.js';
import { NO_ROW } from '../../../../model/hash-index.js';
import { idHashOf } from '../../../../model/site.js';
import type { Table, Tables } from '../../../../model/state.js';
import type { Serials } from './serials.js';
import { MAX_TAKERS, type TraceRow } from './trace-row.js';
import type { TraceTable } from './trace-table.js';

/** Each reader that a trace has no room for is a row of one table that all traces share. */
const MAX_OVERFLOW_READERS = 250_000;

type How = Handoff['how'];

/** Tracks who has picked up each trace, so that an actor gets at most two handoffs of it: `exposed`, then `seen`. */
export class TraceReaders {
  private readonly overflow: Table<How, Hash>;

  constructor(
    tables: Tables,
    private readonly traces: TraceTable,
    private readonly serials: Serials,
  ) {
    this.overflow = tables.openByHash('later-takers', MAX_OVERFLOW_READERS, (how) => Number(how === 'seen'));
    this.overflow.setAgeRule({ isRenewedByReads: true });
  }

  /** Adds a handoff to `handoffs`, unless the reader wrote the trace or has already picked it up in this way. */
  pickUp(key: Hash | undefined, reader: Actor, how: How, handoffs: Handoff[]): void {
    const { traces } = this;
    const row = key === undefined ? NO_ROW : traces.rows.find(key);
    if (row === NO_ROW) return;
    // Read first, so that the processor waits for the trace and for its takers at the same time.
    const trace = traces.read(row);
    const hash = idHashOf(reader);
    const slot = traces.slotOf(row, hash);
    if (slot === undefined) {
      if (!this.handOff(traces.wholeAt(row), reader, how, handoffs)) return;
    } else {
      if (isSameActor(trace.author, reader) || !addIfNews(handoffs, trace, how, howOf(traces.takers[slot]))) return;
      traces.takers[slot] = takerOf(hash, how);
    }
    // Even if only its overflow changed, so that a trace that is still being picked up is not the next to be evicted.
    traces.rows.touch(row);
  }

  /** `pickUp` for a trace that the caller keeps. Returns whether it was handed off, and so has to be saved. */
  handOff(trace: TraceRow, reader: Actor, how: How, handoffs: Handoff[]): boolean {
    if (isSameActor(trace.author, reader)) return false;
    const takers = trace.takers ?? [];
    const hash = idHashOf(reader);
    let at = 0;
    while (at < takers.length && takers[at] !== hash && takers[at] !== -hash) at++;
    if (at < MAX_TAKERS) {
      if (!addIfNews(handoffs, trace, how, howOf(takers[at]))) return false;
      takers[at] = takerOf(hash, how);
      trace.takers = takers;
    } else {
      const key = hashText(reader.id, this.serialOf(trace));
      if (!addIfNews(handoffs, trace, how, this.overflow.get(key))) return false;
      this.overflow.set(key, how);
    }
    return true;
  }

  private serialOf(trace: TraceRow): Hash {
    trace.serial ??= this.serials.next();
    return hashText(String(trace.serial));
  }
}

function addIfNews(handoffs: Handoff[], trace: TraceRow, how: How, before: How | undefined): boolean {
  if (before === 'seen' || before === how) return false;
  handoffs.push({ trace, how, isFirst: before === undefined, isInherited: false });
  return true;
}

const takerOf = (hash: number, how: How): number => (how === 'seen' ? hash : -hash);

function howOf(taker = 0): How | undefined {
  if (taker === 0) return undefined;
  return taker > 0 ? 'seen' : 'exposed';
}
