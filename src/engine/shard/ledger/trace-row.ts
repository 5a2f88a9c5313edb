import type { Trace } from '../../../../model/act.js';
import type { Actor, Certainty } from '../../../../model/actor.js';
import type { Event } from '../../../../model/event.js';
import type { Packing } from '../../../../model/state.js';

/** A trace's first readers are kept in its own row. */
export const MAX_TAKERS = 32;

export interface TraceRow extends Trace {
  /** The short hashes of the first actors to pick it up, negative for those that only listed it. */
  takers?: number[];
  /** Set once it has more readers than `takers` holds. The others are kept under this number. */
  serial?: number;
}

/** A full table keeps unclaimed traces longest, and drops those with hashes for names first. */
export const priorityOf = (trace: Trace): number => (trace.unclaimed ? 2 : Number(!trace.isOpaque));

/** Sets every field, so that all traces share one hidden class in V8 and the code that reads them stays fast. */
export function newTrace(author: Actor, time: number, folder: string, isOpaque: boolean, unclaimed?: Event): TraceRow {
  return {
    author,
    time,
    folder,
    isOpaque: isOpaque || undefined,
    bytes: undefined,
    unclaimed,
    takers: undefined,
    serial: undefined,
  };
}

/** The same trace in another folder. Those who have picked it up get no second handoff. */
export function movedTrace(old: TraceRow, folder: string): TraceRow {
  const trace = newTrace(old.author, old.time, folder, old.isOpaque === true, old.unclaimed);
  trace.bytes = old.bytes;
  trace.takers = old.takers?.slice();
  trace.serial = old.serial;
  return trace;
}

/**
 * Traces are most of a large state, and a replay touches few of them, so each is saved as one string: six fields, and
 * then its texts. The texts are untrusted, so they are delimited by their lengths.
 */
export const TRACE_PACKING: Packing<TraceRow> = {
  pack({ author, time, folder, isOpaque, bytes, unclaimed, takers, serial }) {
    if (unclaimed || serial !== undefined || author.run !== undefined) return undefined;
    const { id, address, namedBy } = author;
    // Only a run has `namedBy`, so it can stand in the certainty's place.
    const certainty = namedBy ?? author.certainty;
    const lengths = `${id.length} ${address?.length ?? ''}`;
    return `${time} ${isOpaque ? 1 : 0}${bytes ?? ''} ${takers?.join() ?? ''} ${certainty} ${lengths} ${id}${address ?? ''}${folder}`;
  },

  unpack(text) {
    let at = 0;
    const figure = (): string => {
      const start = at;
      at = text.indexOf(' ', start) + 1;
      return text.slice(start, at - 1);
    };
    const [time, opaque, takers, certainty] = [figure(), figure(), figure(), figure()];
    const [idChars, addressChars] = [figure(), figure()];
    const addressAt = at + Number(idChars);
    const folderAt = addressAt + Number(addressChars);
    const address = addressChars ? text.slice(addressAt, folderAt) : undefined;
    const id = text.slice(at, addressAt);
    const author: Actor =
      certainty === 'log' || certainty === 'client'
        ? { id, certainty: 'run', address, namedBy: certainty }
        : { id, certainty: certainty as Certainty, address };
    const trace = newTrace(author, Number(time), text.slice(folderAt), opaque.startsWith('1'));
    if (opaque.length > 1) trace.bytes = Number(opaque.slice(1));
    if (takers) trace.takers = JSON.parse(`[${takers}]`);
    return trace;
  },
};
