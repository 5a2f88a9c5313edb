import type { VNode } from 'preact';
import { bulkParts } from '../../model/bulk.js';
import { counted } from '../../model/wording.js';
import type { BulkAction, BulkAnswer, BulkResult } from '../../src/server/api/schemas/bulk.js';
import type { IncidentRef } from '../../src/server/api/schemas/incidents.js';
import { mutate } from '../api.js';
import { AssigneeField } from '../components/assignee-field.js';
import { Dialog } from '../components/dialog.js';
import { Form, type FormValues, NoteField } from '../components/form.js';
import { SilenceFields } from '../components/silence-dialog.js';

interface Wording {
  button: string;
  key: string;
  /** The submit button's label, if it is not `button`. */
  submit?: string;
  about: string;
}

export const BULK_ACTIONS: Record<BulkAction, Wording> = {
  acknowledge: { button: 'Acknowledge', key: 'a', about: 'Someone is working on them.' },
  resolve: { button: 'Resolve', key: 'r', about: 'They were real, and have been dealt with.' },
  reopen: { button: 'Reopen', key: 'o', about: 'Each one that had alerted sends its alert again.' },
  benign: { button: 'Benign', key: 'b', submit: 'Mark as benign', about: 'They are harmless. No sanction is filed.' },
  assign: { button: 'Assign', key: 'i', about: 'This replaces whoever has them now.' },
  silence: { button: 'Silence', key: 's', about: 'Their alerts are held back until the silences end.' },
};

function fieldsOf(action: BulkAction, { note, assignee, for: length }: FormValues): object {
  if (action === 'silence') return { reason: note, for: length };
  return action === 'assign' ? { note, assignee: assignee ?? null } : { note };
}

interface BulkDialogProps {
  action: BulkAction;
  refs: IncidentRef[];
  close(): void;
  done(results: BulkResult[]): void;
}

export function BulkDialog({ action, refs, close, done }: BulkDialogProps): VNode {
  const { button, submit: label = button, about } = BULK_ACTIONS[action];
  const submit = async (values: FormValues): Promise<void> => {
    const results: BulkResult[] = [];
    for (const incidents of bulkParts(refs)) {
      const answer = await mutate<BulkAnswer>('POST', `/bulk/${action}`, { ...fieldsOf(action, values), incidents });
      results.push(...answer.results);
    }
    done(results);
  };
  return (
    <Dialog title={`${label}: ${counted(refs.length, 'incident')}`} close={close}>
      <p class="quiet">{about} Any that has changed since you selected it is left as it is.</p>
      <Form action={label} submit={submit}>
        {action === 'assign' && <AssigneeField />}
        {action === 'silence' ? <SilenceFields /> : <NoteField label="One note for all" />}
      </Form>
    </Dialog>
  );
}
