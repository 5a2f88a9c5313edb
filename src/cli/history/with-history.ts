import { UserError } from '../../../model/errors.js';
import { HOUR_MS } from '../../../model/time.js';
import type { History, TimeWindow } from '../../archive/query/history.js';
import { openHistory, openSlice } from '../../archive/query/open-history.js';
import { type ApiClient, createApiClient } from '../shared/api-client.js';

/** Longer than a daemon lets a query run, so that there is time left to fetch a large bundle. */
const QUERY_TIMEOUT_MS = 6 * HOUR_MS;

/** The flags of every command that reads history. */
export interface HistoryFlags {
  config?: string;
  bundle?: string;
  url?: string;
  tokenFile?: string;
  from?: string;
  to?: string;
  json?: boolean;
}

/** The incident and the time window that a bundle was exported for. */
interface BundleScope {
  incident: string | undefined;
  window: TimeWindow;
}

/** The daemon that answers in place of a local archive: the one at the URL, unless a config or a bundle is given. */
export function daemonToAsk({ config, bundle, url, tokenFile }: HistoryFlags): ApiClient | undefined {
  if (config !== undefined || bundle !== undefined) return undefined;
  if (url) return createApiClient({ url, tokenFile }, { timeoutMs: QUERY_TIMEOUT_MS });
  throw new UserError("give the daemon's config with --config FILE, or set SPOOR_URL to ask the daemon itself");
}

/** Opens a daemon's archive or a bundle, passes it to `use`, and closes it. Throws a UserError if there is none. */
export async function withHistory<Result>(
  { config, bundle }: HistoryFlags,
  use: (history: History, bundled?: BundleScope) => Promise<Result>,
): Promise<Result> {
  // The config is loaded even with --bundle, because the bundle's findings may need its plugins.
  const loaded = config === undefined ? undefined : (await import('../../config/config.js')).loadConfig(config);
  if (bundle !== undefined) {
    const { withBundle } = await import('../../investigate/bundle/read.js');
    return withBundle(bundle, ({ sliceFolder, window, manifest }) =>
      use(openSlice(sliceFolder), { incident: manifest.incident, window }),
    );
  }
  if (!loaded) throw new UserError("give the daemon's config with --config FILE, or a bundle with --bundle FILE");
  const history = openHistory(loaded);
  try {
    if (await history.span()) return await use(history);
    throw new UserError(
      `the archive at ${history.location} is empty: spoor run fills it. For log files, use spoor scan.`,
    );
  } finally {
    await history.close();
  }
}
