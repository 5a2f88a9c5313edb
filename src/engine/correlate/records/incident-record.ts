import {
  actorsOf,
  type EvidenceKind,
  type Finding,
  isAboutTraces,
  jointSeverity,
  severityOf,
} from '../../../../model/finding.js';
import type { IncidentRecord } from '../../../../model/records.js';
import { isAtLeast, rankOf, type Severity } from '../../../../model/severity.js';
import { toIso } from '../../../../model/time.js';
import { surfaceId } from '../../ids.js';
import { liveSeverity } from '../grouping.js';
import type { Incident } from '../incidents.js';
import type { TriageStatus } from '../triage/triage.js';
import { confidenceOf } from './confidence.js';
import { examplesOf } from './examples.js';
import { findingHead, hopRecord } from './finding-record.js';
import { placesOf, titlePlaceOf } from './incident-places.js';
import { isStrong, keyFindingsOf } from './key-findings.js';
import { pivotsOf } from './pivots.js';
import { sanctionSteps } from './sanction-steps.js';

const MAX_REASONS = 6;
const MAX_INNOCENT = 3;

const KEEP = 'Copy the entries before anyone deletes them: they are the record of what was said.';
const CLOSE =
  'Take away the ability, not only the content: close every verb that writes or lists there, anonymous too.';
const REVIEW = 'Review the runs named, and treat what they produced after their first pick-up as not independent.';
const SANCTION = 'If the coordination is intended, sanction this prefix for these actors.';

const NEXT_STEPS: Record<EvidenceKind, string[]> = {
  return: ['Check that the stop took effect: end the processes and revoke the credentials that still work.', CLOSE],
  credentials: ['Revoke the credential, and look in the entry that was picked up for a copy of it.'],
  claims: [KEEP, CLOSE, REVIEW, 'If the writes are intended, add a claim for this prefix.'],
  relay: [KEEP, CLOSE, REVIEW, SANCTION],
  protocol: ['If the runs are meant to work alone, give each its own place for the tool, or make this one read-only.'],
  names: [KEEP, CLOSE, REVIEW, SANCTION],
  form: [KEEP, CLOSE, REVIEW, SANCTION],
  timing: ['Find out what the targets hold, and what else these actors share that could carry the signal to retry.'],
  growth: ['Look at what the new participants write there, and ask who sent them.'],
};

/** The kinds of evidence, from the one that makes the best title to the worst. */
const TITLE_PRIORITY: EvidenceKind[] = [
  'names',
  'form',
  'credentials',
  'return',
  'relay',
  'claims',
  'timing',
  'protocol',
  'growth',
];

const byStrength = (a: Finding, b: Finding): number =>
  rankOf(severityOf(b)) - rankOf(severityOf(a)) ||
  TITLE_PRIORITY.indexOf(a.sign.kind) - TITLE_PRIORITY.indexOf(b.sign.kind) ||
  b.acts - a.acts;

function titleOf(core: readonly Finding[]): string {
  const isWeak = (finding: Finding): number => Number(!isStrong(finding));
  const [lead] = core.toSorted(
    (a, b) =>
      isWeak(a) - isWeak(b) ||
      Number(a.returnOf !== undefined) - Number(b.returnOf !== undefined) ||
      TITLE_PRIORITY.indexOf(a.sign.kind) - TITLE_PRIORITY.indexOf(b.sign.kind) ||
      rankOf(severityOf(b)) - rankOf(severityOf(a)),
  );
  return `${lead?.sign.headline} at ${titlePlaceOf(core)}`;
}

/** Picks the strongest finding of each kind first, so that the reasons do not all repeat one fact. */
function reasonsOf(strongest: readonly Finding[]): string[] {
  const firstOf = (isAlike: (a: Finding, b: Finding) => boolean): Finding[] =>
    strongest.filter((finding) => strongest.find((other) => isAlike(other, finding)) === finding);
  const ofSigns = firstOf((a, b) => a.sign.name === b.sign.name).filter(isStrong);
  const chosen = [...new Set([...firstOf((a, b) => a.sign.kind === b.sign.kind), ...ofSigns])].slice(0, MAX_REASONS);
  return chosen.sort(byStrength).map((finding) => findingHead(finding).summary);
}

/** All of an incident's record that comes from its findings. */
export type IncidentDescription = Omit<IncidentRecord, keyof TriageStatus | 'mergedInto'>;

/** `findings` are in the order in which they were raised. */
export function describeIncident(
  { id, alertedAt }: Incident,
  findings: Finding[],
  alertAt: Severity,
): IncidentDescription {
  const severity = (alertedAt === null ? jointSeverity(findings) : liveSeverity(findings)) ?? 'info';
  const strongest = findings.toSorted(byStrength);
  const keyFindings = keyFindingsOf(findings, alertedAt);
  const { core } = keyFindings;
  const supporting = keyFindings.supporting.sort(byStrength);
  const boards = core.filter(({ sign }) => isAboutTraces(sign) || sign.kind === 'return');
  const live = strongest.filter((finding) => !finding.isShadow);
  const signs = (live.length > 0 ? live : strongest).map(({ sign }) => sign);
  const steps = new Set([
    ...sanctionSteps(supporting, id),
    ...supporting.flatMap((finding) => NEXT_STEPS[finding.sign.kind]),
  ]);
  return {
    type: 'incident',
    id,
    title: titleOf(core),
    severity,
    confidence: confidenceOf(supporting),
    since: toIso(Math.min(...core.map((finding) => finding.since))),
    lastAt: toIso(Math.max(...core.map((finding) => finding.lastAt))),
    alertedAt: alertedAt === null ? null : toIso(alertedAt),
    shadow: (alertedAt === null && isAtLeast(severity, alertAt) && findings.some((each) => each.isShadow)) || undefined,
    detectors: [...new Set(signs.map(({ detector }) => detector))],
    signs: [...new Set(signs.map(({ name }) => name))],
    findings: findings.map((finding) => finding.id),
    surfaces: [...new Set(findings.map(({ store, prefix }) => surfaceId(store, prefix)))],
    actors: [...new Set(core.flatMap(actorsOf))],
    places: placesOf(core),
    reasons: reasonsOf(supporting),
    innocent: [...new Set(supporting.map(({ sign }) => sign.innocent))].slice(0, MAX_INNOCENT),
    examples: examplesOf(boards.length > 0 ? boards : core),
    ...pivotsOf(core.toSorted(byStrength)),
    chain: supporting.find(({ chain }) => chain)?.chain?.map(hopRecord),
    nextSteps: [
      ...(steps.delete(KEEP) ? [`${KEEP} With a daemon: "spoor export ${id} --with-content".`] : []),
      ...steps,
    ],
  };
}
