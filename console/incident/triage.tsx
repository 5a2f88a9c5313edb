import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { holderInWords } from '../../model/grant.js';
import { escapePattern } from '../../model/pattern.js';
import type { SilenceMatch } from '../../model/triage.js';
import { counted } from '../../model/wording.js';
import type { IncidentDetail } from '../../src/server/api/schemas/incidents.js';
import { mutate, useRight } from '../api.js';
import { AssigneeField } from '../components/assignee-field.js';
import { AuditList } from '../components/audit-list.js';
import { Card } from '../components/card.js';
import { Dialog } from '../components/dialog.js';
import { Field, Form, NoteField, Options, useMutation } from '../components/form.js';
import { SilenceDialog } from '../components/silence-dialog.js';
import { UntrustedText } from '../components/text.js';
import { placeName } from '../format.js';
import { useKeys } from '../hooks.js';
import { encodeId } from '../route.js';
import { CaseForm, changeCase } from './case-change.js';

const SANCTION_DAYS = [90, 30, 7, 1];

interface DialogProps {
  incident: IncidentDetail;
  close(): void;
}

function AssignDialog({ incident, close }: DialogProps): VNode {
  return (
    <Dialog title="Assign" close={close}>
      <CaseForm
        incident={incident}
        action="Assign"
        submit={(seen, { assignee = null }) => changeCase(seen, 'assign', { assignee }).then(close)}
      >
        <AssigneeField assignee={incident.assignee} />
      </CaseForm>
    </Dialog>
  );
}

function ResolveDialog({ incident, close }: DialogProps): VNode {
  return (
    <Dialog title="Resolve" close={close}>
      <p class="quiet">It was real, and it has been dealt with. If the board comes back, it alerts again.</p>
      <CaseForm
        incident={incident}
        action="Resolve"
        submit={(seen, { note }) => changeCase(seen, 'resolve', { note }).then(close)}
      >
        <NoteField label="What was done" />
      </CaseForm>
    </Dialog>
  );
}

function BenignDialog({ incident, close }: DialogProps): VNode {
  const maySanction = useRight('control');
  // The offer is frozen when the dialog opens, so that a poll cannot change what the analyst read and ticked.
  const [offered] = useState(incident.offeredSanctions);
  return (
    <Dialog title="Mark as benign" close={close}>
      <p class="quiet">This activity is intended or harmless.</p>
      <CaseForm
        incident={incident}
        action="Mark as benign"
        submit={(seen, { note, days, ...ticked }) => {
          const sanctions = offered.filter((_, index) => ticked[index]);
          const filed = sanctions.length > 0 && { sanctions, for: `${days}d` };
          return changeCase(seen, 'benign', { note, ...filed }).then(close);
        }}
      >
        <NoteField label="Why it is benign" />
        {offered.length > 0 && (
          <fieldset disabled={!maySanction}>
            <legend>Sanction it, so that it raises no more findings</legend>
            {offered.map((sanction, index) => (
              <label key={index}>
                <input type="checkbox" name={String(index)} />
                <span>
                  Allow {holderInWords(sanction)} to coordinate in <UntrustedText>{placeName(sanction)}</UntrustedText>
                </span>
              </label>
            ))}
            <Field label="For how long">
              <select name="days">
                <Options of={SANCTION_DAYS.map((days) => [String(days), counted(days, 'day')])} />
              </select>
            </Field>
            {!maySanction && <p class="quiet">Filing a sanction needs the control right.</p>}
          </fieldset>
        )}
      </CaseForm>
    </Dialog>
  );
}

function SilenceIncidentDialog({ incident: { id, places }, close }: DialogProps): VNode {
  const [scopes] = useState((): [string, SilenceMatch][] => [
    ['This incident', { incident: id }],
    ...places.map(({ store, prefix }): [string, SilenceMatch] => [
      `Everything at ${store}:${prefix}`,
      { store, prefix: escapePattern(prefix) },
    ]),
  ]);
  return (
    <SilenceDialog close={close} matchOf={({ scope }) => scopes[Number(scope)]?.[1] ?? { incident: id }}>
      <Field label="What">
        <select name="scope">
          <Options of={scopes.map(([words], index) => [String(index), words])} />
        </select>
      </Field>
    </SilenceDialog>
  );
}

const DIALOGS = { Assign: AssignDialog, Silence: SilenceIncidentDialog, Benign: BenignDialog, Resolve: ResolveDialog };

export function TriageBar({ incident }: { incident: IncidentDetail }): VNode {
  const [open, setOpen] = useState<keyof typeof DIALOGS>();
  const { attempt, problem } = useMutation();
  const { status } = incident;
  const isClosed = status === 'resolved' || status === 'benign';
  const actions: [words: string, key: string, isOffered: boolean, act: () => void][] = [
    ['Acknowledge', 'a', status === 'open', () => attempt(() => changeCase(incident, 'acknowledge', {}))],
    ['Resolve', 'r', !isClosed, () => setOpen('Resolve')],
    ['Reopen', 'o', isClosed, () => attempt(() => changeCase(incident, 'reopen', {}))],
    ['Benign', 'b', !isClosed, () => setOpen('Benign')],
    ['Assign', 'i', true, () => setOpen('Assign')],
    ['Silence', 's', true, () => setOpen('Silence')],
  ];
  const offered = actions.filter(([, , isOffered]) => isOffered);
  useKeys(Object.fromEntries(offered.map(([, key, , act]) => [key, act])));
  const Open = open && DIALOGS[open];
  return (
    <>
      {offered.map(([words, key, , act], index) => (
        <button
          key={words}
          type="button"
          class={index === 0 && !isClosed ? 'primary' : undefined}
          aria-keyshortcuts={key}
          onClick={act}
        >
          {words}
        </button>
      ))}
      {problem}
      {Open && <Open incident={incident} close={() => setOpen(undefined)} />}
    </>
  );
}

export function AuditCard({ incident }: { incident: IncidentDetail }): VNode {
  useKeys({ c: () => document.querySelector<HTMLElement>('.activity textarea')?.focus() });
  const mayTriage = useRight('triage');
  return (
    <Card title="Activity" kind="activity">
      {incident.audit.length > 0 ? (
        <AuditList entries={incident.audit} />
      ) : (
        <p class="quiet">Nobody has worked on this yet.</p>
      )}
      {mayTriage && (
        <Form
          action="Comment"
          submit={({ note = '' }) => mutate('POST', `/incidents/${encodeId(incident.id)}/comment`, { note })}
        >
          <NoteField label="Add a comment" isRequired />
        </Form>
      )}
    </Card>
  );
}
