import { z } from 'zod';
import { deliverySchema, describeDelivery } from './delivery.js';
import type { Message } from './message.js';

export const PENDING_TABLE = 'outbox';

export interface PendingRow {
  output: string;
  message: Message;
}

export const pendingDeliverySchema = deliverySchema.extend({
  raisedAt: z.string().describe("The alert's timestamp."),
  reason: z.string().optional().describe("Why its output's last attempt failed, until one succeeds."),
});
export type PendingDelivery = z.output<typeof pendingDeliverySchema>;

export function describePending({ output, message }: PendingRow): PendingDelivery {
  return { ...describeDelivery(output, message), raisedAt: message.timestamp };
}
