import { z } from 'zod';
import { s3SourceSchema } from '../../collectors/sources/s3/config.js';
import { durationSchema } from '../../model/time.js';

const SIZE = /^(\d+(?:\.\d+)?) ?([kKMGT])(i?)B$/;
const SIZE_ERROR = 'expected a size with its unit, such as 500MB or 10GiB';

/** A size such as `10GiB`, parsed to a number of bytes. */
export const sizeSchema = z
  .string({ error: SIZE_ERROR })
  .regex(SIZE, SIZE_ERROR)
  .transform((text) => {
    const [, amount, prefix = '', binary] = SIZE.exec(text) ?? [];
    return Math.round(Number(amount) * (binary ? 1024 : 1000) ** ('KMGT'.indexOf(prefix.toUpperCase()) + 1));
  });

const { s3, region, endpoint, accessKeyId, secretAccessKey } = s3SourceSchema.shape;

const bucketSchema = z
  .strictObject({
    s3: s3.describe('The bucket and key prefix. Each daemon or cluster needs a prefix of its own.'),
    region,
    endpoint,
    accessKeyId,
    secretAccessKey,
  })
  .refine((config) => !config.accessKeyId === !config.secretAccessKey, {
    error: 'needs both "accessKeyId" and "secretAccessKey", or neither',
  });

const retentionSchema = z.strictObject({
  age: durationSchema.prefault('30d').describe('How long the archive keeps a record, from when it was written.'),
  size: sizeSchema.prefault('10GiB').describe('The most that the archive may hold; its oldest part goes first.'),
  citedSize: sizeSchema
    .prefault('10GiB')
    .describe('How much more it may hold in order to keep the windows that incidents cite.'),
  contentSize: sizeSchema.prefault('1GiB').describe("How much it may hold of the content of incidents' entries."),
});

const queriesSchema = z.strictObject({
  processes: z.int().min(1).max(64).default(2).describe('How many queries run at once, each in a process of its own.'),
  memory: sizeSchema
    .refine((bytes) => bytes >= 64 * 2 ** 20, 'expected at least 64MiB')
    .prefault('1GiB')
    .describe("The limit of each such process's heap. A query that needs more fails."),
});

export const archiveShape = {
  archive: bucketSchema.optional().describe('A bucket for the archive. By default it is kept in dataDir.'),
  retention: retentionSchema.prefault({}).describe('How much the archive keeps.'),
  queries: queriesSchema
    .prefault({})
    .describe("Limits on the API's queries of the archive, such as timelines, event searches, traces and exports."),
};

/** The keys of spoor's config that say where the archive is kept and how much it keeps. */
export type ArchiveConfig = z.output<z.ZodObject<typeof archiveShape>> & { dataDir: string; kafka?: object };
