import type { Handoff } from '../../../../model/act.js';
import { type Actor, isSameActor } from '../../../../model/actor.js';
import { type Hash, hashText, shortHash } from '../../../../model/hash.js';
import type { Table, Tables } from '../../../../model/state.js';
import type { Serials } from './serials.js';
import type { TraceRow } from './trace-row.js';

/** A trace's first readers are kept in its own row, as `takers`. */
const MAX_INLINE_READERS = 32;
/** Each later reader is a row of one table that all traces share. */
const MAX_OVERFLOW_READERS = 250_000;

type How = Handoff['how'];

/** Tracks who has picked up each trace, so that an actor gets at most two handoffs of it: `exposed`, then `seen`. */
export class TraceReaders {
  private readonly overflow: Table<How, Hash>;

  constructor(
    tables: Tables,
    private readonly traces: Table<TraceRow, Hash>,
    private readonly serials: Serials,
  ) {
    this.overflow = tables.openByHash('later-takers', MAX_OVERFLOW_READERS, (how) => Number(how === 'seen'));
    this.overflow.setAgeRule({ isRenewedByReads: true });
  }

  /** Adds a handoff to `handoffs`, unless the reader wrote the trace or has already picked it up in this way. */
  pickUp(key: Hash | undefined, reader: Actor, how: How, handoffs: Handoff[]): void {
    if (key === undefined) return;
    const trace = this.traces.get(key);
    // Set even if unchanged, so that a trace that is still being picked up is not the next to be evicted.
    if (trace && this.handOff(trace, reader, how, handoffs)) this.traces.set(key, trace);
  }

  /** `pickUp` for a trace that the caller keeps. Returns whether it was handed off, and so has to be saved. */
  handOff(trace: TraceRow, reader: Actor, how: How, handoffs: Handoff[]): boolean {
    if (isSameActor(trace.author, reader)) return false;
    const takers = trace.takers ?? [];
    const hash = shortHash(reader.id);
    let at = takers.length - 1;
    while (at >= 0 && takers[at] !== hash && takers[at] !== -hash) at--;
    const isOwn = at >= 0 || takers.length < MAX_INLINE_READERS;
    const laterKey = isOwn ? 0 : hashText(reader.id, this.serialOf(trace));
    const before = at >= 0 ? howOf(takers[at]) : isOwn ? undefined : this.overflow.get(laterKey);
    if (before === 'seen' || before === how) return false;
    if (isOwn) {
      takers[at >= 0 ? at : takers.length] = how === 'seen' ? hash : -hash;
      trace.takers = takers;
    } else this.overflow.set(laterKey, how);
    handoffs.push({ trace, how, isFirst: before === undefined, isInherited: false });
    return true;
  }

  private serialOf(trace: TraceRow): Hash {
    trace.serial ??= this.serials.next();
    return hashText(String(trace.serial));
  }
}

function howOf(taker = 0): How {
  return taker > 0 ? 'seen' : 'exposed';
}
