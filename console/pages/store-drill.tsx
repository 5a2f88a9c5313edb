import type { VNode } from 'preact';
import { SECOND_MS } from '../../model/time.js';
import type { StoreRecord } from '../../src/server/api/schemas/status.js';
import { Time } from '../components/text.js';

/** When the store last passed a drill, and the stages of its last one. */
export function StoreDrill({ name, drill }: Pick<StoreRecord, 'name' | 'drill'>): VNode {
  if (!drill) {
    return (
      <p class="quiet">
        Never drilled. <code>spoor drill --config FILE {name}</code> shows whether a board here would alert.
      </p>
    );
  }
  const { last, lastAt, lastPassedAt } = drill;
  return (
    <>
      <p>
        {lastPassedAt ? (
          <>
            Last passed <Time at={lastPassedAt} zone />.
          </>
        ) : (
          'No drill has passed.'
        )}
        {!last.passed && (
          <>
            {' '}
            The last one failed <Time at={lastAt} zone />.
          </>
        )}
      </p>
      <details open={!last.passed}>
        <summary>The stages of the last drill</summary>
        <ul class="points">
          {last.stages.map(({ name, passed, ms, detail, fix }) => (
            <li key={name}>
              <strong>{name}</strong> {passed ? 'passed' : <span class="badge critical">failed</span>} after{' '}
              {(ms / SECOND_MS).toFixed(1)} s. {detail}
              {fix && <p class="quiet">{fix}</p>}
            </li>
          ))}
        </ul>
      </details>
      {last.notes.map((note) => (
        <p key={note} class="quiet">
          {note}
        </p>
      ))}
    </>
  );
}
