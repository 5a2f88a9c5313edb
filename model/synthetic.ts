import { z } from 'zod';
import { HOUR_MS } from './time.js';

const MAX_REGISTERED_PATHS = 1000;

/** A registration's id stands in the names of the entries that it makes, such as `spoor-canary-ID-file`. */
const ID_IN_NAME = /spoor-[a-z]+-([0-9a-f]{12})/;
const AGENT = /spoor-[a-z]+\/([0-9a-f]{12})\.([0-9a-f]{16})/;

/** Announces requests that spoor itself is about to send to a store, so that they are not taken for a run's. */
export const registrationSchema = z
  .strictObject({
    id: z
      .string()
      .regex(/^[0-9a-f]{12}$/)
      .describe('Random. It stands in the name of each entry that the requests make.'),
    proof: z
      .string()
      .regex(/^[0-9a-f]{16}$/)
      .describe('Random. It is sent only in the User-Agent header, where no other client of the store can see it.'),
    store: z.string().min(1).max(1024).describe('The store that gets the requests.'),
    purpose: z.enum(['probe', 'drill', 'fetch']).describe('What the requests are for.'),
    durationMs: z.int().min(1).max(HOUR_MS).describe('The longest time from the first request to the last.'),
    paths: z
      .array(
        z.strictObject({
          path: z.string().startsWith('/').max(4096).describe("As the store's log will show it."),
          changes: z.int().min(0).max(100).describe('How many events may write, alter, move or delete it.'),
        }),
      )
      .min(1)
      .max(MAX_REGISTERED_PATHS)
      .describe('Every path that the requests touch.'),
    drill: z
      .strictObject({
        folder: z.string().startsWith('/').endsWith('/').max(1025).describe("The folder of the drill's board."),
        page: z.boolean().describe('Whether its alert pages people as a real one would.'),
      })
      .optional()
      .describe('Only for a drill, whose board is judged as that of made-up actors.'),
  })
  .meta({ id: 'Registration', description: 'Requests that spoor itself is about to send to a store.' });
export type Registration = z.output<typeof registrationSchema>;

/** The User-Agent header of a registration's requests. */
export function agentOf({ purpose, id, proof }: Pick<Registration, 'purpose' | 'id' | 'proof'>): string {
  return `spoor-${purpose}/${id}.${proof}`;
}

/** What a logged agent claims. Anyone can claim anything, so compare it with the registration. */
export function claimOfAgent(agent: string | undefined): Pick<Registration, 'id' | 'proof'> | undefined {
  const [, id, proof] = (agent?.includes('spoor-') && AGENT.exec(agent)) || [];
  return id && proof ? { id, proof } : undefined;
}

export function registrationIdIn(path: string): string | undefined {
  return path.includes('spoor-') ? ID_IN_NAME.exec(path)?.[1] : undefined;
}
