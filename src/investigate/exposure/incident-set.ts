import type { Act } from '../../../model/act.js';
import type { FindingRecord, IncidentRecord } from '../../../model/records.js';
import { parseIso } from '../../../model/time.js';
import { IncidentScope } from '../trace/incident-scope.js';
import type { TrackedTrace } from '../tracked-trace.js';

/** Some of the set's incidents, with one bit for each. */
export type IncidentBits = bigint;

/** Whether what runs pick up from it puts their results in doubt. One in shadow would have alerted. */
export function taints({ alertedAt, shadow, status, mergedInto }: IncidentRecord): boolean {
  return (alertedAt !== null || shadow === true) && status !== 'benign' && mergedInto === undefined;
}

/** Tells which of several incidents a trace or an act belongs to. */
export class IncidentSet {
  /** The time of the first event of any of them. Infinite if there is none. */
  readonly since: number;
  private readonly byStore = new Map<string, { bit: IncidentBits; scope: IncidentScope }[]>();
  private readonly byActor = new Map<string, string[]>();

  constructor(
    readonly incidents: readonly IncidentRecord[],
    allFindings: readonly FindingRecord[],
  ) {
    const byId = new Map(allFindings.map((finding) => [finding.id, finding]));
    this.since = Math.min(...incidents.map(({ since }) => parseIso(since)));
    for (const [index, incident] of incidents.entries()) {
      const findings = incident.findings.flatMap((id) => byId.get(id) ?? []);
      const member = { bit: 1n << BigInt(index), scope: new IncidentScope({ incident, findings }) };
      for (const actor of incident.actors) this.byActor.set(actor, [...this.naming(actor), incident.id]);
      const places = [...incident.places, ...findings.flatMap(({ evidence }) => evidence)];
      for (const store of new Set(places.map((place) => place.store))) {
        this.byStore.set(store, [...(this.byStore.get(store) ?? []), member]);
      }
    }
  }

  owning(trace: TrackedTrace): IncidentBits {
    return this.where(trace.event.store, (scope) => scope.owns(trace));
  }

  implicating(act: Act): IncidentBits {
    return this.where(act.event.store, (scope) => scope.implicates(act) || scope.restsOn(act));
  }

  /** Whether the act looks into a folder in which one of them had notes. */
  isLookedAt(act: Act): boolean {
    return this.where(act.event.store, (scope) => scope.isLookedAt(act.event)) !== 0n;
  }

  /** The incidents that name this actor. */
  naming(actor: string): string[] {
    return this.byActor.get(actor) ?? [];
  }

  idsOf(bits: IncidentBits): string[] {
    return this.incidents.filter((_, index) => (bits >> BigInt(index)) & 1n).map(({ id }) => id);
  }

  private where(store: string, holds: (scope: IncidentScope) => boolean): IncidentBits {
    let bits = 0n;
    for (const { bit, scope } of this.byStore.get(store) ?? []) if (holds(scope)) bits |= bit;
    return bits;
  }
}
