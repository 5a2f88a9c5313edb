import type { ControlRecord } from '../../../../model/control.js';
import type { FeedWarning } from '../../../../model/feed-warning.js';
import type { JournalEntry } from '../../../../model/journal.js';
import { formatSpan } from '../../../../model/wording.js';

/** Tells what is wrong with control records that have just become durable, in sentences for their sender. */
export type RecordChecker = (records: ControlRecord[]) => Promise<string[]>;

/** Tells the sender of the first of these records that is dated in the future. */
export function futureWarnings(entries: readonly JournalEntry[]): string[] {
  const [ahead] = entries.flatMap((entry) => (entry.kind === 'control' && entry.ahead) || []);
  if (!ahead) return [];
  const effect = ahead.isRedated ? 'It takes effect now' : 'It takes effect only at that time';
  return [`A record is dated ${formatSpan(ahead.byMs)} ahead. ${effect}. Check the sender's clock and time zone.`];
}

/** The warnings that are about a name in one of these records. */
export function warningsAbout(records: readonly ControlRecord[], warnings: readonly FeedWarning[]): string[] {
  const isAbout = (record: ControlRecord, { kind, subject }: FeedWarning): boolean =>
    (kind === 'unknown-store' && 'store' in record && record.store === subject) ||
    (kind === 'unknown-run' && 'run' in record && record.run === subject) ||
    (kind === 'unknown-group' && record.type === 'stop' && record.group === subject);
  return warnings.filter((warning) => records.some((record) => isAbout(record, warning))).map(({ summary }) => summary);
}
