import { z } from 'zod';
import { DAY_MS, durationSchema, SECOND_MS } from '../../../model/time.js';

export const drillTimeoutSchema = durationSchema.refine(
  (ms) => ms >= SECOND_MS && ms <= DAY_MS,
  'expected at least 1s and at most 1d',
);

export const drillShape = {
  // A store's events may wait a minute behind a write that has no claim yet.
  drillTimeout: drillTimeoutSchema.prefault('90s').describe('How long a drill waits for its alert to arrive.'),
  drillPages: z.boolean().default(false).describe('Whether a scheduled drill pages people as a real incident would.'),
};
