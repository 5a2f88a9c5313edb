import { runInWords } from '../../../../model/pivot-wording.js';
import type { FindingHead, IncidentRecord } from '../../../../model/records.js';
import { isAtLeast } from '../../../../model/severity.js';
import { parseIso } from '../../../../model/time.js';
import type { IncidentView } from '../backend.js';
import type { FindingQuery, IncidentQuery } from '../schemas/incidents.js';

/** A filter that is not given matches every value. */
export function matchesFilter<Value>(wanted: Value | undefined, value: Value): boolean {
  return wanted === undefined || wanted === value;
}

export function overlapsWindow({ from, to }: { from?: number; to?: number }, first: string, last = first): boolean {
  return (from === undefined || parseIso(last) >= from) && (to === undefined || parseIso(first) < to);
}

/** `lowerCased` gives more to search in, and is called only for a word that `texts` lacks. */
export function matchesSearch(
  words: string | undefined,
  texts: () => string[],
  lowerCased: () => string[] = () => [],
): boolean {
  if (!words) return true;
  const text = texts().join('\n').toLowerCase();
  const wanted = words.toLowerCase().split(/\s+/);
  return wanted.every((word) => text.includes(word) || lowerCased().some((more) => more.includes(word)));
}

function pivotTexts({ addresses = [], principals = [], credentials = [], runs = [] }: IncidentRecord): string[] {
  return [...addresses, ...principals, ...credentials, ...runs.map(runInWords)];
}

export function matchesIncidentQuery(query: IncidentQuery, incident: IncidentRecord, view: IncidentView): boolean {
  const { id, title, places, actors, examples } = incident;
  const placeNames = (): string[] => places.map(({ store, prefix }) => `${store}:${prefix}`);
  return (
    isAtLeast(incident.severity, query.severity ?? 'info') &&
    (query.status?.includes(incident.status) ?? true) &&
    (query.detector?.some((name) => incident.detectors.includes(name)) ?? true) &&
    places.some(({ store }) => matchesFilter(query.store, store)) &&
    (query.actor === undefined || actors.includes(query.actor)) &&
    matchesFilter(query.assignee, incident.assignee ?? '') &&
    matchesFilter(query.assigned, incident.assignee !== null) &&
    matchesFilter(query.alerted, incident.alertedAt !== null) &&
    matchesFilter(query.shadow, incident.shadow === true) &&
    matchesFilter(query.merged, incident.mergedInto !== undefined) &&
    matchesFilter(query.silenced, incident.silencedBy !== undefined) &&
    overlapsWindow(query, incident.since, incident.lastAt) &&
    matchesSearch(
      query.q,
      () => [id, title, ...placeNames(), ...actors, ...examples, ...pivotTexts(incident)],
      () => view.evidenceTexts(incident.findings),
    )
  );
}

export function matchesFindingQuery(query: FindingQuery, finding: FindingHead): boolean {
  return (
    isAtLeast(finding.severity, query.severity ?? 'info') &&
    (query.detector?.includes(finding.detector) ?? true) &&
    matchesFilter(query.store, finding.store) &&
    (query.actor === undefined || finding.actors.includes(query.actor)) &&
    matchesFilter(query.silenced, finding.silencedBy !== undefined) &&
    overlapsWindow(query, finding.raisedAt, finding.lastAt)
  );
}
