import { isAudited } from '../../../model/control.js';
import { grantInWords } from '../../../model/grant.js';
import type { ControlEntry } from '../../../model/journal.js';
import type { TriageEntry } from '../../../model/triage.js';
import { controlEntryId, grantId } from '../ids.js';
import { subjectsOf } from './grant-subjects.js';

/** What the audit trail notes of a control record: one entry for each grant that it files or ends. */
export function auditEntriesOf({ record, author = 'feed' }: ControlEntry): TriageEntry[] {
  if (!isAudited(record)) return [];
  const { type, time } = record;
  const until = 'until' in record ? record.until : undefined;
  return subjectsOf(record).map((grant) => {
    const subject = grantId(grant);
    const id = controlEntryId(type, subject, time, until ?? '');
    const action = type === 'claim' && grant.run !== undefined ? 'run.claim' : type;
    return { kind: 'triage', id, time, author, action, subject, words: grantInWords(grant), until };
  });
}
