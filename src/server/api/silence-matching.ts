import { segmentsOf } from '../../../model/path.js';
import { hasRun, hasStar } from '../../../model/pattern.js';
import { type ListedSilence, matchCovers, type SilenceMatch, type SilenceRecord } from '../../../model/triage.js';
import type { IncidentView } from './backend.js';
import { HttpError } from './http/http-error.js';
import { placeParam } from './http/place-param.js';

const TRAILING_STARS = /(?:(?:^|\/)\*\*?)+\/?$/;

/** The match with its place as findings have theirs. A place that could match nothing is refused. */
export function withPlainPlace(match: SilenceMatch): SilenceMatch {
  if (match.prefix === undefined) return match;
  const { store, prefix } = placeParam(match);
  const named = match.prefix.replace(TRAILING_STARS, '');
  if (hasStar(named) || hasRun(named)) {
    const fix = 'it covers one folder and all below it, so name that folder; \\* and \\{ are the signs themselves';
    throw new HttpError(400, `prefix: a silence has no wildcards; ${fix}`);
  }
  if (segmentsOf(prefix).some((segment) => segment === '.' || segment === '..')) {
    throw new HttpError(400, "prefix: expected a path from the store's root, with no . or ..");
  }
  if (store === undefined) throw new HttpError(400, 'match: a prefix needs its store');
  return { ...match, store, prefix };
}

/** Tells of each silence in force what it covers now. */
export function withMatches(silences: readonly SilenceRecord[], view: IncidentView): ListedSilence[] {
  if (silences.every(({ endedAt }) => endedAt !== undefined)) return [...silences];
  const silenced = view.findingHeads().filter(({ silencedBy }) => silencedBy !== undefined);
  const incidents = view.incidents().filter(({ mergedInto }) => mergedInto === undefined);
  const incidentOf = new Map(incidents.flatMap(({ id, findings }) => findings.map((finding) => [finding, id])));
  return silences.map((silence) => {
    const { match, endedAt } = silence;
    if (endedAt !== undefined) return silence;
    const own = new Set(match.incident === undefined ? [] : view.incident(match.incident)?.findings);
    const covered = silenced.filter((finding) => matchCovers(match, finding, () => own.has(finding.id)));
    const ids = new Set(covered.flatMap(({ id }) => incidentOf.get(id) ?? []));
    return { ...silence, matches: { findings: covered.length, incidents: [...ids] } };
  });
}
