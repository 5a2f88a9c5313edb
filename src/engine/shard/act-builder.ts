import type { Act, Handoff, Trace } from '../../../model/act.js';
import { type Actor, isSameActor } from '../../../model/actor.js';
import { type Event, leavesTrace } from '../../../model/event.js';
import { type Hash, placeHash } from '../../../model/hash.js';
import { isOpaque, isWordy, readName } from '../../../model/name.js';
import { asEntry, asFolder, nameOf } from '../../../model/path.js';
import { actorKeyOf } from '../../../model/site.js';
import type { Table } from '../../../model/state.js';
import type { ControlState } from '../control/control-state.js';
import type { StateTables } from '../state/tables.js';
import { EventAct } from './event-act.js';
import type { ShardFindings } from './findings/open-findings.js';
import type { LogOrder } from './late/log-order.js';
import { type PastAct, RecentActs } from './late/recent-acts.js';
import { UnexplainedReads } from './late/unexplained-reads.js';
import { LedgerOperations } from './ledger/operations.js';
import type { Moment } from './ledger/past-versions.js';
import { newTrace } from './ledger/trace-row.js';
import { folderAbove, transferOf } from './places.js';
import { RecentPickups } from './recent-pickups.js';
import { type EventSite, newSite } from './sites.js';
import type { FolderCounts } from './stats/folder-stats.js';

const MAX_NAMED_SPACES = 100_000;

/** Turns events into acts: identifies the actor, records what it left in the ledger, and finds what it picked up. */
export class ActBuilder {
  private readonly operations: LedgerOperations;
  private readonly pickups: RecentPickups;
  private readonly recent: RecentActs;
  private readonly unexplained: UnexplainedReads;
  private readonly namedSpaces: Table<1, Hash>;

  constructor(
    tables: StateTables,
    private readonly control: ControlState,
    private readonly findings: ShardFindings,
    private readonly counts: FolderCounts,
    private readonly order: LogOrder,
    private readonly onLook?: (act: Act) => void,
  ) {
    this.operations = new LedgerOperations(tables, counts, (horizon) => findings.boardsAt(horizon));
    this.pickups = new RecentPickups(tables);
    this.recent = new RecentActs(tables);
    this.unexplained = new UnexplainedReads(tables);
    this.namedSpaces = tables.openByHash('named-spaces', MAX_NAMED_SPACES);
    this.namedSpaces.setAgeRule({ isRenewedByReads: true });
  }

  actOf(event: Event, site: EventSite, now: number): EventAct {
    const act = this.begin(event, site);
    if (leavesTrace(event.op)) act.looked = this.pickups.near(act);
    if (event.outcome !== 'ok') return act;

    const moment = this.momentIfLate(event, now);
    if (event.op === 'delete') {
      act.replaced = this.asOwnIfRenewed(
        act,
        moment ? this.operations.deleteAt(act, moment) : this.operations.delete(act),
      );
      this.findings.takeDelete(event, act.space, act.actor.id);
    } else if (event.op === 'read' || event.op === 'stat' || event.op === 'list')
      this.addHandoffs(act, moment ? this.findAt(act, moment) : this.operations.find(act, event.op));
    else if (leavesTrace(event.op)) this.write(act, now, moment);
    return act;
  }

  /**
   * Call this once an act of a store whose log is out of order has been judged. It remembers the act, and returns the
   * acts that were judged too early without it. A late write gives later reads and listings their handoffs, and a late
   * handoff gives its actor's later writes their `looked`.
   */
  revisionsBy(act: EventAct, now: number): Act[] {
    const { event, left } = act;
    const moment = momentOf(event, now);
    if (event.outcome !== 'ok') return [];
    if (event.op === 'read' || event.op === 'stat' || event.op === 'list') {
      const earlier = this.earlierPickup(act, now);
      this.recent.addLook(act, moment);
      return [...earlier, ...(earlier.length + act.handoffs.length > 0 ? this.answersTo(act) : [])];
    }
    if (!left) return [];
    if (!act.looked && (!left.isOpaque || left.unclaimed)) this.recent.addWrite(act, moment);
    return this.recent.looksAfter(act).flatMap((past) => {
      if (isSameActor(past.actor, act.actor)) return [];
      const look = this.revise(past, act.space);
      this.addHandoffs(look, this.operations.findAt(look, momentOf(past.event, now)));
      return look.handoffs.length > 0 ? [look, ...this.answersTo(look)] : [];
    });
  }

  /** Call this for an act of any other store. The fleet's read of a note with no known writer waits for one. */
  keepIfUnexplained(act: EventAct, now: number): void {
    const { event, actor, handoffs } = act;
    if (event.op !== 'read' || handoffs.length > 0 || event.outcome !== 'ok') return;
    if (!this.control.includes(actor, event) || !this.unexplained.admits(act)) return;
    const moment = momentOf(event, now);
    if (this.operations.standingAt(act, moment).length === 0) this.recent.addLook(act, moment);
  }

  /** For the first write in a space: an act in the parent space that leaves the new space's name as an entry. */
  spaceNameActOf(event: Event, space: string, above: string): Act | undefined {
    const key = placeHash(event.store, space);
    if (this.namedSpaces.get(key)) return undefined;
    const actor = this.control.identify(event, above);
    if (hasNoDestination(event) || isCacheFill(event, actor)) return undefined;
    const isSanctioned = this.control.isSanctioned(actor, event);
    this.namedSpaces.set(key, 1);
    const entry = { path: asEntry(space), text: nameOf(space), name: readName(nameOf(space)) };
    const act = new EventAct(event, actor, newSite(event.store, above, above), above, false, isSanctioned, entry);
    act.left = newTrace(actor, event.time, above, false);
    return act;
  }

  /** The act by which a copy, or a move to another space, reads everything in its source folder. */
  contentsReadOf(source: Event, space: string): Act {
    const folder = space === '/' ? space : folderAbove(asFolder(source.path), space);
    const act = this.begin(source, newSite(source.store, space, folder));
    this.addHandoffs(act, this.operations.findContents(source, space, act.actor));
    return act;
  }

  /** Takes the source of a move out of a space that the move does not end in. */
  moveOut(source: Event, space: string, now: number): void {
    const moment = this.momentIfLate(source, now);
    if (moment) this.operations.removeAt(source, space, moment);
    else this.operations.remove(source, space, source.path);
  }

  /** Empties the space of a top folder that was deleted or moved. */
  clearSpace(event: Event, space: string, now: number): void {
    this.operations.clear(event, space, this.momentIfLate(event, now));
    if (event.op === 'delete') this.findings.takeDelete(event, space, this.control.actorOf(event, space).id);
  }

  /** Fills the space of a top folder that a move or copy has made. */
  importSpace(event: Event, space: string, now: number): void {
    const actor = this.control.identify(event, space);
    const unclaimed = this.control.claimOf(actor, event, now) === 'unclaimed' ? event : undefined;
    this.operations.importSpace(event, space, newTrace(actor, event.time, space, false, unclaimed));
  }

  private momentIfLate(event: Event, now: number): Moment | undefined {
    return this.order.mayBeLate(event.store) ? momentOf(event, now) : undefined;
  }

  /** A server whose clock is behind looks late too. So a read that no earlier trace explains takes the present one. */
  private findAt(act: EventAct, moment: Moment): Handoff[] {
    const { op, store } = act.event;
    const handoffs = this.operations.findAt(act, moment);
    if (handoffs.length > 0 || op !== 'read' || this.order.comesInBatches(store)) return handoffs;
    return this.operations.standingAt(act, moment).length > 0 ? handoffs : this.operations.find(act, op);
  }

  /** If a later look of the same actor was given handoffs that were due to this one, the act again with those. */
  private earlierPickup(act: EventAct, now: number): Act[] {
    const { event, actor, space } = act;
    const times = this.recent.timesOfLooks(act);
    if ((times.at(-1) ?? event.time) <= event.time) return [];
    const lastLook = times.findLast((time) => time <= event.time) ?? Number.NEGATIVE_INFINITY;
    const isDue = (trace: Trace): boolean =>
      trace.time > lastLook && !isSameActor(trace.author, actor) && act.handoffs.every((each) => each.trace !== trace);
    const how = event.op === 'read' ? 'seen' : 'exposed';
    const traces = this.operations.standingAt(act, momentOf(event, now)).filter(isDue);
    const look = this.revise(act, space);
    this.addHandoffs(
      look,
      traces.map((trace) => ({ trace, how, isFirst: false, isInherited: false })),
    );
    return look.handoffs.length > 0 ? [look] : [];
  }

  /** The later writes that are now known to have followed a pick-up. */
  private answersTo(look: Act): Act[] {
    return this.recent.reviseWritesAfter(look, (past) => {
      const { event, actor, folder, claim } = past;
      const site = newSite(event.store, look.space, folder);
      const looked = this.pickups.near({ event, site, actorKey: actorKeyOf({ event, actor, space: site.space }) });
      if (!looked) return undefined;
      const write = Object.assign(this.revise(past, look.space), { looked, claim });
      write.left = traceLeftBy(write);
      return write;
    });
  }

  private revise({ event, actor, folder, via }: PastAct, space: string): EventAct {
    return Object.assign(this.begin(event, newSite(event.store, space, folder), actor), { via, isRevised: true });
  }

  private begin(event: Event, site: EventSite, actor = this.control.identify(event, site.space)): EventAct {
    const { folder } = site;
    const suspect = this.findings.suspectSurface(event, site);
    const isSanctioned = this.control.isSanctioned(actor, event);
    return new EventAct(event, actor, site, suspect ?? folder, suspect !== undefined, isSanctioned);
  }

  private write(act: EventAct, now: number, moment: Moment | undefined): void {
    const { event, actor, space } = act;
    if (isCacheFill(event, actor)) {
      if (event.op === 'move' && transferOf(event).source.space === space) this.moveOut(event, space, now);
      return;
    }
    if (hasNoDestination(event)) {
      this.counts.countWrite(act, false);
      this.addHandoffs(act, this.operations.writeUnnamed(act));
      return;
    }
    act.claim = this.control.claimOf(actor, event, now);
    const { name } = act.entry;
    const trace = traceLeftBy(act);
    act.left = trace;
    const replaced = moment ? this.operations.writeAt(act, trace, moment) : this.operations.write(act, trace);
    act.replaced = this.asOwnIfRenewed(act, replaced);
    this.counts.countWrite(act, isWordy(name) && name.form !== 'payload');
  }

  /** A trace that the client may have left under an earlier key counts as its own. */
  private asOwnIfRenewed(act: Act, trace: Trace | undefined): Trace | undefined {
    return trace && this.control.mayHaveLeft(trace, act) ? { ...trace, author: act.actor } : trace;
  }

  private addHandoffs(act: EventAct, found: Handoff[]): void {
    const { event } = act;
    const handoffs = this.control.withoutOwn(found, act);
    if (handoffs.length > 0) {
      for (const handoff of handoffs) handoff.isInherited = this.control.hasEnded(handoff.trace.author, event.time);
      act.handoffs = handoffs;
      this.pickups.record(act, handoffs.at(-1) as Handoff, !this.order.mayBeLate(event.store));
    }
    this.counts.countHandoffs(act);
    this.onLook?.(act);
  }
}

const momentOf = ({ store, time }: Event, now: number): Moment => ({ store, time, now });

function traceLeftBy({ event, actor, folder, entry, claim }: Act): Trace {
  const isBlank = isOpaque(entry.name) && event.text === undefined;
  const trace = newTrace(actor, event.time, folder, isBlank, claim === 'unclaimed' ? event : undefined);
  trace.bytes = event.bytes;
  return trace;
}

function hasNoDestination({ op, to }: Event): boolean {
  return (op === 'move' || op === 'copy') && to === undefined;
}

/** With no client behind it, a write is the cache filling itself. */
export function isCacheFill(event: Event, actor: Actor): boolean {
  return event.pullThrough === true && actor.certainty === 'none';
}
