import { type GrantType, grantInWords } from '../../../model/grant.js';
import type { GrantRecord } from '../../../model/grant-schema.js';
import { createApiClient } from '../shared/api-client.js';
import { print } from '../shared/print.js';
import { fetchUpToLimit, formatMinute, type TriageFlags, writeTable } from './lists.js';

type GrantFlags = TriageFlags & Partial<Record<'store' | 'prefix' | 'incident' | 'search', string>>;

export async function listGrants(type: GrantType, options: GrantFlags): Promise<void> {
  const { store, prefix, incident, search: q } = options;
  const query = { store, prefix, incident, q };
  const grants = await fetchUpToLimit<GrantRecord>(createApiClient(options), `/${type}s`, query, options);
  const rows = grants.map((grant) => [
    grant.id,
    grant.author ?? 'not recorded',
    grant.since ? formatMinute(grant.since) : '-',
    grant.until ? formatMinute(grant.until) : 'no end',
    grantInWords(grant),
  ]);
  const titles = ['Id', 'Author', 'Since (UTC)', 'Until (UTC)', type === 'stop' ? 'Stopped' : 'Place and holder'];
  const isFiltered = Object.values(query).some((value) => value !== undefined);
  print(options, grants, (page) =>
    writeTable(page, titles, rows, `No ${type} ${isFiltered ? 'matches' : 'is in force'}.`),
  );
}

export async function endGrant(type: GrantType, id: string, options: TriageFlags): Promise<void> {
  const grant = await createApiClient(options).delete<GrantRecord>(`/${type}s/${encodeURIComponent(id)}`);
  print(options, [grant], (page) => page.paragraph(`The ${type} of ${grantInWords(grant)} has ended.`));
}
