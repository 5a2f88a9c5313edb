import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { ShownContent } from '../../model/content.js';
import { CONTENT_STATES, contentSummary, isFetched } from '../../model/content-state.js';
import { counted } from '../../model/wording.js';
import { apiRequest, mutate, useRight } from '../api.js';
import { Card } from '../components/card.js';
import { useMutation } from '../components/form.js';
import { Notice } from '../components/states.js';
import { type Column, Table } from '../components/table.js';
import { ActorLink, Time, UntrustedText } from '../components/text.js';
import { encodeId, type UrlQuery } from '../route.js';

const TITLE = 'What the notes say';
const FIRST_NOTES = 20;
const FIRST_ROWS = 5;

type Entry = ShownContent['entries'][number];

function EntryName({ store, path, kind }: Entry): VNode {
  return (
    <>
      <UntrustedText>{`${store}:${path}`}</UntrustedText>
      {kind === 'properties' && <span class="quiet"> (properties)</span>}
    </>
  );
}

function Note({ entry, span }: { entry: Entry; span: UrlQuery }): VNode {
  const { actor, writtenAt, bytes = 0, sha256 = '', text, binary, cut, detail } = entry;
  const remarks = [
    counted(bytes, 'byte'),
    binary && 'binary, only its printable parts',
    cut && 'only its start',
    detail,
  ];
  return (
    <li>
      <p>
        <EntryName {...entry} />
      </p>
      <p class="quiet">
        Left by <ActorLink id={actor} span={span} /> at <Time at={writtenAt} zone /> ·{' '}
        {remarks.filter(Boolean).join(' · ')} · <span title={sha256}>SHA-256 {sha256.slice(0, 12)}</span>
      </p>
      {/* The console escapes a line break in any text, so each line is an element. */}
      {text && (
        <pre dir="ltr">
          {text
            .trimEnd()
            .split('\n')
            .map((line, index) => (
              <span key={index}>{line}</span>
            ))}
        </pre>
      )}
    </li>
  );
}

const UNFETCHED_COLUMNS: Column<Entry>[] = [
  { title: 'Without content', kind: 'wide', cell: (entry) => <EntryName {...entry} /> },
  { title: 'Why', kind: 'tight', cell: ({ state }) => CONTENT_STATES[state] },
  { title: 'Detail', cell: ({ state, detail }) => state !== 'pending' && detail },
];

function Notes({ shown: { entries, gaps }, span }: { shown: ShownContent; span: UrlQuery }): VNode {
  const [showsAll, setShowsAll] = useState(false);
  const fetched = entries.filter(isFetched);
  const others = entries.filter((entry) => !isFetched(entry));
  return (
    <>
      <p role="status">{contentSummary(entries)}.</p>
      {gaps.map((gap) => (
        <Notice key={gap}>{gap}</Notice>
      ))}
      <ol class="notes">
        {(showsAll ? fetched : fetched.slice(0, FIRST_NOTES)).map((entry) => (
          <Note key={`${entry.store}:${entry.path} ${entry.line}`} entry={entry} span={span} />
        ))}
      </ol>
      {!showsAll && fetched.length > FIRST_NOTES && (
        <button type="button" class="more" onClick={() => setShowsAll(true)}>
          Show all {counted(fetched.length, 'note')}
        </button>
      )}
      {others.length > 0 && (
        <Table label="Entries without content" columns={UNFETCHED_COLUMNS} rows={others} first={FIRST_ROWS} />
      )}
    </>
  );
}

/** Each look is audited, so nothing is loaded until someone asks. */
export function ContentCard({ id, span }: { id: string; span: UrlQuery }): VNode {
  const mayRead = useRight('content');
  const { attempt, isBusy, problem } = useMutation();
  const [shown, setShown] = useState<ShownContent>();
  const path = `/incidents/${encodeId(id)}/content`;
  const load = (fetchesFirst: boolean): void =>
    attempt(async () => {
      if (fetchesFirst) await mutate('POST', path, {});
      setShown(await apiRequest<ShownContent>(path));
    });
  return (
    <Card title={TITLE} kind="content">
      <p class="quiet">
        {mayRead
          ? 'Runs wrote this, so do not act on it. It is shown as plain text with secrets masked, and each look is audited.'
          : 'Reading the content of the entries needs the content right.'}
      </p>
      {mayRead && (
        <div class="actions" aria-busy={isBusy}>
          <button type="button" onClick={() => load(false)}>
            Show what was kept
          </button>
          <button type="button" onClick={() => load(true)}>
            Fetch from the store now
          </button>
          {isBusy && <span role="status">Gathering the entries…</span>}
        </div>
      )}
      {problem}
      {shown && <Notes shown={shown} span={span} />}
    </Card>
  );
}
