import { z } from 'zod';
import { sizeSchema } from '../../archive/config.js';

const sizeUpTo = (mib: number): typeof sizeSchema =>
  sizeSchema.refine((bytes) => bytes > 0 && bytes <= mib * 2 ** 20, `expected more than 0 and at most ${mib}MiB`);

/** The keys of `access` that only a fetch of content reads. */
export const fetchShape = {
  content: z
    .strictObject({
      onAlert: z
        .boolean()
        .default(false)
        .describe("Have the daemon fetch and keep an incident's entries as soon as it alerts, and as it grows."),
      maxEntries: z.int().min(1).max(10_000).default(500).describe('The most entries to fetch for one incident.'),
      maxEntrySize: sizeUpTo(16).prefault('1MiB').describe('A larger entry is listed, and not kept.'),
      maxTotalSize: sizeUpTo(256).prefault('32MiB').describe('The most to keep for one incident.'),
    })
    .prefault({})
    .describe("How an incident's entries are fetched from this store."),
};
