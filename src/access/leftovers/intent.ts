import { z } from 'zod';

/** What one probe or drill may have made in a store. It holds no credential. */
export const intentSchema = z.object({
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
export type Intent = z.output<typeof intentSchema>;

export type Release = () => Promise<void>;

/** Where intents outlive their process. Only the holder of an intent writes or deletes it. */
export interface IntentStore {
  ids(): Promise<string[]>;
  /** Undefined while another holds it. A hold ends with its process, however that ends. */
  hold(id: string): Promise<Release | undefined>;
  read(id: string): Promise<Intent | undefined>;
  /** Resolves once it is durable. */
  write(intent: Intent): Promise<void>;
  delete(id: string): Promise<void>;
}
