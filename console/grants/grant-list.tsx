import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { grantInWords } from '../../model/grant.js';
import type { GrantRecord } from '../../model/grant-schema.js';
import { mutate, useRight } from '../api.js';
import { Dialog } from '../components/dialog.js';
import { Form } from '../components/form.js';
import { Time, UntrustedText } from '../components/text.js';
import { capitalised } from '../format.js';
import { encodeId, hrefOf } from '../route.js';
import './grants.css';

const TONES = { sanction: 'medium', stop: 'high', claim: '' };
const EFFECTS = {
  sanction: 'From now on, coordination there raises findings again. What happened before is not judged again.',
  stop: 'From now on, activity there no longer counts as a return after a stop.',
};

export const endGrant = ({ type, id }: GrantRecord): Promise<void> => mutate('DELETE', `/${type}s/${encodeId(id)}`);

function EndButton({ grant }: { grant: GrantRecord }): VNode | null {
  const { type, inConfig } = grant;
  const mayEnd = useRight(type === 'stop' ? 'control' : 'triage');
  const [isAsking, setAsking] = useState(false);
  const close = (): void => setAsking(false);
  if (inConfig || type === 'claim' || !mayEnd) return null;
  return (
    <>
      <button type="button" aria-label={`End the ${type} of ${grantInWords(grant)}`} onClick={() => setAsking(true)}>
        End
      </button>
      {isAsking && (
        <Dialog title={`End this ${type}`} close={close}>
          <p>
            <UntrustedText>{grantInWords(grant)}</UntrustedText>
          </p>
          <p class="quiet">{EFFECTS[type]}</p>
          <Form action={`End the ${type}`} submit={() => endGrant(grant).then(close)}>
            {null}
          </Form>
        </Dialog>
      )}
    </>
  );
}

function Provenance({ author, inConfig, incident, since, until }: GrantRecord): VNode {
  if (inConfig) return <>Stands in the config, and ends only when it is taken out there</>;
  return (
    <>
      By {author === null ? 'an author who was not recorded' : <UntrustedText>{author}</UntrustedText>}
      {incident && (
        <>
          {' '}
          from <a href={hrefOf('incidents', incident)}>an incident</a>
        </>
      )}
      , since {since && <Time at={since} />},{' '}
      {until === null ? (
        'with no end'
      ) : (
        <>
          until <Time at={until} zone />
        </>
      )}
    </>
  );
}

/** Sanctions, stops and claims, each with its place, holder, author and end. */
export function GrantList({ grants }: { grants: readonly GrantRecord[] }): VNode {
  return (
    <ul class="grants">
      {grants.map((grant) => (
        <li key={grant.id}>
          <span class={`badge ${TONES[grant.type]}`}>{capitalised(grant.type)}</span>
          <div>
            <UntrustedText>{grantInWords(grant)}</UntrustedText>
            <p class="quiet">
              <Provenance {...grant} />
            </p>
          </div>
          <EndButton grant={grant} />
        </li>
      ))}
    </ul>
  );
}
