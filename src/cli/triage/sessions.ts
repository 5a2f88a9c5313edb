import { counted } from '../../../model/wording.js';
import type { SessionRecord } from '../../server/api/schemas/sessions.js';
import { createApiClient } from '../shared/api-client.js';
import { print } from '../shared/print.js';
import { formatMinute, type TriageFlags, writeTable } from './lists.js';

export async function listSessions(options: TriageFlags): Promise<void> {
  const sessions = await createApiClient(options).getAll<SessionRecord>('/sessions');
  const rows = sessions.map(({ name, rights, createdAt, expiresAt }) => [
    name,
    rights.join(', '),
    formatMinute(createdAt),
    formatMinute(expiresAt),
  ]);
  const titles = ['Name', 'Rights', 'Signed in (UTC)', 'Expires (UTC)'];
  print(options, sessions, (page) => writeTable(page, titles, rows, 'Nobody is signed in through OpenID Connect.'));
}

export async function endSessions(name: string, options: TriageFlags): Promise<void> {
  const answer = await createApiClient(options).delete<{ ended: string[] }>(`/sessions/${encodeURIComponent(name)}`);
  print(options, [answer], (page) => page.paragraph(`Ended ${counted(answer.ended.length, 'session')}.`));
}
