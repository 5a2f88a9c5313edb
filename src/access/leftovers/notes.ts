import { z } from 'zod';

/** What one probe or drill may have made in a store. It holds no credential. */
export const noteSchema = z.object({
  id: z.string().regex(/^[0-9a-f]{12}$/),
  store: z.string(),
  /** The store's `access.url` at the time. */
  url: z.string(),
  notedAt: z.number(),
  /** When it was last tried to remove the entries. */
  triedAt: z.number().optional(),
  /** For each registration, the paths that it may change, as the log shows them. */
  registrations: z.array(z.object({ id: z.string().regex(/^[0-9a-f]{12}$/), paths: z.array(z.string()) })),
});
export type Note = z.output<typeof noteSchema>;

export type Release = () => Promise<void>;

/** Where notes outlive their process. Only the holder of a note writes or deletes it. */
export interface NoteStore {
  ids(): Promise<string[]>;
  /** Undefined while another holds it. A hold ends with its process, however that ends. */
  hold(id: string): Promise<Release | undefined>;
  read(id: string): Promise<Note | undefined>;
  /** Resolves once it is durable. */
  write(note: Note): Promise<void>;
  delete(id: string): Promise<void>;
}
