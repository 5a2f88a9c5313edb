import type { VNode } from 'preact';
import { IGNORE_REASONS } from '../../model/ignored.js';
import { ignoredEntries, isEmpty, isLargelyUnseen, type RecordCounts } from '../../model/record-counts.js';
import { counted, formatSpan } from '../../model/wording.js';
import type { Status, StoreRecord } from '../../src/server/api/schemas/status.js';
import type { ConsoleInfo } from '../../src/server/console/schemas.js';
import { useApi, useList } from '../api.js';
import { Card, Facts } from '../components/card.js';
import { AwaitList, Empty, Notice, PageHead } from '../components/states.js';
import { Time, UntrustedText } from '../components/text.js';
import { capitalised, formatCount } from '../format.js';
import { PlaceGrants } from '../grants/in-force.js';
import { StoreDrill } from './store-drill.js';
import { StoreProbe } from './ways.js';

type SourcesProps = Pick<StoreRecord, 'sources' | 'rejectSamples'>;

/** A text of ours in which backticks mark commands. */
function Advice({ children }: { children: string }): VNode {
  return (
    <p class="quiet">
      {children.split('`').map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}
    </p>
  );
}

function Sources({ sources, rejectSamples }: SourcesProps): VNode {
  return (
    <>
      {sources.map(({ kind, name, format, unreadBytes, missedBytes, errors, lastDataAt }) => (
        <div key={name} class="source">
          <UntrustedText>{name}</UntrustedText>
          <p class="quiet">
            {kind === 'finished' ? 'Read to its end' : kind}
            {format && ` · ${format}`}
            {lastDataAt && (
              <>
                {' '}
                · last read <Time at={lastDataAt} zone />
              </>
            )}
            {!lastDataAt && kind !== 'finished' && ' · no data since the start'}
            {unreadBytes > 0 && ` · ${counted(unreadBytes, 'byte')} to read`}
          </p>
          {missedBytes > 0 && <Notice>{counted(missedBytes, 'byte')} were gone before they could be read.</Notice>}
          {errors.map((error) => (
            <Notice key={error}>{error}</Notice>
          ))}
        </div>
      ))}
      {rejectSamples.length > 0 && (
        <details>
          <summary>The last lines that could not be read</summary>
          {rejectSamples.map(({ source, line, reason, sample }, index) => (
            <div key={index} class="source">
              <p class="quiet">
                {source}:{line}: {reason}
              </p>
              <UntrustedText>{sample}</UntrustedText>
            </div>
          ))}
        </details>
      )}
    </>
  );
}

function recordFacts({ read, used, rejected, ignored }: RecordCounts): [label: string, value: string][] {
  return [
    ['Records read', formatCount(read)],
    ['Used', formatCount(used)],
    ['Rejected', formatCount(rejected)],
    ['Ignored', formatCount(ignored)],
  ];
}

function IgnoredRecords({ recordCounts }: Pick<StoreRecord, 'recordCounts'>): VNode | null {
  if (recordCounts.ignored === 0) return null;
  return (
    <details>
      <summary>Why records were ignored</summary>
      <ul class="points">
        {ignoredEntries(recordCounts).map(([reason, records]) => (
          <li key={reason}>
            {formatCount(records)}: {IGNORE_REASONS[reason]}
          </li>
        ))}
      </ul>
    </details>
  );
}

/** What to say of a store for which no detector names a blind spot. */
function sightOf({ coverage, problems, recordCounts, stale }: StoreRecord): string {
  if (!coverage) return 'Every detector is blind until its first event.';
  if (problems.length > 0 || stale || isLargelyUnseen(recordCounts)) return 'None in the events that were read.';
  return 'Every detector has what it needs.';
}

function troublesOf({ problems, faults, stale }: StoreRecord): number {
  return problems.length + Number(faults.count > 0) + Number(stale === true);
}

function healthOf(store: StoreRecord): [kind: string, words: string] {
  const { problems, events, faults, blindSpots, recordCounts, stale } = store;
  if (problems.length > 0 || faults.count > 0) return ['critical', 'Needs attention'];
  if (stale) return ['critical', 'No recent events'];
  if (events === 0) return isEmpty(recordCounts) ? ['info', 'No events yet'] : ['critical', 'Records, but no events'];
  return blindSpots.length > 0 || isLargelyUnseen(recordCounts) ? ['medium', 'Has blind spots'] : ['good', 'Healthy'];
}

function fleetOf({ hasFleet, fleetEvents, fleetActors }: NonNullable<StoreRecord['coverage']>): string {
  return hasFleet ? `${counted(fleetEvents, 'event')} by ${counted(fleetActors, 'actor')}` : 'None declared';
}

function FormatBlindSpots({ store, about }: { store: StoreRecord; about: ConsoleInfo | undefined }): VNode | null {
  const formats = new Set(store.sources.map(({ format }) => format));
  const spots = Object.entries(about?.hidden ?? {}).flatMap(([format, each]) => (formats.has(format) ? each : []));
  if (spots.length === 0) return null;
  return (
    <details>
      <summary>{counted(spots.length, 'thing')} that its log does not show</summary>
      <ul class="points">
        {spots.map(({ detail, fix }) => (
          <li key={detail}>
            {detail}
            <Advice>{fix ?? 'No setting shows this.'}</Advice>
          </li>
        ))}
      </ul>
    </details>
  );
}

function StoreCard({ store, about }: { store: StoreRecord; about: ConsoleInfo | undefined }): VNode {
  const { name, events, recordCounts, late, lastEventAt, coverage, problems, faults, blindSpots } = store;
  const [kind, words] = healthOf(store);
  const identified = Object.values(coverage?.identified ?? {}).reduce((sum, count) => sum + count, 0);
  return (
    <Card title={name} aside={<span class={`badge ${kind}`}>{words}</span>}>
      {problems.map(({ alert, summary, since }) => (
        <Notice key={alert}>
          {summary.replace(/\.?$/, '.')} Since <Time at={since} zone />.
        </Notice>
      ))}
      {store.stale && lastEventAt && (
        <Notice>
          The newest event is {formatSpan(Date.now() - Date.parse(lastEventAt))} old, so nothing is known of the time
          since. Check that this log is still written, and that its time zone is right.
        </Notice>
      )}
      {faults.count > 0 && <Notice>{`A detector failed on ${counted(faults.count, 'event')}: ${faults.first}`}</Notice>}
      <Facts
        facts={[
          ['Events', formatCount(events)],
          ...recordFacts(recordCounts),
          ['Late events', formatCount(late)],
          ['Newest event, UTC', lastEventAt && <Time key="newest" at={lastEventAt} />],
          [
            'Tied to a run',
            coverage && identified > 0 ? `${Math.floor((100 * coverage.identified.run) / identified)}%` : undefined,
          ],
          ['Fleet', coverage ? fleetOf(coverage) : undefined],
          ['Claims', coverage ? (coverage.isGoverned ? 'Checked' : 'None filed') : undefined],
        ]}
      />
      <IgnoredRecords {...store} />
      <Sources {...store} />
      <h3>Probe</h3>
      <StoreProbe {...store} />
      <h3>Drill</h3>
      <StoreDrill {...store} />
      <h3>Sanctions, stops and claims</h3>
      <PlaceGrants store={name} />
      <h3>Blind spots</h3>
      {isLargelyUnseen(recordCounts) && (
        <Notice>{`Only ${formatCount(recordCounts.used)} of ${counted(recordCounts.read, 'record')} gave events. No detector saw the rest.`}</Notice>
      )}
      {blindSpots.length === 0 && <p class="quiet">{sightOf(store)}</p>}
      <ul class="points">
        {blindSpots.map(({ detector, extent, why, fix }) => (
          <li key={detector + why}>
            <strong>{detector}</strong> is {extent === 'blind' ? 'blind' : 'partly blind'}: {why}.<Advice>{fix}</Advice>
          </li>
        ))}
      </ul>
      <FormatBlindSpots store={store} about={about} />
    </Card>
  );
}

function ControlFeedCard({ control, warnings = [] }: Status): VNode {
  return (
    <Card title="Control feed">
      <p class="quiet">It tells spoor which runs there are, and where each may write.</p>
      {warnings.map(({ summary }) => (
        <Notice key={summary}>{summary}</Notice>
      ))}
      {control.records === 0 && (
        <Notice>Nothing has been filed, so actors are told apart by account and address alone.</Notice>
      )}
      <Facts facts={recordFacts(control.recordCounts)} />
      <IgnoredRecords {...control} />
      <Sources {...control} />
    </Card>
  );
}

export function StoresPage(): VNode {
  const list = useList<StoreRecord>('/stores');
  const status = useApi<Status>('/status').data;
  const about = useApi<ConsoleInfo>('/console', {}).data;
  const empty = (
    <Empty title="No store is watched">
      <span>
        <code>spoor onboard FILE</code> writes the config for a store from a sample of its log.
      </span>
    </Empty>
  );
  return (
    <>
      <PageHead title="Stores" about="Whether each log is arriving, and what the detectors cannot see in it." />
      {status?.problems
        .filter(({ store }) => store === undefined)
        .map(({ alert, summary }) => (
          <Notice key={alert}>{capitalised(summary)}</Notice>
        ))}
      {status?.evicted.map(({ table, rows }) => (
        <Notice
          key={table}
        >{`To stay in its budget, ${table} dropped its ${counted(rows, 'least suspicious row')}.`}</Notice>
      ))}
      <AwaitList list={list} what="the stores" empty={empty}>
        {(stores) => (
          <div class="grid stores">
            {status?.warnings && <ControlFeedCard {...status} />}
            {stores
              .toSorted((a, b) => troublesOf(b) - troublesOf(a))
              .map((store) => (
                <StoreCard key={store.name} store={store} about={about} />
              ))}
            {status && !status.warnings && <ControlFeedCard {...status} />}
          </div>
        )}
      </AwaitList>
    </>
  );
}
