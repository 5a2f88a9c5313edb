import { messageOf, UserError } from '../../../model/errors.js';
import type { Registration } from '../../../model/synthetic.js';
import type { StoreProbeResult } from '../../access/probe/probe-store.js';
import { type ApiClient, RefusedError } from '../shared/api-client.js';
import { warn } from '../shared/warn.js';

const MAX_SURFACES = 2000;
const NO_LIVE_LOGS = 409;

/** The daemon as a command that probes sees it. One that is not there is done without, with a warning. */
export class ProbeDaemon {
  /** Why the daemon is not, or no longer, told of the probe. */
  private absence: string | undefined;
  private hasWarned = false;

  /** With `isOptional`, a daemon that refuses is done without too. Otherwise its refusal is thrown. */
  constructor(
    private readonly client: ApiClient | undefined,
    private readonly isOptional = false,
  ) {
    if (!client) this.absence = 'no daemon was given (SPOOR_URL and SPOOR_TOKEN)';
  }

  readonly register = async (registration: Registration): Promise<void> => {
    await this.ask((client) => client.post('/registrations', registration));
    if (this.absence === undefined || this.hasWarned) return;
    this.hasWarned = true;
    warn(`${this.absence}. A daemon that reads this store's log will take the probe's requests for those of a run.`);
  };

  /** The prefixes of a store's surfaces, the riskiest first. */
  async inventory(store: string): Promise<string[] | undefined> {
    const surfaces = await this.ask((client) =>
      client.getAll<{ prefix: string }>('/surfaces', { store }, MAX_SURFACES),
    );
    return surfaces?.map(({ prefix }) => prefix);
  }

  /** Returns whether the daemon has recorded the result, and warns if it has not. */
  async report(store: string, { ways, leftBehind, gaps }: StoreProbeResult): Promise<boolean> {
    try {
      await this.ask((client) =>
        client.post(`/stores/${encodeURIComponent(store)}/probes`, { ways, leftBehind, gaps }),
      );
      if (this.absence === undefined) return true;
      warn(`nothing was recorded for ${store}: no daemon took the result.`);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      warn(`nothing was recorded for ${store}: ${messageOf(error)}`);
    }
    return false;
  }

  private async ask<Result>(request: (client: ApiClient) => Promise<Result>): Promise<Result | undefined> {
    if (!this.client || this.absence !== undefined) return undefined;
    try {
      return await request(this.client);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      const isRefusal = error instanceof RefusedError && error.status !== NO_LIVE_LOGS;
      if (isRefusal && !this.isOptional) throw new UserError(`the daemon refused: ${error.message}`);
      this.absence = `the daemon was not told: ${error.message.replace(/\.$/, '')}`;
      return undefined;
    }
  }
}
