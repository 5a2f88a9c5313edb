import { randomBytes } from 'node:crypto';
import { newRegistrationKeys } from '../registration.js';

/** The random strings of one probe. A canary is a harmless entry that the probe writes, looks for and deletes. */
export interface Canaries {
  keys: ReturnType<typeof newRegistrationKeys>;
  namePrefix: string;
  /** Goes into contents and properties but into no URL, so a page that echoes its URL is not taken for a canary. */
  mark: string;
}

export function newCanaries(): Canaries {
  const keys = newRegistrationKeys();
  return { keys, namePrefix: `spoor-canary-${keys.id}-`, mark: `harmless-${randomBytes(6).toString('hex')}` };
}

export function canaryContent({ mark }: Canaries): string {
  return `A canary from a probe by spoor. It is safe to delete.\n${mark}\n`;
}
