import { UserError } from '../../../model/errors.js';
import type { History } from '../../archive/query/history.js';
import type { PeriodRequest } from '../../archive/query/period/read-period.js';
import { type ScanFlags, scanWithProgress } from '../scan-with-progress.js';
import { type ApiClient, hasToken } from '../shared/api-client.js';
import { daemonToAsk, type HistoryFlags, withHistory } from './with-history.js';

/** What the config says of the stores, for a comparison that is made without the daemon. */
type ConfigFacts = Pick<PeriodRequest, 'now' | 'silenceLimits'> & { probed?: string[] };

/** Passes `use` the record of these log files, or with none the archive of the config's daemon. */
export async function withRecord<Result>(
  logs: string[],
  flags: ScanFlags & HistoryFlags,
  use: (history: History, facts: ConfigFacts) => Promise<Result>,
): Promise<Result> {
  const { loadConfig, silenceLimitsOf } = await import('../../config/config.js');
  const config = flags.config === undefined ? undefined : loadConfig(flags.config);
  const silenceLimits = config && silenceLimitsOf(config);
  if (logs.length === 0) {
    const probed = Object.entries(config?.stores ?? {}).flatMap(([name, { access }]) =>
      access?.schedule.probe ? name : [],
    );
    return withHistory(flags, (history) => use(history, { now: Date.now(), silenceLimits, probed }));
  }
  const { history, result } = await scanWithProgress(logs, { ...flags, serve: true });
  // The config may have stores that these files are not about.
  const limits = result.stores.map(({ store }) => [store, silenceLimits?.[store]]);
  return use(history as History, { silenceLimits: Object.fromEntries(limits) });
}

/** The daemon to ask, unless there are log files or a config to read. */
export function daemonFor(logs: string[], flags: ScanFlags & HistoryFlags): ApiClient | undefined {
  if (logs.length > 0) return undefined;
  if (flags.control || flags.fleet) throw new UserError('--control and --fleet need logs to scan.');
  if (flags.config === undefined && !hasToken(flags))
    throw new UserError("name the logs to scan, give the daemon's config with --config, or set SPOOR_TOKEN to ask it.");
  return daemonToAsk(flags);
}
