import { UserError } from '../../../model/errors.js';
import { type LeftoverReport, MAX_WAYS, type ProbeReport } from '../../../model/probe-report.js';
import type { Registration } from '../../../model/synthetic.js';
import { type ApiClient, RefusedError } from '../shared/api-client.js';
import { warn } from '../shared/warn.js';

const NO_LIVE_LOGS = 409;

const routeOf = (store: string, rest: string): string => `/stores/${encodeURIComponent(store)}/${rest}`;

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

  /** The prefixes of a store's surfaces, the most important first. */
  async inventory(store: string): Promise<string[] | undefined> {
    return (await this.ask((client) => client.get<{ places: string[] }>(routeOf(store, 'probes/places'))))?.places;
  }

  async report(store: string, { ways, leftBehind, gaps, failure }: ProbeReport): Promise<void> {
    const report = { ways: ways.slice(0, MAX_WAYS), leftBehind, gaps, failure };
    const refusal = await this.tell(routeOf(store, 'probes'), report);
    if (refusal) warn(`nothing was recorded for ${store}: ${refusal}.`);
    else if (ways.length > MAX_WAYS) warn(`only the first ${MAX_WAYS} ways of ${store} were recorded.`);
  }

  async reportLeftovers(store: string, report: LeftoverReport): Promise<void> {
    const failure = await this.tell(routeOf(store, 'leftovers'), report);
    if (failure && this.client) warn(`the leftovers of ${store} were not recorded: ${failure}.`);
  }

  /** Returns why the daemon did not take it, if so. The work is done by now, so a refusal must not hide its result. */
  private async tell(path: string, body: object): Promise<string | undefined> {
    try {
      await this.ask((client) => client.post(path, body));
      return this.absence;
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      return error.message;
    }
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
