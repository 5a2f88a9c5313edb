import { UserError } from '../../../model/errors.js';
import type { AccessConfig } from '../config.js';
import { newRegistrationKeys, type Register } from '../registration.js';
import type { Intent, IntentStore, Release } from './intent.js';

export interface StoreWork {
  store: string;
  access: AccessConfig;
  /** Tells the daemon. Left out if there is none. */
  register?: Register;
}

/**
 * Notes what one probe or drill is about to make, so that `sweep` can remove it after a kill. Give the work `register`
 * in place of the daemon's, also if there is no daemon. Call `settle` after each clean-up, and `close` in any case.
 */
export class IntentLog {
  private readonly intent: Intent;
  /** The registrations at the start of the intent that are known to have left something. */
  private settled = 0;
  private release: Release | undefined;

  constructor(
    private readonly intents: IntentStore,
    private readonly work: StoreWork,
  ) {
    const { store, access } = work;
    this.intent = { id: newRegistrationKeys().id, store, url: access.url, notedAt: Date.now(), registrations: [] };
  }

  readonly register: Register = async (registration) => {
    await this.work.register?.(registration);
    const paths = registration.paths.filter(({ changes }) => changes > 0).map(({ path }) => path);
    if (paths.length === 0) return;
    this.release ??= await this.intents.hold(this.intent.id);
    if (!this.release) throw new UserError('could not note the entries that were about to be made; try again.');
    this.intent.registrations.push({ id: registration.id, paths });
    await this.intents.write(this.intent);
  };

  /** All that was registered since the last call has been removed, except the entries with these paths or URLs. */
  readonly settle = (left: readonly string[]): void => {
    const { registrations } = this.intent;
    const recent = registrations.splice(this.settled);
    this.settled = registrations.push(...recent.filter(({ id }) => left.some((entry) => entry.includes(id))));
  };

  /** What is left, or was never settled, stays noted for the next sweep. */
  async close(): Promise<void> {
    const { intents, intent, release } = this;
    if (!release) return;
    this.release = undefined;
    const triedAt = this.settled === intent.registrations.length ? Date.now() : undefined;
    await (intent.registrations.length > 0 ? intents.write({ ...intent, triedAt }) : intents.delete(intent.id)).finally(
      release,
    );
  }
}
