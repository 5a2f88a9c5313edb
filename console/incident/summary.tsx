import type { VNode } from 'preact';
import type { IncidentDetail } from '../../src/server/api/schemas/incidents.js';
import type { ConsoleInfo, Timeline } from '../../src/server/console/schemas.js';
import { useApi } from '../api.js';
import { Card } from '../components/card.js';
import { UntrustedText } from '../components/text.js';
import { capitalised } from '../format.js';
import { storyOf } from './story.js';

const FIRST_STEPS = 3;
/** These commands take only the incident's id, so no text that a run wrote is ever pasted into a shell. */
const COMMANDS = { trace: 'List the runs, credentials and traces to contain', export: 'Hand it over as one bundle' };
const LEVELS = ['low', 'medium', 'high'];

const itemsOf = (texts: string[]): VNode[] => texts.map((text) => <li key={text}>{text}</li>);

function goToContainment(): void {
  document.querySelector('.response')?.scrollIntoView();
  document.querySelector<HTMLElement>('.response button')?.focus({ preventScroll: true });
}

/** The three cards at the top of an incident: what happened, how sure we are, and what to do. */
export function IncidentSummary({ incident, timeline }: { incident: IncidentDetail; timeline?: Timeline }): VNode {
  const { confidence, reasons, innocent, examples, nextSteps } = incident;
  const { gist, course } = storyOf(incident, timeline);
  const isLive = useApi<ConsoleInfo>('/console', {}).data?.data === 'live';
  const meter = (
    <span class="confidence">
      {LEVELS.map((level, index) => (
        <i key={level} class={index <= LEVELS.indexOf(confidence.level) ? 'lit' : undefined} />
      ))}
      {capitalised(confidence.level)} confidence
    </span>
  );
  return (
    <div class="brief">
      <Card title="What happened">
        <p class="lead">{gist}</p>
        <p>{course}</p>
        {examples[0] !== undefined && (
          <p class="example">
            <span class="quiet">For example </span>
            <UntrustedText>{examples[0]}</UntrustedText>
          </p>
        )}
      </Card>
      <Card title="How sure we are" aside={meter}>
        <p>{confidence.why}</p>
        {innocent[0] && (
          <p>
            <strong>Rule out first:</strong> {innocent[0]}
          </p>
        )}
        <details>
          <summary>Why we think so</summary>
          <ul class="points">{itemsOf(reasons)}</ul>
        </details>
      </Card>
      <Card title="What to do">
        <ol class="points">{itemsOf(nextSteps.slice(0, FIRST_STEPS))}</ol>
        <button type="button" class="small to-response" onClick={goToContainment}>
          Go to the containment list and the evidence
        </button>
        {(nextSteps.length > FIRST_STEPS || isLive) && (
          <details>
            <summary>Further steps</summary>
            <ol class="points" start={FIRST_STEPS + 1}>
              {itemsOf(nextSteps.slice(FIRST_STEPS))}
              {isLive &&
                Object.entries(COMMANDS).map(([command, purpose]) => (
                  <li key={command}>
                    {purpose}:{' '}
                    <code>
                      spoor {command} {incident.id}
                    </code>
                  </li>
                ))}
            </ol>
          </details>
        )}
      </Card>
    </div>
  );
}
