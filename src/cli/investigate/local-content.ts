import type { Content } from '../../../model/content.js';
import { UserError } from '../../../model/errors.js';
import type { Register } from '../../access/registration.js';
import { KeptContent } from '../../archive/kept-content.js';
import type { ArchivedIncident, History } from '../../archive/query/history.js';
import { openBlobStore } from '../../archive/write/archive.js';
import { loadAccessConfig, loadConfig } from '../../config/config.js';
import { gatherContent, idsOf } from '../../investigate/content/gather.js';
import { loggedEntries } from '../../investigate/content/logged-entries.js';
import type { HistoryFlags } from '../history/with-history.js';
import { createApiClient } from '../shared/api-client.js';

export interface ContentFlags extends HistoryFlags {
  unregistered?: boolean;
}

const WITHOUT_DAEMON =
  'With no daemon up, --unregistered fetches anyway, and spoor will later take this machine for a reader of the entries.';

function registerOf({ url, tokenFile, unregistered }: ContentFlags): Register {
  return async (registration) => {
    if (unregistered) return;
    try {
      if (!url) throw new UserError('set SPOOR_URL, or give --url, with a token that has the right "probe".');
      await createApiClient({ url, tokenFile }).post('/registrations', registration);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      throw new UserError(`cannot announce the fetch to the daemon: ${error.message}\n${WITHOUT_DAEMON}`);
    }
  };
}

/** An incident's content, from the archive that the config names and, for `fetch`, from the stores. It keeps nothing. */
export async function localContent(
  history: History,
  found: ArchivedIncident,
  flags: ContentFlags,
  purpose: 'show' | 'plan' | 'fetch',
): Promise<Content> {
  const config = (purpose === 'show' ? loadConfig : loadAccessConfig)(flags.config ?? '');
  const ids = idsOf(found.incident, (await history.verdicts()).incidents);
  const blobs = openBlobStore(config);
  return gatherContent({
    logged: await loggedEntries(history, { found }),
    kept: await new KeptContent(blobs).read(ids).finally(() => blobs.close()),
    accessOf: (store) => config.stores[store]?.access,
    retry: purpose === 'show' ? 'none' : 'all',
    register: purpose === 'fetch' ? registerOf(flags) : undefined,
  });
}
