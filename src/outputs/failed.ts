import { z } from 'zod';
import type { StateRow } from '../../model/state.js';
import { deliveryKey, deliverySchema, describeDelivery } from './delivery.js';
import { type Message, priorityOf } from './message.js';
import { SavedMap } from './saved-map.js';

export const FAILED_TABLE = 'outbox-failed';
export const MAX_FAILED = 1000;

export interface FailedRow {
  output: string;
  order: number;
  message: Message;
  reason: string;
  failedAt: string;
}

export const failedDeliverySchema = deliverySchema.extend({
  reason: z.string().describe('Why it was given up.'),
  failedAt: z.string(),
});
export type FailedDelivery = z.output<typeof failedDeliverySchema>;

export const resendResultSchema = z.object({
  queued: z.array(z.string()).describe('These are being sent again.'),
  superseded: z.array(z.string()).describe('These were discarded: they would undo a newer alert at the receiver.'),
  noOutput: z.array(z.string()).describe('These are kept: no output has their name now.'),
  unknown: z.array(z.string()).describe('These ids match no failed delivery.'),
});
export type ResendResult = z.output<typeof resendResultSchema>;

/** Each id is `OUTPUT/ALERT` for one failed delivery, or an alert's id for all of that alert's failed deliveries. */
export type FailedSelection = readonly string[] | 'all';

export function loadFailures(saved: StateRow[]): SavedMap<FailedRow> {
  return new SavedMap(FAILED_TABLE, saved, MAX_FAILED, ({ message }) => priorityOf(message));
}

/** Lists the failed deliveries in the daemon's saved rows, newest first. */
export function failedDeliveriesIn(saved: StateRow[]): FailedDelivery[] {
  return describeFailures(loadFailures(saved));
}

export function describeFailures(failures: SavedMap<FailedRow>): FailedDelivery[] {
  return failures
    .values()
    .reverse()
    .map(({ output, message, reason, failedAt }) => ({ ...describeDelivery(output, message), reason, failedAt }));
}

/** The selected rows, oldest first, and the ids that matched nothing. */
export function selectFailures(
  failures: SavedMap<FailedRow>,
  selection: FailedSelection,
): { rows: FailedRow[]; unknown: string[] } {
  if (selection === 'all') return { rows: failures.values(), unknown: [] };
  const idsOf = ({ output, message }: FailedRow): string[] => [deliveryKey(output, message.id), message.id];
  const wanted = new Set(selection);
  const rows = failures.values().filter((row) => idsOf(row).some((id) => wanted.has(id)));
  const found = new Set(rows.flatMap(idsOf));
  return { rows, unknown: [...wanted].filter((id) => !found.has(id)) };
}
