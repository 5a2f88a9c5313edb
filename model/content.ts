import { z } from 'zod';
import { CONTENT_STATES, type ContentState } from './content-state.js';
import { isoTime } from './records.js';
import { keyOf } from './state.js';

export const contentEntrySchema = z
  .object({
    store: z.string(),
    path: z.string(),
    kind: z.enum(['file', 'directory', 'properties']),
    actor: z.string().describe('Who left it.'),
    writtenAt: isoTime,
    line: z.number().describe('The line of the log that shows the write.'),
    state: z.enum(Object.keys(CONTENT_STATES) as [ContentState]),
    detail: z.string().optional().describe("Why it has that state. It never quotes the store's answer."),
    fetchedAt: isoTime.optional(),
    bytes: z.int().nonnegative().optional(),
    sha256: z
      .string()
      .regex(/^[0-9a-f]{64}$/)
      .optional()
      .describe('Of the bytes as the store sent them.'),
  })
  .meta({ id: 'ContentEntry', description: 'One write of an incident, and what became of its content.' });
export type ContentEntry = z.output<typeof contentEntrySchema>;

export const contentListSchema = z.object({
  entries: z.array(contentEntrySchema).describe('Oldest first.'),
  gaps: z.array(z.string()).describe('Why the list may be incomplete.'),
});
export type ContentList = z.output<typeof contentListSchema>;

export const shownContentSchema = contentListSchema.extend({
  entries: z.array(
    contentEntrySchema.extend({
      text: z.string().optional().describe('Untrusted. Secrets are masked, and control characters are escaped.'),
      binary: z.boolean().optional().describe('It is no text, so `text` has only its printable parts.'),
      cut: z.boolean().optional().describe('`text` is only its start.'),
    }),
  ),
});
export type ShownContent = z.output<typeof shownContentSchema>;

/** Raw and untrusted, by SHA-256. */
export type Bodies = Map<string, Buffer>;

export interface Content extends ContentList {
  bodies: Bodies;
}

/** The same for every record of one write. A file that is written twice is two entries. */
export function entryKey({ store, path, kind, writtenAt, line }: ContentEntry): string {
  return keyOf(store, path, kind, writtenAt, line);
}
