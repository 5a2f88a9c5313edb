import type { VNode } from 'preact';
import { useRef } from 'preact/hooks';
import type { IncidentDetail } from '../../src/server/api/schemas/incidents.js';
import type { Timeline } from '../../src/server/console/schemas.js';
import { SLOW_POLL_MS, useApi, useRight } from '../api.js';
import { Card } from '../components/card.js';
import { CopyLink } from '../components/copy-link.js';
import { Await, Empty, Notice } from '../components/states.js';
import { StatusBadges } from '../components/status.js';
import { SeverityBadge } from '../components/text.js';
import { IncidentGrants } from '../grants/in-force.js';
import { ReopenOffer } from '../grants/reopen-offer.js';
import { useTitle } from '../hooks.js';
import { encodeId, hrefOf, setQuery, type UrlQuery } from '../route.js';
import { TimelinePlayer } from '../timeline/timeline.js';
import { Actors } from './actors.js';
import { Chain } from './chain.js';
import { ContentCard } from './content.js';
import { Findings } from './findings.js';
import { PivotsCard } from './pivots.js';
import { QueueSteps } from './queue-steps.js';
import { ResponseCard, useTrace } from './response.js';
import { IncidentSummary } from './summary.js';
import { AuditCard, TriageBar } from './triage.js';

/** A version for reloading the timeline. That costs a replay, so it changes at most once per SLOW_POLL_MS. */
function useTimelineVersion({ lastAt, findings, places }: IncidentDetail): string {
  const version = JSON.stringify([lastAt, findings.length, places]);
  const held = useRef({ version, since: Date.now() });
  if (version !== held.current.version && Date.now() - held.current.since >= SLOW_POLL_MS) {
    held.current = { version, since: Date.now() };
  }
  return held.current.version;
}

function showOnTimeline(changes: UrlQuery): void {
  setQuery({ from: undefined, to: undefined, actor: undefined, ...changes });
  document.querySelector('.timeline')?.scrollIntoView();
  document.querySelector<HTMLElement>('.scrubber')?.focus({ preventScroll: true });
}

function IncidentContent({ incident, query }: { incident: IncidentDetail; query: URLSearchParams }): VNode {
  const { id, title, severity, assignee, mergedInto, findingRecords } = incident;
  const path = `/incidents/${encodeId(id)}/timeline`;
  const loaded = useApi<Timeline>(path, { version: useTimelineVersion(incident) });
  const traced = useTrace(incident);
  const timeline = loaded.data;
  const span = { from: timeline?.from, to: timeline?.to };
  const mayTriage = useRight('triage');
  useTitle(title);
  return (
    <>
      <div class="incident-head">
        <QueueSteps id={id} />
        <h1>{title}</h1>
        <div class="standing">
          <SeverityBadge severity={severity} />
          <StatusBadges incident={incident} />
          <span class="quiet">{assignee ? `Assigned to ${assignee}` : 'Unassigned'}</span>
        </div>
        <div class="actions">
          {mayTriage ? <TriageBar incident={incident} /> : <span class="quiet">You may not triage.</span>}
          <CopyLink />
        </div>
      </div>
      {mergedInto && (
        <Notice>
          This turned out to be part of a larger incident.{' '}
          <a href={hrefOf('incidents', mergedInto)}>Go to the whole story.</a>
        </Notice>
      )}
      <ReopenOffer incident={incident} />
      <IncidentSummary incident={incident} timeline={timeline} />
      {incident.chain && (
        <Card title="The chain" aside={<span class="quiet">Whoever takes one entry leaves the next</span>}>
          <Chain chain={incident.chain} span={span} />
        </Card>
      )}
      <Card
        title="Who left what, and who picked it up"
        kind="timeline"
        aside={<span class="quiet">One lane for each actor: a run, or an account and address</span>}
      >
        <Await loaded={loaded} what="the timeline">
          {(data) => (
            <>
              {data.notes.map((note) => (
                <Notice key={note}>{note}</Notice>
              ))}
              <TimelinePlayer timeline={data} path={path} query={query} />
            </>
          )}
        </Await>
      </Card>
      <ResponseCard id={mergedInto ?? id} traced={traced} span={span} />
      <ContentCard key={id} id={mergedInto ?? id} span={span} />
      <IncidentGrants incident={id} />
      <PivotsCard incident={incident} span={span} />
      <Findings findings={findingRecords} span={span} show={showOnTimeline} />
      <div class="grid uneven">
        {timeline && (
          <Actors
            lanes={timeline.actors}
            findings={findingRecords}
            aliveRuns={traced.data?.containment.runs}
            span={span}
            show={showOnTimeline}
          />
        )}
        <AuditCard incident={incident} />
      </div>
    </>
  );
}

export function IncidentPage({ id, query }: { id: string; query: URLSearchParams }): VNode {
  const loaded = useApi<IncidentDetail>(`/incidents/${encodeId(id)}`);
  if (!loaded.data && loaded.failure?.status === 404) {
    return (
      <Empty title="There is no such incident" isPage>
        <span>
          The link may have been cut short, or be for another spoor. <a href="#/incidents">Go to the incidents.</a>
        </span>
      </Empty>
    );
  }
  return (
    <Await loaded={loaded} what="the incident" isPage>
      {(incident) => <IncidentContent incident={incident} query={query} />}
    </Await>
  );
}
