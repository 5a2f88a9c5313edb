import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { FindingRecord } from '../../model/records.js';
import type { TimelineLane } from '../../src/server/console/schemas.js';
import { Card } from '../components/card.js';
import { type Column, numberColumn, Table } from '../components/table.js';
import { ActorLink, Time } from '../components/text.js';
import type { UrlQuery } from '../route.js';

/** The feed only says what should be so. A run that has acted since its stop or its end is still at work. */
function isStillActing({ id, stoppedAt, endedAt }: TimelineLane, alive: ReadonlySet<string>): boolean {
  return alive.has(id) && (stoppedAt ?? endedAt) !== undefined;
}

/** Those to stop come first, then those that findings name, and bystanders last. */
function urgencyOf(lane: TimelineLane, alive: ReadonlySet<string>): number {
  return 4 * Number(isStillActing(lane, alive)) + 2 * Number(lane.named) + Number(alive.has(lane.id));
}

function RunStatus({ lane, alive }: { lane: TimelineLane; alive: ReadonlySet<string> }): VNode {
  const { startedAt, endedAt, stoppedAt } = lane;
  if (isStillActing(lane, alive))
    return <span class="badge critical">Acted after its {stoppedAt ? 'stop' : 'end'}</span>;
  if (stoppedAt) return <span class="quiet">Stopped</span>;
  if (endedAt) return <span class="quiet">Ended</span>;
  return startedAt ? <span class="badge high">No end seen</span> : <span class="quiet">Unknown</span>;
}

interface ActorsProps {
  lanes: TimelineLane[];
  findings: FindingRecord[];
  /** The runs that the containment list has as alive, once it has come. */
  aliveRuns?: string[];
  span: UrlQuery;
  show(changes: UrlQuery): void;
}

/** The timeline's actors as a table. It also lets a keyboard user follow an actor. */
export function Actors({ lanes, findings, aliveRuns = [], span, show }: ActorsProps): VNode {
  const [search, setSearch] = useState('');
  const survivors = findings.filter(({ sign }) => sign === 'stopped-actor').flatMap(({ actors }) => actors);
  const alive = new Set([...survivors, ...aliveRuns]);
  const rows = lanes
    .filter(({ id }) => id.toLowerCase().includes(search.trim().toLowerCase()))
    .sort((a, b) => urgencyOf(b, alive) - urgencyOf(a, alive));
  const columns: Column<TimelineLane>[] = [
    { title: 'Actor', kind: 'wide', cell: ({ id }) => <ActorLink id={id} span={span} /> },
    { title: 'Run', kind: 'tight', cell: (lane) => <RunStatus lane={lane} alive={alive} /> },
    numberColumn('Left', ({ traces }) => traces),
    numberColumn('Read', ({ seen }) => seen),
    numberColumn('Listed', ({ exposed }) => exposed),
    { title: 'Joined, UTC', kind: 'tight', cell: ({ firstAt }) => <Time at={firstAt} /> },
    {
      title: 'Timeline',
      kind: 'tight',
      cell: ({ id }) => (
        <button type="button" class="small" aria-label={`Follow ${id}`} onClick={() => show({ actor: id })}>
          Follow
        </button>
      ),
    },
  ];
  const finder = (
    <input
      type="search"
      aria-label="Find an actor"
      placeholder="Find an actor"
      onInput={(event) => setSearch(event.currentTarget.value)}
    />
  );
  return (
    <Card title="Actors" aside={finder}>
      {rows.length > 0 ? (
        <Table label="Actors" columns={columns} rows={rows} first={8} />
      ) : (
        <p class="quiet">No actor matches.</p>
      )}
    </Card>
  );
}
