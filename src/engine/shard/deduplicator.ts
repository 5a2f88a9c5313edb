import type { Origin } from '../../../model/journal.js';
import { keyOf, type Table, type Tables } from '../../../model/state.js';

const MAX_STREAMS = 100_000;
const MAX_DELIVERIES = 200_000;

/** Recognises a record that is delivered again, by its stream's high-water mark or its delivery id. */
export class Deduplicator {
  private readonly marks: Table<number>;
  private readonly deliveries: Table<1>;

  constructor(tables: Tables) {
    this.marks = tables.open('high-water-marks', MAX_STREAMS);
    this.deliveries = tables.open('deliveries', MAX_DELIVERIES);
    // No sender tries again after weeks. An old file can be read again at any time, so the marks do not age.
    this.deliveries.setAgeRule({});
  }

  /** True the first time that an origin is seen. Delivery ids are the sender's, so each store has its own. */
  admit(origin: Origin, store: string): boolean {
    if ('delivery' in origin) {
      const key = keyOf(store, origin.delivery);
      if (this.deliveries.get(key)) return false;
      this.deliveries.set(key, 1);
      return true;
    }
    if (origin.offset <= (this.marks.get(origin.stream) ?? -1)) return false;
    this.marks.set(origin.stream, origin.offset);
    return true;
  }
}
