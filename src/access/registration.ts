import { randomBytes } from 'node:crypto';
import type { Registration } from '../../model/synthetic.js';

/** Tells a daemon of requests before they are sent. Resolves once the daemon cannot forget them. */
export type Register = (registration: Registration) => Promise<void>;

export function newRegistrationKeys(): Pick<Registration, 'id' | 'proof'> {
  return { id: randomBytes(6).toString('hex'), proof: randomBytes(8).toString('hex') };
}
