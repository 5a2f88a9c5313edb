import type { Table } from '../../../model/state.js';

/** Where each table's serial stood when a day began. A row with that serial or less has not changed since. */
export interface DayMark {
  day: number;
  serials: Record<string, number>;
}

/**
 * Dates rows without a time in any of them. Only days that a clock has stood on get a mark, so downtime, or a jump to a
 * wrong date, counts as one day however long it is.
 */
export class DayMarks {
  constructor(private readonly marks: Table<DayMark>) {}

  /** The highest serial of a table that any mark covers. */
  lastSerialOf(table: string): number {
    let last = 0;
    for (const { serials } of this.marks.values()) last = Math.max(last, serials[table] ?? 0);
    return last;
  }

  /** Marks today, and returns the newest mark that has `days` others after it. That one and those before it go. */
  begin(today: DayMark, days: number): DayMark | undefined {
    const all = [...this.marks.values()].sort((a, b) => a.day - b.day);
    // These were made by a wrong clock. Their rows fall to the next mark, and so live longer.
    for (const { day } of all) if (day > today.day) this.marks.delete(String(day));
    if (this.marks.get(String(today.day))) return undefined;
    this.marks.set(String(today.day), today);
    const earlier = all.filter(({ day }) => day < today.day);
    const expired = earlier.slice(0, Math.max(0, earlier.length + 1 - days));
    for (const { day } of expired) this.marks.delete(String(day));
    return expired.at(-1);
  }
}
