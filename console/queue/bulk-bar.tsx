import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { bulkSummary, isLeftOver } from '../../model/bulk.js';
import type { BulkAction, BulkResult } from '../../src/server/api/schemas/bulk.js';
import type { IncidentPage } from '../../src/server/api/schemas/incidents.js';
import { IconButton } from '../components/icon.js';
import { type Column, Table } from '../components/table.js';
import { formatCount } from '../format.js';
import { useKeys } from '../hooks.js';
import { useKept } from '../place.js';
import { hrefOf } from '../route.js';
import { BULK_ACTIONS, BulkDialog } from './bulk-dialog.js';
import type { Selection } from './selection.js';

const FIRST_RESULTS = 5;
const OUTCOMES = { done: 'Done', unchanged: 'Was so already', stale: 'Left alone', refused: 'Refused' };

type TitledResult = BulkResult & { title?: string };

const RESULT_COLUMNS: Column<TitledResult>[] = [
  { title: 'Incident', cell: ({ id, title }) => <a href={hrefOf('incidents', id)}>{title ?? id}</a> },
  { title: 'Result', cell: ({ outcome, message }) => `${OUTCOMES[outcome]}${message ? `: ${message}` : ''}` },
];

interface BulkResultsProps {
  results: TitledResult[];
  /** They have just come. Those that are shown again, as after a search, leave the focus where it is. */
  isNew: boolean;
  close(): void;
}

function BulkResults({ results, isNew, close }: BulkResultsProps): VNode {
  const card = useRef<HTMLElement>(null);
  useEffect(() => {
    if (isNew) card.current?.focus();
  }, [results, isNew]);
  const leftOver = results.filter(isLeftOver);
  return (
    <section ref={card} class="card bulk-results" aria-label="Results" tabIndex={-1}>
      <div class="card-head">
        <strong role="status">{bulkSummary(results)}</strong>
        <IconButton name="close" label="Dismiss the results" onClick={close} />
      </div>
      {leftOver.length > 0 && (
        <Table label="Incidents that were left" columns={RESULT_COLUMNS} rows={leftOver} first={FIRST_RESULTS} />
      )}
    </section>
  );
}

function offeredActions(view: string): BulkAction[] {
  const unfit: BulkAction[] = view === 'closed' ? ['acknowledge', 'resolve', 'benign'] : ['reopen'];
  return (Object.keys(BULK_ACTIONS) as BulkAction[]).filter((action) => view === 'all' || !unfit.includes(action));
}

interface BulkBarProps {
  page: IncidentPage;
  view: string;
  selection: Selection;
}

/** Selects many incidents and acts on them. "All that match" are those of the answer on the screen, and no later one. */
export function BulkBar({ page: { items, refs = [] }, view, selection }: BulkBarProps): VNode {
  const [action, setAction] = useState<BulkAction>();
  const [results, setResults] = useKept<TitledResult[] | undefined>('results', view, undefined);
  const [hasActed, setActed] = useState(false);
  const count = selection.refs.length;
  const areAllShown = count > 0 && items.every(({ id }) => selection.has(id));
  const offered = count > 0 ? offeredActions(view) : [];
  useKeys(Object.fromEntries(offered.map((each) => [BULK_ACTIONS[each].key, () => setAction(each)])));
  const done = (answered: BulkResult[]): void => {
    const titles = new Map(items.map(({ id, title }) => [id, title]));
    setResults(answered.map((result) => ({ ...result, title: titles.get(result.id) })));
    setActed(true);
    setAction(undefined);
    selection.set([]);
  };
  return (
    <>
      {results && <BulkResults results={results} isNew={hasActed} close={() => setResults(undefined)} />}
      {items.length + count > 0 && (
        <div class={`bulk-bar${count > 0 ? ' active' : ''}`}>
          <label>
            <input
              type="checkbox"
              checked={areAllShown}
              indeterminate={count > 0 && !areAllShown}
              onChange={() => selection.set(areAllShown ? [] : items)}
            />
            Select all shown
          </label>
          <strong role="status">{count > 0 && `${formatCount(count)} selected`}</strong>
          {refs.length > items.length && !refs.every(({ id }) => selection.has(id)) && (
            <button type="button" class="line-link" onClick={() => selection.set(refs)}>
              Select all {formatCount(refs.length)} that match
            </button>
          )}
          {count > 0 && (
            <div class="actions">
              {offered.map((each) => (
                <button
                  key={each}
                  type="button"
                  aria-keyshortcuts={BULK_ACTIONS[each].key}
                  onClick={() => setAction(each)}
                >
                  {BULK_ACTIONS[each].button}
                </button>
              ))}
              <IconButton name="close" label="Clear the selection" onClick={() => selection.set([])} />
            </div>
          )}
        </div>
      )}
      {action && <BulkDialog action={action} refs={selection.refs} close={() => setAction(undefined)} done={done} />}
    </>
  );
}
