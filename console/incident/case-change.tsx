import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { IncidentDetail } from '../../src/server/api/schemas/incidents.js';
import type { TriageAction, TriageBody } from '../../src/server/api/schemas/triage.js';
import { mutate } from '../api.js';
import { AuditList } from '../components/audit-list.js';
import { Form, type FormValues } from '../components/form.js';
import { Notice } from '../components/states.js';
import { encodeId } from '../route.js';

type CaseAction = Exclude<TriageAction, 'comment'>;

/** The last change that this page made. The analyst knows of it, even before a poll has shown it. */
let ownChange: { from: string; to: string } | undefined;

const knownRevision = (shown: string): string => (ownChange?.from === shown ? ownChange.to : shown);

/** Sends a change that spoor refuses if the incident is no longer as it was `seen`. */
export async function changeCase<Action extends CaseAction>(
  seen: IncidentDetail,
  action: Action,
  body: TriageBody<Action>,
): Promise<void> {
  const path = `/incidents/${encodeId(seen.id)}/${action}`;
  const answer = await mutate<IncidentDetail>('POST', path, { ...body, revision: knownRevision(seen.revision) });
  ownChange = { from: seen.revision, to: answer.revision };
}

interface CaseFormProps {
  incident: IncidentDetail;
  action: string;
  submit(seen: IncidentDetail, values: FormValues): Promise<void>;
  children: ComponentChildren;
}

/** A form that acts on the incident as it was when the form opened. It shows any change since, and asks about it. */
export function CaseForm({ incident, action, submit, children }: CaseFormProps): VNode {
  const [opened] = useState(incident);
  const [isSending, setSending] = useState(false);
  const { revision, status, severity, audit } = incident;
  const hasChanged = revision !== opened.revision && revision !== knownRevision(opened.revision);
  const news = audit.filter(({ id }) => !opened.audit.some((entry) => entry.id === id));
  const send = ({ overrule, ...values }: FormValues): Promise<void> => {
    setSending(!hasChanged);
    return submit(overrule ? incident : opened, values).finally(() => setSending(false));
  };
  return (
    <Form action={action} submit={send}>
      {children}
      {hasChanged && !isSending && (
        <div class="changed">
          <Notice isAlert>
            This incident changed while you had this open. It is now {status}, with {severity} severity.
            {incident.findings.length > opened.findings.length && ' It has new findings.'}
          </Notice>
          {news.length > 0 && <AuditList entries={news} />}
          <label>
            <input key={revision} type="checkbox" name="overrule" /> I have seen this, and want to go ahead
          </label>
        </div>
      )}
    </Form>
  );
}
