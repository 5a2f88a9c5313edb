import { UserError } from '../../../model/errors.js';
import { matchesInWords } from '../../../model/silence-wording.js';
import { type ListedSilence, matchInWords, type SilenceRecord } from '../../../model/triage.js';
import { readableTime } from '../../util/text-page.js';
import { createApiClient } from '../shared/api-client.js';
import { print } from '../shared/print.js';
import { resolveIncidentId } from './incidents.js';
import { formatMinute, type TriageFlags, writeTable } from './lists.js';
import { sendOnce } from './send-once.js';

interface AddSilenceFlags
  extends TriageFlags,
    Partial<Record<'for' | 'until' | 'incident' | 'store' | 'prefix' | 'detector', string>> {
  reason: string;
}

export async function listSilences(options: TriageFlags & { all?: boolean }): Promise<void> {
  const silences = await createApiClient(options).getAll<ListedSilence>('/silences', {
    active: options.all ? undefined : true,
  });
  const rows = silences.map(({ id, match, until, endedAt, author, reason, matches }) => [
    id,
    endedAt ? `ended ${formatMinute(endedAt)}` : formatMinute(until),
    author,
    matchInWords(match),
    matches ? matchesInWords(matches) : '-',
    reason,
  ]);
  const titles = ['Id', 'Until (UTC)', 'Author', 'Covers', 'Matches', 'Reason'];
  print(options, silences, (page) => writeTable(page, titles, rows, 'No silence is in force.'));
}

export async function addSilence(options: AddSilenceFlags): Promise<void> {
  const { reason, for: length, until, store, prefix, detector } = options;
  if ((length === undefined) === (until === undefined)) throw new UserError('give either --for or --until.');
  const api = createApiClient(options);
  const incident = options.incident === undefined ? undefined : await resolveIncidentId(api, options.incident);
  const match = { incident, store, prefix, detector };
  const silence = await sendOnce<ListedSilence>(options, '/silences', { match, reason, until, for: length });
  print(options, [silence], (page) => {
    page.paragraph(`${silence.id} silences ${matchInWords(silence.match)} until ${readableTime(silence.until)}.`);
    if (silence.matches) page.paragraph(`It matches ${matchesInWords(silence.matches)}.`);
  });
}

export async function endSilence(id: string, options: TriageFlags): Promise<void> {
  const silence = await createApiClient(options).delete<SilenceRecord>(`/silences/${encodeURIComponent(id)}`);
  print(options, [silence], (page) => page.paragraph(`${silence.id} has ended.`));
}
