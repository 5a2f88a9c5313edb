import { z } from 'zod';
import { SEVERITIES } from '../../model/severity.js';
import { headlineOf, type Message, subjectIdOf } from './message.js';

/** One alert for one output, whether it still waits or was given up. */
export const deliverySchema = z.object({
  id: z.string().describe('OUTPUT/ALERT'),
  output: z.string(),
  alert: z.string().describe("The alert's id."),
  type: z.string().describe("The alert's type."),
  subject: z.string().describe('The id of the incident or health problem.'),
  severity: z.enum(SEVERITIES),
  title: z.string(),
});
export type Delivery = z.output<typeof deliverySchema>;

export function deliveryKey(output: string, id: string): string {
  return `${output}/${id}`;
}

export function describeDelivery(output: string, message: Message): Delivery {
  return {
    id: deliveryKey(output, message.id),
    output,
    alert: message.id,
    type: message.type,
    subject: subjectIdOf(message),
    severity: message.data.severity,
    title: headlineOf(message),
  };
}
