import { toIso } from '../../../model/time.js';
import type { AuditRecord } from '../../../model/triage.js';
import { parseWindow } from '../../archive/query/window.js';
import { createApiClient } from '../shared/api-client.js';
import { print } from '../shared/print.js';
import { resolveIncidentId } from './incidents.js';
import { fetchUpToLimit, formatMinute, type TriageFlags, writeTable } from './lists.js';

type AuditFlags = TriageFlags & Partial<Record<'incident' | 'author' | 'action' | 'search' | 'from' | 'to', string>>;

export async function audit(options: AuditFlags): Promise<void> {
  const window = Object.fromEntries(Object.entries(parseWindow(options)).map(([end, time]) => [end, toIso(time)]));
  const api = createApiClient(options);
  const incident = options.incident === undefined ? undefined : await resolveIncidentId(api, options.incident);
  const entries = await fetchUpToLimit<AuditRecord>(
    api,
    '/audit',
    { ...window, incident, author: options.author, action: options.action, q: options.search },
    options,
  );
  const rows = entries.map(({ time, author, incident = '-', summary, note }) => [
    formatMinute(time),
    author,
    incident,
    note ? `${summary}: ${note}` : summary,
  ]);
  const titles = ['Time (UTC)', 'Author', 'Incident', 'Change'];
  print(options, entries, (page) => writeTable(page, titles, rows, 'No change matches.'));
}
