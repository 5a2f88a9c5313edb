import { type GrantType, grantInWords } from '../../../model/grant.js';
import type { GrantRecord } from '../../../model/grant-schema.js';
import type { IncidentRecord } from '../../../model/records.js';
import type { TextPage } from '../../util/text-page.js';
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

/** The sanctions in force that were filed by marking this incident as benign. */
export async function sanctionsFiledFrom(
  { id, mergedInto }: IncidentRecord,
  options: TriageFlags,
): Promise<GrantRecord[]> {
  const sanctions = await createApiClient(options).getAll<GrantRecord>('/sanctions', { incident: id });
  return sanctions.filter(({ incident }) => incident === (mergedInto ?? id));
}

export function writeOfferToEnd(page: TextPage, sanctions: readonly GrantRecord[]): void {
  if (sanctions.length === 0) return;
  page.field('Still sanctioned', sanctions.map(grantInWords));
  page.paragraph('spoor stays blind there. To end that:');
  for (const { id } of sanctions) page.verbatim(`  spoor sanctions end ${id}`);
}
