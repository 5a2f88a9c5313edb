import type { Act } from '../../../model/act.js';
import { type Actor, isRun } from '../../../model/actor.js';
import { type Event, leavesTrace } from '../../../model/event.js';
import { MINUTE_MS, toIso } from '../../../model/time.js';
import { isWithin } from '../../archive/query/window.js';
import { type ActEffect, StoreTree } from '../store-tree.js';
import { type Sighting, shownBy } from '../trace/provenance-graph.js';
import { isStanding, type TrackedTrace } from '../tracked-trace.js';
import type { BlindSpots } from './blind-spots.js';
import { type Gap, NEVER } from './gap.js';
import type { IncidentBits, IncidentSet } from './incident-set.js';
import type { LogCoverage } from './log-coverage.js';
import { lifetimeOf, type Roster } from './roster.js';

/** Other traces than tainted ones only help to follow moves, so they may take up no more than `spare`. */
const LIMITS = { traces: 600_000, spare: 100_000, cursors: 1_000_000 };
const MAX_PER_ADDRESS = 64;

/** The last step of a chain from an incident: a trace, and the request that picked it up, if one did. */
export interface Link {
  trace: TrackedTrace;
  pickup?: Pick<Sighting, 'actor' | 'how' | 'event'>;
  /** How the trace's author was exposed. An incident's own trace needs no such step. */
  previous?: Link;
  /** The pick-ups in the chain. */
  hops: number;
  isDirect: boolean;
}

export interface ActorTaint {
  incidents: IncidentBits;
  since: number;
  /** Its first act as a part of an incident, with the trace that it left, if any. */
  part?: { time: number; link?: Link };
  /** Its closest pick-up: a direct one before an indirect one, and then a read before a listing. */
  pickup?: Link;
  readAt?: number;
  listedAt?: number;
  outputs: TrackedTrace[];
}

/** What a trace passes on: incidents, or else only the doubt about its author. */
type Mark = { incidents: IncidentBits; isOwn: boolean; cause?: Link } | { doubt: Gap };

interface TaintContext {
  incidents: IncidentSet;
  roster: Roster;
  coverage: LogCoverage;
  blindSpots: BlindSpots;
}

const closenessOf = ({ isDirect, pickup }: Link): number => 2 * Number(isDirect) + Number(pickup?.how === 'read');

/** Follows incidents from trace to actor to trace, through any number of handoffs. Give it acts in order of time. */
export class Taint {
  readonly exposed = new Map<string, ActorTaint>();
  /** The actors that picked up something which may have come from an incident. */
  readonly doubted = new Map<string, Gap>();
  private readonly marks = new Map<TrackedTrace, Mark>();
  private readonly tree = new StoreTree(
    (trace) => this.admits(trace),
    (trace) => this.context.incidents.owning(trace) !== 0n,
  );
  /** For each folder, how many of its traces each actor has been shown. */
  private readonly cursors = new WeakMap<object, Map<string, number>>();
  private readonly firstGaps = new Map<string, { revision: number; minute: number; gap?: Gap }>();
  /** The latest exposed actors at each address. */
  private readonly exposedAt = new Map<string, string[]>();
  private readonly lastRemovals = new Map<string, number>();
  private readonly used = { traces: 0, cursors: 0 };

  constructor(
    private readonly context: TaintContext,
    private readonly limits = LIMITS,
  ) {}

  take(act: Act): void {
    const { actor, event } = act;
    const implicating = this.context.incidents.implicating(act);
    const effect = this.tree.take(act);
    this.look(act, effect, 'read', effect.read);
    this.look(act, effect, 'listed', effect.noticed);
    if (effect.listed) this.list(act, effect, effect.listed);
    if (implicating !== 0n) {
      const taint = this.expose(actor, implicating, event.time);
      // A finding cites the pick-ups too, and whoever only picks up has taken no part.
      if (!taint.pickup?.isDirect) taint.part ??= { time: event.time };
    }
    if (event.outcome === 'ok' && event.time >= this.context.incidents.since) this.doubtUnexplained(act, effect);
    for (const trace of effect.left) this.mark(trace);
    // Runs behind one address are one actor, so what they pass to each other shows as no pick-up at all.
    if (this.exposed.has(actor.id) || this.doubted.has(actor.id)) this.context.blindSpots.takeSuspect(act);
    if (event.op === 'delete' || effect.left.length > 0) this.lastRemovals.set(event.store, event.time);
  }

  /** Call it after the last act. */
  end(): void {
    const holding = new Set<string>();
    for (const trace of this.marks.keys()) if (isStanding(trace)) holding.add(trace.event.store);
    for (const [store, time] of this.lastRemovals)
      if (!holding.has(store)) this.context.blindSpots.endNoReads(store, time);
  }

  private admits(trace: TrackedTrace): boolean {
    const { event, actor, renamed } = trace;
    const matters = (): boolean =>
      this.exposed.has(actor.id) ||
      this.tree.holds(trace) ||
      // What a move or copy picks up at its source is not known yet.
      (event.time >= this.context.incidents.since && (renamed !== undefined || /^(?:move|copy)$/.test(event.op))) ||
      this.context.incidents.owning(trace) !== 0n ||
      this.doubtAbout(actor, event) !== undefined;
    if (this.used.traces >= this.limits.spare && !matters()) return false;
    if (this.used.traces++ < this.limits.traces) return true;
    const why = 'More entries came from incidents than fit in memory. Ask about one at a time, with --incident.';
    this.context.blindSpots.widen({ kind: 'limit', from: event.time, to: NEVER, why });
    return false;
  }

  private list(act: Act, effect: ActEffect, listed: readonly TrackedTrace[]): void {
    const cursors = this.cursors.get(listed) ?? new Map<string, number>();
    const from = cursors.get(act.actor.id);
    this.look(act, effect, 'listed', listed, from);
    if (from !== undefined || this.used.cursors++ < this.limits.cursors) {
      this.cursors.set(listed, cursors.set(act.actor.id, listed.length));
    }
  }

  private look(
    act: Act,
    { sequence }: ActEffect,
    how: Sighting['how'],
    among: readonly TrackedTrace[],
    from = 0,
  ): void {
    if (from >= among.length || this.marks.size === 0) return;
    const { actor, event } = act;
    for (const trace of shownBy({ actor, event, sequence, how, among, from, to: among.length })) {
      const mark = this.marks.get(trace);
      if (!mark) continue;
      if ('doubt' in mark) {
        this.doubt(act, 'through', `what ${trace.actor.id} left, and that is not known to be clean: ${mark.doubt.why}`);
        continue;
      }
      const taint = this.expose(actor, mark.incidents, event.time);
      const { isOwn, cause } = mark;
      const link = {
        trace,
        pickup: { actor, how, event },
        previous: cause,
        hops: (cause?.hops ?? 0) + 1,
        isDirect: isOwn,
      };
      if (!taint.pickup || closenessOf(link) > closenessOf(taint.pickup)) taint.pickup = link;
      taint[how === 'read' ? 'readAt' : 'listedAt'] ??= event.time;
    }
  }

  /** Doubts a look that may have found what an incident left while the logs had a gap. */
  private doubtUnexplained(act: Act, { read, noticed }: ActEffect): void {
    const { incidents, blindSpots } = this.context;
    const { actor, event, handoffs } = act;
    if (leavesTrace(event.op) || event.op === 'delete' || this.exposed.has(actor.id)) return;
    // The engine's ledger remembers who wrote an entry for longer than the archive keeps the write.
    const lost = handoffs.find(({ trace }) => trace.time >= incidents.since && blindSpots.isLost(trace.time));
    const isUnexplained =
      read.length + noticed.length === 0 &&
      incidents.isLookedAt(act) &&
      blindSpots.mayHideWrites(event.store, incidents.since, event.time);
    if (lost)
      this.doubt(act, 'through', `what ${lost.trace.author.id} left in a time whose records are no longer kept.`);
    else if (isUnexplained) this.doubt(act, 'unexplained', "an incident's folder, whose writes are not all on record.");
  }

  private doubt({ actor, event: { store, time, path } }: Act, kind: Gap['kind'], what: string): void {
    if (this.doubted.has(actor.id)) return;
    this.doubted.set(actor.id, {
      kind,
      store,
      from: time,
      to: time,
      why: `At ${store}:${path} it came across ${what}`,
    });
  }

  private mark(trace: TrackedTrace): void {
    const { event, actor, renamed } = trace;
    const { incidents, coverage, blindSpots } = this.context;
    const owning = incidents.owning(trace);
    // An entry whose folder was renamed is still what its author wrote, and nobody's new output.
    const before = renamed && this.marks.get(renamed.from);
    const taint = renamed
      ? undefined
      : owning === 0n
        ? this.exposed.get(actor.id)
        : this.expose(actor, owning, event.time);
    taint?.outputs.push(trace);
    if (taint && owning !== 0n && !taint.part?.link) {
      taint.part = { time: taint.part?.time ?? event.time, link: { trace, hops: 0, isDirect: true } };
    }
    const carried = taint?.incidents ?? (before && 'incidents' in before ? before.incidents : 0n);
    let mark = before;
    if (owning !== 0n) mark = { incidents: owning | carried, isOwn: true };
    else if (taint) mark = { incidents: carried, isOwn: false, cause: taint.pickup ?? taint.part?.link };
    else if (!renamed) {
      const doubt = this.doubtAbout(actor, event);
      mark = doubt && { doubt };
    }
    if (!mark) return;
    this.marks.set(trace, mark);
    const hidden = coverage.hides(event.store, 'reads')
      ? 'reads'
      : coverage.hides(event.store, 'listings') && 'listings';
    if (!hidden || 'doubt' in mark) return;
    const why = `The log of ${event.store} shows no ${hidden}, and the store held entries that came from an incident.`;
    blindSpots.widen({ kind: 'no-reads', store: event.store, from: event.time, to: NEVER, why });
  }

  private expose(actor: Actor, incidents: IncidentBits, time: number): ActorTaint {
    let taint = this.exposed.get(actor.id);
    if (!taint) {
      taint = { incidents, since: time, outputs: [] };
      this.exposed.set(actor.id, taint);
      for (const address of this.context.roster.entries.get(actor.id)?.addresses ?? []) {
        this.exposedAt.set(address, [...(this.exposedAt.get(address) ?? []).slice(-MAX_PER_ADDRESS), actor.id]);
      }
    }
    taint.incidents |= incidents;
    return taint;
  }

  /** Why an actor that is not known to be exposed may have been by the time of this write. */
  private doubtAbout(actor: Actor, event: Event): Gap | undefined {
    const { incidents, roster } = this.context;
    if (event.time < incidents.since) return undefined;
    const gap = this.firstGapOf(actor, Math.floor(event.time / MINUTE_MS));
    if (gap && gap.from <= event.time) return gap;
    const doubted = this.doubted.get(actor.id);
    // Only the first reason is passed on, or the sentence would grow with each handoff.
    if (doubted) return { ...doubted, why: `it had itself picked up something doubtful at ${toIso(doubted.from)}.` };
    const sharers = isRun(actor) ? [] : (this.exposedAt.get(actor.address ?? '') ?? []);
    const sharer = sharers
      .flatMap((id) => roster.entries.get(id) ?? [])
      .find((entry) => isWithin(lifetimeOf(entry), event.time) && roster.mayBe(entry, { actor, event }));
    const why = `It may be ${sharer?.id}, which was exposed.`;
    return sharer && { kind: 'unattributed', from: event.time, to: event.time, why };
  }

  /** The first gap in which a member of the fleet may have picked something up. */
  private firstGapOf({ id }: Actor, minute: number): Gap | undefined {
    const { incidents, roster, blindSpots } = this.context;
    const entry = roster.entries.get(id);
    if (!entry?.isOfFleet) return undefined;
    const known = this.firstGaps.get(id);
    // Without the feed's word on its life, each request of the run makes that longer.
    const isSameLife = entry.start !== undefined || known?.minute === minute;
    if (known?.revision === blindSpots.revision && isSameLife) return known.gap;
    const gaps = blindSpots.of(entry).filter(({ kind, to }) => kind !== 'behind' && to >= incidents.since);
    const [gap] = gaps.sort((a, b) => Number(a.from > b.from) - Number(a.from < b.from));
    this.firstGaps.set(id, { revision: blindSpots.revision, minute, gap });
    return gap;
  }
}
