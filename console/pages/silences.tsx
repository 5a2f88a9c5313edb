import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { matchesInWords } from '../../model/silence-wording.js';
import type { ListedSilence, SilenceMatch } from '../../model/triage.js';
import { mutate, useList, useRight } from '../api.js';
import { Note } from '../components/audit-list.js';
import { DETECTOR_CHOICES, useStoreChoices } from '../components/filters.js';
import { Field, Options, useMutation } from '../components/form.js';
import { SilenceDialog } from '../components/silence-dialog.js';
import { AwaitList, Empty, PageHead } from '../components/states.js';
import { type Column, ListTable } from '../components/table.js';
import { Time, UntrustedText } from '../components/text.js';
import { encodeId, hrefOf } from '../route.js';

function MatchDescription({ incident, store, prefix, detector }: SilenceMatch): VNode {
  return (
    <>
      {detector ?? 'Every detector'}
      {store && (
        <>
          {' '}
          at <UntrustedText>{`${store}:${prefix ?? '/'}`}</UntrustedText>
        </>
      )}
      {incident && (
        <>
          {' '}
          in <a href={hrefOf('incidents', incident)}>{incident}</a>
        </>
      )}
    </>
  );
}

function Matches(matches: NonNullable<ListedSilence['matches']>): VNode {
  const [first, second] = matches.incidents;
  if (first === undefined) return <span class="badge">Nothing yet</span>;
  const href = second ? hrefOf('incidents', undefined, { view: 'all', silenced: 'true' }) : hrefOf('incidents', first);
  return <a href={href}>{matchesInWords(matches)}</a>;
}

function NewSilence({ close }: { close(): void }): VNode {
  return (
    <SilenceDialog
      close={close}
      matchOf={({ store, prefix, detector }) => ({ store, prefix, detector }) as SilenceMatch}
    >
      <Field label="Store">
        <select name="store">
          <Options of={[['', 'Any store'], ...useStoreChoices()]} />
        </select>
      </Field>
      <Field label="Folder (optional)">
        <input name="prefix" placeholder="/team/scratch/ or dav:/team/scratch/" />
      </Field>
      <Field label="Detector">
        <select name="detector">
          <Options of={DETECTOR_CHOICES} />
        </select>
      </Field>
    </SilenceDialog>
  );
}

export function SilencesPage(): VNode {
  const list = useList<ListedSilence>('/silences');
  const mayTriage = useRight('triage');
  const [isAdding, setAdding] = useState(false);
  const { attempt, problem } = useMutation();
  const columns: Column<ListedSilence>[] = [
    { title: 'Covers', cell: ({ match }) => <MatchDescription {...match} /> },
    { title: 'Matches', cell: ({ matches }) => matches && <Matches {...matches} /> },
    { title: 'Reason', kind: 'wide', cell: ({ reason }) => <Note text={reason} /> },
    { title: 'Author', kind: 'tight', cell: ({ author }) => author },
    { title: 'Until, UTC', kind: 'tight', cell: ({ until, endedAt }) => <Time at={endedAt ?? until} /> },
    {
      title: 'State',
      kind: 'tight',
      cell: ({ id, endedAt, endedBy }) =>
        endedAt ? (
          <span class="quiet">{endedBy ? `Ended by ${endedBy}` : 'Expired'}</span>
        ) : (
          <>
            <span class="badge medium">In force</span>{' '}
            {mayTriage && (
              <button type="button" onClick={() => attempt(() => mutate('DELETE', `/silences/${encodeId(id)}`))}>
                End now
              </button>
            )}
          </>
        ),
    },
  ];
  const empty = (
    <Empty title="Nothing is silenced" icon="check">
      Every incident that is severe enough will alert.
    </Empty>
  );
  return (
    <>
      <PageHead title="Silences" about="A silence holds back alerts for a while. The findings are kept.">
        {mayTriage && (
          <button type="button" class="primary" onClick={() => setAdding(true)}>
            New silence
          </button>
        )}
      </PageHead>
      {problem}
      <AwaitList list={list} what="the silences" empty={empty}>
        {(rows) => <ListTable label="Silences" columns={columns} rows={rows} />}
      </AwaitList>
      {isAdding && <NewSilence close={() => setAdding(false)} />}
    </>
  );
}
