import type { Act } from '../../../model/act.js';
import { type Event, leavesTrace, targetOf } from '../../../model/event.js';
import { asFolder, parentOf } from '../../../model/path.js';
import type { EvidenceRecord, FindingRecord } from '../../../model/records.js';
import { isAtLeast } from '../../../model/severity.js';
import { keyOf } from '../../../model/state.js';
import { parseIso } from '../../../model/time.js';
import type { ArchivedIncident } from '../../archive/query/history.js';
import type { PlaceFilter } from '../../archive/query/place-filter.js';
import { isInPlace } from '../place.js';
import { namingEvent, type TrackedTrace } from '../tracked-trace.js';

const eventKey = ({ store, time, line, path }: Pick<Event, 'store' | 'time' | 'line' | 'path'>): string =>
  keyOf(store, time, line, path);

const folderKey = (store: string, path: string): string => keyOf(store, parentOf(path));

const wroteSomething = ({ op, outcome }: EvidenceRecord): boolean => leavesTrace(op) && outcome === 'ok';

/** Such a finding is about what its actors did, whether or not they left anything. */
const isAboutActors = ({ kind, sign }: FindingRecord): boolean => kind === 'timing' || sign === 'stopped-actor';

function decisiveOf(findings: readonly FindingRecord[]): readonly FindingRecord[] {
  const strong = findings.filter(({ severity }) => isAtLeast(severity, 'medium'));
  return strong.length > 0 ? strong : findings;
}

/** The writes that an incident's strongest findings cite. */
export function decisiveWrites(findings: readonly FindingRecord[]): EvidenceRecord[] {
  return decisiveOf(findings).flatMap(({ evidence }) => evidence.filter(wroteSomething));
}

/**
 * Tells an incident's own traces and actors from the ordinary traffic at its places. A place is often a whole
 * repository that builds write to as well, and a finding cites only its first events, so neither is enough alone.
 */
export class IncidentScope {
  private readonly places: (PlaceFilter & { since: number })[];
  private readonly cited: Set<string>;
  private readonly citedFolders: Set<string>;
  private readonly citedAuthors: Set<string>;
  private readonly since: number;
  private readonly named: Set<string>;
  private readonly culprits: Set<string>;
  /** The cited requests that left nothing, and the folders of those that failed. */
  private readonly citedOthers: Set<string>;
  private readonly failedFolders: Set<string>;
  /** It is about notes and does not rest on claims, so a claim does not tell work from a note. */
  private readonly isWithinClaims: boolean;

  constructor({ incident, findings }: Pick<ArchivedIncident, 'incident' | 'findings'>) {
    const writes = decisiveWrites(findings);
    this.places = incident.places.map(({ store, prefix, since }) => ({ store, prefix, since: parseIso(since) }));
    this.cited = new Set(writes.map((each) => eventKey({ ...each, time: parseIso(each.time) })));
    this.citedFolders = new Set(writes.map((each) => folderKey(each.store, each.to ?? each.path)));
    this.citedAuthors = new Set(writes.map(({ actor }) => actor));
    const decisive = decisiveOf(findings);
    const others = decisive.flatMap(({ evidence }) =>
      evidence.filter((each) => !wroteSomething(each) && each.op !== 'delete'),
    );
    this.citedOthers = new Set(others.map((each) => eventKey({ ...each, time: parseIso(each.time) })));
    this.failedFolders = new Set(
      others.filter(({ outcome }) => outcome !== 'ok').map((each) => folderKey(each.store, each.path)),
    );
    this.isWithinClaims =
      decisive.every(({ kind }) => kind !== 'claims') && decisive.some((each) => !isAboutActors(each));
    this.since = parseIso(incident.since);
    this.named = new Set(incident.actors);
    this.culprits = new Set(
      decisiveOf(findings)
        .filter(isAboutActors)
        .flatMap(({ actors }) => actors),
    );
  }

  /** Whether the trace lies at one of the incident's places, be it the incident's own or not. */
  surrounds(trace: TrackedTrace): boolean {
    return this.places.some((place) => isInPlace(place, namingEvent(trace), trace.path));
  }

  owns(trace: TrackedTrace): boolean {
    const { event, path, actor, claim } = trace;
    if (this.cited.has(eventKey(event))) return true;
    if (!this.surrounds(trace)) return false;
    const isBesideCited = this.citedFolders.has(folderKey(event.store, path));
    const mayBeNote = claim === 'unclaimed' || (claim === 'unknown' && !trace.isOpaque);
    // A finding begins with the first note that its detector recognised, which need not be the first.
    if (event.time < this.since) {
      const mayBeFirst = mayBeNote || (this.isWithinClaims && !trace.isOpaque);
      return mayBeFirst && isBesideCited && this.citedAuthors.has(actor.id);
    }
    if (!this.isDuring(namingEvent(trace), path)) return mayBeNote && isBesideCited;
    if (claim === 'unclaimed') return true;
    return this.named.has(actor.id) ? isBesideCited || claim === 'unknown' : isBesideCited && mayBeNote;
  }

  /** Whether the act is one for which a finding names its actor, such as a retry in lockstep. */
  implicates({ actor, event }: Pick<Act, 'actor' | 'event'>): boolean {
    return this.culprits.has(actor.id) && this.isDuring(event, targetOf(event));
  }

  /** Whether the act is evidence though it left nothing, or fails like such evidence: a request can be a note too. */
  restsOn({ actor, event }: Pick<Act, 'actor' | 'event'>): boolean {
    if (event.time < this.since || !this.named.has(actor.id)) return false;
    const failsAlike = event.outcome !== 'ok' && this.failedFolders.has(folderKey(event.store, event.path));
    return failsAlike || this.citedOthers.has(eventKey(event));
  }

  /** Whether the event reads in a folder that holds cited writes, or lists it, once the incident has begun. */
  isLookedAt({ store, op, path, time }: Event): boolean {
    const folder = op === 'list' ? asFolder(path) : parentOf(path);
    return time >= this.since && this.citedFolders.has(keyOf(store, folder));
  }

  /** A teardown does not end a place's time: what is left there afterwards needs containing too. */
  private isDuring(event: Event, path: string): boolean {
    return this.places.some((place) => event.time >= place.since && isInPlace(place, event, path));
  }
}
