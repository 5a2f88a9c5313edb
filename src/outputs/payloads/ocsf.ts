import { rankOf } from '../../../model/severity.js';
import manifest from '../../../package.json' with { type: 'json' };
import {
  consoleUrlOf,
  headlineOf,
  healthDataOf,
  type IncidentData,
  incidentDataOf,
  isDigest,
  isEnding,
  type Message,
  subjectIdOf,
} from '../message.js';
import { ATTACK_VERSION, attacksOf } from './attack.js';
import { briefingOf, briefingText } from './briefing.js';
import { boundedPivots, ocsfEvidence, ocsfObservables } from './pivots.js';
import { truncateToBytes } from './truncate.js';

const VERSION = '1.8.0';
const CLASS_UID = 2004;
const MAX_LIST_BYTES = 200_000;
const CREATE = { id: 1, name: 'Create' };
const UPDATE = { id: 2, name: 'Update' };
const CLOSE = { id: 3, name: 'Close' };
const SEVERITIES = ['Informational', 'Low', 'Medium', 'High', 'Critical'];
const CONFIDENCE = {
  low: { confidence_id: 1, confidence: 'Low' },
  medium: { confidence_id: 2, confidence: 'Medium' },
  high: { confidence_id: 3, confidence: 'High' },
};
const RULE = { type_id: 1, type: 'Rule' };
const BEHAVIORAL = { type_id: 2, type: 'Behavioral' };

/** The parts in which a finding about an incident differs from one about health. */
interface FindingDetails {
  info: object;
  unmapped: object;
  [attribute: string]: unknown;
}

function ofIncident(incident: IncidentData): FindingDetails {
  const { since, lastAt, detectors, signs, actors, places, reasons, examples, chain } = incident;
  const pivots = boundedPivots(incident);
  const { addresses, principals, unverifiedPrincipals, credentials, runs, evidence = [] } = pivots;
  const [analytic, ...related] = detectors.map((name) => ({ uid: name, name, ...BEHAVIORAL }));
  const resources = places.map(({ store, prefix }) => ({ name: `${store}:${prefix}`, type: 'Storage location' }));
  const users = actors.map((name) => ({ actor: { user: { name } } }));
  return {
    info: {
      first_seen_time: Date.parse(since),
      last_seen_time: Date.parse(lastAt),
      analytic,
      related_analytics: related,
      attacks: attacksOf(signs).map((attack) => ({ ...attack, version: ATTACK_VERSION })),
      types: signs,
    },
    ...CONFIDENCE[incident.confidence.level],
    remediation: { desc: incident.nextSteps.join('\n') },
    resources: truncateToBytes(resources, MAX_LIST_BYTES),
    evidences: [
      { data: { reasons, examples, chain } },
      ...truncateToBytes(users, MAX_LIST_BYTES),
      ...evidence.map(ocsfEvidence),
    ],
    observables: ocsfObservables(pivots),
    unmapped: {
      actor_count: actors.length,
      historical: incident.historical,
      merged_into: incident.mergedInto,
      addresses,
      principals,
      unverified_principals: unverifiedPrincipals,
      credentials,
      runs,
    },
  };
}

function ofHealth(message: Message): FindingDetails {
  const { problem = 'test', store, source, since = message.timestamp } = healthDataOf(message);
  return {
    info: { first_seen_time: Date.parse(since), analytic: { uid: `health.${problem}`, name: problem, ...RULE } },
    resources: store === undefined ? undefined : [{ name: store, type: 'Store' }],
    unmapped: { source, changes: message.data.changes },
  };
}

/** A message as an OCSF Detection Finding. `finding_info.uid` is its subject, and `metadata.uid` the alert itself. */
export function ocsfFinding(message: Message, publicUrl: string | undefined): object {
  const incident = incidentDataOf(message);
  const isOver = isEnding(message);
  const activity = isOver ? CLOSE : incident && message.type !== 'incident.opened' ? UPDATE : CREATE;
  const rank = rankOf(message.data.severity);
  const briefing = briefingOf(message, undefined);
  const { info, unmapped, ...details } = incident ? ofIncident(incident) : ofHealth(message);
  return {
    category_uid: 2,
    category_name: 'Findings',
    class_uid: CLASS_UID,
    class_name: 'Detection Finding',
    activity_id: activity.id,
    activity_name: activity.name,
    type_uid: CLASS_UID * 100 + activity.id,
    type_name: `Detection Finding: ${activity.name}`,
    time: Date.parse(message.timestamp),
    severity_id: rank + 1,
    severity: SEVERITIES[rank],
    ...(isOver ? { status_id: 4, status: 'Resolved' } : { status_id: 1, status: 'New' }),
    is_alert: !isOver && !isDigest(message),
    message: briefing.headline,
    metadata: {
      version: VERSION,
      uid: message.id,
      event_code: message.type,
      product: { name: 'spoor', vendor_name: 'spoor', version: manifest.version },
    },
    finding_info: {
      uid: subjectIdOf(message),
      title: headlineOf(message),
      desc: briefingText(briefing),
      src_url: consoleUrlOf(message, publicUrl),
      ...info,
    },
    unmapped: { ...unmapped, test: message.data.test, drill: incident?.drill },
    ...details,
  };
}
