import { z } from 'zod';
import { isoTime } from './records.js';

export const periodSchema = z
  .object({
    from: isoTime,
    to: isoTime.describe('Both ends are included.'),
    events: z.number(),
    gaps: z.array(z.string()).describe('What the record lacks of this period. Empty if it is wholly covered.'),
  })
  .meta({ id: 'Period' });
export type Period = z.output<typeof periodSchema>;
