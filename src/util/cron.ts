import { validate } from 'node-cron';
import { z } from 'zod';

export const cronSchema = z.string().refine(validate, 'expected a cron expression, such as "0 3 * * *"');
