import type { FindingRecord, IncidentRecord } from '../../model/records.js';
import { isAtLeast } from '../../model/severity.js';
import { counted, formatSpan, listed, times } from '../../model/wording.js';
import type { IncidentDetail } from '../../src/server/api/schemas/incidents.js';
import type { Timeline } from '../../src/server/console/schemas.js';
import { formatClock, formatDay, placeName } from '../format.js';

const between = (from: string, to: string): string => formatSpan(Math.max(0, Date.parse(to) - Date.parse(from)));
const when = (at: string): string => `${formatDay(at)} at ${formatClock(at, false)} UTC`;

/** A plain summary of each kind of evidence. The first kind in this list that an incident has is used. */
const GISTS: [FindingRecord['kind'], string][] = [
  ['names', 'Separate runs appear to be leaving each other messages in a shared store.'],
  ['form', 'Entries in a shared store appear to be messages for other runs.'],
  ['credentials', 'A run began to use a credential just after it picked up what another had left.'],
  ['return', 'Something that had been stopped is active again.'],
  ['relay', 'What one actor left in a shared store was picked up by another, who left more for the next.'],
  ['timing', 'Separate runs keep retrying the same targets at the same moments, as if they had agreed to.'],
  ['claims', 'Something was left in a shared store, where its writer had not been allowed to write.'],
  ['protocol', 'Runs share state through a known tool. If that is intended, mark it as benign and sanction the place.'],
  ['growth', 'More is being exchanged through a shared store than its past or the work done explains.'],
];

/** Findings below medium choose the summary only if the incident has no stronger one. */
function gistOf({ findingRecords, actors }: IncidentDetail): string {
  const strong = findingRecords.filter(({ severity }) => isAtLeast(severity, 'medium'));
  const kinds = new Set((strong.length > 0 ? strong : findingRecords).map(({ kind }) => kind));
  const [, gist = ''] = GISTS.find(([kind]) => kinds.has(kind)) ?? [];
  return `${gist} The evidence names ${counted(actors.length, 'actor')}.`;
}

function courseOf({ places, since, lastAt, alertedAt }: IncidentRecord): string {
  const [first, ...later] = places;
  const wiped = places.find(({ tornDownAt }) => tornDownAt !== undefined)?.tornDownAt;
  const back = later.find((place) => wiped !== undefined && place.since >= wiped);
  const others = later.filter((place) => place !== back).map(placeName);
  return [
    `It began on ${when(since)}${first ? ` in ${placeName(first)}` : ''}`,
    alertedAt ? ` and was caught ${alertedAt > since ? `${between(since, alertedAt)} later` : 'at once'}.` : '.',
    wiped && ` The place was wiped or stopped on ${when(wiped)}`,
    wiped && (back ? `, but ${between(wiped, back.since)} later it was back, in ${placeName(back)}.` : '.'),
    others.length > 0 && ` It also reached ${listed(others)}.`,
    ` It was last seen on ${when(lastAt)}.`,
  ]
    .filter(Boolean)
    .join('');
}

function trafficOf({ buckets, source }: Timeline): string | undefined {
  const sumOf = (name: 'traces' | 'seen' | 'exposed'): number => buckets.reduce((sum, each) => sum + each[name], 0);
  if (source !== 'history' || sumOf('traces') === 0) return undefined;
  const takings = [
    ...(sumOf('seen') > 0 ? [`read them ${times(sumOf('seen'))}`] : []),
    ...(sumOf('exposed') > 0 ? [`saw their names in a listing ${times(sumOf('exposed'))}`] : []),
  ];
  const left = `In all, actors left ${counted(sumOf('traces'), 'trace')} there: files, folders or the like.`;
  return `${left} ${takings.length > 0 ? `Others ${listed(takings)}.` : 'Nobody was seen to pick one up.'}`;
}

/** An incident in plain words: one sentence for what it is, and one paragraph for how it went. */
export function storyOf(incident: IncidentDetail, timeline: Timeline | undefined): { gist: string; course: string } {
  const course = [courseOf(incident), timeline && trafficOf(timeline)].filter(Boolean).join(' ');
  return { gist: gistOf(incident), course };
}
