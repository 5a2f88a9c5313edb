import { z } from 'zod';
import { formatOptionsSchema } from '../../collectors/parsing/options.js';
import { settingsSchema, storeSettingsSchema } from '../../model/settings.js';
import { durationSchema } from '../../model/time.js';
import { accessSchema } from '../access/config.js';
import { kafkaSchema } from '../adapters/kafka/config.js';
import { redisSchema } from '../adapters/redis/config.js';
import { archiveShape } from '../archive/config.js';
import { checkDigest, digestSchema } from '../outputs/digest.js';
import { checkOutputs, outputsSchema } from '../outputs/outputs.js';
import { checkOidc } from '../server/api/auth/oidc/config.js';
import { apiShape } from '../server/api/config.js';
import { checkCustomDetectors, pluginsShape } from './plugins.js';
import {
  checkFormatOptions,
  checkKafkaSources,
  checkPushSources,
  controlSourceSchema,
  storeSourceSchema,
} from './sources.js';

/** Cross-key checks run only once each key is valid, so that one mistake gives one message. */
const ONCE_VALID = { when: ({ issues }: z.core.ParsePayload): boolean => issues.length === 0 };

const durationOrOff = z.union([durationSchema, z.literal('off')], { error: 'expected a duration such as 15m, or off' });

const healthSchema = z.strictObject({
  alerts: z.boolean().default(true).describe('If false, problems only show in the log and the status.'),
  silence: durationOrOff.prefault('1h').describe('How long a source may bring nothing.'),
  backlog: durationOrOff.prefault('5m').describe('How long a source may have more to read without catching up.'),
  rejectedShare: z
    .union([z.number().gt(0).max(1), z.literal('off')], { error: 'expected a share such as 0.2, or off' })
    .default(0.2)
    .describe("The share of a source's lines from which it counts as failing to parse."),
  grace: durationSchema.prefault('30s').describe('How long a failure, or its end, must last before it is told.'),
});

const storeSchema = z
  .strictObject({
    sources: z.array(storeSourceSchema).default([]).describe("Where the store's log comes from."),
    silence: durationOrOff
      .optional()
      .describe("How long this store's sources may bring nothing; by default health.silence."),
    access: accessSchema.optional().describe('How to reach the store. Without this, spoor never contacts it.'),
    ...formatOptionsSchema.shape,
    ...storeSettingsSchema.shape,
  })
  .superRefine(checkFormatOptions, ONCE_VALID);

function checkCluster({ kafka, redis }: { kafka?: object; redis?: object }, context: z.RefinementCtx): void {
  if (Boolean(kafka) === Boolean(redis)) return;
  const [has, lacks] = kafka ? ['kafka', 'redis'] : ['redis', 'kafka'];
  context.addIssue({ code: 'custom', path: [has], message: `a cluster needs "${lacks}" as well` });
}

export const configSchema = z
  .strictObject({
    dataDir: z.string().min(1).default('./data').describe('Where the daemon keeps its state and journal.'),
    ...apiShape,
    logLevel: z.enum(['debug', 'info', 'warn', 'error']).default('info').describe("Of the daemon's own log."),
    ...pluginsShape,
    ...settingsSchema.shape,
    stores: z.record(z.string().min(1), storeSchema).default({}).describe('The stores to watch, by name.'),
    control: z.array(controlSourceSchema).default([]).describe('Where control records come from.'),
    outputs: outputsSchema.default([]).describe('Where alerts go.'),
    health: healthSchema.prefault({}).describe('When a source or the control feed raises a health alert.'),
    digest: digestSchema
      .optional()
      .describe('Sends what has changed, on a schedule, to the outputs with route.digest.'),
    ...archiveShape,
    kafka: kafkaSchema.optional().describe('With "redis", runs as a cluster: Kafka carries the events.'),
    redis: redisSchema.optional().describe('With "kafka", runs as a cluster: Redis holds the state.'),
  })
  .superRefine(checkCustomDetectors, ONCE_VALID)
  .superRefine(checkPushSources, ONCE_VALID)
  .superRefine(checkKafkaSources, ONCE_VALID)
  .superRefine(checkOidc, ONCE_VALID)
  .superRefine(checkOutputs, ONCE_VALID)
  .superRefine(checkDigest, ONCE_VALID)
  .superRefine(checkCluster, ONCE_VALID);
