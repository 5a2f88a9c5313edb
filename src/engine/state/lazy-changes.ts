import type { StateChange } from '../../../model/state.js';

/** Changed rows that are packed only as they are read. Read them before the stage takes more input, or not at all. */
export interface LazyChanges extends Iterable<StateChange> {
  /** There are no more than this. */
  readonly length: number;
}

export function joinChanges(parts: readonly LazyChanges[]): LazyChanges {
  return {
    length: parts.reduce((sum, { length }) => sum + length, 0),
    *[Symbol.iterator]() {
      for (const part of parts) if (part.length > 0) yield* part;
    },
  };
}
