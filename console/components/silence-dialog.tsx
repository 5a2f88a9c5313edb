import type { ComponentChildren, VNode } from 'preact';
import type { SilenceMatch } from '../../model/triage.js';
import type { SilenceBody } from '../../src/server/api/schemas/triage.js';
import { mutate } from '../api.js';
import { Dialog } from './dialog.js';
import { Field, Form, type FormValues, NoteField, Options } from './form.js';

const LENGTHS = { '2h': '2 hours', '8h': '8 hours', '1d': '1 day', '7d': '7 days', '30d': '30 days' };

interface SilenceDialogProps {
  close(): void;
  matchOf(values: FormValues): SilenceMatch;
  /** The fields that say what is silenced. */
  children: ComponentChildren;
}

export function SilenceFields(): VNode {
  return (
    <>
      <Field label="For">
        <select name="for">
          <Options of={Object.entries(LENGTHS)} />
        </select>
      </Field>
      <NoteField label="Reason" isRequired />
    </>
  );
}

export function SilenceDialog({ close, matchOf, children }: SilenceDialogProps): VNode {
  const submit = (values: FormValues): Promise<void> => {
    const body: SilenceBody = { match: matchOf(values), reason: values.note ?? '', for: values.for };
    return mutate('POST', '/silences', body).then(close);
  };
  return (
    <Dialog title="Silence alerts" close={close}>
      <p class="quiet">
        Findings are still recorded and shown. Only their alerts are held back, until the silence ends.
      </p>
      <Form action="Silence" submit={submit}>
        {children}
        <SilenceFields />
      </Form>
    </Dialog>
  );
}
