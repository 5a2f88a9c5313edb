import type { VNode } from 'preact';
import type { GrantRecord } from '../../model/grant-schema.js';
import type { IncidentRecord } from '../../model/records.js';
import { counted } from '../../model/wording.js';
import { SLOW_POLL_MS, useList, useRight } from '../api.js';
import { useMutation } from '../components/form.js';
import { Notice } from '../components/states.js';
import { endGrant } from './grant-list.js';

/** On an incident that is open again, whoever reopened it, offers to end the sanctions that were filed from it. */
export function ReopenOffer({ incident: { id, mergedInto, status } }: { incident: IncidentRecord }): VNode | null {
  const { data } = useList<GrantRecord>('/sanctions', { incident: id }, SLOW_POLL_MS);
  const { attempt, isBusy, problem } = useMutation();
  const mayEnd = useRight('triage');
  const own = data?.items.filter(({ incident }) => incident === (mergedInto ?? id)) ?? [];
  if (own.length === 0 || status === 'benign') return null;
  const endAll = async (): Promise<void> => {
    for (const sanction of own) await endGrant(sanction);
  };
  return (
    <>
      <Notice isAlert>
        This is no longer marked as benign, yet spoor stays blind under {counted(own.length, 'sanction')} filed from it.{' '}
        {mayEnd && (
          <button type="button" aria-busy={isBusy} onClick={() => attempt(endAll)}>
            End its sanctions
          </button>
        )}
      </Notice>
      {problem}
    </>
  );
}
