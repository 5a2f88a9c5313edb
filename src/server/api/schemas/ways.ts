import { z } from 'zod';
import { asFolder } from '../../../../model/path.js';
import { timeSchema } from '../../../../model/time.js';
import { wayRecordSchema } from '../../../../model/way.js';
import { listFilter, pageQuerySchema } from './common.js';

const placeQuerySchema = pageQuerySchema.extend({
  store: z.string().optional().describe('Only those of this store.'),
  prefix: z.string().transform(asFolder).optional().describe('Only those at exactly this place.'),
});

export const wayQuerySchema = placeQuerySchema.extend({
  state: listFilter(wayRecordSchema.shape.state).describe('Only those in one of these states.'),
});

export const wayChangeQuerySchema = placeQuerySchema.extend({
  from: timeSchema.optional().describe('Only those found at or after this ISO 8601 time.'),
  to: timeSchema.optional().describe('Only those found before this ISO 8601 time.'),
});
