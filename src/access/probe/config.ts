import { z } from 'zod';
import { asFolder } from '../../../model/path.js';
import { prefixPattern } from '../../../model/pattern.js';
import type { WayRecord } from '../../../model/way.js';
import { folderSchema } from '../folder-schema.js';

/** What `accept` and the reports call the client that has no credential. */
export const ANONYMOUS = 'anonymous';

const WAYS = ['file', 'directory', 'lock', 'property', 'copy', 'move', 'upload', 'tag'] as const;

const acceptanceSchema = z.strictObject({
  prefix: z
    .string()
    .max(1024)
    .startsWith('/', 'expected a folder as the log shows it, such as /cache/')
    .transform(asFolder)
    .describe('This folder and all below it. `*` is any text within one segment.'),
  ways: z.array(z.enum(WAYS)).min(1).optional().describe('Only these ways. By default all.'),
  credentials: z
    .array(z.string())
    .min(1)
    .optional()
    .describe('Only with these credentials, by name, or `anonymous`. By default with any, and with none.'),
  reason: z.string().max(1000).optional().describe('Why it may be open, for whoever reads the config.'),
});

/** The keys of `access` that only the probe reads. */
export const probeShape = {
  accept: z
    .array(z.preprocess((given) => (typeof given === 'string' ? { prefix: given } : given), acceptanceSchema))
    .max(1000)
    .default([])
    .describe('The ways that may be open. A folder alone accepts every way in it.'),
  discover: z
    .strictObject({
      inventory: z.boolean().default(false).describe("Also probe the surfaces in the daemon's inventory."),
      listing: z.array(folderSchema).max(100).default([]).describe('Also probe the folders that lie in these.'),
      depth: z.int().min(1).max(5).default(1).describe('How many levels of folders `listing` goes down.'),
      maxPlaces: z.int().min(1).max(1000).default(50).describe('The most places to add in these two ways.'),
    })
    .prefault({})
    .describe('Permission to probe places that `places` does not name. By default there is none.'),
};

interface AcceptConfig {
  accept: readonly z.output<typeof acceptanceSchema>[];
}

/** Whether the config allows this way to be open. */
export function isAccepted({ accept }: AcceptConfig, way: Pick<WayRecord, 'prefix' | 'way' | 'credential'>): boolean {
  return accept.some(
    ({ prefix, ways, credentials }) =>
      prefixPattern(prefix).covers(way.prefix) &&
      (ways?.some((name) => name === way.way) ?? true) &&
      (credentials?.includes(way.credential ?? ANONYMOUS) ?? true),
  );
}

export function hasPlacesToProbe(access: {
  places: string[];
  discover: z.output<typeof probeShape.discover>;
}): boolean {
  return access.places.length > 0 || access.discover.inventory || access.discover.listing.length > 0;
}

export function probeProblems(
  access: AcceptConfig & { credentials: Record<string, string> },
): { path: (string | number)[]; message: string }[] {
  const names = Object.keys(access.credentials);
  if (names.includes(ANONYMOUS)) {
    return [{ path: ['credentials', ANONYMOUS], message: 'this name stands for no credential; choose another' }];
  }
  const known = [ANONYMOUS, ...names];
  return access.accept.flatMap(({ credentials = [] }, index) =>
    credentials.every((name) => known.includes(name))
      ? []
      : [{ path: ['accept', index, 'credentials'], message: `expected some of: ${known.join(', ')}` }],
  );
}
