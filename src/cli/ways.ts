import type { KnownWay, WayChange } from '../../model/probe-report.js';
import { clientInWords, stateInWords } from '../../model/way-wording.js';
import { createApiClient } from './shared/api-client.js';
import { print } from './shared/print.js';
import { fetchUpToLimit, formatMinute, type TriageFlags, writeTable } from './triage/lists.js';

type WayFlags = TriageFlags & { prefix?: string; state?: string; changes?: boolean };

export async function listWays(store: string | undefined, flags: WayFlags): Promise<void> {
  const { prefix, state } = flags;
  if (flags.changes) return listChanges(store, flags);
  const ways = await fetchUpToLimit<KnownWay>(createApiClient(flags), '/ways', { store, prefix, state }, flags);
  const rows = ways.map((way) => [formatMinute(way.probedAt), stateInWords(way), ...cellsOf(way)]);
  const ifEmpty = 'No such result is known, which does not mean that no way is open. "spoor probe" finds out.';
  print(flags, ways, (page) => writeTable(page, ['Probed (UTC)', 'State', ...TITLES], rows, ifEmpty));
}

async function listChanges(store: string | undefined, flags: WayFlags): Promise<void> {
  const query = { store, prefix: flags.prefix };
  const changes = await fetchUpToLimit<WayChange>(createApiClient(flags), '/ways/changes', query, flags);
  const rows = changes.map((each) => [
    formatMinute(each.at),
    each.first ? 'open at first' : each.change,
    ...cellsOf(each),
  ]);
  const ifEmpty = 'No probe has found a way opened or closed.';
  print(flags, changes, (page) => writeTable(page, ['Found (UTC)', 'Change', ...TITLES], rows, ifEmpty));
}

const TITLES = ['Way', 'Client', 'Place'];

function cellsOf({ way, credential, store, prefix }: KnownWay | WayChange): string[] {
  return [way, clientInWords(credential), `${store}:${prefix}`];
}
