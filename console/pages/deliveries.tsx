import { Fragment, type VNode } from 'preact';
import { useState } from 'preact/hooks';
import { counted } from '../../model/wording.js';
import type { Delivery } from '../../src/outputs/delivery.js';
import type { FailedDelivery, ResendResult } from '../../src/outputs/failed.js';
import type { PendingDelivery } from '../../src/outputs/pending.js';
import type { Status } from '../../src/server/api/schemas/status.js';
import { mutate, useApi, useList, useRight } from '../api.js';
import { Card, Facts } from '../components/card.js';
import { Dialog } from '../components/dialog.js';
import { Form, useMutation } from '../components/form.js';
import { AwaitList, Empty, Notice, PageHead } from '../components/states.js';
import { type Column, ListTable } from '../components/table.js';
import { SeverityBadge, Time } from '../components/text.js';
import { formatCount } from '../format.js';
import { hrefOf } from '../route.js';

function outcomeOf({ queued, superseded, noOutput }: ResendResult): string {
  return [
    `${counted(queued.length, 'alert')} queued to be sent again.`,
    superseded.length > 0 && `${superseded.length} discarded, so as not to undo a newer alert at the receiver.`,
    noOutput.length > 0 && `${noOutput.length} kept, since their output is no longer in the config.`,
  ]
    .filter(Boolean)
    .join(' ');
}

function OutputCard({ name, output }: { name: string; output: Status['outputs'][string] }): VNode {
  const { sent, pending, failed = 0, failing } = output;
  const trouble = failing ? 'Failing' : failed > 0 && 'Missed alerts';
  return (
    <Card title={name} aside={<span class={`badge ${trouble ? 'critical' : 'good'}`}>{trouble || 'No fault'}</span>}>
      {failing && <Notice>{failing}</Notice>}
      <Facts
        facts={[
          ['Sent since the start', formatCount(sent)],
          ['Waiting', formatCount(pending)],
          ['Given up', formatCount(failed)],
        ]}
      />
    </Card>
  );
}

const DELIVERY_COLUMNS: Column<Delivery & { reason?: string }>[] = [
  { title: 'Severity', kind: 'tight', cell: ({ severity }) => <SeverityBadge severity={severity} /> },
  {
    title: 'Alert',
    kind: 'wide',
    cell: ({ type, subject, title, reason }) => (
      <>
        <a href={type.startsWith('incident.') ? hrefOf('incidents', subject) : '#/stores'}>{title}</a>
        <p class="quiet">{reason ? `${type}: ${reason}` : type}</p>
      </>
    ),
  },
  { title: 'Output', cell: ({ output }) => output },
];

const PENDING_COLUMNS: Column<PendingDelivery>[] = [
  ...DELIVERY_COLUMNS,
  { title: 'Raised, UTC', kind: 'tight', cell: ({ raisedAt }) => <Time at={raisedAt} /> },
];

function DiscardDialog({ delivery, close }: { delivery: FailedDelivery; close(): void }): VNode {
  const { id, output, type, title } = delivery;
  const isEnding = type === 'incident.resolved' || type === 'health.recovered';
  return (
    <Dialog title="Discard this alert?" close={close}>
      <Form action="Discard for good" submit={() => mutate('POST', '/deliveries/discard', { ids: [id] }).then(close)}>
        <p>
          <strong>{output}</strong> will never get the {type} alert about “{title}”. This cannot be undone.
        </p>
        {isEnding && <Notice>The receiver may go on showing it as open.</Notice>}
      </Form>
    </Dialog>
  );
}

/** Shown when nothing was given up. It has a tick only if it is known that nothing waits and no output fails. */
function NoneFailed({ status, waiting }: { status?: Status; waiting?: number }): VNode {
  const outputs = Object.values(status?.outputs ?? {});
  if (status && outputs.length === 0 && !waiting)
    return <Empty title="No alerts are sent from here">A daemon sends them to the outputs in its config.</Empty>;
  if (!status || waiting !== 0 || outputs.some(({ failing }) => failing))
    return <p class="quiet">No alert has been given up so far.</p>;
  return (
    <Empty title="No alert was given up, and none is waiting" icon="check">
      An alert that a receiver would not take is kept here, to be sent again.
    </Empty>
  );
}

export function DeliveriesPage(): VNode {
  const pending = useList<PendingDelivery>('/deliveries/pending');
  const failed = useList<FailedDelivery>('/deliveries/failed');
  const status = useApi<Status>('/status').data;
  const mayTriage = useRight('triage');
  const { attempt, problem } = useMutation();
  const [outcome, setOutcome] = useState<string>();
  const [discarding, setDiscarding] = useState<FailedDelivery>();
  const resend = (choice: object) => (): void =>
    attempt(async () => setOutcome(outcomeOf(await mutate<ResendResult>('POST', '/deliveries/resend', choice))));

  const columns: Column<FailedDelivery>[] = [
    ...DELIVERY_COLUMNS,
    { title: 'Given up, UTC', kind: 'tight', cell: ({ failedAt }) => <Time at={failedAt} /> },
  ];
  const actions: Column<FailedDelivery> = {
    title: 'Actions',
    kind: 'tight',
    cell: (delivery) => (
      <>
        <button type="button" onClick={resend({ ids: [delivery.id] })}>
          Resend
        </button>{' '}
        <button type="button" onClick={() => setDiscarding(delivery)}>
          Discard
        </button>
      </>
    ),
  };
  const waiting = pending.failure ? undefined : pending.data?.total;
  return (
    <>
      <PageHead title="Deliveries" about="Where alerts go, and those that did not arrive.">
        {mayTriage && Boolean(failed.data?.total) && (
          <button type="button" class="primary" onClick={resend({ all: true })}>
            Resend all
          </button>
        )}
      </PageHead>
      <div class="grid">
        {Object.entries(status?.outputs ?? {}).map(([name, output]) => (
          <OutputCard key={name} name={name} output={output} />
        ))}
      </div>
      {problem}
      <p role="status">{outcome}</p>
      {Boolean(waiting) && <h2>{counted(waiting ?? 0, 'alert')} waiting to be sent</h2>}
      <AwaitList list={pending} what="the waiting deliveries" empty={<Fragment />}>
        {(rows) => <ListTable label="Waiting deliveries" columns={PENDING_COLUMNS} rows={rows} />}
      </AwaitList>
      {Boolean(failed.data?.total) && <h2>{counted(failed.data?.total ?? 0, 'alert')} given up</h2>}
      <AwaitList list={failed} what="the failed deliveries" empty={<NoneFailed status={status} waiting={waiting} />}>
        {(rows) => (
          <ListTable label="Failed deliveries" columns={mayTriage ? [...columns, actions] : columns} rows={rows} />
        )}
      </AwaitList>
      {discarding && <DiscardDialog delivery={discarding} close={() => setDiscarding(undefined)} />}
    </>
  );
}
